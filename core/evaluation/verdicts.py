"""The rules that turn a 95% confidence interval into a verdict on a claim.

They are a superiority test and a non-inferiority test, with an equivalence test for "weak".
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

# The smallest difference in Spearman correlation that is taken to matter.
NEGLIGIBLE = 0.01
# Cohen's bound for a medium correlation.
WEAK_BELOW = 0.3


class Estimate(NamedTuple):
    """A point estimate with the ends of its 95% confidence interval.

    Attributes:
        solid: False for a doubtful estimate, which a forest plot draws hollow.
    """

    label: str
    value: float
    low: float
    high: float
    solid: bool = True


class Verdict(StrEnum):
    """Whether a claim holds. The members run from the most favourable to the least."""

    HOLDS = "holds"
    CANNOT_TELL = "cannot tell"
    DOES_NOT_HOLD = "does not hold"


class Rule(StrEnum):
    """What a claim says of its estimate. The value is the rule as users read it."""

    GAIN = (
        "A claim of a gain holds if the interval lies above zero. Otherwise it does not hold if "
        f"the interval lies below {NEGLIGIBLE}."
    )
    NO_GAIN = (
        "A claim of no gain does not hold if the interval lies above zero. Otherwise it holds if "
        f"the interval lies below {NEGLIGIBLE}."
    )
    WEAK = (
        f"A correlation is weak if its interval lies within ±{WEAK_BELOW}, and is not if the "
        "interval lies outside that."
    )
    REACHES = (
        "The paper's figure is reached if the interval lies above that figure minus "
        f"{NEGLIGIBLE}. Otherwise it is not reached if the interval lies below it."
    )

    def decide(self, estimate: Estimate, stated: float | None = None) -> Verdict:
        """Returns the verdict on one estimate.

        `stated` is the paper's figure, which `REACHES` needs.
        """
        low, high = estimate.low, estimate.high
        if self is Rule.GAIN:
            return _verdict(holds=low > 0, fails=high < NEGLIGIBLE)
        if self is Rule.WEAK:
            is_outside = low > WEAK_BELOW or high < -WEAK_BELOW
            return _verdict(holds=low > -WEAK_BELOW and high < WEAK_BELOW, fails=is_outside)
        if self is Rule.REACHES:
            assert stated is not None
            return _verdict(holds=low > stated - NEGLIGIBLE, fails=high < stated)
        return _verdict(holds=low <= 0 and high < NEGLIGIBLE, fails=low > 0)

    def least_favourable(
        self, estimates: Sequence[Estimate], stated: float | None = None
    ) -> Estimate:
        """Picks the estimate that decides a claim about them all (an intersection-union test)."""

        def badness(estimate: Estimate) -> tuple[int, float]:
            closeness = estimate.high if self in (Rule.NO_GAIN, Rule.WEAK) else -estimate.low
            return list(Verdict).index(self.decide(estimate, stated)), closeness

        return max(estimates, key=badness)


def _verdict(holds: bool, fails: bool) -> Verdict:
    if holds:
        return Verdict.HOLDS
    return Verdict.DOES_NOT_HOLD if fails else Verdict.CANNOT_TELL
