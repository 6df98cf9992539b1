"""A word model of any values, such as a run's predictions, with how well it mimics them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import NO_FOLD, Dataset
from core.errors import UnfittableError
from core.evaluation.correlation import pearson_with_interval
from core.evaluation.metrics import evaluate
from core.explain.describing import (
    describe_scoring,
    describe_weights,
    human_quantiles,
    with_evidence,
)
from core.explain.explanation import Fidelity
from core.explain.text_model import Scoring
from core.explain.word_model import WordArithmetic
from core.models.held_out import predict_all
from core.models.lexicon import LexiconLearner
from core.models.term_learner import FittedTerms, TermLearner, WordLearner
from core.models.validation import FULL, Problem, Validated, cross_validate
from core.models.weighing import AVERAGE, Form
from core.progress import Progress, part_of, silent
from core.text.counts import count_terms

# A run is less noisy than people are, so lighter penalties are tried than for human scores.
SETTINGS = tuple({"penalty": value} for value in (0.05, 0.4, 1.5, 7, 50))
# A run may add up its words where the lexicon averages them.
OTHER_FORMS = (Form("none", syntax=AVERAGE.syntax, once=True), Form("none", syntax=AVERAGE.syntax))
# The lexicon's form also weighs words that no video uses, so another must beat it by this much.
LEAST_LEAD = 0.01
KEPT = [
    "term",
    "weight",
    "idf",
    "videos",
    "low",
    "high",
    "stable",
    "mean_with",
    "mean_margin",
    "mean_without",
]
_VALUES = "values"


@dataclass(frozen=True)
class SurrogateRecord:
    """With its table of terms, all that a `WordModel` needs."""

    fidelity: Fidelity
    arithmetic: WordArithmetic
    scoring: Scoring
    quantiles: list[float]


@dataclass(frozen=True)
class _Candidate:
    learner: WordLearner
    validated: Validated[FittedTerms]
    held_out: pd.DataFrame
    fidelity: Fidelity


def fit_surrogate(
    dataset: Dataset, values: Floats, of: str, progress: Progress = silent
) -> tuple[SurrogateRecord, pd.DataFrame]:
    """Fits on the training videos whose value is not NaN. `of` says in words what they are."""
    values = np.where(dataset.in_split("train"), values, np.nan)
    known = values[np.isfinite(values)]
    if len(known) and np.ptp(known) <= 1e-12 * np.abs(known).max():
        raise UnfittableError(f"There is nothing to explain: {of} do not vary.")
    limits = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    dataset = replace(dataset, videos=dataset.videos.assign(**{_VALUES: values}))
    counts = count_terms(dataset.captions, AVERAGE.syntax)
    folds = np.where(np.isfinite(values), dataset.folds, NO_FOLD)
    problem = Problem(values, folds, counts.rows.per_video, limits, dataset.units)

    best = _try(LexiconLearner(counts), problem, of, part_of(progress, 0, 0.6))
    for form in OTHER_FORMS:
        try:
            other = _try(TermLearner("ridge", form, counts), problem, of, silent)
        except UnfittableError:  # No word repeats.
            break
        if other.fidelity.value > best.fidelity.value + LEAST_LEAD and other.fidelity.is_clear:
            best = other

    progress("weighing the evidence", 0.8)
    weights, arithmetic = describe_weights(best.validated)
    predicted = best.held_out["score"].to_numpy()
    terms = with_evidence(
        weights, arithmetic, best.learner, best.validated.full, problem, predicted
    )
    # Words that together mimic nothing cannot be solid one by one.
    terms["stable"] &= best.fidelity.is_clear
    metrics = evaluate(dataset, _VALUES, best.held_out, on_scale=True, cross_validated=True).metrics
    scoring = describe_scoring(dataset, _VALUES, best.validated, problem, metrics, terms)
    scoring = replace(scoring, calibrations={FULL: scoring.calibrations[FULL]})
    return SurrogateRecord(best.fidelity, arithmetic, scoring, human_quantiles(known)), terms[KEPT]


def _try(
    learner: LexiconLearner | TermLearner, problem: Problem, of: str, progress: Progress
) -> _Candidate:
    learner.settings = SETTINGS
    validated = cross_validate(
        learner,
        problem,
        problem.levels,
        from_average=isinstance(learner, LexiconLearner),
        in_threads=True,
        progress=progress,
    )
    held_out, rows = predict_all(validated, problem, problem.trainable), problem.trainable
    figures = pearson_with_interval(
        problem.scores[rows],
        held_out["score"].to_numpy()[rows],
        problem.units[rows],
        problem.folds[rows],
    )
    return _Candidate(learner, validated, held_out, Fidelity(of, *figures, n=int(rows.sum())))
