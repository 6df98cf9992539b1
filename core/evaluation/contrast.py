"""The difference in mean human score between two sets of videos that words pick out.

Covariates can be adjusted for. `memlens contrast` and the Words page's hypotheses use it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.data.covariates import as_numbers, covariates
from core.data.dataset import Dataset
from core.errors import UserError, counted, name_some
from core.evaluation.correlation import interval_decimals, margin
from core.evaluation.least_squares import fit_least_squares
from core.evaluation.resampling import degrees_of_freedom
from core.limits import MIN_VIDEOS
from core.text.index import VideoIndex
from core.text.search import Query

FIGURES = (
    *("difference", "ci_low", "ci_high", "n", "n_against"),
    *("raw_difference", "raw_ci_low", "raw_ci_high", "n_both", "n_missing"),
)


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Contrast:
    """The mean human score of one set of videos less that of another, with its 95% interval."""

    words: list[str]
    against: list[str]
    """Empty means all other videos."""
    adjust: list[str]
    difference: float
    ci_low: float
    ci_high: float
    """These three hold the columns of `adjust` fixed."""
    raw_difference: float
    raw_ci_low: float
    raw_ci_high: float
    """These three do not. They are of the same videos."""
    n: int
    n_against: int
    n_both: int
    """Videos with words of both sets. They are left out."""
    n_missing: int
    """Videos with an empty cell in a column of `adjust`. They are left out."""
    unused: list[str]
    """Words that none of the videos is described with."""
    videos: pd.DataFrame
    """By the video's row: `id`, the `caption` that matched, `score`, `set` ("words" or "against"),
    `unit`, which the interval counts once, and the columns that were held fixed."""

    @property
    def labels(self) -> tuple[str, str]:
        return name_some(self.words, 3), name_some(self.against, 3) or "the rest"

    @property
    def verdict(self) -> str:
        form = f"+.{interval_decimals(self.ci_low, self.ci_high)}f"
        return self.verdict_with(
            f"{self.difference:{form}}", f"{self.ci_low:{form}} to {self.ci_high:{form}}"
        )

    def verdict_with(self, difference: str, interval: str) -> str:
        """Returns the verdict, with its difference and interval written as they are given."""
        first, second = self.labels
        second = f"those with {second}" if self.against else second
        fixed = f", with {' and '.join(self.adjust)} held fixed" if self.adjust else ""
        figures = f"{difference} (95% interval {interval})"
        if self.ci_low <= 0 <= self.ci_high:
            return f"Videos with {first} do not clearly differ from {second}{fixed}: {figures}."
        direction = "higher" if self.difference > 0 else "lower"
        return f"Videos with {first} score {direction} than {second}{fixed}: {figures}."

    @property
    def notes(self) -> list[str]:
        notes = [f"It compares {self.n:,} videos with {self.n_against:,}."]
        if self.against:
            notes.append(f"Videos with words of both sets are left out: {self.n_both:,}.")
        if self.n_missing:
            notes.append(
                f"Videos with an empty cell to adjust for are left out: {self.n_missing:,}."
            )
        if self.unused:
            notes.append(f"No video is described with: {name_some(self.unused, 20)}.")
        return notes

    def scores_by_set(self) -> tuple[Floats, Floats]:
        """Returns the human scores of the first set, and of the second."""
        inside = self.videos["set"] == "words"
        return self.videos["score"][inside].to_numpy(), self.videos["score"][~inside].to_numpy()

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields of `memlens contrast --format json`."""
        return {name: getattr(self, name) for name in FIGURES}


def contrast(
    dataset: Dataset,
    index: VideoIndex,
    target: str,
    words: Sequence[str],
    against: Sequence[str] = (),
    adjust: Sequence[str] = (),
    split: str = "train",
) -> Contrast:
    """Compares the videos that have any of `words`, in any inflection, with another set."""
    if not words:
        raise UserError("Give at least one word to test.")
    human = dataset.scores(target)
    columns = covariates(dataset, adjust)
    scored = dataset.scored_in(split, target)
    if not scored.any():
        raise UserError(f"There are no scored videos in the split '{split}'. Choose train.")
    captions = dataset.captions
    uses = {word: scored & Query(word).videos(index, captions) for word in [*words, *against]}
    first = np.any([uses[word] for word in words], axis=0)
    second = np.any([uses[word] for word in against], axis=0) if against else scored & ~first
    complete = complete_rows(columns)
    rows = np.flatnonzero((first ^ second) & complete)
    inside, units = first[rows], dataset.units[rows]
    for label, members in ((name_some(list(words)), inside), (name_some(list(against)), ~inside)):
        _check_enough(f"with {label}" if label else "without these words", units[members])
    raw = _regress(human[rows], inside, np.empty((len(rows), 0)), units)
    others = as_numbers(columns.iloc[rows]).to_numpy()
    adjusted = _regress(human[rows], inside, others, units) if adjust else raw
    asked = Query(",".join([*words, *against]))
    videos = {
        "id": [dataset.ids[row] for row in rows],
        "caption": [
            asked.best_of(captions[row]) if first[row] or against else captions[row][0]
            for row in rows
        ],
        "score": human[rows],
        "set": np.where(inside, "words", "against"),
        "unit": units,
    }
    fixed = columns.iloc[rows].rename(columns=lambda c: f"input_{c}" if c in videos else c)
    return Contrast(
        words=list(words),
        against=list(against),
        adjust=list(columns.columns),
        difference=adjusted.value,
        ci_low=adjusted.low,
        ci_high=adjusted.high,
        raw_difference=raw.value,
        raw_ci_low=raw.low,
        raw_ci_high=raw.high,
        n=int(inside.sum()),
        n_against=int((~inside).sum()),
        n_both=int((first & second).sum()),
        n_missing=int(((first ^ second) & ~complete).sum()),
        unused=[word for word, users in uses.items() if not users.any()],
        videos=pd.DataFrame(videos, rows).join(fixed),
    )


def complete_rows(columns: pd.DataFrame) -> Mask:
    """Marks the videos that have a value in each of these covariates."""
    return columns.notna().all(axis=1).to_numpy()


def _check_enough(label: str, units: Ints) -> None:
    count = len(np.unique(units))
    if count < MIN_VIDEOS:
        raise UserError(
            f"The data has {counted(len(units), 'video')} {label}, in "
            f"{counted(count, 'independent group')}, and a contrast needs {MIN_VIDEOS}. Videos in "
            "both sets, or with an empty cell to adjust for, do not count. Add related words."
        )


def _regress(scores: Floats, inside: Mask, others: Floats, units: Ints) -> _Estimate:
    """Returns the coefficient of `inside`, adjusted for `others` (items, columns), by OLS.

    Its interval has cluster-robust errors, and the degrees of freedom of the smaller set.
    """
    from scipy.linalg import orth

    # A basis of what is held fixed, so that redundant columns and their scales do no harm.
    standardised = (others - others.mean(axis=0)) / np.maximum(others.std(axis=0), 1e-12)
    fixed = orth(np.column_stack([np.ones(len(scores)), standardised]))
    if np.allclose(fixed @ (fixed.T @ inside), inside) or len(scores) < fixed.shape[1] + MIN_VIDEOS:
        raise UserError(
            "The columns to adjust for already tell the two sets apart, so no difference is left "
            "to measure. Adjust for fewer."
        )
    plain, by_unit = fit_least_squares(scores, np.column_stack([inside, fixed]), units)
    error = max(plain.bse[0], by_unit.bse[0])
    half = margin(
        error,
        min(degrees_of_freedom(units[inside]), degrees_of_freedom(units[~inside]), plain.df_resid),
    )
    value = float(plain.params[0])
    return _Estimate(value, value - half, value + half)
