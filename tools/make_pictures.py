"""Makes what ships for pictures in core/storyboard: the words seen, and the picture model.

Run it with `make picture-model`. Each folder holds photographs and a `scores.csv` of `file,score`.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import typer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import memlens
from core.arrays import Floats, Ints
from core.data.dataset import FOLDS
from core.evaluation.metrics import correlate
from core.media.cutting import cut
from core.models.scaling import unit_rows
from core.neural.encoder import find_encoders
from core.store.cache import STARTER, Cache
from core.storyboard import picture_model, words_seen
from core.storyboard.keyframe_cache import PICTURE_MODEL, KeyframeCache
from core.storyboard.words_seen import Dictionary

WORDS = Path(__file__).with_name("seen_words.txt")
PROMPTS = ("a photo of {}.", "a photo of a {}.", "{}")
ALPHA = 1.0


class Photographs(NamedTuple):
    """The photographs that the picture model is fitted on.

    Attributes:
        vectors: Of shape (photographs, dimensions).
        sets: The number of each photograph's set.
    """

    vectors: Floats
    scores: Floats
    sets: Ints


def make_pictures(memcat: Path, lnsim: Path, cache: Path) -> None:
    """Rewrites words_seen.npz and picture_ridge.npz."""
    photographs = read_photographs([memcat, lnsim], cache)
    # LNSIM has only outdoor scenes, so the varied MemCat stands for the average picture.
    centre = photographs.vectors[photographs.sets == 0].mean(axis=0)
    words = _dictionary(centre)
    stored = vars(words) | {"vectors": words.vectors.astype(np.float16)}
    np.savez_compressed(words_seen.FILE, allow_pickle=False, **stored)
    weights = fit(photographs)
    ridge = picture_model.with_word_values(
        weights, -float(weights @ centre), photographs.vectors, 0, words
    )
    rows = np.arange(len(photographs.scores))
    within_sets, _ = correlate(photographs.scores, out_of_fold(photographs), rows, photographs.sets)
    accuracy = np.array([within_sets.spearman, within_sets.ci_low, within_sets.ci_high])
    arrays = ridge.arrays() | {"accuracy": accuracy, "photographs": np.array(len(rows))}
    np.savez_compressed(picture_model.FILE, allow_pickle=False, **arrays)


def read_photographs(folders: list[Path], cache: Path) -> Photographs:
    """Returns the vectors and scores of these sets. Vectors are kept in the cache."""
    keyframes, vectors, scores = KeyframeCache(Cache.locate(cache).root), [], []
    for folder in folders:
        table = pd.read_csv(folder / "scores.csv")
        vectors.append(keyframes.vectors([next(cut(folder / file)) for file in table["file"]]))
        scores.append(table["score"].to_numpy(float))
    sets = np.repeat(np.arange(len(folders)), list(map(len, scores)))
    return Photographs(np.concatenate(vectors).astype(float), np.concatenate(scores), sets)


def fit(photographs: Photographs) -> Floats:
    """Fits ridge weights for scores in standard deviations.

    Each set has its own mean and an equal weight. The sets were scored in different experiments, so
    their means cannot be compared.
    """
    vectors, scores, sets = photographs
    by_set = pd.DataFrame(np.column_stack([scores, vectors])).groupby(sets)
    centred = np.column_stack([scores, vectors]) - by_set.transform("mean").to_numpy()
    weights = len(sets) / by_set.ngroups / np.bincount(sets)[sets]
    ridge = Ridge(ALPHA).fit(centred[:, 1:], centred[:, 0] / centred[:, 0].std(), weights)
    return np.asarray(ridge.coef_)


def out_of_fold(photographs: Photographs) -> Floats:
    """Returns each photograph's score by a model of the other folds."""
    predicted, centre = np.empty(len(photographs.scores)), photographs.vectors.mean(axis=0)
    for train, test in KFold(FOLDS, shuffle=True, random_state=42).split(predicted):
        weights = fit(Photographs(*(part[train] for part in photographs)))
        predicted[test] = (photographs.vectors[test] - centre) @ weights
    return predicted


def listed_words() -> pd.DataFrame:
    """Returns the `word`, `group` and `is_guarded` of each entry of seen_words.txt."""
    lines = [line for line in WORDS.read_text("utf-8").splitlines() if not line.startswith("#")]
    rows = []
    for paragraph in "\n".join(lines).strip().split("\n\n"):
        kind, _, words = paragraph.rpartition(":")
        for word in words.split():
            rows.append((word, paragraph if kind == "one of" else word, kind == "guarded"))
    return pd.DataFrame(rows, columns=["word", "group", "is_guarded"])


def _dictionary(centre: Floats) -> Dictionary:
    listed, (encoder,) = listed_words(), find_encoders([PICTURE_MODEL])
    words = listed["word"].tolist()
    prompted = [encoder.encode(list(map(prompt.format, words))) for prompt in PROMPTS]
    vectors = unit_rows(np.sum(prompted, axis=0)).astype(np.float16).astype(float)
    groups, is_guarded = pd.factorize(listed["group"])[0], listed["is_guarded"].to_numpy()
    return Dictionary(words, vectors, _priors(words), groups, is_guarded, centre)


def _priors(words: list[str]) -> Floats:
    """Returns each word's prior: 0.79 if the starter never saw it, up to 1.35 if it is common."""
    used = memlens.load(STARTER).words().set_index("term")["videos"].fillna(0)
    videos = np.array([used.get(word, 0) + used.get(f"{word}s", 0) for word in words])
    return np.asarray(((videos.clip(0, 300) + 5) / 30) ** 0.13)


if __name__ == "__main__":
    typer.run(make_pictures)
