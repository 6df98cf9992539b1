"""A weighted average of other runs' predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.optimize import nnls

from core.arrays import Floats, Ints
from core.models.validation import Setting


@dataclass(frozen=True)
class FittedBlend:
    members: Floats
    shares: Floats
    """Of the standardised members. They sum to 1."""
    weights: Floats
    intercept: float

    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        return (self.members[videos] @ self.weights + self.intercept)[:, None]


@dataclass(frozen=True)
class BlendLearner:
    members: Floats
    """(videos, runs). Runs may be on any scale."""
    settings: Sequence[Setting] = ({},)

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedBlend:
        training = self.members[videos]
        centre, spread = training.mean(axis=0), training.std(axis=0)
        spread[spread == 0] = 1
        weights = nnls((training - centre) / spread, scores - scores.mean())[0]
        shares = weights / (weights.sum() or 1)
        weights /= spread
        return FittedBlend(self.members, shares, weights, float(scores.mean() - centre @ weights))
