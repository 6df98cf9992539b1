"""Nested cross-validation. A fold's own scores never shape its model, setting or calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Generic, Protocol, TypeVar

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.errors import UnfittableError
from core.evaluation.correlation import spearman
from core.limits import MIN_SCORED_VIDEOS
from core.models.calibration import MOST_LEVELS, Calibration, calibrate
from core.models.threads import side_by_side
from core.progress import Progress, silent

Setting = Mapping[str, float]
# Up to this many videos, each fold is tuned on all the others. Past it, two are plenty.
SMALL = 3000
FULL = "full"


class Fitted(Protocol):
    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        """Returns (videos, settings), from each video's `first` captions or from all."""


FittedT = TypeVar("FittedT", bound=Fitted)
FittedT_co = TypeVar("FittedT_co", bound=Fitted, covariant=True)


class Learner(Protocol[FittedT_co]):
    @property
    def settings(self) -> Sequence[Setting]: ...

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedT_co:
        """Fits all `settings` at once, since they share most of the work."""


@dataclass(frozen=True)
class Problem:
    scores: Floats
    """NaN for videos that must not be trained on."""
    folds: Ints
    """A scored video with a negative fold is always trained on."""
    captions: Ints
    """How many captions each video has."""
    limits: tuple[float, float]
    units: Ints

    @property
    def trainable(self) -> Mask:
        return np.isfinite(self.scores)

    @property
    def levels(self) -> range:
        """The numbers of captions that get a calibration of their own."""
        return range(1, min(int(self.captions[self.trainable].max()), MOST_LEVELS) + 1)

    def videos_in(self, folds: Sequence[int]) -> Ints:
        return np.flatnonzero(self.trainable & np.isin(self.folds, folds))

    def videos_outside(self, folds: Sequence[int]) -> Ints:
        return np.flatnonzero(self.trainable & ~np.isin(self.folds, folds))


@dataclass(frozen=True)
class Tuned(Generic[FittedT]):
    fitted: FittedT
    column: int
    setting: Setting
    calibrations: list[Calibration]

    def predict(self, videos: Ints, level: int = MOST_LEVELS) -> Floats:
        return self.fitted.predict(videos, first_captions(level))[:, self.column]


@dataclass(frozen=True)
class Validated(Generic[FittedT]):
    by_fold: dict[int, Tuned[FittedT]]
    full: Tuned[FittedT]
    from_average: bool

    @property
    def parts(self) -> dict[str, Tuned[FittedT]]:
        """Each fold's model under the fold's number, and the full one under `FULL`."""
        return {str(fold): tuned for fold, tuned in self.by_fold.items()} | {FULL: self.full}


def first_captions(level: int) -> int | None:
    return level if level < MOST_LEVELS else None


def cross_validate(
    learner: Learner[FittedT],
    problem: Problem,
    levels: Sequence[int] = (MOST_LEVELS,),
    *,
    fold_models: bool = True,
    from_average: bool = False,
    in_threads: bool = False,
    progress: Progress = silent,
) -> Validated[FittedT]:
    """A model fitted without folds i and j tunes fold i on fold j, and fold j on fold i.

    Each of `levels`, a number of captions, is calibrated on those same inner predictions.
    `from_average` says that the learner predicts differences from its training scores' mean.
    `in_threads` suits a learner that uses one core and no shared random state.
    """
    folds = np.unique(problem.folds[problem.trainable & (problem.folds >= 0)]).tolist()
    if problem.trainable.sum() < MIN_SCORED_VIDEOS or len(folds) < 3:
        raise UnfittableError(
            f"Only {problem.trainable.sum()} scored training videos, in {len(folds)} folds, have "
            f"every input of this run. Cross-validation needs {MIN_SCORED_VIDEOS}, in 3 or more."
        )
    pairs = list(combinations(folds, 2))
    if problem.trainable.sum() > SMALL:
        pairs = list(zip(folds, np.roll(folds, -1).tolist(), strict=True))
    if not fold_models:
        pairs = []
    # held_out[outer][inner] is (levels, videos of inner, settings). The full model's outer is None.
    held_out: dict[int | None, dict[int, Floats]] = {outer: {} for outer in [None, *folds]}
    fits: dict[int, FittedT] = {}
    left_out: list[tuple[int, ...]] = [*pairs, *((fold,) for fold in folds)]

    def fit_without(excluded: tuple[int, ...]) -> tuple[FittedT, list[Floats]]:
        videos = problem.videos_outside(excluded)
        fitted = learner.fit(videos, problem.scores[videos], learner.settings)
        unseen = [problem.videos_in([inner]) for inner in excluded]
        by_level = [
            [fitted.predict(rows, first_captions(level)) for level in levels] for rows in unseen
        ]
        return fitted, list(map(np.stack, by_level))

    progress("cross-validating", 0)
    results = side_by_side(fit_without, left_out) if in_threads else map(fit_without, left_out)
    for done, (fitted, predictions) in enumerate(results):
        excluded = left_out[done]
        progress("cross-validating", (done + 1) / (len(left_out) + 1))
        for inner, values in zip(excluded, predictions, strict=True):
            outer = next((fold for fold in excluded if fold != inner), None)
            held_out[outer][inner] = values
        if len(excluded) == 1 and fold_models:
            fits[excluded[0]] = fitted

    def tune(outer: int | None) -> tuple[int, list[Calibration]]:
        column = _best_setting(problem, held_out[outer])
        trained_on = problem.videos_outside([] if outer is None else [outer])
        average = float(problem.scores[trained_on].mean()) if from_average else None
        return column, _calibrations(problem, held_out[outer], column, average)

    by_fold = {}
    for fold, fitted in fits.items():
        column, calibrations = tune(fold)
        by_fold[fold] = Tuned(fitted, column, learner.settings[column], calibrations)
    column, calibrations = tune(None)
    videos, setting = problem.videos_outside([]), learner.settings[column]
    full = Tuned(learner.fit(videos, problem.scores[videos], [setting]), 0, setting, calibrations)
    return Validated(by_fold, full, from_average)


def _best_setting(problem: Problem, held_out: dict[int, Floats]) -> int:
    by_fold = [
        [spearman(problem.scores[problem.videos_in([fold])], column) for column in values[-1].T]
        for fold, values in held_out.items()
    ]
    return int(np.nan_to_num(by_fold).mean(axis=0).argmax())


def _calibrations(
    problem: Problem, held_out: dict[int, Floats], column: int, average: float | None
) -> list[Calibration]:
    videos = np.concatenate([problem.videos_in([fold]) for fold in held_out])
    raw = np.concatenate([values[:, :, column] for values in held_out.values()], axis=1)
    return [
        calibrate(
            values,
            problem.scores[videos],
            problem.captions[videos] >= least,
            problem.limits,
            average,
        )
        for least, values in enumerate(raw, 1)
    ]
