"""Applies a build's request to the stored recipe, reads the data, and works out what would be lost.

It writes nothing. The build and the dashboard's preview both use it, so they cannot differ.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from core.data.dataset import VideoDataset
from core.data.register import Register
from core.data.source_options import ADDITIONAL_TABLES, Sources
from core.data.sources import Source, is_published, read_dataset
from core.data.units import units_shared_with_train
from core.digests import digest, digest_files
from core.errors import DamagedCacheError, NoSuchPartError, Remedy, UserError, name_some
from core.options import NAME
from core.planning.changes import describe_changes
from core.planning.losses import Loss, LossKind, Versions, data_losses
from core.planning.requests import BuildOptions, BuildRequest
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.manifest import table_slot
from core.store.recipe import Recipe
from core.tables.choices import Choices
from core.tables.reader import SUFFIXES
from core.tables.table import Table

# Tables that are not files, by the name of their option. `data` may be a whole data set.
InMemory = Mapping[str, pd.DataFrame | VideoDataset]
SOLE_TARGET = "score"


@dataclass(frozen=True)
class DataPlan:
    """The data that a build would store.

    Attributes:
        was_read: False if the stored items are used as they are.
        changes: How the data differs from what was stored. Empty if it does not, or if nothing was.
    """

    recipe: Recipe
    dataset: VideoDataset
    register: Register
    was_read: bool
    holds_other_items: bool = False
    losses: list[Loss] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: str = ""


def plan_data(
    stored: BuiltDataset | None, request: BuildRequest, in_memory: InMemory | None = None
) -> DataPlan:
    """Reads a build's data, and returns what would be stored and what would be lost.

    The stored recipe (the last build's options) applies wherever `request` says nothing. It is
    discarded if the request names a table of mostly different items. If the stored table's file is
    gone, the stored items are used where they suffice. Losses are listed, and not raised.
    """
    planner = DataPlanner(stored, request, in_memory or {})
    if not (stored and planner.names_main_table):
        return planner.under(stored.recipe if stored else Recipe())
    try:
        plan = planner.under(stored.recipe)
    except UserError as error:
        with suppress(UserError):
            fresh = planner.from_scratch()
            if fresh.holds_other_items:
                return fresh
        raise _with_remedies(error, stored.recipe, request) from None
    return planner.from_scratch() if plan.holds_other_items else plan


def stored_table(stored: BuiltDataset, part: str) -> Path | Table | None:
    """Returns one of the `ADDITIONAL_TABLES`: its file, or the kept copy if that is gone."""
    path: Path | None = stored.recipe.sources.mentioned.get(part)
    if path and path.is_file():
        return path
    if table_slot(part) not in stored.manifest.slots:
        return None
    return ItemData(stored.name, stored.folder, stored.manifest).kept_table(part)


def remembered_choices(recipe: Recipe, paths: Mapping[str, Path | None]) -> Choices:
    """Returns the stored choices that still hold for these files, by the name of their option."""
    changed = {
        part
        for part, path in paths.items()
        if not path or recipe.digests.get(part) != _digest(path)
    }
    folder = paths.get("data")
    # With a folder of clips, the table of scores is the main one.
    if "data" in changed or ("scores" in changed and folder and folder.is_dir()):
        changed.add("")
    return recipe.choices.after_change_to(changed)


def has_changed(recipe: Recipe, part: str) -> bool:
    """Returns whether a table's file is there, and is not as the last build read it."""
    path: Path | None = recipe.sources.mentioned.get(part)
    return bool(path and path.exists() and recipe.digests.get(part) != _digest(path))


@dataclass(frozen=True)
class DataPlanner:
    """Reads the data of one build under its recipe, and links it to the stored items."""

    stored: BuiltDataset | None
    request: BuildRequest
    in_memory: InMemory

    @property
    def names_main_table(self) -> bool:
        return bool(self.request.sources.data) or "data" in self.in_memory

    def under(self, recipe: Recipe, keeps_tables: bool = True) -> DataPlan:
        """Plans with the request applied to `recipe`."""
        forgotten = self.request.forgotten
        sources = recipe.sources.without([*forgotten, *self.in_memory]).updated(
            self.request.sources
        )
        if sources.data and is_published(sources.data):
            recipe = replace(recipe, choices=Choices())
            keeps_tables = False
            sources = sources.without(ADDITIONAL_TABLES).updated(self.request.sources)
        if self.request.sources.media and not self.request.sources.media.is_dir():
            raise UserError(f"There is no folder {self.request.sources.media}. Check the path.")
        has_file = sources.data and sources.data.exists()
        if not (has_file or self._must_read(recipe)) and (items := self._stored_items):
            gone = f"{sources.data.name} is not there any more, so the" if sources.data else "The"
            notes = [f"{gone} items are those of the last build."]
            return self.settled(replace(recipe, sources=sources), items.dataset, False, notes)

        tables, notes = self._tables(sources, keeps_tables)
        paths = {part: table for part, table in tables.items() if isinstance(table, Path)}
        remembered = remembered_choices(recipe, dict.fromkeys(self.in_memory) | paths)
        choices = remembered.without(forgotten).updated(self.request.choices)
        if lapsed := recipe.choices.without(forgotten).mentioned.keys() - choices.mentioned.keys():
            labels = ", ".join(sorted(Choices.option(name).label.lower() for name in lapsed))
            notes.append(f"The file has changed, so these earlier answers are dropped: {labels}.")
        digests = recipe.digests | {part: _digest(path) for part, path in paths.items()}
        recipe = replace(recipe, sources=sources, choices=choices, digests=digests)
        return self.settled(recipe, self._read(tables, choices), notes=notes)

    def from_scratch(self) -> DataPlan:
        """Plans from the request alone, ignoring the stored recipe."""
        return self.under(Recipe(), keeps_tables=False)

    def settled(
        self,
        recipe: Recipe,
        read: VideoDataset,
        was_read: bool = True,
        notes: list[str] | None = None,
    ) -> DataPlan:
        """Links the items that were `read` to the stored ones, and lists the losses.

        The planned data set may differ from `read`: known items keep their earlier folds, and a
        target with the scores of a stored one takes its name.
        """
        items = self._stored_items
        notes = list(notes or [])
        register = items.register if items else self._register_of_damaged_data()
        dataset = replace(read, source=self.request.credit or read.source)
        if was_read:
            dataset, register = register.admit(dataset)
        if not (dataset.layout.is_published or dataset.awaits_captions):
            videos = dataset.videos.assign(unit=units_shared_with_train(dataset.videos))
            dataset = replace(dataset, videos=videos)
        if recipe.sources.media:
            dataset = replace(dataset, media_folder=str(recipe.sources.media.resolve()))
        if not (items and self.stored):
            return DataPlan(recipe, dataset, register, was_read, notes=notes)

        versions = Versions.of(items.dataset, items.keys, dataset, register.present)
        if versions.hold_other_items:
            losses = [
                loss
                for loss in data_losses(versions, [])
                if loss.kind in (LossKind.ITEMS, LossKind.SPLIT)
            ]
            if runs := self.stored.run_names:
                losses.append(Loss(LossKind.RUN, f"the runs on them ({name_some(runs, 12)})"))
            return DataPlan(recipe, dataset, register, was_read, True, losses, notes)
        has_new_credit = dataset.is_media or (dataset.source and self.names_main_table)
        dataset = replace(
            _with_earlier_targets(versions, notes),
            media_folder=dataset.media_folder or items.dataset.media_folder,
            source=dataset.source if has_new_credit else items.dataset.source,
        )
        versions = replace(versions, now=dataset)
        losses = data_losses(versions, self.request.forgotten)
        changes = describe_changes(versions)
        if was_read and not changes:
            notes.append("The data is as it was at the last build.")
        return DataPlan(recipe, dataset, register, was_read, False, losses, notes, changes)

    @property
    def _stored_items(self) -> ItemData | None:
        """None if there are none, or they are damaged and must be read again."""
        with suppress(DamagedCacheError):
            if self.stored and (items := self.stored.items) and items.dataset and items.keys:
                return items
        return None

    def _register_of_damaged_data(self) -> Register:
        with suppress(DamagedCacheError):
            if self.stored and "register" in self.stored.manifest.slots:
                return Register.from_table(self.stored.entry("register").table("items"))
        return Register()

    def _must_read(self, recipe: Recipe) -> bool:
        """Returns whether the stored items cannot replace a missing main table.

        Features and the media folder are added to the stored items. All else needs the table.
        """
        request = self.request
        if any(has_changed(recipe, part) for part in ADDITIONAL_TABLES):
            return True
        of_reading = (Sources.declared() | Choices.declared()).keys() - {"features", "media"}
        named = [*request.sources.mentioned, *request.choices.mentioned, *request.forgotten]
        return not of_reading.isdisjoint([*named, *self.in_memory])

    def _tables(
        self, sources: Sources, keeps_tables: bool
    ) -> tuple[dict[str, Source | VideoDataset], list[str]]:
        """Returns each table by the name of its option, and notes on those that are kept copies."""
        tables: dict[str, Source | VideoDataset] = dict(self.in_memory)
        if not self.names_main_table and not (sources.data and sources.data.exists()):
            raise UserError("This build must read the table again, and needs its path.")
        if sources.data:
            tables["data"] = sources.data
        for part in ADDITIONAL_TABLES:
            if part in self.request.sources.mentioned:
                tables[part] = self.request.sources.mentioned[part]
            elif part not in [*tables, *self.request.forgotten]:
                kept = stored_table(self.stored, part) if keeps_tables and self.stored else None
                tables |= {part: kept} if kept else {}
        copies = {part: table for part, table in tables.items() if isinstance(table, Table)}
        notes = [
            f"The {part} table is the cache's copy of {one.name}." for part, one in copies.items()
        ]
        return tables, notes

    def _read(self, tables: Mapping[str, Source | VideoDataset], choices: Choices) -> VideoDataset:
        main = tables["data"]
        if isinstance(main, VideoDataset):
            return main
        additional = {
            part: one for part, one in tables.items() if not isinstance(one, VideoDataset)
        }
        splits = {
            split: additional[split] for split in additional if split not in ("data", "scores")
        }
        return read_dataset(main, additional.get("scores"), choices, splits)


def _digest(path: Path) -> str:
    """Returns a digest of a table, or of the tables in a folder, whose clips may be hours long."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return digest([digest_files(file) for file in files if file.suffix.lower() in SUFFIXES])


def _with_remedies(error: UserError, recipe: Recipe, request: BuildRequest) -> UserError:
    """Adds remedies if the missing column or sheet may be one that the stored recipe chose."""
    inherited = recipe.choices.mentioned.keys() - request.choices.mentioned.keys()
    if not (isinstance(error, NoSuchPartError) and inherited):
        return error
    return UserError(
        f"{error.cause} If the last build of this data set chose it, choose another in its place.",
        Remedy("Or drop that choice", BuildOptions.option("forget"), "OPTION"),
        Remedy("Or, for other data, choose another name", NAME),
    )


def _with_earlier_targets(versions: Versions, notes: list[str]) -> VideoDataset:
    """Returns the new version, with a stored target's name for each target that has its scores.

    A sole target is called `score`, and would otherwise be renamed when a second one joins it.
    """
    earlier, now = versions.earlier, versions.now

    def agree(earlier_target: str, target: str) -> bool:
        changed, scored = versions.changed_scores(earlier_target, target, "train")
        return 2 * changed < scored

    names: dict[str, str] = {}
    for before in earlier.ranges:
        if before in now.ranges and (before != SOLE_TARGET or agree(before, before)):
            continue
        new_targets = [one for one in now.ranges if one not in earlier.ranges and one not in names]
        if match := next((target for target in new_targets if agree(before, target)), None):
            names[match] = before
            notes.append(f"The scores of '{match}' keep their name as a target: '{before}'.")
    if SOLE_TARGET in now.ranges and SOLE_TARGET in names.values():
        names[SOLE_TARGET] = f"{SOLE_TARGET}_{SOLE_TARGET}"
    columns = names | {f"annotations_{old}": f"annotations_{new}" for old, new in names.items()}
    return replace(
        now,
        videos=now.videos.rename(columns=columns),
        ranges={names.get(target, target): limits for target, limits in now.ranges.items()},
        reliability={names.get(target, target): r for target, r in now.reliability.items()},
    )
