"""Aligns a user's own estimator or Series with a data set's videos, for `Dataset.add_run`."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import indexable

from core.arrays import Floats, Ints
from core.data.dataset import VideoDataset
from core.errors import UserError, name_some
from core.models.validation import CrossValidation, cross_validate
from core.tables.cells import as_cell
from core.tables.headers import ROLE_NAMES, name_key
from core.tables.values import match_ids

_BY_POSITION = "in the order of `data.videos`"


def predict_on_folds(
    dataset: VideoDataset, target: str, estimator: Any, X: Any
) -> dict[str, float]:
    """Predicts by id: out-of-fold on train, and with a model of all of train elsewhere.

    `X` has a row for each video, or for each training video, or is indexed by id. Only videos with
    a row get a prediction. By default `X` is each video's captions, joined into one text. The
    estimator is cloned, and is neither tuned nor calibrated.
    """
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise UserError("Give a scikit-learn regressor, or a Series of predictions by id.")
    X = [" ".join(captions) for captions in dataset.captions] if X is None else X
    if isinstance(X, pd.DataFrame) and (named := [c for c in X.columns if _is_id(c)]):
        X = X.set_index(named[0])
    rows = _rows_of(dataset, X)
    (X,) = indexable(X)
    validated = cross_validate(
        estimator, X, CrossValidation.of(dataset, target).of_rows(rows), levels=()
    )
    predicted = validated.predictions(np.ones(len(rows), bool))["score"].to_numpy()
    return _by_id(dataset, rows, predicted)


def predictions_of_series(dataset: VideoDataset, series: "pd.Series[Any]") -> dict[str, float]:
    """Returns a Series as predictions by id, leaving out its missing values.

    The index holds the ids. With a default index, the values must be in the order of all videos, or
    of the training videos. Unknown, repeated or ambiguous ids raise `UserError`.
    """
    if not pd.api.types.is_numeric_dtype(series):
        raise UserError("The Series does not hold numbers. Give one predicted score a video.")
    rows = _rows_of(dataset, series)
    known = series.notna().to_numpy()
    return _by_id(dataset, rows[known], series[known].to_numpy(float))


def _by_id(dataset: VideoDataset, rows: Ints, values: Floats) -> dict[str, float]:
    if not len(values) or not np.isfinite(values).all():
        raise UserError("Some predictions are infinite or missing. Nothing was added.")
    return {dataset.ids[row]: float(value) for row, value in sorted(zip(rows, values, strict=True))}


def _is_id(name: object) -> bool:
    return name_key(str(name)) in ROLE_NAMES["id"]


def _rows_of(dataset: VideoDataset, given: Any) -> Ints:
    """Finds the video of each row of `given`, by the ids in its index or else by position."""
    every = np.arange(len(dataset.ids))
    train = np.flatnonzero(dataset.in_split("train"))
    if isinstance(given, pd.Series | pd.DataFrame):
        index = given.index
        is_unlabelled = index.name is None and pd.api.types.is_integer_dtype(index)
        counts_rows = is_unlabelled and any(
            np.array_equal(index, positions) for positions in (every, train, np.arange(len(train)))
        )
        if not counts_rows or set(dataset.ids).issuperset(map(str, index)):
            return _rows_by_id(dataset, index)
    count = given.shape[0] if hasattr(given, "shape") else len(given)
    for rows in (every, train):
        if count == len(rows):
            return rows
    raise UserError(
        f"There are {count:,} rows, for {len(every):,} videos with {len(train):,} in train. "
        f"Give one row for each, {_BY_POSITION}, or index the rows by id."
    )


def _rows_by_id(dataset: VideoDataset, index: "pd.Index[Any]") -> Ints:
    """Returns the data set's row for each id of `index`. Refuses unknown or ambiguous ones."""
    ids = pd.Index(match_ids(map(as_cell, index), set(dataset.ids)))
    rows = pd.Index(dataset.ids).get_indexer(ids)
    if (rows < 0).any():
        raise UserError(
            f"The index holds {name_some(ids[rows < 0].tolist())}, which are not ids of this data "
            f"set. Index the rows by id, or give an array {_BY_POSITION}."
        )
    if ids.has_duplicates:
        raise UserError(f"The index repeats {name_some(ids[ids.duplicated()].tolist())}. Keep one.")
    # Sorting or filtering `data.videos` leaves row numbers, which may look just like ids. So may
    # pandas' default index. Numbers that count from 0 in any other index were put there as ids.
    could_be_rows = pd.api.types.is_integer_dtype(index) and index.max() < len(dataset.ids)
    were_given = not isinstance(index, pd.RangeIndex) and np.array_equal(index, range(len(index)))
    if index.name is None and could_be_rows and not were_given and not np.array_equal(index, rows):
        raise UserError(
            "The index may hold ids or row numbers. If they are ids, say so with "
            '`.rename_axis("id")`; if not, index the rows by `data.videos["id"]`.'
        )
    return np.asarray(rows)
