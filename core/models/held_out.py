"""A prediction for every video, from the model that is entitled to make it."""

from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.models.calibration import MOST_LEVELS
from core.models.validation import Problem, Tuned, Validated


def predict_all(
    validated: Validated[Any], problem: Problem, covered: Mask, level: int = MOST_LEVELS
) -> pd.DataFrame:
    """A video in a fold gets that fold's model, and any other the full one. NaN if uncovered."""
    values = np.full((len(covered), 3), np.nan)
    in_a_fold = np.isin(problem.folds, list(validated.by_fold))
    parts = [(tuned, problem.folds == fold) for fold, tuned in validated.by_fold.items()]
    for tuned, wanted in [*parts, (validated.full, ~in_a_fold)]:
        videos = np.flatnonzero(wanted & covered)
        values[videos] = predict_with(tuned, problem, videos, level)
    return pd.DataFrame(values, columns=["score", "low", "high"])


def predict_with(
    tuned: Tuned[Any], problem: Problem, videos: Ints, level: int = MOST_LEVELS
) -> Floats:
    """Returns (videos, 3): the score and its interval."""
    values = np.full((len(videos), 3), np.nan)
    if not len(videos):
        return values
    raw = tuned.predict(videos, level)
    levels = np.minimum(problem.captions[videos], min(level, len(tuned.calibrations)))
    for own_level, calibration in enumerate(tuned.calibrations, 1):
        if (rows := levels == own_level).any():
            scores = calibration.scores(raw[rows])
            values[rows] = np.column_stack([scores, *calibration.intervals(scores)])
    return values
