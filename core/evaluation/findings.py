"""Records of the paper's claims and our evidence for each, for the page, command and docs.

`core.paper` computes them from a cache.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pandas as pd

from core.evaluation.variance import ErrorProfile
from core.evaluation.verdicts import Estimate, Rule, Verdict

COLUMNS = ["finding", "dataset", "paper", "ours", "ci_low", "ci_high", "verdict"]
DETAILS = ["measure", "source", "stand_ins"]
SHIPPED = "the starter"
# It follows the name of a data set whose dev videos were fitted on too.
WITH_DEV = " with dev"


@dataclass(frozen=True)
class Claim:
    """One claim of the paper, with the rule that decides it.

    Attributes:
        measure: What our figure is, in a few words.
        is_papers: False for a question of ours that is shown next to one of the paper's claims.
    """

    key: str
    text: str
    rule: Rule
    measure: str
    is_papers: bool = True


@dataclass(frozen=True)
class Measurement:
    """The evidence for one claim on one data set. It holds aggregates only, so it can ship.

    Attributes:
        tests: The claim holds only if each of these confirms it.
        runs: The Spearman correlation of each run behind it.
        stand_ins: Where our features or model are not the paper's.
        remark: A few words to show next to the figure.
    """

    tests: list[Estimate]
    videos: int
    runs: list[Estimate] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remark: str = ""


@dataclass(frozen=True)
class Finding:
    """One claim on one data set: the paper's figure, our measurement and the verdict.

    Attributes:
        paper: The paper's figure, where its text gives one.
        source: The user's data sets that it was worked out from, or `SHIPPED` for a figure that
            comes with memlens. Empty if unmeasured.
        lacking: Why there is no measurement.
    """

    claim: Claim
    dataset: str
    paper: float | None
    measurement: Measurement | None
    source: str
    lacking: str = ""

    @property
    def ours(self) -> Estimate | None:
        """The least favourable of its tests, which decides the verdict."""
        if self.measurement is None:
            return None
        return self.claim.rule.least_favourable(self.measurement.tests, self.paper)

    @property
    def verdict(self) -> Verdict:
        if self.ours is None:
            return Verdict.CANNOT_TELL
        return self.claim.rule.decide(self.ours, self.paper)

    @property
    def remark(self) -> str:
        """A few words to show next to the figure. With several tests, they name the rival."""
        if self.measurement is None or self.ours is None:
            return ""
        rival = self.ours.label.rpartition(" − ")[2]
        return f"against {rival}" if self.measurement.tests[1:] else self.measurement.remark

    @property
    def stand_ins(self) -> list[str]:
        return self.measurement.stand_ins if self.measurement else []


@dataclass(frozen=True)
class Explained:
    """How much of the variance of Memento10k's scores each model explains, and where ours fails."""

    shares: list[Estimate]
    videos: int
    errors: ErrorProfile | None
    source: str = SHIPPED


@dataclass(frozen=True)
class Review:
    """All that the Paper page shows."""

    findings: list[Finding]
    explained: Explained

    @property
    def by_claim(self) -> dict[Claim, list[Finding]]:
        claims = dict.fromkeys(finding.claim for finding in self.findings)
        return {claim: [one for one in self.findings if one.claim == claim] for claim in claims}

    @property
    def stand_ins(self) -> list[str]:
        """Every substitute for one of the paper's inputs, once, in order of first use."""
        return list(dict.fromkeys(text for one in self.findings for text in one.stand_ins))

    @property
    def tally(self) -> str:
        """One sentence that counts the verdicts, each claim once on each data set.

        A claim that is measured in two ways there, with two verdicts, is undecided.
        """
        by_check = defaultdict(set)
        for one in self.findings:
            if one.claim.is_papers:
                by_check[one.claim, one.dataset.removesuffix(WITH_DEV)].add(one.verdict)
        is_split = any(len(found) > 1 for found in by_check.values())
        verdicts = [
            (dataset, found.pop() if len(found) == 1 else Verdict.CANNOT_TELL)
            for (_, dataset), found in by_check.items()
        ]
        counts = Counter(verdict for _, verdict in verdicts)
        undecided = Counter(name for name, verdict in verdicts if verdict is Verdict.CANNOT_TELL)
        where = "".join(f" ({count} on {name})" for name, count in undecided.most_common(1))
        split = " Opposite verdicts count as undecided." * is_split
        return (
            f"Of {len(verdicts)} checks, the paper's claim holds in {counts[Verdict.HOLDS]} "
            f"and fails in {counts[Verdict.DOES_NOT_HOLD] or 'none'}. "
            f"The evidence cannot tell in {undecided.total() or 'none'}{where}.{split}"
        )

    def table(self) -> pd.DataFrame:
        """Returns one row for each claim and data set."""
        rows = []
        for one in self.findings:
            ours = one.ours
            figures = (ours.value, ours.low, ours.high) if ours else (None, None, None)
            details = (ours.label if ours else one.lacking, one.source, " ".join(one.stand_ins))
            rows.append((one.claim.text, one.dataset, one.paper, *figures, one.verdict, *details))
        types = dict.fromkeys(["paper", "ours", "ci_low", "ci_high"], float) | {"verdict": str}
        return pd.DataFrame(rows, columns=[*COLUMNS, *DETAILS]).astype(types)
