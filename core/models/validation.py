"""Nested cross-validation. A fold's own scores never shape its model, setting or calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from core.arrays import Floats, Ints, Mask
from core.data.dataset import Dataset
from core.errors import UnfittableError
from core.evaluation.correlation import spearman
from core.limits import MIN_SCORED_VIDEOS
from core.models.calibration import FULL, MOST_LEVELS, Calibration, calibrate
from core.models.paths import Setting, fit_path
from core.models.threads import side_by_side
from core.models.videos import Videos
from core.progress import Progress, silent

# Up to this many videos, each fold is tuned on all the others. Past it, two are plenty.
SMALL = 3000


@dataclass(frozen=True)
class Problem:
    """What is to be predicted. Each array has one value for each row of `X`."""

    scores: Floats
    """NaN for videos that must not be trained on."""
    folds: Ints
    """A scored video with a negative fold is always trained on."""
    captions: Ints
    """How many captions each video has."""
    limits: tuple[float, float]
    units: Ints

    @classmethod
    def of(cls, dataset: Dataset, target: str) -> "Problem":
        """To learn one target from a data set's train split."""
        scores = np.where(dataset.in_split("train"), dataset.scores(target), np.nan)
        captions = np.array(list(map(len, dataset.captions)))
        return cls(scores, dataset.folds, captions, dataset.ranges[target], dataset.units)

    def of_rows(self, rows: Ints) -> "Problem":
        """The same for an `X` that holds only these videos."""
        scores, folds, captions = self.scores[rows], self.folds[rows], self.captions[rows]
        return Problem(scores, folds, captions, self.limits, self.units[rows])

    @property
    def trainable(self) -> Mask:
        """The videos that have a score to learn from."""
        return np.isfinite(self.scores)

    @property
    def levels(self) -> range:
        """The numbers of captions that get a calibration of their own."""
        return range(1, min(int(self.captions[self.trainable].max()), MOST_LEVELS) + 1)

    def videos_in(self, fold: int) -> Ints:
        """The trainable videos of one fold."""
        return np.flatnonzero(self.trainable & (self.folds == fold))

    def videos_outside(self, folds: Sequence[int] = ()) -> Ints:
        """The trainable videos of all other folds."""
        return np.flatnonzero(self.trainable & ~np.isin(self.folds, folds))


@dataclass(frozen=True)
class Tuned:
    """A fitted path, with the column and the calibrations that inner folds chose for it."""

    path: Any
    column: int
    setting: Setting
    calibrations: list[Calibration]


@dataclass(frozen=True)
class Validated:
    """An estimator's model for each fold, and its full model."""

    estimator: Any
    X: Any
    problem: Problem
    by_fold: dict[int, Tuned]
    full: Tuned

    @property
    def parts(self) -> dict[str, Tuned]:
        """Each fold's model under the fold's number, and the full one under `FULL`."""
        return {str(fold): tuned for fold, tuned in self.by_fold.items()} | {FULL: self.full}

    def predictions(self, covered: Mask, level: int = MOST_LEVELS) -> pd.DataFrame:
        """`score`, `low` and `high` from each video's first `level` captions; NaN if not `covered`.

        A video in a fold gets that fold's model, and any other the full one.
        """
        values, folds = np.full((len(covered), 3), np.nan), self.problem.folds
        parts = [(tuned, folds == fold) for fold, tuned in self.by_fold.items()]
        for tuned, wanted in [*parts, (self.full, ~np.isin(folds, list(self.by_fold)))]:
            if not len(videos := np.flatnonzero(wanted & covered)):
                continue
            values[videos, 0] = tuned.path.predict(_take(self.X, videos, level))[:, tuned.column]
            levels = np.minimum(self.problem.captions[videos], min(level, len(tuned.calibrations)))
            for own_level, calibration in enumerate(tuned.calibrations, 1):
                scores = calibration.scores(values[rows := videos[levels == own_level], 0])
                values[rows] = np.column_stack([scores, *calibration.intervals(scores)])
        return pd.DataFrame(values, columns=["score", "low", "high"])

    def refitted(self, scores: Floats) -> "Validated":
        """With the full model fitted on these scores, and its setting and calibration kept."""
        problem = replace(self.problem, scores=scores)
        path = _fit(self.estimator, self.X, problem, (), [self.full.setting])
        return replace(self, problem=problem, full=replace(self.full, path=path))


def cross_validate(
    estimator: Any,
    X: Any,
    problem: Problem,
    settings: Sequence[Setting] = ({},),
    levels: Sequence[int] = (MOST_LEVELS,),
    *,
    fold_models: bool = True,
    progress: Progress = silent,
) -> Validated:
    """Fits a scikit-learn regressor without each fold, and on all, with the best of `settings`.

    A model fitted without folds i and j tunes fold i on fold j, and fold j on fold i. Each of
    `levels`, a number of captions, is calibrated on those same inner predictions. With no level,
    there must be one setting, and the estimator's predictions stay as they are.

    An estimator may say that it `fits_in_threads`, or that it `predicts_differences` from the mean.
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
    left_out = [*(pairs if fold_models and levels else []), *((fold,) for fold in folds)]
    # held_out[outer][inner] is (levels, videos of inner, settings). The full model's outer is None.
    held_out: dict[int | None, dict[int, Floats]] = {outer: {} for outer in [None, *folds]}
    paths = {}

    def fit_without(excluded: tuple[int, ...]) -> tuple[Any, list[Floats]]:
        path = _fit(estimator, X, problem, excluded, settings)
        return path, [
            np.array([path.predict(_take(X, problem.videos_in(inner), level)) for level in levels])
            for inner in excluded
        ]

    progress("cross-validating", 0)
    run_each = side_by_side if getattr(estimator, "fits_in_threads", False) else map
    for done, (path, predictions) in enumerate(run_each(fit_without, left_out)):
        excluded = left_out[done]
        progress("cross-validating", (done + 1) / (len(left_out) + 1))
        for inner, values in zip(excluded, predictions, strict=True):
            outer = next((fold for fold in excluded if fold != inner), None)
            held_out[outer][inner] = values
        if len(excluded) == 1 and fold_models:
            paths[excluded[0]] = path

    def tune(outer: int | None, path: Any) -> Tuned:
        if not levels:
            return Tuned(path, 0, settings[0], [])
        column, average = _best_setting(problem, held_out[outer]), None
        if getattr(estimator, "predicts_differences", False):
            average = problem.scores[
                problem.videos_outside([] if outer is None else [outer])
            ].mean()
        calibrations = _calibrations(problem, held_out[outer], column, average)
        return Tuned(path, column, settings[column], calibrations)

    by_fold = {fold: tune(fold, path) for fold, path in paths.items()}
    full = replace(tune(None, None), column=0)
    return Validated(estimator, X, problem, by_fold, full).refitted(problem.scores)


def _take(X: Any, videos: Ints, level: int = MOST_LEVELS) -> Any:
    if isinstance(X, Videos):
        return replace(X[videos], first=level if level < MOST_LEVELS else None)
    return _safe_indexing(X, videos)


def _fit(
    estimator: Any, X: Any, problem: Problem, without: Sequence[int], settings: Sequence[Setting]
) -> Any:
    videos = problem.videos_outside(without)
    return fit_path(estimator, _take(X, videos), problem.scores[videos], settings)


def _best_setting(problem: Problem, held_out: dict[int, Floats]) -> int:
    by_fold = [
        [spearman(problem.scores[problem.videos_in(fold)], column) for column in values[-1].T]
        for fold, values in held_out.items()
    ]
    return int(np.nan_to_num(by_fold).mean(axis=0).argmax())


def _calibrations(
    problem: Problem, held_out: dict[int, Floats], column: int, average: float | None
) -> list[Calibration]:
    videos = np.concatenate([problem.videos_in(fold) for fold in held_out])
    raw = np.concatenate([values[:, :, column] for values in held_out.values()], axis=1)
    human, captions = problem.scores[videos], problem.captions[videos]
    return [
        calibrate(values, human, captions >= least, problem.limits, average)
        for least, values in enumerate(raw, 1)
    ]
