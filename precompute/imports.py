"""Other people's predictions. They cannot be rebuilt, so they are kept apart from entries."""

from pathlib import Path

import pandas as pd

from core.data.choices import Choices
from core.data.predictions import read_predictions
from core.errors import DamagedCacheError, UserError
from core.evaluation.metrics import evaluate
from core.store.cache import Cache, check_name
from core.store.entries import Content
from core.store.files import digest, digest_files, reading, replacing
from core.store.manifest import IMPORTS, run_slot
from core.store.writer import Writer, writing
from precompute.catalogue import CATALOGUE

NOT_OUT_OF_FOLD = "Not out-of-fold on these folds, so not comparable on train and never blended."


def import_run(
    cache: Cache,
    name: str,
    run: str,
    path: Path,
    target: str | None = None,
    out_of_fold: bool = False,
    id_offset: int = 0,
    choices: Choices = Choices(),
    overwrite: bool = False,
) -> list[str]:
    """Returns notes for the user."""
    if check_name(run, "run").partition("@")[0] in CATALOGUE:
        raise UserError(f"'{run}' is the name of a built-in run. Import under another name.")
    dataset = cache.open(name).dataset
    target = dataset.choose_target(target)
    read = read_predictions(path, dataset.videos.set_index("id")[target], id_offset, choices)
    predictions = read.by_id
    with writing(cache, name) as writer:
        table = pd.DataFrame({"id": list(predictions), "score": list(predictions.values())})
        file = _file(writer, run, target)
        if file.exists() and not overwrite and not _read(file).equals(table):
            raise UserError(
                f"{name} already has other predictions named '{run}'. Use another name, or "
                "--replace."
            )
        folds = writer.manifest.inputs["folds"] if out_of_fold else None
        table.attrs = {"run": run, "target": target, "folds": folds, "file": path.name}
        with replacing(file) as draft:
            table.to_parquet(draft, index=False)
        _evaluate(writer, file)
        writer.publish()
    return read.notes


def refresh_imports(writer: Writer) -> list[str]:
    """Judges each import against the data as it is now. Returns what went wrong, if anything."""
    problems = []
    for file in sorted((writer.folder / IMPORTS).glob("*.parquet")):
        try:
            _evaluate(writer, file)
        except DamagedCacheError as error:
            problems.append(str(error))
    return problems


def remove_run(cache: Cache, name: str, run: str) -> None:
    cache.open(name)
    with writing(cache, name) as writer:
        slots = [slot for slot in writer.manifest.slots if slot.split("/")[:2] == ["run", run]]
        if not slots:
            raise UserError(f"{name} has no run '{run}'. See `memlens runs --dataset {name}`.")
        for slot in slots:
            del writer.manifest.slots[slot]
            _file(writer, run, slot.split("/")[2]).unlink(missing_ok=True)
        writer.publish()
        writer.tidy(keep_previous=False)


def _file(writer: Writer, run: str, target: str) -> Path:
    return writer.folder / IMPORTS / f"{digest(run, target)}.parquet"


def _read(file: Path) -> pd.DataFrame:
    with reading(file, "It holds an imported run: import that again with --replace."):
        return pd.read_parquet(file)


def _evaluate(writer: Writer, file: Path) -> None:
    table = _read(file)
    run, target, now = table.attrs["run"], table.attrs["target"], writer.manifest.inputs
    if f"scores/{target}" not in now:
        return

    def make() -> Content:
        dataset = writer.view().dataset
        scores = dataset.videos["id"].map(table.set_index("id")["score"])
        low, high = dataset.ranges[target]
        on_scale = bool(
            table["score"].between(low - (high - low) / 4, high + (high - low) / 4).all()
        )
        out_of_fold = table.attrs["folds"] == now["folds"]
        facts = {
            "summary": "Imported predictions",
            "models": [f"imported from {table.attrs['file']}"],
            "notes": [] if out_of_fold else [NOT_OUT_OF_FOLD],
            "out_of_fold": out_of_fold,
            "base": run,
            "trained_on": [],
        }
        return evaluate(dataset, target, scores.to_frame("score"), on_scale) | Content(facts)

    inputs = {part: now[part] for part in ("folds", f"scores/{target}")}
    writer.ensure(run_slot(run, target), inputs, digest_files(file), make)
