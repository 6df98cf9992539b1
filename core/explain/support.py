"""`Support`: whether the training videos confirm what a word adds to one caption."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from core.explain.explanation import Word

# A headline singles out only a word that this many training videos use.
MIN_VIDEOS_FOR_HEADLINE = 20


@dataclass(frozen=True)
class Support:
    """The evidence that decides which words a headline or a piece of advice may name.

    Attributes:
        mean_differences: For each term that enough videos use, their mean human score minus the
            others'.
        stable: The terms that 20 or more videos use, whose mean difference is significant and
            has the sign of their weight in every fold.
    """

    mean_differences: Mapping[str, float] = field(default_factory=dict)
    stable: frozenset[str] = frozenset()

    @classmethod
    def of(cls, terms: pd.DataFrame) -> "Support":
        """Reads a word model's table of terms. A bare estimator's has no evidence."""
        if "lead" not in terms:
            return cls()
        measured = terms[terms["lead"].notna()]
        is_stable = measured["stable"] & (measured["videos"].fillna(0) >= MIN_VIDEOS_FOR_HEADLINE)
        mean_differences = dict(
            zip(measured["term"].tolist(), measured["lead"].tolist(), strict=True)
        )
        return cls(mean_differences, frozenset(measured["term"][is_stable].tolist()))

    def well_supported(self, words: Sequence[Word]) -> frozenset[str]:
        """Returns the `stable` terms whose sum in `words` has their mean difference's sign."""
        totals: dict[str, float] = {}
        for word in words:
            if word.term in self.stable:
                totals[word.term] = totals.get(word.term, 0) + word.contribution
        return frozenset(
            term for term, total in totals.items() if total * self.mean_differences[term] > 0
        )

    def opposes(self, terms: Collection[str], words: Sequence[Word], sign: float) -> bool:
        """Returns whether any of `terms` has the sign opposite to `sign`.

        Both its contribution among `words` and its mean difference in the training data count.
        """
        here = any(word.contribution * sign < 0 for word in words if word.term in terms)
        return here or any(self.mean_differences.get(term, 0) * sign < 0 for term in terms)
