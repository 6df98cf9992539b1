"""`Scale`, the linear axis that the templates' drawings share."""

import math
from dataclasses import dataclass

from core.explain.score_format import ScoreFormat


@dataclass(frozen=True)
class Scale:
    """A linear map from values to percentages of a drawing's width."""

    least: float
    most: float

    def place(self, value: float) -> float:
        """Returns where the value lies on the axis, in percent."""
        return 2 + 96 * (value - self.least) / (self.most - self.least)

    def ticks(self) -> list[tuple[float, str]]:
        """Returns two to five round values, each with its position."""
        power = math.floor(math.log10((self.most - self.least) / 2))
        step = max(
            s * 10.0**power for s in (1, 2, 5) if s * 10.0**power <= (self.most - self.least) / 2
        )
        multiples = range(math.ceil(self.least / step), math.floor(self.most / step) + 1)
        return [(self.place(n * step), f"{n * step:,.{max(-power, 0)}f}") for n in multiples]

    def difference_ticks(self, shown: ScoreFormat) -> list[tuple[float, str]]:
        """Returns the ticks of an axis of differences, in the unit of `shown`."""
        return Scale(shown.factor * self.least, shown.factor * self.most).ticks()

    def score_ticks(self, shown: ScoreFormat) -> list[tuple[float, str]]:
        """Returns the ticks of an axis of scores, in the unit of `shown`."""
        unit = "%" if shown.is_percent else ""
        return [(place, label + unit) for place, label in self.difference_ticks(shown)]
