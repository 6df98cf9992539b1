"""Builds planned runs: works out each one's inputs, and fits it unless the cache has it."""

from dataclasses import asdict, dataclass, field, replace

import pandas as pd

from core.errors import UnfittableError, counted
from core.limits import MIN_SCORED_VIDEOS
from core.planning.requests import BuildOptions
from core.progress import Progress, part_of
from core.store.entries import Content
from core.store.recipe import FitOn, RunOptions
from core.store.run_records import METHOD, RunKind, RunRecord
from core.store.writer import Writer
from precompute.choosing import PlannedRun
from precompute.runs.context import BuildContext
from precompute.runs.corpus import Corpus, matching_target
from precompute.runs.fitting import ENCODING_SHARE, make_run
from precompute.runs.inputs import Needs
from precompute.runs.outcome import Outcome


@dataclass
class RunMaker:
    """Makes the runs of one build, and shares their corpus and encoders among them."""

    writer: Writer
    limits: BuildOptions
    progress: Progress
    _corpora: dict[tuple[str, ...], Corpus] = field(default_factory=dict)
    _contexts: dict[tuple[RunOptions, BuildOptions], BuildContext] = field(default_factory=dict)

    def corpus(self, train_on: tuple[str, ...] = ()) -> Corpus:
        """Returns the data set's videos, with those of the data sets that a run trains on."""
        if train_on not in self._corpora:
            cache, name = self.writer.cache, self.writer.name
            own = self.corpus().own if train_on else self.writer.items()
            others = [cache.open(other).require_items() for other in train_on if other != name]
            trains_on_own = not others or name in train_on
            encoding = part_of(self.progress, 0, ENCODING_SHARE)
            self._corpora[train_on] = Corpus(
                cache.root, own, others, trains_on_own, self.limits.scheduler, encoding
            )
        return self._corpora[train_on]

    def check(self, planned: PlannedRun) -> None:
        """Refuses a run that cannot be built."""
        if planned.recipe.is_distilled_lexicon:
            raise UnfittableError("Only the run contextual is now distilled from text models.")
        planned.run.check(self._context(planned), planned.recipe.name)

    def is_current(self, planned: PlannedRun) -> bool:
        """Returns whether the stored run is intact, and its inputs have not changed."""
        stored = self.writer.view()
        is_stored = planned.slot in stored.manifest.slots and stored.entry(planned.slot).is_whole()
        return is_stored and planned.slot not in stored.unusable_runs

    def ensure(self, planned: PlannedRun) -> None:
        """Fits and stores the run, unless the cache has one that was made from the same inputs."""
        run = planned.run
        context = self._context(planned)
        target = planned.recipe.target
        needs = run.inputs.needs(context, target)
        inputs = self._inputs(context.corpus, needs, target)
        record = _record(planned, context, needs)
        if planned.copies:
            if planned.copies not in self.writer.manifest.slots:
                raise UnfittableError("It takes the short-term model's ranks, and there is none.")
            inputs[planned.copies] = self.writer.manifest.slots[planned.copies]
            record = replace(record, notes=[*record.notes, "Ranked by the short-term model."])

        def make() -> Content:
            if planned.copies:
                return self._copy_of_short(context.corpus, record).content()
            return make_run(run, context, record).content()

        estimator = [repr(run.estimator), repr(run.settings)]
        self.writer.ensure(planned.slot, inputs, [asdict(record), needs.state, estimator], make)
        self.writer.record_run(planned.recipe)

    def _context(self, planned: PlannedRun) -> BuildContext:
        options = planned.recipe.options
        limits = self._limits_for(planned)
        if (options, limits) not in self._contexts:
            corpus = self.corpus(options.train_on or ())
            context = BuildContext(self.writer.view(), corpus, options, limits, self.progress)
            self._contexts[options, limits] = context
        return self._contexts[options, limits]

    def _limits_for(self, planned: PlannedRun) -> BuildOptions:
        """Returns the limits under which a run is made.

        A perplexity run that was stopped early is brought up to date at the size that it had.
        """
        earlier = self.writer.earlier
        if planned.is_asked_for or planned.run.kind is not RunKind.SURPRISE or earlier is None:
            return self.limits
        measured = len(earlier.entry(planned.slot).table("surprise"))
        is_partial = measured < earlier.require_items().dataset.has_caption.sum()
        return replace(self.limits, max_videos=measured if is_partial else None)

    def _copy_of_short(self, corpus: Corpus, record: RunRecord) -> Outcome:
        short = self.writer.view().run(record.name, "short")
        predictions = pd.DataFrame({"score": short.predictions})
        return Outcome.evaluated(
            record, corpus.own.dataset, predictions, corpus.trains_on_own, on_scale=False
        )

    def _inputs(self, corpus: Corpus, needs: Needs, target: str) -> dict[str, str]:
        """Returns the current digest of everything that the run is made from."""
        inputs: dict[str, str] = {}
        for items in [corpus.own, *corpus.others]:
            now = items.manifest.inputs | items.manifest.slots
            parts = ["captions", "folds", "units", f"scores/{matching_target(items, target)}"]
            prefix = "" if items is corpus.own else f"{items.name}/"
            inputs |= {prefix + part: now[part] for part in parts + needs.slots if part in now}
        manifest = self.writer.manifest
        manifest.borrowed = sorted({*manifest.borrowed, *(other.name for other in corpus.others)})
        return inputs


def _record(planned: PlannedRun, context: BuildContext, needs: Needs) -> RunRecord:
    """Returns the record of a planned run, before it has any figures."""
    recipe, run = planned.recipe, planned.run
    trained_on = list(recipe.options.train_on or ())
    return RunRecord(
        name=recipe.name,
        target=recipe.target,
        kind=RunKind.PREDICTIONS if trained_on else run.kind,
        summary=run.summary,
        base=run.name,
        method=METHOD,
        models=list(dict.fromkeys([*(encoder.name for encoder in needs.encoders), *needs.models])),
        notes=[*_training_notes(context.corpus, trained_on), *needs.notes],
        trained_on=trained_on,
        final_fit=str(recipe.options.fit_on or FitOn.TRAIN),
        preference=RunRecord.preference if recipe.is_named_by_user else run.preference,
        encoders=needs.encoders,
    )


def _training_notes(corpus: Corpus, trained_on: list[str]) -> list[str]:
    if not corpus.others:
        return []
    notes = [f"Trained on {' and '.join(trained_on)}."]
    if corpus.shared_items:
        notes.append(
            f"Left out of training {counted(corpus.shared_items, 'item')} that "
            f"{corpus.own.name} also holds."
        )
    borrowed = sum(len(rows) for _, rows in corpus.parts[1:])
    if borrowed < MIN_SCORED_VIDEOS and not corpus.trains_on_own:
        raise UnfittableError(f"{notes[-1]} {borrowed} remain, too few to train on.")
    return notes
