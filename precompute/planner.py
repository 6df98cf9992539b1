"""For each run and target: its name, what it depends on, and whether it is made already."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from core.errors import Remedy, UnfittableError, UserError, counted
from core.limits import MIN_SCORED_VIDEOS
from core.store.entries import Content
from core.store.manifest import run_slot
from core.store.run_records import METHOD, RunKind, RunRecord, StoredRun
from core.store.writer import Writer
from core.tables.headers import name_key
from precompute.imports import import_file
from precompute.runs.context import BuildContext
from precompute.runs.corpus import matching_target
from precompute.runs.fitting import make_run
from precompute.runs.inputs import Needs
from precompute.runs.outcome import Outcome
from precompute.runs.run import Run


@dataclass
class RunPlanner:
    writer: Writer
    context: BuildContext

    def name(self, run: Run) -> str:
        """The name that the run is stored under."""
        if run.alias:
            return run.alias
        if not self.context.corpus.others or run.needs_two_datasets:
            return run.name
        return f"{run.name}@{'+'.join(self._trained_on)}"

    def check_name_is_free(self, run: Run, target: str) -> None:
        """Refuses a name that an import, or a run of another recipe, already has."""
        earlier = self._earlier(run, target)
        is_import = import_file(self.writer, self.name(run), target).exists()
        if is_import or (run.alias and earlier and earlier.base != run.name):
            raise UserError(
                f"{self.writer.name} has another run named '{self.name(run)}'.",
                Remedy("Remove that run first, or give this one a new name", "--as"),
            )

    def replacement_notes(self, run: Run, target: str) -> list[str]:
        """A warning if the run will replace one of other members or columns."""
        earlier, options = self._earlier(run, target), self.context.options
        if not earlier or not (earlier.shares or earlier.coefficients):
            return []
        asked = options.blend if earlier.shares else options.covariates
        if set(map(name_key, earlier.models)) == set(map(name_key, asked)):
            return []
        return [
            f"Replaced {earlier.name} ({target}) of {', '.join(earlier.models)}. To keep several, "
            "name each with --as."
        ]

    def _earlier(self, run: Run, target: str) -> StoredRun | None:
        stored = self.context.stored.runs_for(target)
        return next((earlier for earlier in stored if earlier.name == self.name(run)), None)

    def ensure(self, run: Run, target: str) -> None:
        """Fills the run's slot, from an entry with the same inputs if there is one."""
        needs = run.inputs.needs(self.context, target)
        inputs, record = self._inputs(needs, target), self._record(run, needs, target)
        from_short = run.long_from_short and target == "long"
        from_short = from_short and "short" in self.context.corpus.own.targets
        if from_short:
            self.ensure(run, "short")
            inputs |= self._inputs(needs, "short")
            record = replace(record, notes=[*record.notes, "Ranked by the short-term model."])

        def make() -> Content:
            outcome = (
                self._reuse_short(record) if from_short else make_run(run, self.context, record)
            )
            return outcome.content()

        recipe = [repr(run.estimator), repr(run.settings)]
        self.writer.ensure(
            run_slot(record.name, target), inputs, [asdict(record), needs.state, recipe], make
        )

    @property
    def _trained_on(self) -> list[str]:
        corpus = self.context.corpus
        return sorted(built.name for built in corpus.training_sets) if corpus.others else []

    def _reuse_short(self, record: RunRecord) -> Outcome:
        corpus = self.context.corpus
        predictions = pd.DataFrame(
            {"score": self.writer.view().run(record.name, "short").predictions}
        )
        return Outcome.evaluated(
            record,
            corpus.own.dataset,
            predictions,
            corpus.trains_on_own,
            on_scale=False,
        )

    def _inputs(self, needs: Needs, target: str) -> dict[str, str]:
        corpus, manifest = self.context.corpus, self.writer.manifest
        inputs: dict[str, str] = {}
        for built in [corpus.own, *corpus.others]:
            now = built.manifest.inputs | built.manifest.slots
            parts = ["captions", "folds", "units", f"scores/{matching_target(built, target)}"]
            prefix = "" if built is corpus.own else f"{built.name}/"
            inputs |= {prefix + part: now[part] for part in parts + needs.slots if part in now}
        manifest.borrowed = sorted({*manifest.borrowed, *(other.name for other in corpus.others)})
        return inputs

    def _record(self, run: Run, needs: Needs, target: str) -> RunRecord:
        return RunRecord(
            name=self.name(run),
            target=target,
            kind=RunKind.PREDICTIONS if self._trained_on else run.kind,
            summary=run.summary,
            base=run.name,
            method=METHOD,
            models=[*(encoder.name for encoder in needs.encoders), *needs.models],
            notes=[*self._training_notes(), *needs.notes],
            trained_on=self._trained_on,
            final_fit="train+dev" if self.context.options.fit_on_dev else "train",
            preference=RunRecord.preference if run.alias else run.preference,
            encoders=needs.encoders,
        )

    def _training_notes(self) -> list[str]:
        corpus = self.context.corpus
        if not corpus.others:
            return []
        notes = [f"Trained on {' and '.join(self._trained_on)}."]
        if corpus.shared_items:
            notes.append(
                f"Left out of training {counted(corpus.shared_items, 'item')} that "
                f"{corpus.own.name} also holds."
            )
        borrowed = sum(len(rows) for _, rows in corpus.parts[1:])
        if borrowed < MIN_SCORED_VIDEOS and not corpus.trains_on_own:
            raise UnfittableError(f"{notes[-1]} {borrowed} remain, too few to train on.")
        return notes
