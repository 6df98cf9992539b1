"""Imports predictions made elsewhere as runs, and removes runs and data sets.

Imports cannot be rebuilt, so they are stored separately from the cache's entries.

An import's file has a row for each item: its `id` at the time, its `score`, its `key`, which
stays the same across builds, and its `fold` if the predictions were said to be out-of-fold.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.dataset import Ids, moved_rows_error
from core.data.matching import Item, is_edit, items_of, link_items, share_a_mark
from core.data.predictions import ImportOptions, read_predictions
from core.digests import digest, digest_files
from core.errors import DamagedCacheError, Remedy, UserError, name_some
from core.files import reading, replacing
from core.options import FORCE
from core.planning.losses import Loss, LossKind
from core.planning.plans import has_changed
from core.planning.requests import ImportRequest, RemoveRequest
from core.store.built import BuiltDataset
from core.store.cache import Cache, check_name
from core.store.entries import Content
from core.store.item_data import ItemData
from core.store.manifest import IMPORTS, RunName, own_files, run_slot
from core.store.run_records import METHOD, RunKind, RunRecord
from core.store.writer import Writer, remove_dataset, writing
from precompute.catalogue import catalogue
from precompute.runs.outcome import Outcome

NOT_OUT_OF_FOLD = "Not out-of-fold on these folds, so not comparable on train and never blended."


def import_run(cache: Cache, request: ImportRequest) -> list[str]:
    """Reads a file of predictions, and stores it as a run. Returns notes for the user."""
    check_import_name(request.run)
    built = cache.open(request.dataset)
    check_ids_hold(built)
    dataset = built.require_items().dataset
    target = dataset.choose_target(request.target)
    human = dataset.videos.set_index("id")[target]
    read = read_predictions(request.file, human, request.options.id_offset or 0, request.choices)
    run = RunName(request.run, target)
    store_import(cache, request.dataset, run, read.by_id, request.file.name, request.options)
    return read.notes


def check_ids_hold(built: BuiltDataset) -> None:
    """Refuses predictions by row number, if the table's rows have moved or may have."""
    ids_are = built.record.ids_are
    is_edited = ids_are is Ids.ROW_NUMBERS and has_changed(built.recipe, "data")
    if is_edited or ids_are is Ids.EARLIER_ROW_NUMBERS:
        raise moved_rows_error("predictions by row number")


def check_import_name(run: str) -> None:
    """Refuses a name that is unsafe, or is that of a built-in run."""
    if check_name(run, "run").partition("@")[0] in catalogue():
        raise UserError(f"'{run}' is the name of a built-in run. Import under another name.")


def store_import(
    cache: Cache,
    name: str,
    run: RunName,
    by_id: dict[str, float],
    source: str,
    options: ImportOptions,
) -> None:
    """Stores and evaluates predictions, under a name that passed `check_import_name`.

    It raises `UserError` if a built run has that name, or if other predictions do and
    `options.replace` is off. Importing the same ones again only updates whether they count as
    out-of-fold.
    """
    with writing(cache, name) as writer:
        file = _import_file(writer, run)
        items = writer.items()
        if not file.exists() and run_slot(*run) in writer.manifest.slots:
            raise UserError(
                f"{name} has a built run named '{run.name}'. Import under another name."
            )
        table = _as_table(items, by_id, options.out_of_fold)
        table.attrs = {"run": run.name, "target": run.target, "folds": None, "file": source}
        if file.exists() and not options.replace:
            earlier = _with_keys(_read(file), items)
            if not _scores(earlier, items).equals(_scores(table, items)):
                raise UserError(
                    f"{name} already has other predictions named '{run.name}'.",
                    Remedy("Use another name, or overwrite them", ImportOptions.option("replace")),
                )
            if not options.out_of_fold:
                _write(file, _unmarked(earlier))
            elif not _is_out_of_fold(earlier, items):
                _write(file, _with_folds(earlier, items))
        else:
            _write(file, table)
        _evaluate(writer, items, file)
        writer.publish()


def import_slots(writer: Writer) -> set[str]:
    """Lists the slots that imports have, or will have again when their target or items return."""
    slots = {
        slot for slot, run in writer.manifest.runs.items() if _import_file(writer, run).exists()
    }
    return slots | {run_slot(*run) for run in _readable_imports(writer.folder)}


def migrate_imports(writer: Writer, items: ItemData) -> None:
    """Adds keys and folds to the imports of earlier cache formats, before the items change."""
    for run in _readable_imports(writer.folder):
        file = _import_file(writer, run)
        table = _read(file)
        migrated = _with_keys(table, items)
        if not migrated.equals(table):
            _write(file, migrated)


def refresh_imports(writer: Writer) -> list[str]:
    """Evaluates each import on the data as it is now, and returns a message for each damaged one.

    An import whose target or items are gone leaves the leaderboard, but its file is kept.
    """
    items = writer.items()
    problems = []
    for file in _import_files(writer.folder):
        try:
            _evaluate(writer, items, file)
        except DamagedCacheError as error:
            problems.append(str(error))
    return problems


def lost_marks(writer: Writer) -> list[Loss]:
    """Returns a loss for each import that was out-of-fold before these changes, and is not now."""
    try:
        before = writer.earlier.runs if writer.earlier else []
    except DamagedCacheError:  # With its data damaged, no run was current.
        return []
    marked = {run.entry.slot for run in before if run.kind is RunKind.IMPORTED and run.out_of_fold}
    return [
        Loss(
            LossKind.RUN,
            f"the out-of-fold mark of the import {run.name} ({run.target}), since items that it "
            "predicts must go to another fold",
        )
        for run in (writer.view().runs if marked else [])
        if run.entry.slot in marked and not run.out_of_fold
    ]


def remove(cache: Cache, request: RemoveRequest) -> None:
    """Removes a whole data set, or one run for every target, with its import if it is one.

    Without `request.force`, it raises `UserError` if that would delete imported predictions.
    """
    name, run = request.dataset, request.run
    if not request.force:
        _check_no_import_is_lost(cache.folder(name), run)
    if run is None:
        remove_dataset(cache, name)
        return
    cache.open(name)
    with writing(cache, name) as writer:
        stored = {*writer.manifest.runs.values(), *_readable_imports(writer.folder)}
        removed = [one for one in stored if one.name == run]
        if not removed:
            raise UserError(f"{name} has no run '{run}'. See `memlens runs --dataset {name}`.")
        writer.drop_runs([run_slot(*one) for one in removed])
        writer.record_removal(run)
        for one in removed:
            _import_file(writer, one).unlink(missing_ok=True)
        writer.publish()
        writer.tidy(keep_previous=False)


def _import_file(writer: Writer, run: RunName) -> Path:
    return writer.folder / IMPORTS / f"{digest(run.name, run.target)}.parquet"


def _check_no_import_is_lost(folder: Path, run: str | None) -> None:
    names = sorted({one.name for one in _readable_imports(folder) if run in (None, one.name)})
    if names:
        raise UserError(
            f"This would delete imported predictions, which no build can make again: "
            f"{name_some(names)}. `memlens export --videos` saves them. Nothing was removed.",
            Remedy("Remove them anyway", FORCE),
        )


def _import_files(folder: Path) -> list[Path]:
    return [file for file in own_files(folder / IMPORTS) if file.suffix == ".parquet"]


def _readable_imports(folder: Path) -> list[RunName]:
    runs = []
    for file in _import_files(folder):
        with suppress(DamagedCacheError):  # `refresh_imports` reports it.
            facts = _read(file).attrs
            runs.append(RunName(facts["run"], facts["target"]))
    return runs


def _read(file: Path) -> pd.DataFrame:
    with reading(file, "It holds an imported run: import that again with --replace."):
        return pd.read_parquet(file)


def _write(file: Path, table: pd.DataFrame) -> None:
    with replacing(file) as draft:
        table.to_parquet(draft, index=False)


def _as_table(items: ItemData, by_id: dict[str, float], out_of_fold: bool) -> pd.DataFrame:
    key_of = dict(zip(items.dataset.ids, items.keys, strict=True))
    if gone := [item for item in by_id if item not in key_of]:
        raise UserError(f"{items.name} was built again meanwhile, and has no id {gone[0]} now.")
    table = pd.DataFrame({"id": list(by_id), "score": list(by_id.values())})
    table["key"] = table["id"].map(key_of)
    return _with_folds(table, items) if out_of_fold else table


def _with_folds(table: pd.DataFrame, items: ItemData) -> pd.DataFrame:
    """Records that the predictions are out-of-fold on the folds as they are now."""
    folds = pd.Series(items.dataset.folds, items.keys)
    return table.assign(fold=table["key"].map(folds).astype(float))


def _unmarked(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the import with no record of folds, in any cache format's way."""
    table = table.drop(columns="fold", errors="ignore")
    table.attrs["folds"] = None
    return table


def _with_keys(table: pd.DataFrame, items: ItemData) -> pd.DataFrame:
    """Fills in what an import of an earlier cache format lacks.

    Format 1 knew an item by its id, format 2 also by its captions, and both knew the folds by one
    digest. A row whose item is not there keeps an empty key, and is tried again later.
    """
    table = table if "key" in table else table.assign(key="")
    unlinked = np.flatnonzero(table["key"] == "")
    if len(unlinked):
        taken = set(table["key"])
        present = zip(items.keys, items_of(items.dataset), strict=True)
        free = {key: item for key, item in present if key not in taken}
        if "captions" not in table:
            marks = {item.id: list(item.marks) for item in free.values()}
            table = table.assign(captions=pd.Series([marks.get(item, []) for item in table["id"]]))
        rows = table.iloc[unlinked]
        meant = [
            Item(item, tuple(filter(None, marks)))
            for item, marks in rows[["id", "captions"]].to_numpy()
        ]
        keys = table["key"].tolist()
        candidates = list(free.items())
        for place, row in link_items(meant, list(free.values())).items():
            key, item = candidates[place]
            if share_a_mark(meant[row], item) or is_edit(meant[row], item):
                keys[unlinked[row]] = key
        table = table.assign(key=keys)
    has_same_folds = table.attrs["folds"] == items.manifest.inputs.get("folds", "")
    if "fold" not in table and has_same_folds:
        id_of = dict(zip(items.keys, items.dataset.ids, strict=True))
        if (table["key"].map(id_of).fillna(table["id"]) == table["id"]).all():
            return _with_folds(table, items)
    return table


def _scores(table: pd.DataFrame, items: ItemData) -> "pd.Series[float]":
    """Returns the prediction for each current item, or NaN."""
    return table[table["key"] != ""].set_index("key")["score"].reindex(items.keys)


def _is_out_of_fold(table: pd.DataFrame, items: ItemData) -> bool:
    """Returns whether every training item that it predicts is in the fold that it was in then."""
    if "fold" not in table:
        return False
    folds = pd.Series(items.dataset.folds, items.keys)[items.dataset.in_split("train")]
    trained = table[table["key"].isin(folds.index)]
    return bool((trained["key"].map(folds) == trained["fold"]).all())


def _evaluate(writer: Writer, items: ItemData, file: Path) -> None:
    """Fills the import's slot, or empties it while the data set lacks its target or its items."""
    table = _with_keys(_read(file), items)
    dataset = items.dataset
    run, target = table.attrs["run"], table.attrs["target"]
    scores = _scores(table, items)
    out_of_fold = _is_out_of_fold(table, items)
    if target not in dataset.ranges or scores.isna().all():
        writer.drop_runs([run_slot(run, target)])
        return

    ceilings = items.record.ceilings[target]

    def make() -> Content:
        """Evaluates the imported predictions as a run."""
        record = RunRecord(
            name=run,
            target=target,
            kind=RunKind.IMPORTED,
            summary="Predictions",
            base=run,
            method=METHOD,
            models=[f"imported from {table.attrs['file']}"],
            notes=[] if out_of_fold else [NOT_OUT_OF_FOLD],
            out_of_fold=out_of_fold,
        )
        low, high = dataset.ranges[target]
        slack = (high - low) / 4
        on_scale = bool(table["score"].between(low - slack, high + slack).all())
        predictions = scores.reset_index(drop=True).to_frame("score")
        outcome = Outcome.evaluated(record, dataset, predictions, out_of_fold, on_scale)
        notes = [*_above_ceiling(outcome.record, ceilings), *record.notes]
        return outcome.recording(notes=notes).content()

    now, parts = writer.manifest.inputs, ("captions", "folds", "units", f"scores/{target}")
    inputs = {part: now[part] for part in parts if part in now}
    state = [METHOD, digest_files(file), items.keys, ceilings]
    writer.ensure(run_slot(run, target), inputs, state, make)


def _above_ceiling(record: RunRecord, ceilings: dict[str, float | None]) -> list[str]:
    """Warns of each split on which a run does better than the noise in the scores allows."""
    return [
        f"It may have leaked: on {'train' if split == 'oof' else split} its Spearman is above the "
        f"noise ceiling of {ceiling:.2f}, which a model passes only by chance or by seeing the "
        "scores."
        for split, metrics in record.metrics.items()
        if (ceiling := ceilings.get(split)) and (metrics.spearman or 0) > ceiling
    ]
