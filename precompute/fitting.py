"""From a learner to held-out predictions, a final model, and their figures."""

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from core.arrays import Floats, Mask
from core.models.calibration import MOST_LEVELS
from core.models.held_out import predict_all, predict_with
from core.models.validation import FittedT, Learner, Problem, Validated, cross_validate
from core.progress import part_of
from core.store.run_records import RunKind, RunRecord
from precompute.outcome import Outcome
from precompute.recipe import Workshop

# The rest of a step goes to its figures and intervals.
VALIDATION_SHARE = 0.8


@dataclass(frozen=True)
class Fit(Generic[FittedT]):
    outcome: Outcome
    validated: Validated[FittedT]
    problem: Problem
    """These two are from train alone."""
    final: Validated[FittedT]
    final_problem: Problem
    """These two also use dev, if the build asks for it."""
    held_out: Floats
    """Each video's prediction by a model that never saw it."""


def fit(
    learner: Learner[FittedT],
    shop: Workshop,
    record: RunRecord,
    covered: Mask | None = None,
    from_average: bool = False,
) -> Fit[FittedT]:
    """`covered` marks the videos that have every input of the run; by default, a caption."""
    corpus, dataset = shop.corpus, shop.corpus.own.dataset
    covered = corpus.has_caption if covered is None else covered
    problem = corpus.problem(record.target)
    problem = replace(problem, scores=np.where(covered, problem.scores, np.nan))
    validated = cross_validate(
        learner,
        problem,
        problem.levels if record.scores_text else [MOST_LEVELS],
        fold_models=corpus.trains_on_own,
        from_average=from_average,
        in_threads=not record.encoders and record.kind is RunKind.WORDS,
        progress=part_of(shop.progress, 0, VALIDATION_SHARE),
    )
    predictions = predict_all(validated, problem, covered).iloc[: len(dataset.ids)].copy()
    held_out = predictions["score"].to_numpy(copy=True)

    final, final_problem = validated, problem
    if shop.options.fit_on_dev and corpus.trains_on_own:
        dev, test = (
            np.flatnonzero(dataset.in_split(split) & covered[: len(dataset.ids)])
            for split in ("dev", "test")
        )
        final_problem = replace(problem, scores=problem.scores.copy())
        final_problem.scores[dev] = dataset.scores(record.target)[dev]
        final = _refit(learner, validated, final_problem)
        predictions.iloc[test] = predict_with(final.full, problem, test)
    if not corpus.trains_on_own:
        # Intervals from another data set's scale say nothing about this one.
        predictions = predictions[["score"]]

    trained_here = corpus.trains_on_own
    outcome = Outcome.evaluated(
        record, dataset, predictions, on_scale=trained_here, cross_validated=trained_here
    )
    settings = {part: dict(tuned.setting) for part, tuned in final.parts.items()}
    return Fit(
        outcome.recording(settings=settings), validated, problem, final, final_problem, held_out
    )


def _refit(
    learner: Learner[FittedT], validated: Validated[FittedT], problem: Problem
) -> Validated[FittedT]:
    """Keeps the setting and calibration that train alone chose."""
    videos = problem.videos_outside([])
    fitted = learner.fit(videos, problem.scores[videos], [validated.full.setting])
    return replace(validated, full=replace(validated.full, fitted=fitted))
