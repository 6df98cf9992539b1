"""The English words that ship with memlens: their lemmas, parts of speech and vectors."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from core.arrays import Floats

FOLDER = Path(__file__).with_name("english_data")


@cache
def english_words() -> pd.DataFrame:
    """Indexed by word, the most frequent first.

    `lemma` is the word that it inflects, or itself. `kind` is its usual part of speech, or empty.
    `zipf` is log10 of its lemma's uses in a billion words. `row` finds its lemma's vector.
    """
    return pd.read_parquet(FOLDER / "words.parquet").set_index("word")


@cache
def english_kinds() -> dict[str, str]:
    """Each word's usual part of speech."""
    words = english_words()
    return dict(zip(words.index.tolist(), words["kind"].tolist(), strict=True))


@cache
def lemma_vectors() -> Floats:
    """(lemmas, dimensions), of unit length."""
    with np.load(FOLDER / "vectors.npz") as stored:
        vectors = stored["steps"].astype(np.float32) * stored["step"]
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
