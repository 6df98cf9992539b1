"""Nested cross-validation, the one loop that fits, tunes and calibrates every run.

A fold's own scores never shape its model, its hyperparameters or its calibration.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from core.arrays import Floats, Ints, Mask
from core.data.dataset import VideoDataset
from core.errors import UnfittableError
from core.evaluation.correlation import pearson, ranks
from core.limits import MIN_SCORED_VIDEOS
from core.models.calibration import FULL, MAX_LEVELS, Calibration, calibrate
from core.models.paths import Setting, fit_path
from core.models.threads import map_in_threads, one_blas_thread
from core.models.videos import Videos
from core.progress import Progress, part_of, silent

# Up to this many videos, each fold is tuned on all the others. Past it, two are plenty.
ALL_INNER_FOLDS_UP_TO = 3000
# A fit of an `inner_estimator` takes about this share of a real one. It only paces the progress
# bar.
STAND_IN_WORK = 0.1


@dataclass(frozen=True)
class CrossValidation:
    """The target and folds of a cross-validation. Each array has a value for each row of `X`.

    Attributes:
        scores: NaN for videos that must not be trained on.
        folds: A scored video with a negative fold is always trained on.
        captions: How many captions each video has.
        limits: The target's range, to which calibrated predictions are clipped.
        units: Each video's cluster of related videos, which is resampled as a whole.
    """

    scores: Floats
    folds: Ints
    captions: Ints
    limits: tuple[float, float]
    units: Ints

    @classmethod
    def of(cls, dataset: VideoDataset, target: str) -> "CrossValidation":
        """Returns the cross-validation of one target on a data set's train split."""
        scores = np.where(dataset.in_split("train"), dataset.scores(target), np.nan)
        captions = np.array(list(map(len, dataset.captions)))
        return cls(scores, dataset.folds, captions, dataset.ranges[target], dataset.units)

    def of_rows(self, rows: Ints) -> "CrossValidation":
        """Returns the cross-validation of only these rows of `X`."""
        scores, folds, captions = self.scores[rows], self.folds[rows], self.captions[rows]
        return CrossValidation(scores, folds, captions, self.limits, self.units[rows])

    @property
    def trainable(self) -> Mask:
        """The videos that have a score to learn from."""
        return np.isfinite(self.scores)

    @property
    def levels(self) -> range:
        """The numbers of captions that get a calibration of their own."""
        return range(1, min(int(self.captions[self.trainable].max()), MAX_LEVELS) + 1)

    def videos_in(self, fold: int) -> Ints:
        """Returns the trainable videos of one fold."""
        return np.flatnonzero(self.trainable & (self.folds == fold))

    def videos_outside(self, folds: Sequence[int] = ()) -> Ints:
        """Returns the trainable videos of all other folds."""
        return np.flatnonzero(self.trainable & ~np.isin(self.folds, folds))


@dataclass(frozen=True)
class FoldModel:
    """One outer fold's model, or the full one, with what the inner folds chose for it.

    `column` is the index of the chosen `setting` in the predictions of `penalty_path`.
    """

    penalty_path: Any
    column: int
    setting: Setting
    calibrations: list[Calibration]


@dataclass(frozen=True)
class CrossValidationResult:
    """An estimator's model for each fold, and its full model."""

    estimator: Any
    X: Any
    cv: CrossValidation
    by_fold: dict[int, FoldModel]
    full: FoldModel

    @property
    def parts(self) -> dict[str, FoldModel]:
        """Each fold's model under the fold's number, and the full one under `FULL`."""
        return {str(fold): tuned for fold, tuned in self.by_fold.items()} | {FULL: self.full}

    def predictions(self, covered: Mask, level: int = MAX_LEVELS) -> pd.DataFrame:
        """Predicts each `covered` video from its first `level` captions, out of fold.

        A video in no fold gets the full model. The result has a row for every video: the calibrated
        `score`, and its 80% prediction interval from `low` to `high`. Other videos get NaN.
        """
        values = np.full((len(covered), 3), np.nan)
        folds = self.cv.folds
        parts = [(tuned, folds == fold) for fold, tuned in self.by_fold.items()]
        for tuned, wanted in [*parts, (self.full, ~np.isin(folds, list(self.by_fold)))]:
            videos = np.flatnonzero(wanted & covered)
            if not len(videos):
                continue
            values[videos, 0] = tuned.penalty_path.predict(_take(self.X, videos, level))[
                :, tuned.column
            ]
            levels = np.minimum(self.cv.captions[videos], min(level, len(tuned.calibrations)))
            for own_level, calibration in enumerate(tuned.calibrations, 1):
                rows = videos[levels == own_level]
                scores = calibration.scores(values[rows, 0])
                values[rows] = np.column_stack([scores, *calibration.intervals(scores)])
        return pd.DataFrame(values, columns=["score", "low", "high"])

    def refitted(self, scores: Floats, progress: Progress = silent) -> "CrossValidationResult":
        """Returns a copy whose full model is refitted on `scores`.

        Its hyperparameters, its calibration and the fold models stay as they were.
        """
        cv = replace(self.cv, scores=scores)
        with one_blas_thread() if _fits_in_threads(self.estimator) else nullcontext():
            path = _fit(self.estimator, self.X, cv, (), [self.full.setting], progress)
        return replace(self, cv=cv, full=replace(self.full, penalty_path=path))


def cross_validate(
    estimator: Any,
    X: Any,
    cv: CrossValidation,
    settings: Sequence[Setting] = ({},),
    levels: Sequence[int] = (MAX_LEVELS,),
    *,
    fold_models: bool = True,
    progress: Progress = silent,
) -> CrossValidationResult:
    """Runs nested cross-validation, and then fits the full model.

    A model fitted without folds i and j tunes fold i on fold j, and fold j on fold i. Of the
    hyperparameter `settings`, the one with the best mean Spearman correlation wins, and the same
    inner predictions calibrate it.

    `estimator` is a scikit-learn regressor. It may declare `fits_in_threads`, `reports_progress`,
    `predicts_differences` if it predicts deviations from the training mean, or a cheaper
    `inner_estimator` that predicts the same and replaces it in the inner folds.

    `X` is an array or `Videos`, with a row for each video of `cv`. `levels` are the numbers of
    captions that each get a calibration. With none there must be one setting, and predictions stay
    uncalibrated. `fold_models` keeps a model for each fold as well as the full one. `progress` is
    called after each fit.

    Above `ALL_INNER_FOLDS_UP_TO` training videos, each fold is tuned on only two others. Fewer than
    30 scored videos, or fewer than three folds, raise `UnfittableError`.
    """
    folds = np.unique(cv.folds[cv.trainable & (cv.folds >= 0)]).tolist()
    if cv.trainable.sum() < MIN_SCORED_VIDEOS or len(folds) < 3:
        raise UnfittableError(
            f"Only {cv.trainable.sum()} scored training videos, in {len(folds)} folds, have "
            f"every input of this run. Cross-validation needs {MIN_SCORED_VIDEOS}, in 3 or more."
        )
    pairs = list(combinations(folds, 2))
    if cv.trainable.sum() > ALL_INNER_FOLDS_UP_TO:
        pairs = list(zip(folds, np.roll(folds, -1).tolist(), strict=True))
    left_out = [*(pairs if fold_models and levels else []), *((fold,) for fold in folds)]
    # held_out[outer][inner] is (levels, videos of inner, settings). The full model's outer is None.
    held_out: dict[int | None, dict[int, Floats]] = {outer: {} for outer in [None, *folds]}
    paths = {}

    inner_work = STAND_IN_WORK if hasattr(estimator, "inner_estimator") else 1
    work = np.cumsum([0, *(inner_work if len(one) > 1 else 1 for one in left_out), 1])

    def progress_of(fit: int) -> Progress:
        return part_of(progress, *(work[fit : fit + 2] / work[-1]).tolist())

    def fit_without(excluded: tuple[int, ...]) -> tuple[Any, list[Floats]]:
        inner_estimator = getattr(estimator, "inner_estimator", estimator)
        fitted = inner_estimator if len(excluded) > 1 else estimator
        path = _fit(fitted, X, cv, excluded, settings, progress_of(left_out.index(excluded)))
        return path, [
            np.array([path.predict(_take(X, cv.videos_in(inner), level)) for level in levels])
            for inner in excluded
        ]

    progress("cross-validating", 0)
    run_each = map_in_threads if _fits_in_threads(estimator) else map
    for done, (path, predictions) in enumerate(run_each(fit_without, left_out)):
        excluded = left_out[done]
        progress_of(done)("cross-validating", 1)
        for inner, values in zip(excluded, predictions, strict=True):
            outer = next((fold for fold in excluded if fold != inner), None)
            held_out[outer][inner] = values
        if len(excluded) == 1 and fold_models:
            paths[excluded[0]] = path

    def tune(outer: int | None, path: Any) -> FoldModel:
        if not levels:
            return FoldModel(path, 0, settings[0], [])
        column = _best_setting(cv, held_out[outer])
        average = None
        if getattr(estimator, "predicts_differences", False):
            training = cv.videos_outside([] if outer is None else [outer])
            average = cv.scores[training].mean()
        calibrations = _calibrations(cv, held_out[outer], column, average)
        return FoldModel(path, column, settings[column], calibrations)

    by_fold = {fold: tune(fold, path) for fold, path in paths.items()}
    full = replace(tune(None, None), column=0)
    return CrossValidationResult(estimator, X, cv, by_fold, full).refitted(
        cv.scores, progress_of(len(left_out))
    )


def _fits_in_threads(estimator: Any) -> bool:
    return getattr(estimator, "fits_in_threads", False)


def _take(X: Any, videos: Ints, level: int = MAX_LEVELS) -> Any:
    """Returns these rows of `X`, with only each video's first `level` captions."""
    if isinstance(X, Videos):
        return replace(X[videos], first=level if level < MAX_LEVELS else None)
    return _safe_indexing(X, videos)


def _fit(
    estimator: Any,
    X: Any,
    cv: CrossValidation,
    without: Sequence[int],
    settings: Sequence[Setting],
    progress: Progress,
) -> Any:
    videos = cv.videos_outside(without)
    if getattr(estimator, "reports_progress", False):
        return estimator.fit_path(_take(X, videos), cv.scores[videos], settings, progress)
    return fit_path(estimator, _take(X, videos), cv.scores[videos], settings)


def _best_setting(cv: CrossValidation, held_out: dict[int, Floats]) -> int:
    """Returns the index of the setting with the best mean Spearman over the inner folds."""
    by_fold = []
    for fold, values in held_out.items():
        human = ranks(cv.scores[cv.videos_in(fold)])
        by_fold.append([pearson(human, ranks(column)) for column in values[-1].T])
    return int(np.nan_to_num(by_fold).mean(axis=0).argmax())


def _calibrations(
    cv: CrossValidation, held_out: dict[int, Floats], column: int, average: float | None
) -> list[Calibration]:
    """Fits a calibration for each level, on the inner folds' predictions for one setting."""
    videos = np.concatenate([cv.videos_in(fold) for fold in held_out])
    raw = np.concatenate([values[:, :, column] for values in held_out.values()], axis=1)
    human, captions = cv.scores[videos], cv.captions[videos]
    return [
        calibrate(values, human, captions >= least, cv.limits, average)
        for least, values in enumerate(raw, 1)
    ]
