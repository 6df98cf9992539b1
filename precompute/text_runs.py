"""The runs that can score new text."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from core.explain.describing import describe_scoring, describe_weights, with_evidence
from core.limits import MIN_VIDEOS
from core.models.kernel import KERNEL_METHOD, KernelLearner
from core.models.lexicon import LexiconLearner
from core.models.linear import Regressor
from core.models.taught import TaughtLearner
from core.models.term_learner import TermLearner, WordLearner
from core.models.validation import FittedT
from core.models.weighing import AVERAGE, Form
from core.neural.encoder import SEMANTIC_ENCODERS
from core.store.run_records import RunKind, RunRecord
from core.text.english import english_words
from precompute.fitting import Fit, fit
from precompute.outcome import Outcome
from precompute.recipe import Needs, Run, Workshop


@dataclass(frozen=True, kw_only=True)
class TermRun(Run):
    kind = RunKind.WORDS
    form: Form
    regressor: Regressor

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        learner = TermLearner(self.regressor, self.form, shop.corpus.counts(self.form.syntax))
        return _word_outcome(learner, shop, record, from_average=False)


@dataclass(frozen=True, kw_only=True)
class LexiconRun(Run):
    kind = RunKind.WORDS

    def needs(self, shop: Workshop, target: str) -> Needs:
        encoders = shop.encoders(shop.options.text_models)
        return Needs(encoders=encoders, state=KERNEL_METHOD if encoders else None)

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        counts = shop.corpus.counts(AVERAGE.syntax)
        if not record.encoders:
            return _word_outcome(LexiconLearner(counts), shop, record, from_average=True)
        learner = TaughtLearner(counts, shop.corpus.caption_vectors(record.encoders))
        outcome = _word_outcome(learner, shop, record, from_average=True)
        return outcome.recording(summary=f"{self.summary}, taught by a neural model")


@dataclass(frozen=True, kw_only=True)
class SemanticRun(Run):
    kind = RunKind.KERNEL

    def needs(self, shop: Workshop, target: str) -> Needs:
        encoders = shop.encoders(shop.options.text_models or SEMANTIC_ENCODERS)
        return Needs(encoders=encoders, state=KERNEL_METHOD)

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        fitted = fit(KernelLearner(shop.corpus.caption_vectors(record.encoders)), shop, record)
        if not record.scores_text:
            return fitted.outcome
        counts = shop.corpus.counts()
        videos = pd.Series(counts.videos_with(fitted.final_problem.trainable), counts.terms)
        words = videos[~counts.is_phrase & (videos >= MIN_VIDEOS)].index.union(
            english_words().index
        )
        vocabulary = (
            videos.reindex(words, fill_value=0).rename_axis("term").reset_index(name="videos")
        )
        kernel = fitted.final.full.fitted.model
        arrays = {
            "support": kernel.support,
            "coefficients": kernel.coefficients,
            "means": kernel.means,
        }
        outcome = _with_scoring(fitted, shop, vocabulary)
        return replace(
            outcome,
            tables=outcome.tables | {"vocabulary": vocabulary},
            arrays=outcome.arrays | {"kernel": arrays | asdict(kernel.scaler)},
        )


def _word_outcome(
    learner: WordLearner, shop: Workshop, record: RunRecord, from_average: bool
) -> Outcome:
    fitted = fit(learner, shop, record, from_average=from_average)
    if not record.scores_text:
        return fitted.outcome
    weights, arithmetic = describe_weights(fitted.final)
    terms = with_evidence(
        weights,
        arithmetic,
        learner,
        fitted.final.full,
        fitted.final_problem,
        held_out=fitted.held_out,
    )
    outcome = _with_scoring(fitted, shop, terms).recording(arithmetic=arithmetic)
    return replace(outcome, tables=outcome.tables | {"terms": terms})


def _with_scoring(fitted: Fit[FittedT], shop: Workshop, terms: pd.DataFrame) -> Outcome:
    record, dataset = fitted.outcome.record, shop.corpus.own.dataset
    scoring = describe_scoring(
        dataset, record.target, fitted.validated, fitted.problem, record.metrics, terms
    )
    return fitted.outcome.recording(scoring=scoring)
