"""Mean word vectors, from a table in GloVe's or word2vec's format."""

from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cache
from http.client import HTTPException
from pathlib import Path
from sys import stderr
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import UserError
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS


def mean_word_vectors(model: str, texts: Sequence[str]) -> Floats:
    """Returns the mean vector of each text's words, of shape (texts, dimensions).

    Function words and unknown words are skipped, and a text with no others gets zeros. `model` is a
    file, or the name of a gensim model, which is downloaded on first use.
    """
    table = _load(model)
    vectors = np.zeros((len(texts), table.vector_size), np.float32)
    for row, text in enumerate(texts):
        if words := [word for word in split_words(text) if word not in FUNCTION_WORDS]:
            vectors[row] = table.get_mean_vector(words, pre_normalize=False)
    return vectors


@cache
def _load(model: str) -> Any:
    """Loads word vectors from a file, or by name through gensim's downloader."""
    from gensim import downloader, utils
    from gensim.models import KeyedVectors

    try:
        path = Path(model)
        if not path.is_file():
            path = Path(downloader.BASE_DIR, model, f"{model}.gz")
        if not path.is_file():
            # Asked for the model itself, the downloader would run Python that it has just fetched.
            with redirect_stdout(stderr):
                path = Path(downloader.load(model, return_path=True))
        with utils.open(str(path), "rb") as stream:
            has_header = all(part.isdigit() for part in stream.readline().split())
        binary = ".bin" in path.suffixes
        return KeyedVectors.load_word2vec_format(str(path), binary=binary, no_header=not has_header)
    except (OSError, ValueError, EOFError, HTTPException) as error:
        raise UserError(
            f"The word vectors '{model}' could not be loaded. Cause: {error}. Check your "
            "connection, or name a GloVe text file as the text model."
        ) from error
