"""Adding a data set: an upload, a path, or a public one."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from core.data import columns
from core.data.dataset import Dataset
from core.data.mediaeval import TRECVID_SOURCE
from core.data.plain import ColumnChoice
from core.data.sources import only_table, read_dataset
from core.data.tables import SUFFIXES, Table, read_table
from core.errors import UserError
from core.store.cache import suggest_name
from dashboard import commands, state, store, ui

PUBLIC = {
    "trecvid": (
        "Fetch TRECVid",
        "2,204 short videos with captions, from github.com/MeMAD-project/media-memorability. "
        f"Please cite: {TRECVID_SOURCE}",
    ),
    "sentences": (
        "Fetch sentences",
        "2,500 sentences with recognition accuracy, from "
        "github.com/thomashikaru/sentence_memorability_share (MIT licence).",
    ),
}
PREVIEW = 5


def show() -> None:
    ui.heading("Add a data set")
    source = state.switch(
        "Source", "source", ["Upload a table", "Folder or file on this machine", "Public data"]
    )
    if source == "Public data":
        _public()
    elif source == "Upload a table":
        left, right = st.columns(2)
        captions = left.file_uploader("A table with captions and scores", list(SUFFIXES))
        scores = right.file_uploader(
            "Optional: scores in a second table that shares an id", list(SUFFIXES)
        )
        if captions:
            _prepare(
                commands.save_upload(captions), commands.save_upload(scores) if scores else None
            )
    elif typed := state.text(
        "Path of a MediaEval folder, a Memento10k folder or a table", "path"
    ).strip(" \"'"):
        _prepare(Path(typed).expanduser().absolute(), None)


def launch(dataset: str, command: str, /, *arguments: object, **options: object) -> None:
    st.session_state.pop("failure", None)
    st.session_state["job"] = commands.start(dataset, command, *arguments, **options)
    st.rerun()


def _public() -> None:
    for name, (label, description) in PUBLIC.items():
        left, right = st.columns([1, 4], vertical_alignment="center")
        with right:
            ui.say(description)
        if left.button(label, width="stretch", disabled="job" in st.session_state):
            launch(name, "fetch", name)
    ui.note(
        "Memento10k may not be passed on. Get it from memento.csail.mit.edu, then name its "
        "folder here."
    )


def _prepare(path: Path, scores: Path | None) -> None:
    if not path.exists():
        raise UserError(f"There is no folder or file {path}. Check the path.")
    choice, version = ColumnChoice(), path.stat().st_mtime_ns
    if table_path := only_table(path):
        table = _table(table_path, version)
        ui.table(
            [f" {name}" for name in table.columns[:12]],
            table.cells.iloc[:PREVIEW, :12].map(lambda cell: cell[:120]).to_numpy().tolist(),
        )
        if (chosen := _choose_columns(table, _table(scores, version) if scores else table)) is None:
            ui.note("Choose the columns that hold the captions and the scores.", tone="verdict")
            return
        choice = chosen
    dataset = _dataset(path, scores, version, **asdict(choice))
    sizes = ", ".join(
        f"{count:,} {split}" for split, count in dataset.videos["split"].value_counts().items()
    )
    scales = "; ".join(
        f"{target} from {low:g} to {high:g}" for target, (low, high) in dataset.ranges.items()
    )
    ui.note(f"Ready: {sizes} items. Scale: {scales}.", tone="verdict")
    ui.note(*dataset.notes)
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    name = left.text_input("Name", suggest_name(path))
    store.cache().folder(name)
    label = "Rebuild and replace" if name in store.cache().names() else "Build"
    if right.button(label, type="primary", width="stretch", disabled="job" in st.session_state):
        chosen_columns = {f"{role}_column": column for role, column in asdict(choice).items()}
        launch(name, "build", path, name=name, scores=scores, **chosen_columns)


def _choose_columns(table: Table, scored: Table) -> ColumnChoice | None:
    """Offers the reader's own choice where it has one, and asks where it has none."""

    def suggestion(find: Callable[[], str | None]) -> str | None:
        try:
            return find()
        except UserError:
            return None

    text = suggestion(lambda: ", ".join(columns.text_columns(table)))
    item = suggestion(lambda: columns.optional_column(table, "id"))
    group = suggestion(lambda: columns.optional_column(table, "group"))
    score = suggestion(
        lambda: columns.score_column(scored, None, [name for name in (text, item, group) if name])
    )
    fields = {
        "Caption column": (table, text),
        "Score column": (scored, score),
        "Id column": (table, item),
        "Group column": (table, group),
    }
    picked = []
    for place, (label, (own, suggested)) in zip(st.columns(4), fields.items(), strict=True):
        options = list(dict.fromkeys([*filter(None, [suggested]), *own.columns]))
        picked.append(place.selectbox(label, options, 0 if suggested else None, placeholder="none"))
    if picked[0] is None or picked[1] is None:
        return None
    # A numbered series of caption columns is no single column; the reader finds it again.
    return ColumnChoice(picked[0] if picked[0] in table.columns else None, *picked[1:])


@store.cached
def _table(path: Path, version: int) -> Table:  # noqa: ARG001 - it is part of the key
    return read_table(path)


@store.cached
def _dataset(path: Path, scores: Path | None, version: int, **choice: str | None) -> Dataset:  # noqa: ARG001
    return read_dataset(path, scores, ColumnChoice(**choice))
