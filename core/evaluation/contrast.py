"""Hypothesis test of the mean human score of two sets of videos, chosen by caption words.

Covariates can be held fixed. A second estimate always holds the scene attributes fixed too, since
they are the usual confounders of a word.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.data.covariates import as_numbers
from core.data.dataset import VideoDataset
from core.errors import UserError, counted, name_some
from core.evaluation.correlation import interval_decimals, margin
from core.evaluation.least_squares import Partialled
from core.evaluation.resampling import degrees_of_freedom
from core.evaluation.verdicts import Estimate
from core.limits import MIN_VIDEOS
from core.text.index import VideoIndex
from core.text.search import Query

FIGURES = (
    *("difference", "ci_low", "ci_high", "n", "n_against"),
    *("raw_difference", "raw_ci_low", "raw_ci_high", "n_both", "n_missing"),
    *("attributes_difference", "attributes_ci_low", "attributes_ci_high", "confounders"),
)
ATTRIBUTES = "the attributes"
# Two estimates with different verdicts disagree only if they differ by this share of the larger.
MIN_CHANGE = 1 / 3
MAX_CONFOUNDERS = 4


class DifferenceFormat(Protocol):
    def amount(self, value: float) -> str: ...
    def difference_range(self, low: float, high: float) -> str: ...


@dataclass(frozen=True)
class _Decimals:
    """Writes differences on the target's own scale."""

    digits: int

    def amount(self, value: float) -> str:
        return f"{value:+z.{self.digits}f}"

    def difference_range(self, low: float, high: float) -> str:
        return f"{self.amount(low)} to {self.amount(high)}"


@dataclass(frozen=True)
class HeldFixed:
    """What a contrast holds fixed. Each table has a row for each video of the data set.

    Attributes:
        names: What was asked for, as a verdict names it.
        columns: Its columns of numbers or categories, with NaN where a value is missing.
        attributes: 0 or 1 for each attribute that `columns` lacks and the words do not define.
        labels: For each attribute's column in either table, its name in a sentence.
        notes: What the reader should know about these choices.
    """

    names: list[str] = field(default_factory=list)
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    labels: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class WordContrast:
    """The mean human score of one set of videos minus that of another, with its 95% interval.

    Attributes:
        words: The first set's words.
        against: The second set's. Empty means all other videos.
        adjust: What is held fixed.
        difference: With `ci_low` and `ci_high`, the estimate with `adjust` held fixed.
        raw_difference: With `raw_ci_low` and `raw_ci_high`, that with nothing held fixed.
        attributes_difference: With `attributes_ci_low` and `attributes_ci_high`, that with both
            `adjust` and the attributes held fixed. None if the videos are too few for it.
        confounders: The attributes that account for most of the change, where that estimate
            disagrees with the one that leaves the attributes free.
        n: The videos of the first set. All estimates are of the same videos.
        n_against: Those of the second.
        n_both: Videos with words of both sets. They are left out.
        n_missing: Videos with no value for something in `adjust`. They are left out.
        unused: Words that none of the videos is described with.
        videos: By the video's row: `id`, the `caption` that matched, `score`, `set` ("words" or
            "against"), `unit`, which an interval counts once, and the columns that were held fixed.
        adjusts_for_attributes: Whether `adjust` itself holds all attributes fixed.
        remarks: What the reader should know about what is held fixed.
    """

    words: list[str]
    against: list[str]
    adjust: list[str]
    difference: float
    ci_low: float
    ci_high: float
    raw_difference: float
    raw_ci_low: float
    raw_ci_high: float
    attributes_difference: float | None
    attributes_ci_low: float | None
    attributes_ci_high: float | None
    confounders: list[str]
    n: int
    n_against: int
    n_both: int
    n_missing: int
    unused: list[str]
    videos: pd.DataFrame
    adjusts_for_attributes: bool
    remarks: list[str]

    @property
    def labels(self) -> tuple[str, str]:
        return name_some(self.words, 3), name_some(self.against, 3) or "the rest"

    @property
    def estimates(self) -> list[Estimate]:
        """The raw estimate, and each additional one that holds more fixed."""
        found = [Estimate("Raw", self.raw_difference, self.raw_ci_low, self.raw_ci_high)]
        if self.adjust:
            label = f"With {_listed(self.adjust)} held fixed"
            found.append(Estimate(label, self.difference, self.ci_low, self.ci_high))
        if self._with_attributes and not self.adjusts_for_attributes:
            found.append(self._with_attributes)
        return found

    @property
    def _with_attributes(self) -> Estimate | None:
        value, low, high = (
            self.attributes_difference,
            self.attributes_ci_low,
            self.attributes_ci_high,
        )
        if value is None or low is None or high is None:
            return None
        return Estimate(f"With {_listed([*self.adjust, ATTRIBUTES])} held fixed", value, low, high)

    @property
    def verdict(self) -> str:
        return self.verdict_in(_Decimals(interval_decimals(self.ci_low, self.ci_high)))

    def verdict_in(self, shown: DifferenceFormat) -> str:
        """Returns the verdict, with its figures in this format."""

        def figures(one: Estimate) -> str:
            interval = shown.difference_range(one.low, one.high)
            return f"{shown.amount(one.value)} (95% interval {interval})"

        asked = self.estimates[bool(self.adjust)]
        first, second = self.labels
        second = f"those with {second}" if self.against else second
        how = {1: "score higher than", -1: "score lower than", 0: "do not clearly differ from"}
        fixed = f", with {_listed(self.adjust)} held fixed" if self.adjust else ""
        sentences = [f"Videos with {first} {how[_sign(asked)]} {second}{fixed}: {figures(asked)}."]
        raw, held, changes = self.estimates[0], self._with_attributes, []
        if self.adjust:
            sentences.append(f"The raw difference is {figures(raw)}.")
            if _disagree(raw, asked):
                causes = self.confounders if self.adjusts_for_attributes else []
                changes.append(_change_sentence(raw, asked, _listed(self.adjust), causes))
        if held and not self.adjusts_for_attributes:
            also = " too" if self.adjust else ""
            doubt = ", which is not clear" if _sign(asked) and not _sign(held) else ""
            sentences.append(f"With {ATTRIBUTES} held fixed{also}, it is {figures(held)}{doubt}.")
            if _disagree(asked, held):
                what = f"{ATTRIBUTES} of the scene"
                changes.append(_change_sentence(asked, held, what, self.confounders, also))
        return " ".join([*changes, *sentences])

    @property
    def notes(self) -> list[str]:
        notes = [f"It compares {self.n:,} videos with {self.n_against:,}."]
        if self.against:
            notes.append(f"Videos with words of both sets are left out: {self.n_both:,}.")
        if self.n_missing:
            notes.append(f"Videos with no value to hold fixed are left out: {self.n_missing:,}.")
        if self.unused:
            notes.append(f"No video is described with: {name_some(self.unused, 20)}.")
        if self.attributes_difference is None:
            notes.append(f"These videos are too few, or too alike, to hold {ATTRIBUTES} fixed.")
        return [*notes, *self.remarks]

    def scores_by_set(self) -> tuple[Floats, Floats]:
        """Returns the human scores of the first set, and of the second."""
        inside = self.videos["set"] == "words"
        return self.videos["score"][inside].to_numpy(), self.videos["score"][~inside].to_numpy()

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields of `memlens contrast --format json`."""
        figures = {name: getattr(self, name) for name in FIGURES}
        return figures | {"confounders": "; ".join(self.confounders)}


def contrast(
    dataset: VideoDataset,
    index: VideoIndex,
    target: str,
    words: Sequence[str],
    against: Sequence[str] = (),
    fixed: HeldFixed | None = None,
    split: str = "train",
) -> WordContrast:
    """Compares the videos that have any of `words`, in any inflection, with another set.

    That set is the videos with any of `against`, or by default all the others. Videos in both sets
    are left out, as are those that lack a score or a value in `fixed.columns`. It raises
    `UserError` if either set has fewer than four independent clusters, or if the columns that are
    held fixed already separate the sets.
    """
    if not words:
        raise UserError("Give at least one word to test.")
    fixed = fixed or HeldFixed()
    columns = fixed.columns.reindex(dataset.videos.index)
    scored = dataset.scored_in(split, target)
    if not scored.any():
        raise UserError(f"There are no scored videos in the split '{split}'. Choose train.")
    captions = dataset.captions
    uses = {word: scored & Query(word).videos(index, captions) for word in [*words, *against]}
    first = np.any([uses[word] for word in words], axis=0)
    second = np.any([uses[word] for word in against], axis=0) if against else scored & ~first
    complete = complete_rows(columns)
    rows = np.flatnonzero((first ^ second) & complete)
    human, inside, units = dataset.scores(target)[rows], first[rows], dataset.units[rows]
    for label, members in ((name_some(list(words)), inside), (name_some(list(against)), ~inside)):
        _check_enough(f"with {label}" if label else "without these words", units[members])

    all_columns = columns.join(fixed.attributes).iloc[rows]
    asked_for, everything = as_numbers(columns.iloc[rows]), as_numbers(all_columns)
    raw = _regress(human, inside, asked_for[[]], units)
    adjusted = _regress(human, inside, asked_for, units)
    if raw is None or adjusted is None:
        raise UserError(
            "The things that are held fixed already tell the two sets apart, or leave too few "
            "videos, so no difference can be measured. Adjust for fewer."
        )
    adjusts_for_attributes = ATTRIBUTES in fixed.names
    held = adjusted if adjusts_for_attributes else _regress(human, inside, everything, units)
    confounders = []
    if held and _disagree(raw if adjusts_for_attributes else adjusted, held):
        free = asked_for[[]] if adjusts_for_attributes else asked_for
        changes = _changes(human - held.value * inside, inside, free, everything)
        confounders = _most_of(changes, fixed.labels)

    asked = Query(",".join([*words, *against]))
    videos = {
        "id": [dataset.ids[row] for row in rows],
        "caption": [
            asked.best_of(captions[row]) if first[row] or against else captions[row][0]
            for row in rows
        ],
        "score": human,
        "set": np.where(inside, "words", "against"),
        "unit": units,
    }
    renamed = all_columns.rename(columns=lambda name: f"input_{name}" if name in videos else name)
    return WordContrast(
        words=list(words),
        against=list(against),
        adjust=fixed.names,
        difference=adjusted.value,
        ci_low=adjusted.low,
        ci_high=adjusted.high,
        raw_difference=raw.value,
        raw_ci_low=raw.low,
        raw_ci_high=raw.high,
        attributes_difference=held.value if held else None,
        attributes_ci_low=held.low if held else None,
        attributes_ci_high=held.high if held else None,
        confounders=confounders,
        n=int(inside.sum()),
        n_against=int((~inside).sum()),
        n_both=int((first & second).sum()),
        n_missing=int(((first ^ second) & ~complete).sum()),
        unused=[word for word, users in uses.items() if not users.any()],
        videos=pd.DataFrame(videos, rows).join(renamed),
        adjusts_for_attributes=adjusts_for_attributes,
        remarks=fixed.notes,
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
            "both sets, or with no value to hold fixed, do not count. Add related words."
        )


def _regress(scores: Floats, inside: Mask, others: pd.DataFrame, units: Ints) -> Estimate | None:
    """Returns the OLS coefficient of `inside` with `others` held fixed, or None if it has none.

    Its interval has cluster-robust errors, and the degrees of freedom of the smaller set.
    """
    fit, member = Partialled(others.to_numpy(float)), inside.astype(float)
    if np.allclose(fit.residuals(member), 0, atol=1e-6) or fit.residual_degrees < MIN_VIDEOS - 1:
        return None
    value, error = fit.slope(scores, member, units)
    of_sets = degrees_of_freedom(units[inside]), degrees_of_freedom(units[~inside])
    half = margin(error, min(*of_sets, fit.residual_degrees))
    return Estimate("", value, value - half, value + half)


def _changes(
    rest_of_scores: Floats, inside: Mask, before: pd.DataFrame, after: pd.DataFrame
) -> "pd.Series[float]":
    """Splits the change in the estimate, from holding `before` to holding `after` fixed, by column.

    This is Gelbach's decomposition. A column's share is its coefficient in the larger model, times
    how much the two sets differ in it. `rest_of_scores` is the scores minus the sets' own effect.
    """
    values = after.to_numpy(float)
    coefficients = Partialled(values).coefficients(rest_of_scores)
    member = Partialled(before.to_numpy(float)).residuals(inside.astype(float))
    return pd.Series(coefficients * (member @ values) / (member @ member), after.columns)


def _most_of(changes: "pd.Series[float]", labels: Mapping[str, str]) -> list[str]:
    """Names the fewest attributes that make up over half of the change. None if it takes many."""
    shares = changes[changes.index.isin(labels)] / changes.sum()
    largest = shares.sort_values(ascending=False).head(MAX_CONFOUNDERS)
    enough = np.flatnonzero(largest.cumsum() > 0.5)
    return [labels[name] for name in largest.index[: enough[0] + 1]] if len(enough) else []


def _sign(estimate: Estimate) -> int:
    """Returns the sign of a clear difference, and else 0."""
    return int(estimate.low > 0) - int(estimate.high < 0)


def _disagree(one: Estimate, other: Estimate) -> bool:
    larger = max(abs(one.value), abs(other.value))
    return _sign(one) != _sign(other) and abs(one.value - other.value) > MIN_CHANGE * larger


def _change_sentence(
    free: Estimate, held: Estimate, what: str, confounders: list[str], also: str = ""
) -> str:
    how = "reverses" if _sign(held) else "is no longer clear"
    how = how if _sign(free) else "becomes clear"
    cause = f" Most of the change is due to {_listed(confounders)}." if confounders else ""
    return f"The {'adjusted ' * bool(also)}difference {how} with {what} held fixed{also}.{cause}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
