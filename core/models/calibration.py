"""Linear calibration, conformal prediction intervals and pairwise win probabilities.

`core.models.validation` fits these on held-out predictions, and `TextModel` scores with them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask

# The key of the model that was fitted on all folds. Each fold's model has the fold's number.
FULL = "full"
COVERAGE = 0.8
# One to five captions each have a level. The sixth serves any larger number.
MAX_LEVELS = 6
# With fewer videos than this at a level, those with fewer captions calibrate it too.
ENOUGH_VIDEOS = 500
# A slope at or below zero would flatten or reverse every explanation.
MIN_SCALE = 0.1
PAIRS = 4000
# The difference of two logistic noises is close to one that is this many times as wide.
NOISE_RATIO = 1.46
# Tails are measured from the mean, which hides this much of a logistic's skew.
SKEW_RATIO, MAX_SKEW = 2.7, 0.3
INTEGRATION_GRID = np.linspace(-15, 25, 801)


@dataclass(frozen=True)
class Calibration:
    """The calibration for one number of captions: a score is `offset + scale * raw`, clipped.

    Attributes:
        spread: The expected size of an error: its intercept and slope on the score, and its floor.
        tails: Conformal quantiles of the error, in units of its expected size.
        decisiveness: The log odds that one video beats another, for each unit of difference in
            score.
    """

    offset: float
    scale: float
    limits: list[float]
    spread: list[float]
    tails: list[float]
    decisiveness: float

    def scores(self, raw: Floats) -> Floats:
        """Puts a model's raw output on the human scale."""
        return np.clip(self.offset + self.scale * raw, self.limits[0], self.limits[1])

    def intervals(self, scores: Floats) -> tuple[Floats, Floats]:
        """Returns the low and high end of each score's 80% interval."""
        sizes = np.maximum(self.spread[0] + self.spread[1] * scores, self.spread[2])
        return (
            np.maximum(scores + self.tails[0] * sizes, self.limits[0]),
            np.minimum(scores + self.tails[1] * sizes, self.limits[1]),
        )

    def chances_of_end(self, scores: Floats, sign: int = 1) -> Floats:
        """Returns each video's probability of having the highest human score; with -1, the lowest.

        `scores` has shape (videos,). A human score is modelled as the prediction plus skewed
        logistic noise, whose scale comes from `decisiveness` and skew from `tails`. The density of
        the maximum is integrated numerically on a grid.
        """
        below, above = -self.tails[0], self.tails[1]
        skew = np.clip(SKEW_RATIO * (above - below) / (above + below or 1), -MAX_SKEW, MAX_SKEW)
        locations = NOISE_RATIO * self.decisiveness * sign * scores
        noises = INTEGRATION_GRID - (locations - locations.max())[:, None]
        widths = 1 + sign * skew * np.sign(noises)
        cdfs = 0.5 + np.tanh(noises / widths / 2) / 2
        probabilities = ((1 - cdfs) / widths) @ cdfs.prod(axis=0)
        return np.asarray(probabilities / probabilities.sum())


def for_captions(calibrations: Sequence[Calibration], captions: int) -> Calibration:
    """Returns the calibration for a video with this many captions."""
    return calibrations[min(captions, len(calibrations)) - 1]


def calibrate(
    raw: Floats,
    human: Floats,
    typical: Mask,
    limits: tuple[float, float],
    average: float | None = None,
) -> Calibration:
    """Fits a linear calibration, and split-conformal 80% intervals on normalised residuals.

    `raw` has held-out predictions of shape (videos,), `human` their human scores, and `limits` the
    target's range. `typical` marks the videos that really have this many captions; if there are
    enough, only they are used. If `average` is given, `raw` holds deviations from it, and it is the
    intercept.

    The slope is shrunk towards 1 and is at least `MIN_SCALE`, so a calibration never reverses the
    order of the predictions.
    """
    if typical.sum() >= ENOUGH_VIDEOS:
        raw, human = raw[typical], human[typical]
    scale = max(_slope(raw, human, shrink=True), MIN_SCALE)
    offset = float(human.mean() - scale * raw.mean()) if average is None else float(average)
    predicted = np.clip(offset + scale * raw, *limits)
    errors = human - predicted
    sizes = np.abs(errors)
    size_slope = _slope(predicted, sizes)
    floor = max(float(sizes.mean()) / 4, 1e-9 * (limits[1] - limits[0]))
    spread = [float(sizes.mean() - size_slope * predicted.mean()), size_slope, floor]
    ordered = np.sort(errors / np.maximum(spread[0] + spread[1] * predicted, floor))
    in_each_tail = max(math.floor((len(ordered) + 1) * (1 - COVERAGE) / 2), 1)
    lower_quantile = min(float(ordered[in_each_tail - 1]), 0.0)
    upper_quantile = max(float(ordered[-in_each_tail]), 0.0)
    return Calibration(
        offset=offset,
        scale=scale,
        limits=list(limits),
        spread=spread,
        tails=[lower_quantile, upper_quantile],
        decisiveness=_decisiveness(predicted, human),
    )


def pair_outcomes(predicted: Floats, human: Floats) -> tuple[Floats, Mask]:
    """Samples pairs with unequal human scores. Returns their predicted gaps, and who won."""
    first, second = np.random.default_rng(0).integers(
        len(human), size=(2, max(PAIRS, 3 * len(human)))
    )
    decided = human[first] != human[second]
    return (predicted[first] - predicted[second])[decided], (human[first] > human[second])[decided]


def _slope(x: Floats, y: Floats, shrink: bool = False) -> float:
    """Returns the least-squares slope of `y` on `x`. With `shrink`, a prior pulls it towards 1."""
    centred = x - x.mean()
    prior = 4 * y.var() if shrink else 0.0
    spread = centred @ centred + prior
    return float((centred @ y + prior) / spread) if spread > 0 else 0.0


def _decisiveness(predicted: Floats, human: Floats) -> float:
    """Returns the slope of a logistic (Bradley-Terry) model of which of two videos wins."""
    from scipy.optimize import minimize_scalar

    gaps, won = pair_outcomes(predicted, human)
    if not gaps.any():
        return 0.0
    unit = float(gaps.std())
    margins = np.where(won, gaps, -gaps) / unit

    def log_loss(slope: float) -> float:
        # This is logaddexp(0, -logits), which NumPy does not vectorise.
        logits = slope * margins
        return float(np.mean(np.log1p(np.exp(-np.abs(logits))) - np.minimum(logits, 0)))

    best = minimize_scalar(log_loss, bounds=(0, 20))
    return float(best.x) / unit
