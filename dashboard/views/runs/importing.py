"""The Runs page's form that imports a file of predictions as a run."""

import uuid
from concurrent.futures import Future, wait
from pathlib import Path

import streamlit as st

from core.data.predictions import ImportOptions, prediction_column, prediction_ids
from core.evaluation.export import folds_csv
from core.jobs import Job
from core.planning.requests import ImportRequest
from core.store.cache import suggest_name
from core.tables.choices import Choices
from core.tables.reader import SUFFIXES
from dashboard import access, controls, forms, jobs, state, store, table_form, ui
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
    # An import outlasts the rerun that started it, if the user clicks while it is under way.
    started: dict[str, Future[Job]] = st.session_state.setdefault("imports", {})
    if upload is None or state.is_arrival():
        started.clear()
    if upload is None:
        return
    with ui.problems_in_view(), forms.asking():
        if (request := _form(with_items, save_upload(upload))) and request.run not in started:
            started[request.run] = jobs.submit(request)
        for name in list(started):
            with st.spinner("Importing"):
                wait([started[name]])
            started.pop(name).result()
            _show_imported(context, name)


def _form(context: ItemContext, path: Path) -> ImportRequest | None:
    """Draws the choices for an uploaded file of predictions. A press returns the request."""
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
    is_ready = has_ids and has_scores
    if not controls.button("Import and compare", "import", type="primary", disabled=not is_ready):
        return None
    options, choices = ImportOptions.parse(form.values), Choices.parse(form.values)
    return ImportRequest(context.built.name, name, path, context.target, options, choices)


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
