"""`LexiconRegressor`: the default word model (`lexicon`) as a scikit-learn estimator."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from core.arrays import Floats
from core.data.dataset import VideoDataset, assemble_videos, check_trainable, score_range
from core.data.folds import with_folds
from core.data.outliers import find_outliers
from core.errors import UserError, name_some
from core.models.paths import Setting, penalties
from core.models.scoring import describe_scoring
from core.models.text_model import human_quantiles
from core.models.validation import CrossValidation, cross_validate
from core.models.videos import CaptionSet, Videos
from core.models.words.lexicon import Lexicon
from core.models.words.linear_model import LinearWordModel
from core.models.words.term_regressor import WordEstimator
from core.models.words.term_weighting import TermPath
from core.models.words.weights import describe_weights

TARGET = "score"
TextItems = Iterable[str | Sequence[str]]


class LexiconRegressor(WordEstimator):
    """Predicts a score from text, as the average plus one exact contribution a word.

    It is the model that a build calls `lexicon`, and needs no torch, download or cache.

    `penalty` is the ridge penalty, which six-fold cross-validation chooses by default. Predictions
    stay inside `score_range`, a pair of numbers. That is by default 0 to 1 for proportions, and
    otherwise the scores' own range.

    Attributes:
        model_: The fitted terms, weights and calibration, as a `WordModel`.
        penalty_: The penalty that was used.
        human_quantiles_: The training scores' percentiles.
    """

    settings = penalties(0.6, 1.5, 3, 7, 16, 50)
    # This describes `fit_path`. Calibration then adds the average.
    predicts_differences = True
    withholds_words = True

    def __init__(
        self, penalty: float | None = None, score_range: tuple[float, float] | None = None
    ) -> None:
        self.penalty = penalty
        self.score_range = score_range

    def fit(self, X: TextItems, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fits on n items, each one caption or a list of them, and their n scores.

        Items of one group, and items that read alike, share a fold.

        Missing scores, or fewer than 30 items, raise `UserError`. So do scores far from all the
        others, unless `score_range` is given.
        """
        dataset = self._dataset(as_videos(X), np.asarray(y, float).ravel(), groups)
        settings = self.settings if self.penalty is None else penalties(self.penalty)
        videos = Videos.of(CaptionSet(dataset.captions))
        cv = CrossValidation.of(dataset, TARGET)
        validated = cross_validate(self, videos, cv, settings, cv.levels)
        terms, arithmetic = describe_weights(validated)
        terms = terms[terms["weight"].notna()]
        scoring = describe_scoring(dataset, TARGET, validated)
        self.human_quantiles_ = human_quantiles(cv.scores)
        self.model_ = LinearWordModel(terms, arithmetic, scoring)
        self.penalty_ = validated.full.setting["penalty"]
        return self

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> TermPath:
        """Fits all penalties at once, with no calibration. Cross-validation calls this."""
        return Lexicon.of(X).fit(X.rows, np.tile(y[:, None], len(settings)), settings)

    def predict(self, X: TextItems) -> Floats:
        """Returns shape (n,). A text with no known word gets the average."""
        check_is_fitted(self)
        return self.model_.predict(as_videos(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        return tags

    def _dataset(
        self, videos: list[list[str]], scores: Floats, groups: ArrayLike | None
    ) -> VideoDataset:
        """Checks the training data, and returns it as a data set with units and folds."""
        labels = [""] * len(videos) if groups is None else list(map(str, np.ravel(groups)))
        if not len(videos) == len(scores) == len(labels):
            raise UserError(
                f"There are {len(videos):,} items, {len(scores):,} scores and {len(labels):,} "
                "groups. Give one of each for every item."
            )
        if not np.isfinite(scores).all():
            raise UserError("Some scores are missing or infinite. Drop those items.")
        check_trainable(scores, "y")
        outliers = find_outliers(scores)
        if self.score_range is None and outliers.any():
            shown = name_some([f"{value:g}" for value in np.unique(scores[outliers])])
            raise UserError(
                f"y holds {shown}, far from its other values. Drop those items if that is a total "
                "or means missing. If it is real, give the scale as `score_range`."
            )
        table = assemble_videos(
            {"captions": videos, TARGET: scores, "split": "train", "group": labels}
        )
        return with_folds(
            VideoDataset(table, {TARGET: self.score_range or score_range(scores)}), "X"
        )


def as_videos(given: TextItems) -> list[list[str]]:
    """Returns each item as a list of captions, and refuses what is not text."""
    if isinstance(given, str):
        raise UserError("X is one text. Give a list of them, one for each item.")
    rows = given.to_numpy() if isinstance(given, pd.DataFrame) else given
    videos = [list(row) if np.iterable(row) and not isinstance(row, str) else [row] for row in rows]
    for position, captions in enumerate(videos):
        if not captions or not all(isinstance(caption, str) for caption in captions):
            raise UserError(f"Item {position} is {captions!r}, not text. Drop it, or make it text.")
    return [list(map(str, captions)) for captions in videos]
