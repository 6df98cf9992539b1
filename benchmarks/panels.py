"""Simulates small panels of viewers, to see how many items and viewers `memlens check` needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from benchmarks.measuring import write_table
from core.arrays import Floats
from core.evaluation.agreement import measure_agreement
from core.evaluation.correlation import spearman

ITEMS, VIEWERS = (10, 20, 30, 50, 100), (10, 25, 50, 100)
# As on Memento10k: hit rates around 0.80 with a spread of 0.10, and how well one caption predicts
# them.
LOG_ODDS, SPREAD, SKILL = 1.5, 0.62, 0.64
SEEDS = range(1000, 3000)


class PanelRates(NamedTuple):
    """The share of panels whose interval covers the true correlation, and lies above zero."""

    covered: float
    agreed: float


def panel(items: int, viewers: int, skill: float, seed: int) -> tuple[Floats, Floats]:
    """Returns measured hit rates, and predictions that correlate `skill` with the true log odds."""
    rng = np.random.default_rng(seed)
    true, error = rng.normal(size=(2, items))
    measured = rng.binomial(viewers, expit(LOG_ODDS + SPREAD * true)) / viewers
    return measured, skill * true + np.sqrt(1 - skill**2) * error


def simulate(items: int, viewers: int, skill: float, seeds: range = SEEDS) -> PanelRates:
    """Checks one panel for each seed. The truth is the correlation on very many such items."""
    truth = spearman(*panel(200_000, viewers, skill, 0))
    checks = (measure_agreement(*panel(items, viewers, skill, s), np.arange(items)) for s in seeds)
    ends = np.array([(one.ci_low, one.ci_high) if one else (-1, 1) for one in checks])
    is_covered = (ends[:, 0] <= truth) & (truth <= ends[:, 1])
    return PanelRates(float(is_covered.mean()), float((ends[:, 0] > 0).mean()))


def _power() -> Iterator[list[str]]:
    for items in ITEMS:
        yield [str(items), *(f"{simulate(items, n, SKILL).agreed:.0%}" for n in VIEWERS)]


def _coverage() -> Iterator[list[str]]:
    for items in (10, 30, 100):
        noise, usual, strong = (simulate(items, 25, skill) for skill in (0, SKILL, 0.95))
        shares = noise.covered, usual.covered, strong.covered, noise.agreed
        yield [str(items), *(f"{share:.1%}" for share in shares)]


def main() -> None:
    """Rewrites both tables in the docs."""
    write_table("guide.md", "panels", ["Items", *(f"{n} viewers" for n in VIEWERS)], _power())
    header = ["Items", "Covers: no skill", "Covers: usual skill", "Covers: high skill"]
    write_table("results.md", "check", [*header, "Noise called agreement"], _coverage())


if __name__ == "__main__":
    main()
