"""Formats results for use elsewhere: MediaEval submissions, and folds as CSV."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import VideoDataset
from core.errors import UserError, name_some
from core.evaluation.correlation import MIN_PAIRS
from core.numbers import plain_number
from core.tables.spreadsheet import to_csv


class Submission(NamedTuple):
    text: str
    notes: list[str]


def submission(
    dataset: VideoDataset,
    target: str,
    predictions: pd.DataFrame,
    split: str,
    *,
    out_of_fold: bool,
    on_scale: bool,
) -> Submission:
    """Returns MediaEval's `video_id,score,confidence`. A narrow 80% interval is high confidence.

    A video with no prediction gets the average: of the training scores, or of the predictions if
    those are not `on_scale`.

    The text is a CSV with no header row, and `notes` says which videos got the average. A split
    with no videos, or with no prediction at all, raises `UserError`.
    """
    rows = dataset.in_split(split)
    if not rows.any():
        present = ", ".join(dataset.videos["split"].unique())
        raise UserError(f"There are no videos in the split '{split}'. Choose from: {present}.")
    in_split, ids = predictions[rows], dataset.videos["id"][rows]
    unknown = in_split["score"].isna()
    if unknown.all():
        raise UserError(
            f"This run has no prediction for any of the {len(ids):,} {split} videos. Choose "
            "another run or split."
        )
    if "low" in in_split:
        widths = (in_split["high"] - in_split["low"]).to_numpy()
    else:
        width = _held_out_width(dataset, target, predictions["score"].to_numpy(), out_of_fold)
        widths = np.full(len(in_split), width)
    human = pd.Series(dataset.scores(target)[dataset.in_split("train")]).dropna()
    average = (human if on_scale else in_split["score"]).mean()
    widths = np.where(unknown, _middle_width(human.to_numpy()), widths)
    confidence = np.clip(1 - widths / np.ptp(dataset.ranges[target]), 0, 1)
    scores = in_split["score"].fillna(average)
    table = pd.DataFrame({"id": ids, "score": scores, "confidence": confidence})
    note = (
        f"This run has no prediction for {unknown.sum():,} of the {len(ids):,} {split} videos "
        f"({name_some(ids[unknown].tolist())}), which lack a caption or another input. They get "
        f"the average, {plain_number(average, 3)}."
    )
    return Submission(to_csv(table, header=False), [note] if unknown.any() else [])


def _middle_width(errors: Floats) -> float:
    return float(np.ptp(np.quantile(errors, [0.1, 0.9])))


def _held_out_width(
    dataset: VideoDataset, target: str, predicted: Floats, out_of_fold: bool
) -> float:
    """Returns the width that holds 80% of held-out errors, after a linear calibration.

    With nothing held out, no skill is shown, and the errors are those of guessing the mean.
    """
    human = dataset.scores(target)
    held_out = dataset.judged_in("dev") | (dataset.in_split("train") & out_of_fold)
    rows = held_out & np.isfinite(human + predicted)
    errors = human[np.isfinite(human)]
    if rows.sum() >= MIN_PAIRS and np.ptp(predicted[rows]):
        slope = max(np.polyfit(predicted[rows], human[rows], 1)[0], 0)
        errors = human[rows] - slope * predicted[rows]
    return _middle_width(errors)


def folds_csv(dataset: VideoDataset) -> str:
    """Returns each training video's id and fold, as CSV."""
    train = dataset.videos[dataset.in_split("train")]
    return to_csv(train[["id", "fold"]].rename(columns={"id": "video_id"}))
