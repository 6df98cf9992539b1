"""The `lexicon` model as a scikit-learn estimator."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from core.arrays import Floats
from core.data.dataset import Dataset, assemble_videos, check_trainable, score_range
from core.data.folds import grouped_folds
from core.data.units import find_units
from core.errors import UserError
from core.evaluation.metrics import evaluate
from core.explain.describing import describe_scoring, describe_weights, human_quantiles
from core.explain.explanation import Explanation
from core.explain.text_model import Origin
from core.explain.word_model import WordModel
from core.models.held_out import predict_all
from core.models.lexicon import LexiconLearner
from core.models.validation import Problem, cross_validate
from core.models.weighing import AVERAGE
from core.text.counts import count_terms

TARGET = "score"
Captions = Iterable[str | Sequence[str]]


class WordRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts a score from text, as the average plus one exact contribution a word.

    It is the model that a build calls `lexicon`, and needs no torch, download or cache.

    Parameters
    ----------
    penalty : float, optional
        The ridge penalty. By default six-fold cross-validation chooses it.
    score_range : (float, float), optional
        Predictions stay inside it. By default 0 to 1 for proportions, else the scores' own range.

    Attributes
    ----------
    model_ : WordModel
        The fitted terms, weights and calibration.
    penalty_ : float
        The penalty that was used.
    """

    def __init__(
        self, penalty: float | None = None, score_range: tuple[float, float] | None = None
    ) -> None:
        self.penalty = penalty
        self.score_range = score_range

    def fit(self, X: Captions, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fits on n items, each one caption or a list of them, and their n scores.

        Items of one group, and items that read alike, share a fold.
        """
        dataset = self._dataset(_videos(X), np.asarray(y, float).ravel(), groups)
        learner = LexiconLearner(count_terms(dataset.captions, AVERAGE.syntax))
        if self.penalty is not None:
            learner.settings = [{"penalty": self.penalty}]
        scores, sizes = dataset.scores(TARGET), learner.counts.rows.per_video
        problem = Problem(scores, dataset.folds, sizes, dataset.ranges[TARGET], dataset.units)
        validated = cross_validate(learner, problem, problem.levels, from_average=True)
        held_out = predict_all(validated, problem, problem.trainable)
        metrics = evaluate(dataset, TARGET, held_out, on_scale=True, cross_validated=True).metrics
        terms, arithmetic = describe_weights(validated)
        terms = terms[terms["weight"].notna()]
        scoring = describe_scoring(dataset, TARGET, validated, problem, metrics, terms)
        origin = Origin("the training data", TARGET, "lexicon", human_quantiles(scores))
        self.model_ = WordModel(terms, arithmetic, scoring, origin)
        self.penalty_ = validated.full.setting["penalty"]
        return self

    def predict(self, X: Captions) -> Floats:
        """Returns shape (n,). A text with no known word gets the average."""
        check_is_fitted(self)
        return self.model_.predict(_videos(X))

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one item, from one caption or several."""
        check_is_fitted(self)
        return self.model_.explain(_videos([captions])[0])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        return tags

    def _dataset(
        self, videos: list[list[str]], scores: Floats, groups: ArrayLike | None
    ) -> Dataset:
        labels = [""] * len(videos) if groups is None else list(map(str, np.ravel(groups)))
        if not len(videos) == len(scores) == len(labels):
            raise UserError(
                f"There are {len(videos):,} items, {len(scores):,} scores and {len(labels):,} "
                "groups. Give one of each for every item."
            )
        if not np.isfinite(scores).all():
            raise UserError("Some scores are missing or infinite. Drop those items.")
        check_trainable(scores, "y")
        units = find_units(videos, labels)
        columns: dict[str, object] = {"captions": videos, TARGET: scores, "split": "train"}
        table = assemble_videos(columns | {"unit": units, "fold": grouped_folds(units, "X")})
        return Dataset(table, {TARGET: self.score_range or score_range(scores)}, "")


def _videos(given: Captions) -> list[list[str]]:
    if isinstance(given, str):
        raise UserError("X is one text. Give a list of them, one for each item.")
    rows = given.to_numpy() if isinstance(given, pd.DataFrame) else given
    videos = [list(row) if np.iterable(row) and not isinstance(row, str) else [row] for row in rows]
    for position, captions in enumerate(videos):
        if not captions or not all(isinstance(caption, str) for caption in captions):
            raise UserError(f"Item {position} is {captions!r}, not text. Drop it, or make it text.")
    return [list(map(str, captions)) for captions in videos]
