"""For each run and target: what it depends on, what it is called, and how it is made."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from core.data.features import KINDS
from core.errors import UserError
from core.evaluation.metrics import evaluate
from core.progress import Progress
from core.store.entries import Content, Entry
from core.store.manifest import run_slot
from core.store.runs import StoredRun
from core.store.texts import model_key
from core.store.writer import Writer
from precompute.catalogue import Run
from precompute.corpus import Corpus, matching_target
from precompute.options import BuildOptions
from precompute.perplexity import measure_surprise, perplexity_content

# Raise this when a change to the code changes results, so that builds redo them.
METHOD = 1
BLEND_NOTE = "Slightly optimistic: its weights are fitted on other runs' out-of-fold predictions."


@dataclass
class RunPlanner:
    writer: Writer
    corpus: Corpus
    options: BuildOptions
    progress: Progress
    notes: list[str] = field(default_factory=list)

    def name(self, run: Run) -> str:
        if not self.corpus.others or run.needs_two_datasets:
            return run.name
        return f"{run.name}@{'+'.join(sorted(built.name for built in self.corpus.teachers))}"

    def check(self, run: Run, requested: list[str], targets: list[str]) -> None:
        """Refuses, before any long work, a run that cannot be built."""
        if run.needs_two_datasets and len(self.corpus.teachers) < 2:
            raise UserError(
                f"{run.name} trains on two data sets. Name them: --train-on "
                f"{self.writer.name},OTHER"
            )
        if self.corpus.others and run.regressor in ("blend", "none"):
            raise UserError(f"{run.name} is not trained on videos, so it cannot take --train-on.")
        self._models(run)
        if run.regressor != "blend":
            return
        members = set(self.options.blend)
        if len(members) < 2 or run.name in members:
            raise UserError("A blend needs two or more other runs. Name them: --blend R1,R2")
        built = self.writer.view()
        stored = members - set(requested)
        complete = [t for t in targets if stored <= {own.name for own in built.runs_for(t)}]
        for member in sorted(stored):
            for target in complete or targets:
                if not built.run(member, target).facts["out_of_fold"]:
                    raise UserError(
                        f"'{member}' is not out-of-fold on these folds, so it cannot be blended. "
                        "If it is, import it again with --out-of-fold."
                    )

    def ensure(self, run: Run, target: str) -> Entry | None:
        inputs, facts = self._inputs(run, target), self._facts(run)
        slot = run_slot(self.name(run), target)
        settings = [
            METHOD,
            facts,
            list(map(model_key, self.options.encoders(run))),
            self.options.fit_on_dev,
        ]
        if run.regressor == "blend":
            built = self.writer.view()
            if lacking := set(self.options.blend) - {own.name for own in built.runs_for(target)}:
                self.notes.append(
                    f"No blend for {target}, which lacks: {', '.join(sorted(lacking))}."
                )
                return None
        if run.regressor == "none":
            settings.append(self._surprise.to_numpy().tobytes())
        if target == "long" and run.long_from_short and "short" in self.corpus.own.targets:
            short = self.ensure(run, "short")
            assert short is not None
            inputs |= self._inputs(run, "short")
            facts["notes"].append("Ranked by the short-term model.")
            return self.writer.ensure(
                slot, inputs, settings, lambda: self._reuse(short, target) | Content(facts)
            )
        return self.writer.ensure(
            slot, inputs, settings, lambda: self._make(run, target) | Content(facts)
        )

    def _make(self, run: Run, target: str) -> Content:
        if run.regressor == "none":
            return perplexity_content(self.corpus.own.dataset, target, self._surprise)
        from precompute.fitting import fit_run

        return fit_run(run, self.corpus, target, self.options, self.progress)

    def _reuse(self, short: Entry, target: str) -> Content:
        predictions = pd.DataFrame({"score": StoredRun("", "short", short).predictions})
        return evaluate(self.corpus.own.dataset, target, predictions, on_scale=False)

    @cached_property
    def _surprise(self) -> pd.DataFrame:
        return measure_surprise(
            self.corpus.cache.root, self.corpus.own.dataset, self.options, self.progress
        )

    def _inputs(self, run: Run, target: str) -> dict[str, str]:
        inputs: dict[str, str] = {}
        for built in [self.corpus.own, *self.corpus.others]:
            now = built.manifest.inputs | built.manifest.slots
            parts = ["captions", "folds", f"scores/{matching_target(built, target)}"]
            parts += [f"features/{kind}" for kind in run.features if kind in KINDS]
            parts += ["topics"] * ("lda" in run.features)
            parts += [
                run_slot(name, target) for name in self.options.blend if run.regressor == "blend"
            ]
            prefix = "" if built is self.corpus.own else f"{built.name}/"
            inputs |= {prefix + part: now[part] for part in parts if part in now}
        borrowed = {*self.writer.manifest.borrowed, *(other.name for other in self.corpus.others)}
        self.writer.manifest.borrowed = sorted(borrowed)
        return inputs

    def _models(self, run: Run) -> list[str]:
        models = list(self.options.encoders(run))
        models += [
            self.corpus.feature_label(kind, run.name) for kind in run.features if kind in KINDS
        ]
        models += [self.options.perplexity_model] * ("surprise" in run.features)
        return models + list(self.options.blend) * (run.regressor == "blend")

    def _facts(self, run: Run) -> dict[str, Any]:
        teachers = sorted(built.name for built in self.corpus.teachers)
        notes = [f"Trained on {' and '.join(teachers)}."] * bool(self.corpus.others)
        return {
            "summary": run.summary,
            "models": self._models(run),
            "notes": notes + [BLEND_NOTE] * (run.regressor == "blend"),
            "out_of_fold": True,
            "preference": run.preference,
            "base": run.name,
            "trained_on": teachers if self.corpus.others else [],
            "final_fit": "train+dev" if self.options.fit_on_dev else "train",
        }
