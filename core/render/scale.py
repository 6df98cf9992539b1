"""`Scale`, the linear axis that the templates' drawings share."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """A linear map from values to percentages of a drawing's width."""

    least: float
    most: float

    def place(self, value: float) -> float:
        """Returns where the value lies on the axis, in percent."""
        return 2 + 96 * (value - self.least) / (self.most - self.least)

    def ticks(self) -> list[tuple[float, str]]:
        """Returns two to five round values, each with its place."""
        power = math.floor(math.log10((self.most - self.least) / 2))
        step = max(
            s * 10.0**power for s in (1, 2, 5) if s * 10.0**power <= (self.most - self.least) / 2
        )
        multiples = range(math.ceil(self.least / step), math.floor(self.most / step) + 1)
        return [(self.place(n * step), f"{n * step:,.{max(-power, 0)}f}") for n in multiples]
