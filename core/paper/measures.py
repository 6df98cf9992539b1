"""The three ways to measure a paper's claim: run differences, one run's level, or a top word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.dataset import FOLDS
from core.evaluation.comparison import compare, compare_stored, difference_of
from core.evaluation.findings import Measurement
from core.evaluation.resampling import jackknife_margins
from core.evaluation.verdicts import Estimate
from core.limits import MIN_VIDEOS
from core.paper.needs import Copies, Need, Study
from core.store.recipe import FitOn
from core.store.run_records import StoredRun
from core.text.withheld import categorises_people

UNPAIRED = "The two data sets hold different videos, so this interval is not paired."
DEV_INTERVAL = (
    "The fold models never see dev, so this interval is as wide as on train alone, which is "
    "too wide."
)


@dataclass(frozen=True)
class RunDifferences:
    """The Spearman correlation of the first run of each pair, minus that of the second."""

    pairs: Sequence[tuple[Need, Need]]
    stand_in: str = ""

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys(need for pair in self.pairs for need in pair))

    def measure(self, copies: Copies) -> Measurement:
        """Compares each pair of runs. Every one of them must be in the cache."""
        runs = {need: _found(need, copies) for need in self.needs}
        labels = _labels(self.needs)
        tests, videos, notes = [], [], []
        for first, second in self.pairs:
            one, other = runs[first], runs[second]
            if first.study != second.study:
                result = difference_of(one, other, paired=False)
                notes.append(UNPAIRED)
            elif first.target != second.target:
                is_paired = one.metrics["oof"].n == other.metrics["oof"].n
                result = difference_of(one, other, paired=is_paired)
            else:
                stored = compare_stored(one, other, "oof")
                result = stored or compare(
                    copies[first.study].require_items().dataset, one, other, "oof"
                )
            label = f"{labels[first]} − {labels[second]}"
            tests.append(Estimate(label, result.difference, result.ci_low, result.ci_high))
            videos.append(result.n)
        notes += _ceilings(self.needs, labels, copies) + _sizes(self.needs, copies)
        levels = [_level(labels[need], run) for need, run in runs.items()]
        return Measurement(tests, min(videos), levels, notes=list(dict.fromkeys(notes)))


@dataclass(frozen=True)
class Level:
    """One run's Spearman correlation with the human scores."""

    need: Need
    stand_in: str = ""

    @property
    def needs(self) -> list[Need]:
        return [self.need]

    def measure(self, copies: Copies) -> Measurement:
        """Returns the run's out-of-fold accuracy. The run must be in the cache."""
        run = _found(self.need, copies)
        notes = []
        if link := run.surprise:
            notes.append(
                f"With caption length held fixed, it is {link.length_fixed:.3f} "
                f"(95% interval {link.ci_low:.3f} to {link.ci_high:.3f})."
            )
        return Measurement([_level(self.need.label, run)], run.metrics["oof"].n, notes=notes)


@dataclass(frozen=True)
class TopWord:
    """A word's weight as a multiple of the highest other weight, minus 1."""

    need: Need
    word: str
    stand_in: str = ""

    @property
    def needs(self) -> list[Need]:
        return [self.need]

    def measure(self, copies: Copies) -> Measurement:
        """Measures how far the word outweighs every other term. The run must be in the cache."""
        run = _found(self.need, copies)
        with_dev = run.final_fit == FitOn.TRAIN_AND_DEV
        videos = sum(one.n for split, one in run.metrics.items() if with_dev or split == "oof")
        margin, rank = top_word_margin(run.terms, self.word)
        remark = f"rank {rank:,}{' with dev' if with_dev else ''}"
        return Measurement(
            [margin], videos, notes=[DEV_INTERVAL] if with_dev else [], remark=remark
        )


Measure = RunDifferences | Level | TopWord


def top_word_margin(terms: pd.DataFrame, word: str) -> tuple[Estimate, int]:
    """Returns how far `word` outweighs every other term, as a share of the highest, and its rank.

    The interval is the delete-a-group jackknife over the fold models. Each has its own highest
    other term, so the choice of that rival counts in the error.

    Only terms of four or more training videos take part. If `word` is not among them, its weight
    counts as 0.
    """
    observed = terms[terms["videos"].fillna(0) >= MIN_VIDEOS].set_index("term")
    weights = observed[["weight", *(f"weight_{fold}" for fold in range(FOLDS))]].fillna(0)
    own = weights.reindex([word], fill_value=0).iloc[0]
    others = weights.drop(index=word, errors="ignore")
    margin, *by_fold = (own / others.max() - 1).tolist()
    half = float(jackknife_margins(np.array([by_fold]))[0])
    rank = 1 + (others["weight"] > own["weight"]).sum()
    rival = str(others["weight"].idxmax())
    against = "the highest other term" if categorises_people(rival) else f"“{rival}”"
    label = f"“{word}”, ranked {rank:,} of {len(others) + 1:,}, against {against}"
    return Estimate(label, margin, margin - half, margin + half), int(rank)


def _found(need: Need, copies: Copies) -> StoredRun:
    run = need.find(copies)
    assert run is not None
    return run


def _level(label: str, run: StoredRun) -> Estimate:
    metrics = run.metrics["oof"]
    assert not (metrics.spearman is None or metrics.ci_low is None or metrics.ci_high is None)
    return Estimate(label, metrics.spearman, metrics.ci_low, metrics.ci_high)


def _labels(needs: Sequence[Need]) -> dict[Need, str]:
    """Returns each run's name, with its data set or target where those differ."""
    if len({need.study for need in needs}) > 1:
        return {need: f"{need.label} on {need.study}" for need in needs}
    if len({need.target for need in needs}) > 1:
        return {need: f"{need.label}, {need.target}-term" for need in needs}
    return {need: need.label for need in needs}


def _ceilings(needs: Sequence[Need], labels: dict[Need, str], copies: Copies) -> list[str]:
    """Returns a note on the two noise ceilings, if the runs' targets differ.

    Where two sets of scores are compared, part of a gap is that one set is noisier.
    """
    first, second = needs[:2]
    if (first.study, first.target) == (second.study, second.target):
        return []
    one, other = (copies[n.study].record.noise_ceilings.get(n.target) for n in (first, second))
    if one is None or other is None:
        return []
    return [
        f"The scores differ in noise too. A perfect model would reach {one:.2f} in the place of "
        f"{labels[first]}, and {other:.2f} in the place of {labels[second]}."
    ]


def _sizes(needs: Sequence[Need], copies: Copies) -> list[str]:
    """Returns a note on the numbers of training videos, if two data sets are involved.

    Where two data sets are involved, part of a gap is that one is smaller.
    """
    studies = sorted(set[Study]().union(*(need.studies for need in needs)))
    sizes = [f"{study} has {copies[study].record.splits['train']:,}" for study in studies]
    return [f"Of training videos, {' and '.join(sizes)}."] if len(studies) > 1 else []
