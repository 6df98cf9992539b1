"""Other people's predictions. They cannot be rebuilt, so they are kept apart from entries."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from core.data.dataset import Dataset
from core.data.matching import follow_items
from core.data.predictions import read_predictions
from core.digests import digest, digest_files
from core.errors import DamagedCacheError, Remedy, UserError
from core.files import reading, replacing
from core.store.cache import Cache, check_name
from core.store.entries import Content
from core.store.manifest import IMPORTS, own_files, run_slot
from core.store.run_records import METHOD, RunKind, RunRecord
from core.store.sources import describe_sources
from core.store.writer import Writer, writing
from core.tables.choices import Choices
from precompute.catalogue import catalogue
from precompute.runs.outcome import Outcome

NOT_OUT_OF_FOLD = "Not out-of-fold on these folds, so not comparable on train and never blended."


def import_run(
    cache: Cache,
    name: str,
    run: str,
    path: Path,
    *,
    target: str | None = None,
    out_of_fold: bool = False,
    id_offset: int = 0,
    choices: Choices = Choices(),
    overwrite: bool = False,
) -> list[str]:
    """Reads a file of predictions, and stores it as a run. Returns notes for the user."""
    check_import_name(run)
    dataset = cache.open(name).require_items().dataset
    target = dataset.choose_target(target)
    read = read_predictions(path, dataset.videos.set_index("id")[target], id_offset, choices)
    store_import(
        cache,
        name,
        run,
        read.by_id,
        source=path.name,
        target=target,
        out_of_fold=out_of_fold,
        overwrite=overwrite,
        files=[path],
    )
    return read.notes


def check_import_name(run: str) -> None:
    """Refuses a name that is unsafe, or is that of a built-in run."""
    if check_name(run, "run").partition("@")[0] in catalogue():
        raise UserError(f"'{run}' is the name of a built-in run. Import under another name.")


def store_import(
    cache: Cache,
    name: str,
    run: str,
    by_id: dict[str, float],
    *,
    source: str,
    target: str,
    out_of_fold: bool,
    overwrite: bool,
    files: Sequence[Path] = (),
) -> None:
    """Stores predictions under a name that passed `check_import_name`. `files` are their source."""
    table = pd.DataFrame({"id": list(by_id), "score": list(by_id.values())})
    with writing(cache, name) as writer:
        file = import_file(writer, run, target)
        if not file.exists() and run_slot(run, target) in writer.manifest.slots:
            raise UserError(f"{name} has a built run named '{run}'. Import under another name.")
        if file.exists() and not overwrite and not _read(file)[["id", "score"]].equals(table):
            raise UserError(
                f"{name} already has other predictions named '{run}'.",
                Remedy("Use another name, or overwrite them", "--replace"),
            )
        folds = writer.manifest.inputs["folds"] if out_of_fold else None
        table.attrs = {"run": run, "target": target, "folds": folds, "file": source}
        _write(file, table, writer.items().dataset)
        _evaluate(writer, file)
        writer.manifest.sources |= describe_sources(files)
        writer.publish()


def import_files(writer: Writer) -> list[Path]:
    """The files that hold the data set's imports."""
    return [file for file in own_files(writer.folder / IMPORTS) if file.suffix == ".parquet"]


def migrate_imports(writer: Writer, dataset: Dataset) -> None:
    """Imports of cache format 1 name items by id alone. This adds the captions of `dataset`."""
    for file in import_files(writer):
        try:
            table = _read(file)
        except DamagedCacheError:
            continue  # `refresh_imports` reports it.
        if "captions" not in table:
            _write(file, table, dataset)


def refresh_imports(writer: Writer) -> list[str]:
    """Evaluates each import on the data as it is now. Returns what went wrong, if anything."""
    problems = []
    for file in import_files(writer):
        try:
            _evaluate(writer, file)
        except DamagedCacheError as error:
            problems.append(str(error))
    return problems


def remove_run(cache: Cache, name: str, run: str) -> None:
    """Removes a run for every target, and its import if it is one."""
    cache.open(name)
    with writing(cache, name) as writer:
        slots = [slot for slot in writer.manifest.slots if slot.split("/")[:2] == ["run", run]]
        if not slots:
            raise UserError(f"{name} has no run '{run}'. See `memlens runs --dataset {name}`.")
        for slot in slots:
            del writer.manifest.slots[slot]
            import_file(writer, run, slot.split("/")[2]).unlink(missing_ok=True)
        writer.publish()
        writer.tidy(keep_previous=False)


def import_file(writer: Writer, run: str, target: str) -> Path:
    """Where one import is stored."""
    return writer.folder / IMPORTS / f"{digest(run, target)}.parquet"


def _read(file: Path) -> pd.DataFrame:
    with reading(file, "It holds an imported run: import that again with --replace."):
        return pd.read_parquet(file)


def _write(file: Path, table: pd.DataFrame, dataset: Dataset) -> None:
    """The captions say which items were meant, whatever a later rebuild does to the ids."""
    captions = [dataset.items.get(item, []) for item in table["id"]]
    with replacing(file) as draft:
        table.assign(captions=pd.Series(captions, table.index)).to_parquet(draft, index=False)


def _evaluate(writer: Writer, file: Path) -> None:
    table = _read(file)
    run, target, now = table.attrs["run"], table.attrs["target"], writer.manifest.inputs
    if f"scores/{target}" not in now:
        return

    def make() -> Content:
        dataset = writer.items().dataset
        # Without captions, it is a format 1 import whose data set was too damaged to supply them.
        captions = table.get("captions", [dataset.items.get(item, []) for item in table["id"]])
        followed = follow_items(dict(zip(table["id"], captions, strict=True)), dataset.items)
        kept = table[table["id"].isin(followed)]
        scores = kept.set_index(kept["id"].map(followed))["score"].reindex(dataset.ids)
        unmoved = all(before == after for before, after in followed.items())
        out_of_fold = unmoved and table.attrs["folds"] == now["folds"]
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
        return Outcome.evaluated(record, dataset, predictions, out_of_fold, on_scale).content()

    parts = ("captions", "folds", "units", f"scores/{target}")
    inputs = {part: now[part] for part in parts if part in now}
    writer.ensure(run_slot(run, target), inputs, [METHOD, digest_files(file)], make)
