"""From a model's raw output to a score, an interval and a chance of winning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask

# The key of the model that was fitted on all folds. Each fold's model has the fold's number.
FULL = "full"
COVERAGE = 0.8
# One to five captions each have a level. The sixth serves any larger number.
MOST_LEVELS = 6
# With fewer videos than this at a level, those with fewer captions calibrate it too.
ENOUGH_VIDEOS = 500
# A slope at or below zero would flatten or reverse every explanation.
LEAST_SCALE = 0.1
PAIRS = 4000
# The difference of two logistic noises is close to one that is this many times as wide.
NOISE_RATIO = 1.46
# Tails are measured from the mean, which hides this much of a logistic's lopsidedness.
SKEW_RATIO, MOST_SKEW = 2.7, 0.3
END_VALUES = np.linspace(-15, 25, 801)


@dataclass(frozen=True)
class Calibration:
    """For one number of captions. Fitted on predictions of videos that their model never saw."""

    offset: float
    scale: float
    limits: list[float]
    spread: list[float]
    """The expected size of an error: its intercept and slope on the score, and its floor."""
    tails: list[float]
    """Conformal quantiles of the error, in units of its expected size."""
    decisiveness: float
    """The log odds that one video beats another, for each unit of difference in score."""

    def scores(self, raw: Floats) -> Floats:
        """Puts a model's raw output on the human scale."""
        return np.clip(self.offset + self.scale * raw, self.limits[0], self.limits[1])

    def intervals(self, scores: Floats) -> tuple[Floats, Floats]:
        """The low and high end of each score's 80% interval."""
        sizes = np.maximum(self.spread[0] + self.spread[1] * scores, self.spread[2])
        return (
            np.maximum(scores + self.tails[0] * sizes, self.limits[0]),
            np.minimum(scores + self.tails[1] * sizes, self.limits[1]),
        )

    def chances_of_end(self, scores: Floats, sign: int = 1) -> Floats:
        """For each video, the chance that its human score is the highest; or with -1, the lowest.

        A human score is the predicted one plus logistic noise, of the size that `decisiveness`
        implies, and as lopsided as `tails`. The sum runs over the values that the end may take.
        """
        below, above = -self.tails[0], self.tails[1]
        skew = np.clip(SKEW_RATIO * (above - below) / (above + below or 1), -MOST_SKEW, MOST_SKEW)
        leads = NOISE_RATIO * self.decisiveness * sign * scores
        noises = END_VALUES - (leads - leads.max())[:, None]
        widths = 1 + sign * skew * np.sign(noises)
        short_of = 0.5 + np.tanh(noises / widths / 2) / 2
        chances = ((1 - short_of) / widths) @ short_of.prod(axis=0)
        return np.asarray(chances / chances.sum())


def for_captions(calibrations: Sequence[Calibration], captions: int) -> Calibration:
    """The calibration for a video with this many captions."""
    return calibrations[min(captions, len(calibrations)) - 1]


def calibrate(
    raw: Floats,
    human: Floats,
    typical: Mask,
    limits: tuple[float, float],
    average: float | None = None,
) -> Calibration:
    """`typical` marks the videos that really have this many captions.

    With `average`, `raw` holds differences from it, and a raw 0 scores exactly that average.
    """
    if typical.sum() >= ENOUGH_VIDEOS:
        raw, human = raw[typical], human[typical]
    scale = max(_slope(raw, human, doubt=True), LEAST_SCALE)
    offset = float(human.mean() - scale * raw.mean()) if average is None else float(average)
    predicted = np.clip(offset + scale * raw, *limits)
    errors = human - predicted
    sizes = np.abs(errors)
    size_slope = _slope(predicted, sizes)
    floor = max(float(sizes.mean()) / 4, 1e-9 * (limits[1] - limits[0]))
    spread = [float(sizes.mean() - size_slope * predicted.mean()), size_slope, floor]
    ordered = np.sort(errors / np.maximum(spread[0] + spread[1] * predicted, floor))
    outside = max(math.floor((len(ordered) + 1) * (1 - COVERAGE) / 2), 1)
    return Calibration(
        offset,
        scale,
        list(limits),
        spread,
        [min(float(ordered[outside - 1]), 0.0), max(float(ordered[-outside]), 0.0)],
        _decisiveness(predicted, human),
    )


def pair_outcomes(predicted: Floats, human: Floats) -> tuple[Floats, Mask]:
    """For seeded pairs with unequal human scores: the predicted lead, and whether the first won."""
    first, second = np.random.default_rng(0).integers(
        len(human), size=(2, max(PAIRS, 3 * len(human)))
    )
    decided = human[first] != human[second]
    return (predicted[first] - predicted[second])[decided], (human[first] > human[second])[decided]


def _slope(x: Floats, y: Floats, doubt: bool = False) -> float:
    """With `doubt`, a slope that few videos support stays near 1, the model's own scale."""
    centred = x - x.mean()
    prior = 4 * y.var() if doubt else 0.0
    spread = centred @ centred + prior
    return float((centred @ y + prior) / spread) if spread > 0 else 0.0


def _decisiveness(predicted: Floats, human: Floats) -> float:
    from scipy.optimize import minimize_scalar

    leads, won = pair_outcomes(predicted, human)
    if not leads.any():
        return 0.0
    unit = float(leads.std())
    margins = np.where(won, leads, -leads) / unit
    best = minimize_scalar(lambda odds: np.logaddexp(0, -odds * margins).mean(), bounds=(0, 20))
    return float(best.x) / unit
