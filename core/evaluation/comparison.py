"""Paired comparisons of two runs' accuracy: overall, by slice, and video by video.

The Runs page, `memlens compare` and the check of the paper use these.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.data.dataset import VideoDataset
from core.errors import UserError
from core.evaluation.correlation import MIN_PAIRS, margin, ranks
from core.evaluation.least_squares import Partialled
from core.evaluation.metrics import Metrics, correlate
from core.evaluation.multiple_testing import subset_means
from core.evaluation.resampling import degrees_of_freedom
from core.evaluation.slices import Slices

GAIN = "A gain is how many percentile points nearer the human rank the winner puts the video."
MIN_SLICE = 30
MAX_SLICES, SLICE_DRAWS = 15, 300


class Evaluated(Protocol):
    """What a comparison needs of a run."""

    @property
    def name(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def out_of_fold(self) -> bool: ...
    @property
    def metrics(self) -> dict[str, Metrics]: ...
    @property
    def predictions(self) -> Floats: ...
    @property
    def replicates(self) -> dict[str, Floats]: ...


@dataclass(frozen=True)
class PairedComparison:
    """The Spearman correlation of `first` minus that of `second`, with its paired 95% interval.

    Attributes:
        comparable: False if either run may have been fitted on the very videos that it is judged
            on.
    """

    first: str
    second: str
    n: int
    difference: float
    ci_low: float
    ci_high: float
    comparable: bool = True

    @property
    def verdict(self) -> str:
        figures = (
            f"{self.first} minus {self.second} is {self.difference:+.3f} in Spearman correlation "
            f"(95% interval {self.ci_low:+.3f} to {self.ci_high:+.3f}) on {self.n:,} common videos"
        )
        if not self.comparable:
            return (
                "Not comparable: a run that is not out-of-fold may have seen these scores, so "
                f"neither can be called the winner. As the figures stand, {figures}."
            )
        if self.ci_low <= 0 <= self.ci_high:
            return f"No clear winner: {figures}."
        return f"{self.first if self.ci_low > 0 else self.second} is better: {figures}."


def common_videos(dataset: VideoDataset, runs: Sequence[Evaluated], split: str) -> Mask:
    """Marks the split's scored videos that every one of the runs predicts."""
    values = [dataset.scores(runs[0].target), *(run.predictions for run in runs)]
    return np.asarray(dataset.judged_in(split) & np.isfinite(values).all(axis=0))


def compare_stored(first: Evaluated, second: Evaluated, split: str) -> PairedComparison | None:
    """Compares two runs by their stored bootstrap replicates. None unless those are paired."""
    one, other = first.metrics[split], second.metrics[split]
    alike = (one.within_folds, one.freedom) == (other.within_folds, other.freedom)
    if not (alike and one.is_complete and other.is_complete):
        return None
    return _paired(
        first, second, split, (one, first.replicates[split]), (other, second.replicates[split])
    )


def compare(
    dataset: VideoDataset, first: Evaluated, second: Evaluated, split: str
) -> PairedComparison:
    """Compares two runs by a paired cluster bootstrap, on the videos that both cover.

    With fewer than five such videos, or an undefined correlation, it raises `UserError`.
    """
    rows = common_videos(dataset, [first, second], split)
    result = None
    if rows.sum() >= MIN_PAIRS:
        stored = compare_stored(first, second, split)
        result = stored or _afresh(dataset, first, second, split, rows)
    if result is None:
        raise UserError(
            f"{first.name} and {second.name} cannot be compared: they share {rows.sum()} videos, "
            f"and a comparison needs {MIN_PAIRS} or more whose scores differ."
        )
    return result


def difference_of(first: Evaluated, second: Evaluated, paired: bool) -> PairedComparison:
    """Compares out-of-fold correlations that have different targets or data sets.

    They are `paired` if both are on the same videos. Otherwise their errors are independent.
    """
    one, other = first.metrics["oof"], second.metrics["oof"]
    assert one.spearman is not None and other.spearman is not None
    replicates = first.replicates["oof"], second.replicates["oof"]
    if paired:
        error = float(np.nanstd(replicates[0] - replicates[1]))
    else:
        error = float(np.hypot(np.nanstd(replicates[0]), np.nanstd(replicates[1])))
    degrees = min(one.freedom or one.n - 1, other.freedom or other.n - 1)
    difference = one.spearman - other.spearman
    half = margin(error, degrees, cross_validated=True)
    videos = one.n if paired else one.n + other.n
    return PairedComparison(
        first.name, second.name, videos, difference, difference - half, difference + half
    )


def _afresh(
    dataset: VideoDataset, first: Evaluated, second: Evaluated, split: str, rows: Mask
) -> PairedComparison | None:
    human = dataset.scores(first.target)[rows]
    folds = dataset.folds[rows] if _is_within_folds(first, second, split) else None
    one, other = (
        correlate(human, run.predictions[rows], dataset.units[rows], folds)
        for run in (first, second)
    )
    return _paired(first, second, split, one, other)


def _paired(
    first: Evaluated, second: Evaluated, split: str, *measured: tuple[Metrics, Floats]
) -> PairedComparison | None:
    (one, one_replicates), (other, other_replicates) = measured
    if one.spearman is None or other.spearman is None or one.freedom is None:
        return None
    difference = one.spearman - other.spearman
    error = float(np.nanstd(one_replicates - other_replicates))
    half = margin(error, one.freedom, one.within_folds)
    ends = difference - half, difference + half
    comparable = split != "oof" or (first.out_of_fold and second.out_of_fold)
    return PairedComparison(first.name, second.name, one.n, difference, *ends, comparable)


def compare_slices(
    dataset: VideoDataset, slices: Slices, first: Evaluated, second: Evaluated, split: str
) -> pd.DataFrame:
    """Measures how many percentile points nearer the human rank `first` is, in each slice.

    It returns a row for each slice with at least `MIN_SLICE` videos that both runs predict. `lead`
    is the mean advantage of `first` over `second`, and the other figures are as in `subset_means`.
    """
    rows, ranked = _ranks_of_pair(dataset, first, second, split)
    members = slices.members[rows].tocsc()
    large = np.flatnonzero(members.sum(axis=0) >= MIN_SLICE)
    subsets = (members[:, [column]].toarray()[:, 0] > 0 for column in large)
    gains = subset_means(_gains(*ranked), subsets, dataset.units[rows])
    labels = slices.labels.iloc[large].reset_index(drop=True)
    return labels.join(gains.rename(columns={"estimate": "lead"}))


def accuracy_by_slice(
    dataset: VideoDataset, slices: Slices, kind: str, run: Evaluated, split: str
) -> list[tuple[str, Metrics]]:
    """Returns the run's correlation inside each of the largest slices of one kind.

    It takes up to `MAX_SLICES` of those with at least `MIN_SLICE` videos, in the order of `slices`.
    """
    covered = common_videos(dataset, [run], split)
    found = []
    sizes = pd.Series(slices.members[covered].sum(axis=0))[slices.labels["kind"] == kind]
    for column in sorted(sizes[sizes >= MIN_SLICE].nlargest(MAX_SLICES).index):
        rows = covered & (slices.members[:, [column]].toarray()[:, 0] > 0)
        folds = dataset.folds[rows] if run.metrics[split].within_folds else None
        human = dataset.scores(run.target)[rows]
        predicted = run.predictions[rows]
        metrics, _ = correlate(human, predicted, dataset.units[rows], folds, SLICE_DRAWS)
        found.append((slices.labels["name"][column], metrics))
    return found


def winning_videos(
    dataset: VideoDataset, first: Evaluated, second: Evaluated, split: str, most: int
) -> pd.DataFrame:
    """Returns up to `most` videos on which each run most beats the other, by the video's row.

    Its columns are the `winner`, the `human` score, the predictions of `first` and `second`, the
    percentiles of those three, and the `gain`, which `GAIN` explains.
    """
    rows, ranked = _ranks_of_pair(dataset, first, second, split)
    values = dataset.scores(first.target), first.predictions, second.predictions
    names = "human", "first", "second"
    table = pd.DataFrame(
        {name: column[rows] for name, column in zip(names, values, strict=True)}
        | {f"{name}_percentile": 50 + 100 * one for name, one in zip(names, ranked, strict=True)},
        np.flatnonzero(rows),
    )
    gains = _gains(*ranked)
    sides = [
        table.assign(winner=run.name, gain=sign * gains)[sign * gains > 0].nlargest(most, "gain")
        for run, sign in ((first, 1), (second, -1))
    ]
    return pd.concat(sides)[["winner", *table.columns, "gain"]]


@dataclass(frozen=True)
class Addition:
    """The partial Spearman correlation of `run` with the human scores, given `other`.

    The figures are None if the two rank the videos alike.
    """

    run: str
    other: str
    partial: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None

    @property
    def sentence(self) -> str:
        opening = f"With {self.other} held fixed, {self.run}"
        if self.partial is None or self.ci_low is None or self.ci_high is None:
            return f"{opening} adds nothing, since it ranks the videos in the same way."
        how = "still adds something" if self.ci_low > 0 else "adds nothing that is clear"
        how = "goes against the human scores" if self.ci_high < 0 else how
        return (
            f"{opening} {how}: its partial correlation is {self.partial:+.3f} (95% interval "
            f"{self.ci_low:+.3f} to {self.ci_high:+.3f})."
        )


def additions(
    dataset: VideoDataset, first: Evaluated, second: Evaluated, split: str
) -> list[Addition]:
    """Measures what each of two runs explains of the human scores that the other does not."""
    rows, (human, of_first, of_second) = _ranks_of_pair(dataset, first, second, split)
    units, is_cross_validated = dataset.units[rows], _is_within_folds(first, second, split)
    found = []
    for run, other, own, others in (
        (first, second, of_first, of_second),
        (second, first, of_second, of_first),
    ):
        fit = Partialled(others[:, None])
        of_human, of_run = fit.residuals(human), fit.residuals(own)
        if min(of_human.std(), of_run.std()) < 1e-9:
            found.append(Addition(run.name, other.name))
            continue
        # Between standardised residuals, the slope is the correlation.
        value, error = fit.slope(of_human / of_human.std(), of_run / of_run.std(), units)
        half = margin(error, degrees_of_freedom(units), is_cross_validated)
        ends = max(value - half, -1), min(value + half, 1)
        found.append(Addition(run.name, other.name, value, *ends))
    return found


def _is_within_folds(first: Evaluated, second: Evaluated, split: str) -> bool:
    return first.metrics[split].within_folds or second.metrics[split].within_folds


def _ranks_of_pair(
    dataset: VideoDataset, first: Evaluated, second: Evaluated, split: str
) -> tuple[Mask, list[Floats]]:
    """Returns the common videos, and their ranks by human score, by `first` and by `second`."""
    rows = common_videos(dataset, [first, second], split)
    folds = dataset.folds[rows] if _is_within_folds(first, second, split) else None
    values = dataset.scores(first.target), first.predictions, second.predictions
    return rows, [ranks(column[rows], folds) for column in values]


def _gains(human: Floats, first: Floats, second: Floats) -> Floats:
    """Returns how many percentile points nearer the `human` rank `first` is than `second`."""
    return np.asarray(100 * (np.abs(second - human) - np.abs(first - human)))


def rank_differences(dataset: VideoDataset, first: Evaluated, second: Evaluated) -> Floats:
    """Returns the percentile from `first` minus that from `second`, for common training videos."""
    rows = common_videos(dataset, [first, second], "oof")
    one, other = (ranks(run.predictions[rows], dataset.folds[rows]) for run in (first, second))
    differences = np.full(len(rows), np.nan)
    differences[rows] = 100 * (one - other)
    return differences


def errors_of(dataset: VideoDataset, run: Evaluated, on_scale: bool) -> Floats:
    """Returns each prediction minus its human score. A run not `on_scale` is rescaled linearly."""
    human = dataset.scores(run.target)
    predicted = run.predictions
    rows = common_videos(dataset, [run], "oof")
    if not on_scale and rows.sum() >= MIN_PAIRS and np.ptp(predicted[rows]):
        predicted = np.polynomial.Polynomial.fit(predicted[rows], human[rows], 1)(predicted)
    return np.asarray(predicted - human)


def agreement(dataset: VideoDataset, runs: Sequence[Evaluated], split: str) -> pd.DataFrame:
    """Returns the Spearman correlation of each run's predictions with each other's."""
    rows = common_videos(dataset, runs, split)
    within = any(run.metrics[split].within_folds for run in runs)
    folds = dataset.folds[rows] if within else None
    return pd.DataFrame({run.name: ranks(run.predictions[rows], folds) for run in runs}).corr()
