"""Scores many videos into one DataFrame, as `Model.score` and `score --format csv` return it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.explain.batches import Batch
from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.figures import STRONGEST, strongest_words
from core.models.text_model import CaptionLists
from core.text.wordlists import MINOR_WORDS

NUMBERS = ["score", "low", "high", "percentile", "baseline"]
COLUMNS = ["text", *NUMBERS, "raises", "lowers", "flags", "dataset", "target", "run"]


def score_table(model: Explainer, videos: CaptionLists) -> pd.DataFrame:
    """Returns one row a video, with the figures that `model.explain` gives.

    `raises` and `lowers` name up to three words each, and never one that categorises people. A
    video that cannot be scored keeps its row, with the score NaN and the reason in `flags`.
    """
    if not len(videos):
        return pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float))
    table = pd.concat(map(_rows, model.batches(videos)), ignore_index=True)
    return table.assign(
        dataset=model.origin.dataset, target=model.origin.target, run=model.origin.run
    )


def explained_table(explanations: Sequence[VideoExplanation]) -> pd.DataFrame:
    """Returns the same columns, for videos that are explained already."""
    rows = [
        vars(one)
        | vars(one.model)
        | dict(zip(("raises", "lowers"), map(", ".join, strongest_words(one)), strict=True))
        | {"text": one.text, "flags": " ".join(one.flags)}
        for one in explanations
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float))


def beside_input(cells: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Returns the user's columns, then the scores, row for row."""
    return pd.concat([apart_from(cells, scores.columns), scores.set_axis(cells.index)], axis=1)


def apart_from(cells: pd.DataFrame, names: "pd.Index[str]") -> pd.DataFrame:
    """Returns the user's columns, with `input_` before each name that clashes with `names`."""
    taken, renamed = {*cells.columns, *names}, {}
    for name in cells.columns.intersection(names):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] = f"input_{renamed[name]}"
    return cells.rename(columns=renamed)


def _rows(batch: Batch) -> pd.DataFrame:
    """Returns a table row for each video of a scored batch."""
    found = batch.attribution
    scanned = batch.scanned
    videos = len(batch.videos)
    is_content = np.array([word not in MINOR_WORDS for word in scanned.words], bool)
    tokens = np.flatnonzero(is_content[scanned.term] & ~scanned.categorises_people)
    keys = batch.video_of_token[tokens] * len(scanned.words) + scanned.term[tokens]
    _, first, word = np.unique(keys, return_index=True, return_inverse=True)
    totals = np.bincount(word, found.of_tokens[tokens]).astype(float)
    video = batch.video_of_token[tokens[first]]
    typed = np.array(scanned.spellings, object)[scanned.spelling[tokens[first]]]
    flags = np.full(videos, "", object)
    for flag, flagged in batch.flags.items():
        flags[flagged] = [f"{earlier} {flag}".lstrip() for earlier in flags[flagged]]
    return pd.DataFrame(
        {
            "text": list(map("\n".join, batch.videos)),
            "score": found.scores,
            "low": batch.lows,
            "high": batch.highs,
            "percentile": batch.percentiles,
            "baseline": found.baselines,
            "raises": _largest(totals, video, typed, videos),
            "lowers": _largest(-totals, video, typed, videos),
            "flags": flags.tolist(),
        }
    )


def _largest(totals: Floats, video: Ints, typed: np.ndarray, videos: int) -> Sequence[str]:
    """Returns, for each video, its words with the largest totals above zero.

    `video` must be sorted.
    """
    lists = np.full(videos, "", object)
    left = np.flatnonzero(totals > 0)
    for place in range(STRONGEST):
        largest = np.zeros(videos)
        np.maximum.at(largest, video[left], totals[left])
        tied = np.flatnonzero(totals[left] == largest[video[left]])
        chosen = tied[np.diff(video[left[tied]], prepend=-1) != 0]
        lists[video[left[chosen]]] += (", " if place else "") + typed[left[chosen]]
        left = np.delete(left, chosen)
    return list(lists)
