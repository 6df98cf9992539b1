"""`PictureRidge`: a fitted ridge regression from an image embedding to a memorability score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats

# The name of its arrays in a run's entry.
ARRAYS = "picture_ridge"


@dataclass(frozen=True, eq=False)
class PictureRidge:
    """A picture's score is `intercept + weights @ vector`.

    Attributes:
        word_values: What one unit of each word's amount adds to the score. They explain it, and
            never set it.
    """

    weights: Floats
    intercept: float
    word_values: dict[str, float]

    def rescaled(self, mean: float, deviation: float) -> Self:
        """Returns a copy that scores on a scale with this mean and standard deviation."""
        return replace(
            self,
            weights=deviation * self.weights,
            intercept=mean + deviation * self.intercept,
            word_values={word: deviation * value for word, value in self.word_values.items()},
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Returns what `from_arrays` reads."""
        return {
            "weights": self.weights,
            "intercept": np.array(self.intercept),
            "words": np.array(list(self.word_values)),
            "values": np.array(list(self.word_values.values())),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Makes a model from what `arrays` returned."""
        values = dict(zip(arrays["words"].tolist(), arrays["values"].tolist(), strict=True))
        return cls(arrays["weights"], float(arrays["intercept"]), values)


@dataclass(frozen=True)
class PictureFit:
    """A picture model, with what it was fitted on and its out-of-fold Spearman correlation."""

    ridge: PictureRidge
    dataset: str
    run: str
    n: int
    spearman: float | None
    ci_low: float | None
    ci_high: float | None
    terms_of_use: str = ""
