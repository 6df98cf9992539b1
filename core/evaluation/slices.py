"""Slices of a data set by topic, action, word, caption length and the user's columns.

`core.evaluation.comparison` measures runs inside each.
"""

from dataclasses import dataclass
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Ints, Sparse
from core.data.covariates import MAX_CATEGORIES, caption_lengths, categories, own_columns
from core.data.dataset import VideoDataset
from core.numbers import plain_number
from core.text.english import lemma_of
from core.text.index import VideoIndex
from core.text.search import Query
from core.text.withheld import categorises_people
from core.text.wordlists import FUNCTION_WORDS

WORD_SLICES = 300
# The kind of a slice by one of the user's columns starts with this.
COLUMN = "column: "
FEW_VALUES = 8


@dataclass(frozen=True)
class Slices:
    """Named subsets of a data set's videos, which may overlap.

    Attributes:
        labels: One row a slice: its `kind`, its `name`, and the `key` that finds its videos.
        members: Of shape (videos, slices), with 1 where the video belongs.
    """

    labels: pd.DataFrame
    members: Sparse


def make_slices(
    dataset: VideoDataset, index: VideoIndex, topics: Ints, topic_names: list[str]
) -> Slices:
    """Groups the videos by topic, action, common word, length and each of the user's columns.

    Word slices skip function words and words that categorise people. A numeric column is cut into
    quartiles, unless it has few values. A column with more than 100 categories gets no slices.
    """
    groups: list[tuple[str, str, str, Ints]] = [
        ("topic", name, name, np.flatnonzero(topics == number))
        for number, name in enumerate(topic_names)
    ]
    for action, rows in dataset.videos.groupby("action").indices.items():
        if action:
            groups.append(("action", str(action), str(action), np.asarray(rows)))
    by_use = (
        index.terms[column] for column in np.argsort(-np.diff(index.values.indptr), kind="stable")
    )
    single = (term for term in by_use if " " not in term and term not in FUNCTION_WORDS)
    commonest_form = dict[str, str]()
    for word in islice(filterfalse(categorises_people, single), 2 * WORD_SLICES):
        commonest_form.setdefault(lemma_of(word), word)
    for word in list(commonest_form.values())[:WORD_SLICES]:
        users = Query(word).videos(index, dataset.captions)
        groups.append(("word", word, word, np.flatnonzero(users)))
    groups += _of_column("length", caption_lengths(dataset), " words a caption")
    for name, values in own_columns(dataset).items():
        groups += _of_column(f"{COLUMN}{name}", values)
    members = np.concatenate([group[3] for group in groups])
    starts = np.cumsum([0, *(len(group[3]) for group in groups)])
    matrix = sparse.csc_array((np.ones(len(members)), members, starts), (len(topics), len(groups)))
    labels = pd.DataFrame([group[:3] for group in groups], columns=["kind", "name", "key"])
    return Slices(labels, matrix.tocsr())


def _of_column(
    kind: str, values: "pd.Series[Any]", unit: str = ""
) -> list[tuple[str, str, str, Ints]]:
    """Returns a slice for each category, or each quartile of numbers. Free text has none."""
    if values.dtype != np.float64:
        by_label = values.groupby(categories(values)).indices
        named = {str(label): rows for label, rows in by_label.items()}
    else:
        few = values.nunique() <= FEW_VALUES
        bins = values if few else pd.qcut(values, 4, labels=False, duplicates="drop")
        named = {
            _span(values.iloc[rows]) + unit: rows for rows in values.groupby(bins).indices.values()
        }
    slices = [(kind, name, "", np.asarray(rows)) for name, rows in named.items()]
    return slices if len(slices) <= MAX_CATEGORIES else []


def _span(values: "pd.Series[float]") -> str:
    return " to ".join(dict.fromkeys(plain_number(end, 5) for end in (values.min(), values.max())))
