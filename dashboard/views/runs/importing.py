"""Adding someone's predictions as a run."""

import uuid
from dataclasses import asdict, replace
from pathlib import Path

import streamlit as st

from core.data.predictions import prediction_column, prediction_ids
from core.evaluation.export import folds_csv
from core.store.cache import suggest_name
from core.tables.reader import SUFFIXES
from dashboard import access, commands, pickers, state, store, ui
from dashboard.store import Context, ItemContext


def show(context: Context) -> None:
    """Draws the upload of predictions, and imports them on a click."""
    if (with_items := context.with_items()) is None:
        ui.needs_videos()
        return
    ui.say("Upload a video id and a predicted score in each row. A header is optional.")
    upload = st.file_uploader("Predictions", list(SUFFIXES))
    ui.download("Download the folds", "folds.csv", lambda: folds_csv(with_items.items.dataset))
    if upload is None:
        return
    with pickers.asking():
        _import(with_items, commands.save_upload(upload))


def _import(context: ItemContext, path: Path) -> None:
    built, form = context.built, pickers.Form(path)
    table = pickers.preview(path, choices := form.reading())
    human = context.items.dataset.videos.set_index("id")[context.target]
    left, right = st.columns(2)
    item = form.column(left, "Id column", table, lambda: prediction_ids(table, None))
    name = left.text_input("Name of the run", suggest_name(path))
    score = form.column(
        right, "Score column", table, lambda: prediction_column(table, item or "", human)
    )
    offset = right.number_input(
        "Subtract from each id", value=0, help="The paper's Memento10k files need 100000."
    )
    out_of_fold = st.checkbox(
        "These are out-of-fold on the folds above",
        help="Each training video was predicted by a model that never saw its fold. Otherwise the "
        "run is marked, and never blended.",
    )
    overwrite = not access.is_shared() and st.checkbox("Replace an import of this name")
    if not st.button("Import and compare", type="primary", disabled=not (item and score)):
        return
    line = commands.command_line(
        "import-run",
        path,
        dataset=built.name,
        run=name,
        target=context.target,
        id_offset=offset,
        out_of_fold=out_of_fold,
        replace=overwrite or None,
        **asdict(replace(choices, id_column=item, score_column=score)),
    )
    with st.spinner("Importing"):
        commands.run(line)
    _show_imported(context, name)


def _show_imported(context: Context, name: str) -> None:
    """Leads to its verdict, on a split that it covers."""
    metrics = store.open_dataset(context.built.name).run(name, context.target).metrics
    if not metrics:
        ui.note(
            f"Imported {name}. It covers no video with a human score, so it has no figure.",
            tone="verdict",
        )
        return
    split = max(metrics, key=lambda part: metrics[part].n / metrics[part].of)
    url = state.link("runs", runs_view="Compare two", first=name, split=ui.SPLIT_LABELS[split])
    ui.links(ui.Link(f"Imported {name}. Compare it", url))
    ui.go(url, once=uuid.uuid4().hex)
