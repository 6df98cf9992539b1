"""`BuiltDataset`: a stored data set's runs and aggregate results, each loaded on first use.

A run is one model's results for one target, or an imported file of predictions. The starter is the
data set that ships with memlens.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Any

import msgspec
import pandas as pd

from core.errors import DamagedCacheError, UserError
from core.evaluation.attribute_effects import COLUMNS as ATTRIBUTE_COLUMNS
from core.files import reading
from core.store import format1, format2, format3
from core.store.entries import Entry
from core.store.item_data import ItemData
from core.store.manifest import run_slot
from core.store.recipe import Recipe
from core.store.run_records import RunRecord, StoredRun
from core.store.snapshot import Snapshot
from core.text.scenes import SceneCheck

FIGURES = (
    "spearman",
    "ci_low",
    "ci_high",
    "mean_fold_spearman",
    "pearson",
    "mse",
    "coverage",
    "pairs_right",
)
LEADERBOARD_COLUMNS = ["run", "target", "split", "n", *FIGURES, "note", "models"]


@dataclass(frozen=True)
class BuiltDataset(Snapshot):
    """A stored data set's runs and aggregate results. What describes single items is in `items`."""

    inputs_elsewhere: dict[str, str]

    def as_it_is_now(self) -> "BuiltDataset":
        """Returns a copy that has loaded nothing yet, and that shares this one's manifest.

        It sees the runs that a `Writer` has since added to that manifest. It does not read the
        manifest from disk again: `Cache.open` does.
        """
        return replace(self)

    @property
    def title(self) -> str:
        """What the models were fitted on, as users should read it."""
        return self.record.title or self.name

    @cached_property
    def items(self) -> ItemData | None:
        """None for the starter, which ships models and aggregate results only."""
        return ItemData(self.name, self.folder, self.manifest) if self.record.has_videos else None

    def require_items(self) -> ItemData:
        """Returns the item data. For the starter, which has none, it raises `UserError`."""
        if self.items is None:
            raise UserError(
                "The starter holds no videos or human scores. Add a data set with "
                "`memlens fetch trecvid` or `memlens build PATH`."
            )
        return self.items

    def attributes(self, target: str, split: str = "train") -> pd.DataFrame:
        """Returns a table of each attribute's effect on the target's scores in `split`.

        It is empty if no build has measured them on the current scores.
        """
        slot = f"attributes/{target}"
        scores = self.manifest.inputs.get(f"scores/{target}")
        if slot in self.manifest.slots and self.entry(slot).inputs.get("scores") == scores:
            table = self.entry(slot).table(split)
            if self.entry(slot).format <= 3 and self.items:
                table = format3.attribute_table(table, self.items.raw_differences(target, split))
            return table
        return pd.DataFrame(columns=ATTRIBUTE_COLUMNS).astype({"stable": bool})

    @cached_property
    def scene_check(self) -> SceneCheck | None:
        facts = self.entry("scenes").facts if "scenes" in self.manifest.slots else {}
        return SceneCheck(**facts) if facts else None

    @cached_property
    def training_captions(self) -> frozenset[str]:
        """The captions of its training videos. The starter has none."""
        if self.items is None:
            return frozenset()
        dataset = self.items.dataset
        return frozenset(chain.from_iterable(compress(dataset.captions, dataset.in_split("train"))))

    @property
    def run_names(self) -> list[str]:
        """The names of all stored runs, including stale and damaged ones."""
        return list(dict.fromkeys(run.name for run in self.manifest.runs.values()))

    @property
    def runs(self) -> list[StoredRun]:
        return self._sorted_runs[0]

    @property
    def unusable_runs(self) -> dict[str, str]:
        """Why each stale or damaged run is left out, by slot."""
        return self._sorted_runs[1]

    @cached_property
    def recipe(self) -> Recipe:
        """The stored recipe. A data set that has none gets one from what it holds."""
        if self.manifest.recipe:
            return self.manifest.recipe
        recipe = Recipe(runs=format2.run_recipes(self._read_runs[0].values()))
        with suppress(DamagedCacheError):
            recipe = replace(recipe, choices=self.record.choices)
            items = self.require_items()
            if items.dataset.is_media:
                label = items.feature_records["visual"].label
                recipe = replace(recipe, sources=format2.media_sources(items.dataset, label))
        return recipe

    @cached_property
    def _read_runs(self) -> tuple[dict[str, StoredRun], dict[str, str]]:
        """By slot: the runs that can be read, and what is wrong with the others."""
        runs, unusable = {}, {}
        for slot, (name, target) in self.manifest.runs.items():
            try:
                runs[slot] = _read_run(self.entry(slot))
            except DamagedCacheError as error:
                unusable[slot] = f"{name} ({target}): {error}"
        return runs, unusable

    @cached_property
    def _sorted_runs(self) -> tuple[list[StoredRun], dict[str, str]]:
        """The current runs, and by slot why each other one cannot be used."""
        now = self.manifest.inputs | self.manifest.slots | self.inputs_elsewhere
        runs, unusable = self._read_runs

        def is_stale(run: StoredRun) -> bool:
            # An input that is gone, such as another data set in a copied cache, changed nothing.
            inputs = run.entry.inputs
            return (
                run.target not in self.targets
                or any(now.get(part, value) != value for part, value in inputs.items())
                or any(part in runs and is_stale(runs[part]) for part in inputs)
                or not unusable.keys().isdisjoint(inputs)
            )

        stale = {
            slot: f"{run.name} ({run.target}) is out of date: its inputs changed. Build it again."
            for slot, run in runs.items()
            if is_stale(run)
        }
        return [run for slot, run in runs.items() if slot not in stale], unusable | stale

    def choose_target(self, target: str | None = None) -> str:
        """Returns `target`, or for None the first with a run. An unknown one raises `UserError`."""
        if target is not None and target not in self.targets:
            raise UserError(
                f"{self.name} has no target '{target}'. Choose from: {', '.join(self.targets)}."
            )
        with_runs = [name for name in self.targets if self.runs_for(name)]
        return target or (with_runs or self.targets)[0]

    def runs_for(self, target: str) -> list[StoredRun]:
        """Returns the current runs for one target."""
        return [run for run in self.runs if run.target == target]

    def models(self, target: str) -> list[StoredRun]:
        """Returns the runs that can score new text, the default first."""
        scoring = [run for run in self.runs_for(target) if run.scores_text]
        return sorted(scoring, key=lambda run: (run.preference, run.name))

    def run(self, name: str, target: str | None = None) -> StoredRun:
        """Returns the run `name`, or raises `UserError` if it is missing, stale or damaged."""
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
        """Returns the run `name` or the default, and raises `UserError` if it cannot score text."""
        target = self.choose_target(target)
        models = self.models(target)
        if not models and not name:
            raise UserError(
                f"{self.name} has no model that scores text for the target {target}. "
                + " ".join(self.unusable_runs.values())
                + f" Run: memlens build --name {self.name}"
            )
        run = self.run(name, target) if name else models[0]
        if not run.scores_text:
            raise UserError(
                f"The run '{run.name}' stores predictions only, and cannot score new text. "
                f"`memlens words --run {run.name}` puts it in words. "
                f"Choose from: {', '.join(model.name for model in models) or 'none yet'}."
            )
        return run

    def leaderboard(self) -> pd.DataFrame:
        """Returns one row for each current run, target and split, by falling Spearman correlation.

        Within a target and split, runs that miss some videos or were not held out come last. The
        split `oof` is train, predicted out-of-fold.
        """

        def order(pair: tuple[StoredRun, str]) -> tuple[Any, ...]:
            run, split = pair
            spearman = run.metrics[split].spearman
            rank = 2 if spearman is None else -spearman
            return (
                self.targets.index(run.target),
                split != "oof",
                not run.is_comparable(split),
                rank,
            )

        rows = []
        for run, split in sorted(((r, split) for r in self.runs for split in r.metrics), key=order):
            metrics = run.metrics[split]
            left_out = self.record.dev_note if split == "dev" else ""
            note = " ".join(filter(None, [run.note(split), metrics.undefined, left_out]))
            figures = [getattr(metrics, name) for name in FIGURES]
            rows.append(
                (run.name, run.target, split, metrics.n, *figures, note, ", ".join(run.models))
            )
        return pd.DataFrame(rows, columns=LEADERBOARD_COLUMNS).astype(dict.fromkeys(FIGURES, float))


def _read_run(entry: Entry) -> StoredRun:
    with reading(entry.folder):
        facts = format1.run_facts(entry) if entry.format == 1 else entry.facts
        facts = format2.run_facts(facts) if entry.format <= 2 else facts
        return StoredRun(**vars(msgspec.convert(facts, RunRecord)), entry=entry)
