"""Groups of videos in which to compare runs: by topic, action, word and caption length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Ints, Sparse
from core.data.dataset import Dataset
from core.text.index import VideoIndex
from core.text.wordlists import FUNCTION_WORDS

WORD_SLICES = 300


@dataclass(frozen=True)
class Slices:
    labels: pd.DataFrame
    """One row a slice: its `kind`, its `name`, and the `key` that finds its videos."""
    members: Sparse
    """(videos, slices), 1 where the video belongs."""


def make_slices(
    dataset: Dataset, index: VideoIndex, topics: Ints, topic_names: list[str]
) -> Slices:
    groups: list[tuple[str, str, str, Ints]] = [
        ("topic", name, name, np.flatnonzero(topics == number))
        for number, name in enumerate(topic_names, 1)
    ]
    for action, rows in dataset.videos.groupby("action").indices.items():
        if action:
            groups.append(("action", str(action), str(action), np.asarray(rows)))
    by_use = (
        index.terms[column] for column in np.argsort(-np.diff(index.values.indptr), kind="stable")
    )
    words = [term for term in by_use if " " not in term and term not in FUNCTION_WORDS]
    groups += [("word", word, word, index.videos_with(word)) for word in words[:WORD_SLICES]]
    lengths = np.array(
        [sum(text.count(" ") + 1 for text in video) / len(video) for video in dataset.captions]
    )
    quartiles = np.searchsorted(np.quantile(lengths, [0.25, 0.5, 0.75]), lengths)
    for quartile in np.unique(quartiles):
        own = np.flatnonzero(quartiles == quartile)
        name = f"{lengths[own].min():.3g} to {lengths[own].max():.3g} words a caption"
        groups.append(("length", name, "", own))
    members = np.concatenate([group[3] for group in groups])
    starts = np.cumsum([0, *(len(group[3]) for group in groups)])
    matrix = sparse.csc_array((np.ones(len(members)), members, starts), (len(lengths), len(groups)))
    labels = pd.DataFrame([group[:3] for group in groups], columns=["kind", "name", "key"])
    return Slices(labels, matrix.tocsr())
