"""The Runs page's form that imports a file of predictions as a run."""

import uuid
from pathlib import Path

import streamlit as st

from core.data.predictions import ImportOptions, prediction_column, prediction_ids
from core.evaluation.export import folds_csv
from core.planning.requests import ImportRequest
from core.store.cache import suggest_name
from core.tables.choices import Choices
from core.tables.reader import SUFFIXES
from dashboard import access, forms, jobs, state, store, table_form, ui
from dashboard.store import Context, ItemContext
from dashboard.uploads import save_upload


def show(context: Context) -> None:
    """Draws the upload of predictions, and imports them on a click."""
    with_items = context.with_items()
    if with_items is None:
        ui.needs_videos()
        return
    ui.say("Upload a video id and a predicted score in each row. A header is optional.")
    upload = st.file_uploader("Predictions", list(SUFFIXES))
    ui.download("Download the folds", "folds.csv", lambda: folds_csv(with_items.items.dataset))
    if upload is None:
        return
    with ui.problems_in_view(), forms.asking():
        _import(with_items, save_upload(upload))


def _import(context: ItemContext, path: Path) -> None:
    """Draws the choices for an uploaded file of predictions, and imports it on a press."""
    form = forms.OptionForm(str(path))
    table = table_form.preview(path, table_form.choose_reading(form, path))
    human = context.items.dataset.videos.set_index("id")[context.target]
    left, right = st.columns(2)
    has_ids = table_form.choose_column(
        form, left, Choices.option("id_column"), table, lambda: [prediction_ids(table, None)]
    )
    name = left.text_input("Name of the run", suggest_name(path))
    has_scores = table_form.choose_column(
        form,
        right,
        Choices.option("score_column"),
        table,
        lambda: [prediction_column(table, form.values["id_column"] or "", human)],
    )
    form.control(right, ImportOptions.option("id_offset"), default=0)
    form.control(st, ImportOptions.option("out_of_fold"))
    if not access.is_shared():
        form.control(st, ImportOptions.option("replace"))
    if st.button("Import and compare", type="primary", disabled=not (has_ids and has_scores)):
        options = ImportOptions.parse(form.values)
        choices = Choices.parse(form.values)
        request = ImportRequest(context.built.name, name, path, context.target, options, choices)
        with st.spinner("Importing"):
            jobs.wait_for(request)
        _show_imported(context, name)


def _show_imported(context: Context, name: str) -> None:
    """Links to the import's comparison on a split that it covers, or else to its own view."""
    run = store.open_dataset(context.built.name).run(name, context.target)
    metrics = run.metrics
    url = state.link("runs", runs_view="One run", run=name)
    if metrics:
        split = ui.SPLIT_LABELS[max(metrics, key=lambda part: metrics[part].n / metrics[part].of)]
        first = ui.run_label(run)
        url = state.link("runs", runs_view="Compare two", first=first, run=name, split=split)
    ui.links(ui.Link(f"Imported {name}. See it", url))
    ui.go(url, once=uuid.uuid4().hex)
