"""From a catalogue entry to a learner, and from its fits to a run's stored content."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Floats, Mask
from core.errors import require_extra
from core.evaluation.metrics import evaluate
from core.models.blend import BlendLearner, FittedBlend
from core.models.calibration import MOST_LEVELS
from core.models.kernel import CaptionVectors, FittedKernel, KernelLearner
from core.models.lexicon import LexiconLearner, lexicon_terms
from core.models.linear import FittedVectors, VectorLearner
from core.models.predictions import predict_all, predict_with
from core.models.recipe import BAG_OF_WORDS, TF_IDF
from core.models.terms import FittedTerms, TermLearner
from core.models.validation import Learner, Problem, Tuned, Validated, cross_validate
from core.progress import Progress
from core.store.entries import Content
from core.text.vectors import english_words
from precompute.catalogue import Run
from precompute.corpus import Corpus
from precompute.options import BuildOptions
from precompute.scoring_models import describe_calibration, describe_kernel, describe_terms

RECIPES = {"bow": BAG_OF_WORDS, "tfidf": TF_IDF}


def fit_run(
    run: Run, corpus: Corpus, target: str, options: BuildOptions, progress: Progress
) -> Content:
    learner, covered = _learner(run, corpus, target, options)
    problem = corpus.problem(target)
    problem = replace(problem, scores=np.where(covered, problem.scores, np.nan))
    scores_text = (
        isinstance(learner, TermLearner | LexiconLearner | KernelLearner) and not corpus.others
    )
    levels = problem.levels if scores_text else [MOST_LEVELS]
    validated = cross_validate(
        learner, problem, levels, corpus.trains_on_own, _part(progress, 0, 0.7)
    )

    dataset = corpus.own.dataset
    predictions = predict_all(validated, problem, covered).iloc[: len(dataset.ids)].copy()
    final, final_problem = validated.full, problem
    if options.fit_on_dev and corpus.trains_on_own:
        final, final_problem = _refit_with_dev(learner, validated, problem, corpus, target, covered)
        test = np.flatnonzero(dataset.in_split("test") & covered[: len(dataset.ids)])
        predictions.iloc[test] = predict_with(final, problem, test)
    if not corpus.trains_on_own:
        # Intervals from another data set's scale say nothing about this one.
        predictions = predictions[["score"]]

    parts = {str(fold): tuned for fold, tuned in validated.by_fold.items()} | {"full": final}
    content = evaluate(dataset, target, predictions, on_scale=corpus.trains_on_own)
    content |= Content({"settings": {part: dict(tuned.setting) for part, tuned in parts.items()}})
    if scores_text:
        content |= describe_calibration(
            dataset, target, validated, problem, content.facts["metrics"]
        )
        if isinstance(final.fitted, FittedTerms):
            content |= describe_terms(
                learner, parts, final_problem, corpus, _part(progress, 0.7, 1)
            )
        elif isinstance(final.fitted, FittedKernel):
            content |= describe_kernel(final.fitted, final_problem, corpus, options.encoders(run))
    if isinstance(final.fitted, FittedVectors):
        weights = {
            p: t.fitted.weights[:, t.column] * t.fitted.scaler.gain for p, t in parts.items()
        }
        content |= Content(arrays={"weights": weights})
    if isinstance(final.fitted, FittedBlend):
        content |= Content(
            {"shares": dict(zip(options.blend, final.fitted.shares.tolist(), strict=True))}
        )
    return content


def _learner(
    run: Run, corpus: Corpus, target: str, options: BuildOptions
) -> tuple[Learner[Any], Mask]:
    """Also returns which videos have every input that the run needs."""
    everyone = np.ones(len(corpus.captions), bool)
    if run.features[0] in RECIPES:
        return TermLearner(run.regressor, RECIPES[run.features[0]], corpus.counts), everyone
    if run.regressor == "blend":
        members = np.column_stack(
            [corpus.own.run(name, target).predictions for name in options.blend]
        )
        return BlendLearner(members), np.asarray(np.isfinite(members).all(axis=1))
    encoders = options.encoders(run)
    vectors = CaptionVectors(
        list(map(corpus.text_vectors, encoders)), list(encoders.values()), corpus.rows
    )
    if run.regressor == "kernel":
        return KernelLearner(vectors), everyone
    if run.regressor == "lexicon":
        counts, is_english = lexicon_terms(corpus.counts, english_words())
        words = [term for term in counts.terms if " " not in term]
        word_blocks = [corpus.text_vectors(model, words) for model in encoders]
        return LexiconLearner(counts, is_english, word_blocks, vectors), everyone

    blocks: list[Floats] = vectors.of_videos(np.arange(len(everyone)))
    blocks += [
        corpus.topic_mix() if kind == "lda" else corpus.features(kind)
        for kind in run.features
        if kind != "text"
    ]
    covered = np.all([np.isfinite(block).all(axis=1) for block in blocks], axis=0)
    if run.regressor != "network":
        return VectorLearner(run.regressor, blocks), covered
    require_extra("neural", f"The run {run.name}")
    from core.neural.network import NetworkLearner

    return NetworkLearner(blocks, corpus.own.dataset.ranges[target]), covered


def _refit_with_dev(
    learner: Learner[Any],
    validated: Validated[Any],
    problem: Problem,
    corpus: Corpus,
    target: str,
    covered: Mask,
) -> tuple[Tuned[Any], Problem]:
    """Keeps the setting and calibration that train alone chose."""
    dataset = corpus.own.dataset
    dev = np.flatnonzero(dataset.in_split("dev") & covered[: len(dataset.ids)])
    wider = replace(problem, scores=problem.scores.copy())
    wider.scores[dev] = dataset.scores(target)[dev]
    videos = wider.videos_outside([])
    fitted = learner.fit(videos, wider.scores[videos], [validated.full.setting])
    return replace(validated.full, fitted=fitted), wider


def _part(progress: Progress, start: float, end: float) -> Callable[..., None]:
    return lambda message, fraction: progress(message, start + (end - start) * fraction)
