"""Cross-validates and evaluates one run, and collects what the cache keeps of it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from core.limits import MIN_VIDEOS
from core.models.calibration import MAX_LEVELS
from core.models.contextual.network import GRAPH_FILE, TOKENIZER_FILE
from core.models.contextual.regressor import ContextualRegressor, seconds_to_fit
from core.models.contextual.weights import describe_contextual, held_out_parts
from core.models.linear import BlockScaled
from core.models.scoring import describe_scoring
from core.models.validation import CrossValidationResult, cross_validate
from core.models.words.weights import describe_weights, with_evidence
from core.progress import Progress, part_of, roughly
from core.store.recipe import FitOn
from core.store.run_records import RunKind, RunRecord
from core.text.english import english_words
from precompute.runs.context import BuildContext
from precompute.runs.inputs import Loaded
from precompute.runs.outcome import Outcome
from precompute.runs.run import Run

# The rest of a step goes to its figures and intervals.
ENCODING_SHARE, VALIDATION_SHARE = 0.15, 0.8


def make_run(run: Run, context: BuildContext, record: RunRecord) -> Outcome:
    """Fits and evaluates. `record` already names the run, its target and its encoders.

    A run with no estimator takes its input as its prediction. With a final fit on train and dev,
    only the test predictions and the stored model come from that fit.
    """
    corpus, dataset = context.corpus, context.corpus.own.dataset
    loaded = run.inputs.load(context, record)
    size = len(dataset.ids)
    if run.estimator is None:
        given = pd.DataFrame(loaded.X, columns=["score"])
        outcome = Outcome.evaluated(record, dataset, given, trained_here=False)
        return run.inputs.annotate(outcome, context, None)

    final = validated = _validate(run, context, record, loaded)
    predictions = validated.predictions(loaded.covered)
    if context.options.fit_on is FitOn.TRAIN_AND_DEV and corpus.trains_on_own:
        scores = validated.cv.scores.copy()
        dev = np.flatnonzero(dataset.in_split("dev") & loaded.covered[:size])
        scores[dev] = dataset.scores(record.target)[dev]
        final = validated.refitted(scores)
        test = np.flatnonzero(dataset.in_split("test"))
        predictions.iloc[test] = final.predictions(loaded.covered).iloc[test]
    # Intervals from another data set's scale say nothing about this one.
    predictions = predictions[:size] if corpus.trains_on_own else predictions[["score"]][:size]
    outcome = Outcome.evaluated(record, dataset, predictions, corpus.trains_on_own)
    outcome = outcome.recording(settings={part: dict(t.setting) for part, t in final.parts.items()})
    if not record.scores_text:
        return run.inputs.annotate(outcome, context, final)

    if isinstance(run.estimator, ContextualRegressor):
        weights, contextual = describe_contextual(final)
        terms, network = with_evidence(weights, final), final.full.penalty_path.network
        outcome = outcome.recording(contextual=contextual)
        outcome = outcome.storing(terms=terms, held_out=held_out_parts(final))
        files = {GRAPH_FILE: network.graph, TOKENIZER_FILE: network.tokenizer_json}
        outcome = replace(outcome, files=files)
    elif record.kind is RunKind.WORDS:
        weights, arithmetic = describe_weights(final)
        terms = with_evidence(weights, final)
        outcome = outcome.recording(arithmetic=arithmetic).storing(terms=terms)
    else:
        terms = _vocabulary(final)
        path = final.full.penalty_path
        outcome = outcome.storing(vocabulary=terms)
        parts = {"kernel": path.of_videos, "caption_kernel": path.of_captions}
        arrays = {name: part.arrays() for name, part in parts.items() if part}
        outcome = replace(outcome, arrays=outcome.arrays | arrays)
    scoring = describe_scoring(dataset, record.target, validated, outcome.record.metrics)
    return outcome.recording(scoring=scoring)


def _validate(
    run: Run, context: BuildContext, record: RunRecord, loaded: Loaded
) -> CrossValidationResult:
    """Cross-validates the run's estimator on the videos that its inputs cover."""
    cv = context.corpus.cross_validation(record.target)
    estimator = clone(run.estimator)
    cv = replace(cv, scores=np.where(loaded.covered, cv.scores, np.nan))
    if "score_range" in estimator.get_params():
        estimator.set_params(score_range=cv.limits)
    progress = part_of(context.progress, ENCODING_SHARE, VALIDATION_SHARE)
    if isinstance(estimator, ContextualRegressor):
        estimator.set_params(checkpoint=context.contextual_model)
        progress = _with_cost(progress, seconds_to_fit(int(cv.captions.sum())))
    return cross_validate(
        BlockScaled(estimator, loaded.widths) if loaded.widths else estimator,
        loaded.X,
        cv,
        run.settings,
        cv.levels if record.scores_text else [MAX_LEVELS],
        fold_models=context.corpus.trains_on_own,
        progress=progress,
    )


def _with_cost(progress: Progress, seconds: float) -> Progress:
    cost = f"{roughly(seconds)} in all on two cores"
    return lambda message, fraction: progress(f"{message}, {cost}", fraction)


def _vocabulary(final: CrossValidationResult) -> pd.DataFrame:
    """Returns the words that a black box counts as known, and how many training videos use each."""
    counts = final.X.caption_set.counts()
    videos = pd.Series(counts.videos_with(final.cv.trainable), counts.terms)
    words = videos[~counts.is_phrase & (videos >= MIN_VIDEOS)].index.union(english_words().index)
    return videos.reindex(words, fill_value=0).rename_axis("term").reset_index(name="videos")
