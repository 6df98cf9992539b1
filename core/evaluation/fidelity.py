"""`Fidelity`: how closely a surrogate word model follows the run that it explains."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fidelity:
    """How well a word model mimics something: Pearson's correlation on held-out videos.

    Attributes:
        of: What it mimics, such as "the errors of mine".
    """

    of: str
    value: float
    ci_low: float
    ci_high: float
    n: int

    @property
    def is_clear(self) -> bool:
        return self.ci_low > 0
