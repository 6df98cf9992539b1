"""`ScoreFormat`: how pages and reports write a target's scores, and differences between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SHARES = (0.0, 1.0)
MAX_DIGITS = 8


@dataclass(frozen=True)
class ScoreFormat:
    """A target from 0 to 1 is written in percent, and its differences in points.

    Any other is written on its own scale. A missing value is a dash.

    Attributes:
        digits: The decimals of a difference, on the target's own scale.
        is_percent: Whether figures are multiplied by 100.
    """

    digits: int = 3
    is_percent: bool = False

    @classmethod
    def of(cls, limits: tuple[float, float], human_scores: Sequence[float]) -> "ScoreFormat":
        """Chooses the format for a target's range, from a sample of its scores."""
        digits = max(3 - round(math.log10(limits[1] - limits[0])), 0)
        # Scores such as click rates fill a small part of their range, and need more decimals.
        if spread := float(np.std(human_scores)):
            digits = min(max(digits, math.ceil(math.log10(20 / spread))), MAX_DIGITS)
        return cls(digits, tuple(limits) == SHARES)

    @property
    def factor(self) -> int:
        return 100 if self.is_percent else 1

    @property
    def score_digits(self) -> int:
        """The decimals of a score, on the target's own scale."""
        return self.digits - self.is_percent

    def score(self, value: float | None) -> str:
        """Returns a score, such as "82%"."""
        return self._written(value, self.score_digits, suffix="%")

    def addend(self, value: float | None) -> str:
        """Returns a score with the decimals of a difference, for a sum that must add up."""
        return self._written(value, self.digits, suffix="%")

    def difference(self, value: float | None) -> str:
        """Returns a difference with its sign, such as "+1.2". A heading must name the unit."""
        return self._written(value, self.digits, sign="+")

    def amount(self, value: float) -> str:
        """Returns a difference for a sentence, such as "+1.2 points"."""
        return self._written(value, self.digits, sign="+", suffix=" points")

    def size(self, value: float) -> str:
        """Returns the size of a difference, such as "1.2 points"."""
        return self._written(abs(value), self.digits, suffix=" points")

    def whole_size(self, value: float) -> str:
        """Returns the size of a difference with the decimals of a score, such as "4 points"."""
        return self._written(abs(value), self.score_digits, suffix=" points")

    def score_range(self, low: float | None, high: float | None) -> str:
        """Returns an interval of scores, such as "71% to 93%"."""
        return "–" if _is_missing(low) else f"{self.score(low)} to {self.score(high)}"

    def difference_range(self, low: float | None, high: float | None) -> str:
        """Returns an interval of differences, such as "+0.4 to +2.8"."""
        return "–" if _is_missing(low) else f"{self.difference(low)} to {self.difference(high)}"

    def with_unit(self, heading: str) -> str:
        """Returns the heading of a column or an axis of differences."""
        return f"{heading} (points)" if self.is_percent else heading

    def _written(self, value: float | None, digits: int, sign: str = "", suffix: str = "") -> str:
        if value is None or _is_missing(value):
            return "–"
        if not self.is_percent:
            return f"{value:{sign}z.{digits}f}".replace("-", "−")
        return f"{100 * round(value, digits):{sign}z.{digits - 2}f}{suffix}".replace("-", "−")


PERCENT = ScoreFormat(is_percent=True)


def _is_missing(value: float | None) -> bool:
    return value is None or math.isnan(value)
