"""A data set as one build left it. Parts load on first use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from core.data.dataset import Dataset
from core.errors import DamagedCacheError, UserError
from core.store.entries import Entry
from core.store.manifest import ENTRIES, Manifest, run_slot
from core.store.runs import METRIC_COLUMNS, StoredRun
from core.text.index import VideoIndex


@dataclass(frozen=True)
class BuiltDataset:
    name: str
    folder: Path
    manifest: Manifest
    inputs_elsewhere: dict[str, str]

    def entry(self, slot: str) -> Entry:
        return Entry(self.folder / ENTRIES / self.manifest.slots[slot])

    @cached_property
    def facts(self) -> dict[str, Any]:
        return self.entry("data").facts

    @property
    def title(self) -> str:
        """What the models were fitted on, as users should read it."""
        return str(self.facts.get("title") or self.name)

    @property
    def targets(self) -> list[str]:
        return list(self.facts["ranges"])

    @cached_property
    def has_videos(self) -> bool:
        """The starter has models and aggregate results, and no videos."""
        return self.entry("data").has("videos")

    @cached_property
    def dataset(self) -> Dataset:
        if not self.has_videos:
            raise UserError(
                "The starter holds no videos or human scores. Add a data set with "
                "`memlens fetch trecvid` or `memlens build PATH`."
            )
        facts = self.facts
        return Dataset(
            self.entry("data").table("videos"),
            {target: (low, high) for target, (low, high) in facts["ranges"].items()},
            *(facts[name] for name in ("folds_note", "source", "notes", "media_folder")),
        )

    @cached_property
    def index(self) -> VideoIndex:
        return VideoIndex.load(self.entry("index"))

    @property
    def runs(self) -> list[StoredRun]:
        return self._sorted_runs[0]

    @property
    def unusable_runs(self) -> dict[str, str]:
        """Why each stale or damaged run is left out."""
        return self._sorted_runs[1]

    @cached_property
    def _sorted_runs(self) -> tuple[list[StoredRun], dict[str, str]]:
        now = self.manifest.inputs | self.manifest.slots | self.inputs_elsewhere
        current, unusable = [], {}
        for slot in self.manifest.slots:
            if not slot.startswith("run/"):
                continue
            _, name, target = slot.split("/")
            run = StoredRun(name, target, self.entry(slot))
            try:
                inputs = run.entry.record["inputs"]
            except DamagedCacheError as error:
                unusable[slot] = f"{name} ({target}): {error}"
                continue
            # An input that is gone, such as another data set in a copied cache, changed nothing.
            changed = [part for part, value in inputs.items() if now.get(part, value) != value]
            if changed or target not in self.targets or unusable.keys() & inputs.keys():
                unusable[slot] = (
                    f"{name} ({target}) is out of date: its inputs changed. Build it again."
                )
            else:
                current.append(run)
        return current, unusable

    def choose_target(self, target: str | None = None) -> str:
        if target is not None and target not in self.targets:
            raise UserError(
                f"{self.name} has no target '{target}'. Choose from: {', '.join(self.targets)}."
            )
        with_runs = [name for name in self.targets if self.runs_for(name)]
        return target or (with_runs or self.targets)[0]

    def runs_for(self, target: str) -> list[StoredRun]:
        return [run for run in self.runs if run.target == target]

    def models(self, target: str) -> list[StoredRun]:
        """The runs that can score new text, the default first."""
        scoring = [
            run
            for run in self.runs_for(target)
            if run.entry.has("terms") or run.entry.has("kernel")
        ]
        return sorted(scoring, key=lambda run: (run.facts["preference"], run.name))

    def run(self, name: str, target: str | None = None) -> StoredRun:
        target = self.choose_target(target)
        found = {run.name: run for run in self.runs_for(target)}
        if name not in found:
            raise UserError(
                self.unusable_runs.get(run_slot(name, target))
                or f"{self.name} has no run '{name}' for the target {target}. Choose from: "
                f"{', '.join(found) or 'none yet'}; or add it with `memlens build --runs`."
            )
        return found[name]

    def model(self, name: str | None = None, target: str | None = None) -> StoredRun:
        target = self.choose_target(target)
        models = self.models(target)
        if not models and not name:
            raise UserError(
                f"{self.name} has no model that scores text for the target {target}. "
                + " ".join(self.unusable_runs.values())
                + f" Run: memlens build --name {self.name}"
            )
        run = self.run(name, target) if name else models[0]
        if run not in models:
            raise UserError(
                f"The run '{run.name}' stores predictions only, and cannot score new text. "
                f"Choose from: {', '.join(model.name for model in models) or 'none yet'}."
            )
        return run

    def leaderboard(self) -> pd.DataFrame:
        rows: list[dict[str, Any]] = [
            {"run": run.name, "target": run.target, "split": split}
            | {name: metrics[name] for name in METRIC_COLUMNS}
            | {"note": " ".join(filter(None, [run.note(split), metrics["undefined"]]))}
            | {"models": ", ".join(run.facts["models"]), "comparable": run.is_comparable(split)}
            for run in self.runs
            for split, metrics in run.facts["metrics"].items()
        ]
        rows.sort(
            key=lambda row: (
                self.targets.index(row["target"]),
                row["split"] != "oof",
                not row["comparable"],
                2 if row["spearman"] is None else -row["spearman"],
            )
        )
        columns = ["run", "target", "split", *METRIC_COLUMNS, "note", "models"]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(METRIC_COLUMNS[1:], float))
