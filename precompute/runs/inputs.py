"""The kinds of input that a run can have. Each names its dependencies and makes its `X`."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from core.arrays import Floats, Mask
from core.data.covariates import covariates
from core.data.predictions import ImportOptions
from core.digests import digest_files
from core.errors import Remedy, UnfittableError, UserError, counted
from core.evaluation.least_squares import coefficients
from core.evaluation.surprise_link import describe_surprise
from core.models import picture_ridge
from core.models.covariate_ridge import WordsAndCovariates, beyond_words
from core.models.validation import CrossValidationResult
from core.neural.encoder import CONTEXTUAL_ENCODER, ENCODERS, FUSION_ENCODERS, Encoder, full_name
from core.options import Option
from core.planning.requests import BuildOptions
from core.store.manifest import run_slot
from core.store.recipe import RunOptions
from core.store.run_records import RunKind, RunRecord
from core.storyboard import words_seen
from core.storyboard.keyframe_cache import PICTURE_MODEL
from core.storyboard.picture_model import with_word_values
from core.text.perplexity import PAPER_MODEL
from precompute.runs.context import BuildContext
from precompute.runs.outcome import Outcome

BLEND_NOTE = (
    "Its weights are fitted on other runs' out-of-fold predictions, so its figure is not strictly "
    "held out, and may be too high or too low."
)


@dataclass(frozen=True)
class Needs:
    """What a run depends on, beyond captions, folds and scores.

    Attributes:
        slots: Other entries of the cache.
        models: How the leaderboard names what it used, besides the encoders.
        state: Anything else that shapes its result.
    """

    encoders: list[Encoder] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    state: object = None


class Loaded(NamedTuple):
    """A run's `X`, which may join blocks of these `widths`. `covered` marks the complete rows."""

    X: Any
    covered: Mask
    widths: tuple[int, ...] = ()


class Inputs:
    """The base of every kind of input.

    Attributes:
        asks_for: The options that a form must offer beside a run that reads them.
    """

    kind: ClassVar[RunKind] = RunKind.PREDICTIONS
    crosses_datasets: ClassVar[bool] = True
    asks_for: ClassVar[tuple[Option, ...]] = ()
    features: tuple[str, ...] = ()

    @property
    def reads(self) -> str:
        """A description of the inputs, for someone who chooses a run."""
        return "captions"

    @property
    def default_encoders(self) -> tuple[str, ...]:
        return ()

    @property
    def is_neural(self) -> bool:
        return any(ENCODERS[name].kind == "transformer" for name in self.default_encoders)

    def effective_options(self, given: RunOptions) -> RunOptions:
        """Returns the `given` options that shape these inputs, with their defaults filled in."""
        return RunOptions()

    def check(self, context: BuildContext, run: str) -> None:
        """Refuses a build that lacks them."""

    def needs(self, context: BuildContext, target: str) -> Needs:
        """Says what they depend on, without the work of loading them."""
        raise NotImplementedError

    def load(self, context: BuildContext, record: RunRecord) -> Loaded:
        """Makes `X`, with a row for each video of the corpus."""
        raise NotImplementedError

    def annotate(
        self, outcome: Outcome, context: BuildContext, final: CrossValidationResult | None
    ) -> Outcome:
        """Adds what is worth knowing about them, once the run is fitted."""
        return outcome


@dataclass(frozen=True)
class Captions(Inputs):
    """The captions as `Videos`. With `encoders`, also vectors: theirs, or those of `text_model`."""

    encoders: tuple[str, ...] = ()

    @property
    def default_encoders(self) -> tuple[str, ...]:
        return self.encoders

    def effective_options(self, given: RunOptions) -> RunOptions:
        return _with_text_models(self.encoders and (given.text_model or self.encoders))

    def needs(self, context: BuildContext, target: str) -> Needs:
        return Needs(encoders=context.encoders)

    def load(self, context: BuildContext, record: RunRecord) -> Loaded:
        return Loaded(context.corpus.videos(record.encoders), context.corpus.has_caption)


@dataclass(frozen=True)
class CaptionsAndTransformer(Captions):
    """The captions with the teachers' vectors, and the pretrained model that is fine-tuned."""

    def effective_options(self, given: RunOptions) -> RunOptions:
        model = full_name(given.contextual_model or CONTEXTUAL_ENCODER)
        return replace(super().effective_options(given), contextual_model=model)

    def needs(self, context: BuildContext, target: str) -> Needs:
        model = context.contextual_model
        return Needs(context.encoders, models=[model.name], state=model.key)


@dataclass(frozen=True)
class Vectors(Inputs):
    """One vector a video, joined from its captions' vectors, its topics and feature files.

    Attributes:
        encoder: A fixed text model. Otherwise the run's text models give the vectors.
    """

    features: tuple[str, ...] = ()
    text: bool = False
    encoder: str | None = None
    topics: bool = False

    @property
    def reads(self) -> str:
        of_captions = ["captions"] if self.text or self.topics else []
        return ", ".join([*of_captions, *(f"{name} features" for name in self.features)])

    @property
    def default_encoders(self) -> tuple[str, ...]:
        return ((self.encoder,) if self.encoder else FUSION_ENCODERS) if self.text else ()

    def effective_options(self, given: RunOptions) -> RunOptions:
        is_open = self.text and not self.encoder
        return _with_text_models((is_open and given.text_model) or self.default_encoders)

    def check(self, context: BuildContext, run: str) -> None:
        context.corpus.check_features(self.features, run)

    def needs(self, context: BuildContext, target: str) -> Needs:
        slots = [f"features/{kind}" for kind in self.features]
        return Needs(
            encoders=context.encoders,
            slots=[*slots, "topics"] if self.topics else slots,
            models=list(map(context.corpus.feature_label, self.features)),
        )

    def load(self, context: BuildContext, record: RunRecord) -> Loaded:
        corpus = context.corpus
        blocks = corpus.videos(record.encoders).mean_vectors()
        blocks += [corpus.topic_mix()] if self.topics else []
        blocks += map(corpus.features, self.features)
        X = np.hstack(blocks)
        covered = _is_whole(X) & (corpus.has_caption | (not self.text and not self.topics))
        return Loaded(X, covered, tuple(block.shape[1] for block in blocks))


@dataclass(frozen=True)
class Pictures(Vectors):
    """The visual features, for a linear model. Of pictures, it is kept to score new ones."""

    features: tuple[str, ...] = ("visual",)

    def needs(self, context: BuildContext, target: str) -> Needs:
        needs = super().needs(context, target)
        return replace(needs, state=digest_files(words_seen.FILE)) if _sees(context) else needs

    def annotate(
        self, outcome: Outcome, context: BuildContext, final: CrossValidationResult | None
    ) -> Outcome:
        """Stores the fitted ridge, if it can score a storyboard's pictures."""
        assert final
        if not (_sees(context) and context.corpus.trains_on_own):
            return outcome
        full = final.full
        rows = final.cv.videos_outside()
        # A linear model shows its intercept at the origin, and each weight one step from there.
        probes = np.eye(final.X.shape[1] + 1, final.X.shape[1], k=-1)
        raw = full.penalty_path.predict(probes)[:, full.column]
        calibration = full.calibrations[0]
        weights = calibration.scale * (raw[1:] - raw[0]).astype(float)
        intercept = calibration.offset + calibration.scale * float(raw[0])
        average = float(final.cv.scores[rows].mean())
        ridge = with_word_values(weights, intercept, final.X[rows], average)
        return replace(outcome, arrays=outcome.arrays | {picture_ridge.ARRAYS: ridge.arrays()})


def _sees(context: BuildContext) -> bool:
    """Returns whether the visual features come from the model that reads a storyboard's shots."""
    label = context.corpus.feature_label("visual")
    return context.corpus.own.dataset.is_media and label.partition(",")[0] == PICTURE_MODEL


class Columns(Inputs):
    """The user's columns that the build names as covariates, beside the captions."""

    crosses_datasets = False
    asks_for = (RunOptions.option("covariates"),)
    reads = "columns that you choose"

    def effective_options(self, given: RunOptions) -> RunOptions:
        return RunOptions(covariates=given.covariates)

    def check(self, context: BuildContext, run: str) -> None:
        if not context.options.covariates:
            raise UserError(
                f"{run} needs columns.", Remedy("Name them", RunOptions.option("covariates"), "A,B")
            )
        self.needs(context, "")

    def needs(self, context: BuildContext, target: str) -> Needs:
        columns = covariates(context.corpus.own.dataset, context.options.covariates or ())
        return Needs(slots=["others"], models=list(columns.columns))

    def load(self, context: BuildContext, record: RunRecord) -> Loaded:
        columns = covariates(context.corpus.own.dataset, context.options.covariates or ())
        return Loaded(replace(context.corpus.videos(), columns=columns), context.corpus.has_caption)

    def annotate(
        self, outcome: Outcome, context: BuildContext, final: CrossValidationResult | None
    ) -> Outcome:
        """Adds the least-squares coefficients of the user's columns."""
        assert final
        cv = final.cv
        columns = final.X.columns
        notes = list(outcome.record.notes)
        complete = columns.notna().all(axis=1).to_numpy()
        rows = np.flatnonzero(cv.trainable & complete)
        fit = partial(coefficients, columns.iloc[rows], cv.scores[rows], cv.units[rows])
        if isinstance(final.estimator, WordsAndCovariates):
            found = fit(partial(beyond_words, final.X[rows], cv.folds[rows], final.full.setting))
        else:
            found = fit()
        if left_out := int(np.sum(cv.trainable & ~complete)):
            notes.append(
                f"Its coefficients leave out {counted(left_out, 'item')} with an empty cell."
            )
        return outcome.recording(coefficients=found, notes=notes)


class OtherRuns(Inputs):
    """The out-of-fold predictions of the runs that the build names for a blend."""

    crosses_datasets = False
    asks_for = (RunOptions.option("blend"),)
    reads = "two or more runs that you choose"

    def effective_options(self, given: RunOptions) -> RunOptions:
        return RunOptions(blend=given.blend and tuple(dict.fromkeys(given.blend)))

    def check(self, context: BuildContext, run: str) -> None:
        members = set(context.options.blend or ())
        if len(members) < 2 or run in members:
            raise UserError(
                "A blend needs two or more other runs.",
                Remedy("Name them", RunOptions.option("blend"), "R1,R2"),
            )
        for member in context.stored.runs:
            if member.name in members and not member.out_of_fold:
                raise UserError(
                    f"'{member.name}' is not out-of-fold on these folds, so it cannot be blended.",
                    Remedy(
                        "If it is, import it again and say so", ImportOptions.option("out_of_fold")
                    ),
                )

    def needs(self, context: BuildContext, target: str) -> Needs:
        members = list(context.options.blend or ())
        current = [run.name for run in context.stored.as_it_is_now().runs_for(target)]
        if lacking := [name for name in members if name not in current]:
            raise UnfittableError(
                f"There is no current run {' or '.join(lacking)} for this target. "
                f"Choose from: {', '.join(current)}."
            )
        slots = [run_slot(name, target) for name in members]
        return Needs(slots=slots, models=members, notes=[BLEND_NOTE])

    def load(self, context: BuildContext, record: RunRecord) -> Loaded:
        built = context.stored.as_it_is_now()
        X = np.column_stack([built.run(name, record.target).predictions for name in record.models])
        return Loaded(X, _is_whole(X))

    def annotate(
        self, outcome: Outcome, context: BuildContext, final: CrossValidationResult | None
    ) -> Outcome:
        assert final
        weights = final.full.penalty_path.estimators[0][-1].coef_
        shares = (weights / (weights.sum() or 1)).tolist()
        return outcome.recording(shares=dict(zip(outcome.record.models, shares, strict=True)))


class SurpriseInputs(Inputs):
    """How much each video's most perplexing caption surprises a masked language model."""

    kind = RunKind.SURPRISE
    asks_for = (BuildOptions.option("time_budget"), RunOptions.option("perplexity_model"))
    is_neural = True
    crosses_datasets = False

    def effective_options(self, given: RunOptions) -> RunOptions:
        return RunOptions(perplexity_model=full_name(given.perplexity_model or PAPER_MODEL))

    def needs(self, context: BuildContext, target: str) -> Needs:
        model = context.masked_model
        return Needs(models=[model.name], state=[model.key, context.surprise.to_numpy().tobytes()])

    def load(self, context: BuildContext, record: RunRecord) -> Loaded:
        by_row = context.surprise.set_index("row")[["surprise"]]
        X = by_row.reindex(range(len(context.corpus.own.dataset.ids))).to_numpy()
        return Loaded(X, _is_whole(X))

    def annotate(
        self, outcome: Outcome, context: BuildContext, final: CrossValidationResult | None
    ) -> Outcome:
        dataset, videos = context.corpus.own.dataset, context.surprise
        human = dataset.scores(outcome.record.target)
        sample = videos[(dataset.in_split("train") & np.isfinite(human))[videos["row"]]]
        rows = sample["row"].to_numpy()
        words = sample["words"].to_numpy(float)
        link = describe_surprise(
            sample["surprise"].to_numpy(), words, human[rows], dataset.units[rows]
        )
        return outcome.recording(surprise=link, masked_model=context.masked_model).storing(
            surprise=videos
        )


def _with_text_models(names: tuple[str, ...]) -> RunOptions:
    return RunOptions(text_model=tuple(dict.fromkeys(map(full_name, names))) or None)


def _is_whole(X: Floats) -> Mask:
    return np.asarray(np.isfinite(X).all(axis=1))
