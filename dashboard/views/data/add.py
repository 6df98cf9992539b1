"""Adding a data set: an upload, a path, or a public one."""

from dataclasses import asdict
from pathlib import Path

import streamlit as st

from core.data.dataset import Dataset
from core.data.matching import holds_same_items
from core.data.public import PUBLIC
from core.data.sources import own_tables, read_dataset, table_of_media
from core.digests import digest
from core.errors import UserError, counted, require_extra
from core.store.built import BuiltDataset
from core.store.cache import suggest_name
from core.store.run_records import RunKind
from core.tables.choices import Choices
from core.tables.reader import SUFFIXES
from dashboard import access, commands, job_controls, pickers, state, store, ui
from dashboard.views.data.roles import Answers, choose_for_media, choose_for_table

UPLOAD, LOCAL, FETCH = "Upload a table", "Folder or file on this machine", "Public data"


def show() -> None:
    """Draws the three ways to add a data set."""
    ui.heading("Add a data set")
    sources = [UPLOAD, FETCH] if access.is_shared() else [UPLOAD, LOCAL, FETCH]
    source = state.switch("Source", "source", sources)
    ui.note(access.SHARED if access.is_shared() else "")
    try:
        with pickers.asking():
            {UPLOAD: _upload, LOCAL: _local, FETCH: _public}[source]()
    except UserError as error:
        with st.container(key="question"):
            ui.problem(error)
        ui.reveal("question", once=digest(str(error)))
    job_controls.show("build", *([] if source == FETCH else PUBLIC))


def _upload() -> None:
    left, right = st.columns(2)
    captions = left.file_uploader("A table with captions and scores", list(SUFFIXES))
    scores = right.file_uploader(
        "Optional: scores in a second table that shares an id", list(SUFFIXES)
    )
    if captions:
        _prepare(commands.save_upload(captions), commands.save_upload(scores) if scores else None)


def _local() -> None:
    label = (
        "Path of a table, or a folder of clips, pictures, MediaEval, Memento10k or VideoMem data"
    )
    typed = state.text(label, "path").strip(" \"'")
    scores = st.file_uploader(
        "Table of scores, if the folder or table does not hold them", list(SUFFIXES)
    )
    if typed:
        path = Path(typed).expanduser().absolute()
        _prepare(path, commands.save_upload(scores) if scores else None)


def _public() -> None:
    for name, public in PUBLIC.items():
        ui.say(
            f"{public.holds}, from github.com/{public.repository}. Please cite: {public.citation}"
        )
        if access.is_shared() and name in store.cache().names():
            ui.note(f"There is a data set “{name}” already.")
        elif job_controls.button(f"Fetch {public.title}", name):
            line = commands.command_line("fetch", name)
            job_controls.start(f"Fetching {public.title}", name, name, line)
        job_controls.show(name)
    ui.note(
        "Memento10k may not be passed on. Get it from memento.csail.mit.edu, then name its "
        "folder here."
    )


def _prepare(path: Path, scores: Path | None) -> None:
    if not path.exists():
        raise UserError(f"There is no folder or file {path}. Check the path.")
    answers: Answers | None = Answers(Choices(), {})
    if of_media := table_of_media(path, scores):
        answers = choose_for_media(of_media)
    elif tables := own_tables(path):
        answers = choose_for_table(tables[0], scores or tables[1])
    if answers is None:
        ui.note("Choose the columns that are still open. Id and group may be none.", tone="verdict")
        return
    version = max(file.stat().st_mtime_ns for file in (path, of_media or path))
    choices, splits = answers
    dataset = _dataset(path, scores, version, choices, splits)
    sizes = ", ".join(
        f"{count:,} {split}" for split, count in dataset.videos["split"].value_counts().items()
    )
    scales = "; ".join(
        f"{target} from {low:.4g} to {high:.4g}" for target, (low, high) in dataset.ranges.items()
    )
    ui.note(f"Ready: {sizes} items. Scale: {scales}.", tone="verdict")
    ui.note(*dataset.notes)
    if dataset.awaits_captions:
        require_extra("neural", "Building from clips or pictures")
        ui.note(
            "Each file is looked at on this machine, in a second or two a keyframe. The models, "
            "1.3 GB, are downloaded once. A build that is cancelled goes on where it stopped."
        )
    name = st.text_input("Name", suggest_name(path)).strip()
    store.cache().folder(name)
    earlier = store.open_dataset(name) if name in store.cache().names() else None
    if earlier and access.is_shared():
        raise UserError(f"There is a data set “{name}” already. Choose another name.")
    replaces = earlier is not None and not holds_same_items(
        earlier.require_items().dataset.items, dataset.items
    )
    label = "Replace" if replaces else "Rebuild" if earlier else "Build"
    agreed = job_controls.button(label, "build")
    if earlier and replaces:
        agreed = _agrees_to_replace(earlier, path, asked_now=agreed)
    if agreed:
        options = asdict(choices) | splits | {"scores": scores, "replace": replaces or None}
        line = commands.command_line("build", path, name=name, **options)
        job_controls.start(f"Building {name}", name, "build", line)


def _agrees_to_replace(earlier: BuiltDataset, path: Path, asked_now: bool) -> bool:
    """Asks once. The answer holds only for this file, and for the data set as it was described."""
    question = digest(str(path), earlier.name, earlier.manifest.slots)
    if asked_now:
        state.put("replacing", question)
    if st.session_state.get("replacing") != question:
        ui.warn(f"“{earlier.name}” holds other items. Choose another name, or replace it.")
        return False
    imports = [run.name for run in earlier.runs if run.kind is RunKind.IMPORTED]
    parts = {
        "its runs": [run for run in earlier.run_names if run not in imports],
        "its imports": list(dict.fromkeys(imports)),
        "its features": earlier.require_items().feature_sets,
    }
    lost = [counted(len(earlier.require_items().dataset.ids), "item")]
    lost += [f"{part} {', '.join(names)}" for part, names in parts.items() if names]
    ui.warn(
        f"Replace the data set “{earlier.name}”? That deletes its {'; '.join(lost)}. This cannot "
        "be undone. Your own files stay."
    )
    with st.container(horizontal=True):
        agreed = st.button("Yes, replace it", f"replace {question}")
        st.button("Keep it", "keep data set", on_click=state.put, args=("replacing", None))
    if agreed:
        state.put("replacing", None)
    return agreed


@store.cached
def _dataset(
    path: Path,
    scores: Path | None,
    version: int,  # noqa: ARG001 - part of the key
    choices: Choices,
    splits: dict[str, Path],
) -> Dataset:
    return read_dataset(path, scores, choices, splits)
