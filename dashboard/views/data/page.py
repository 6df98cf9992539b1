"""Data: what is built, and how to add more."""

import time

import streamlit as st

from core.errors import UserError
from core.store.built import BuiltDataset
from core.store.cache import STARTER
from dashboard import access, commands, frame, job_controls, state, store, ui
from dashboard.views.data import add, add_runs

WHOLE = "the whole data set"
OUTCOME_SECONDS = 60


def show() -> None:
    """Draws the page."""
    # This page must work when the chosen data set does not, for it is where to mend that.
    beside = frame.heading("What is built, and how do I add mine?")
    name = frame.choose_dataset(beside.columns(2)[0])
    _inventory()
    add.show()
    if name != STARTER:
        ui.heading(f"About {name}")
        _manage(name)
    else:
        _jobs_that_add_runs()
    for place in job_controls.places_starting("words "):
        job_controls.show(place, then=None)
    outcome, when = st.session_state.get("removal", ("", 0))
    ui.note(outcome if time.monotonic() < when + OUTCOME_SECONDS else "", tone="verdict")


def _inventory() -> None:
    rows: list[tuple[object, ...]] = []
    for name in store.cache().names():
        try:
            built = store.open_dataset(name)
            record, runs = built.record, len({run.name for run in built.runs})
        except UserError as error:
            rows.append((name, "", "", "", str(error)))
            continue
        sizes = ", ".join(f"{count:,} {split}" for split, count in record.splits.items() if count)
        videos = sizes if built.items else "none: fitted weights and aggregate results"
        link = ui.Link(name, state.link("runs", dataset=name))
        rows.append((link, videos, ", ".join(built.targets), runs, record.source))
    ui.table(["Data set", "Videos", "Targets", "#Runs", "Source and terms"], rows)


def _manage(name: str) -> None:
    runs: list[str] = []
    about, (left, right) = st.container(), st.columns([3, 2], gap="large")
    try:
        built = store.open_dataset(name)
        runs = built.run_names
        with about:
            _describe(built)
        with left:
            add_runs.show(built)
    except UserError as error:
        with about:
            ui.problem(error)
    with left:
        _jobs_that_add_runs()
    if not access.is_shared():
        with right:
            _removal(name, runs)


def _jobs_that_add_runs() -> None:
    job_controls.show("runs", ablations="shown")  # The new run may be one of them.


def _describe(built: BuiltDataset) -> None:
    features = [
        f"{kind.capitalize()} features: {one.label}, for {one.videos:,} videos."
        for kind, one in built.require_items().feature_records.items()
    ]
    ui.note(built.record.folds_note, *built.record.notes, *features)
    ui.warn(*built.unusable_runs.values())


def _removal(name: str, runs: list[str]) -> None:
    """Nothing is chosen at first, or after a removal, so no stray press can delete anything."""
    key = f"remove from {name}"
    chosen = st.selectbox(
        "Remove", [*runs, WHOLE], None, key=key, placeholder="a run, or the whole data set"
    )
    if chosen is None:
        return
    what = (
        f"the data set “{name}”, with its runs and imports"
        if chosen == WHOLE
        else f"the run “{chosen}” from “{name}”"
    )
    ui.warn(f"Remove {what}? This cannot be undone. Your own files stay.")
    with st.container(horizontal=True):
        st.button(
            "Yes, remove it", f"{key} {chosen}", on_click=_remove, args=(key, name, chosen, what)
        )
        st.button("Keep it", on_click=state.put, args=(key, None))


def _remove(key: str, name: str, chosen: str, what: str) -> None:
    state.put(key, None)
    try:
        commands.run(commands.command_line("remove", name, run=None if chosen == WHOLE else chosen))
    except UserError as error:
        st.session_state["removal"] = f"Nothing was removed. {error}", time.monotonic()
        return
    st.session_state["removal"] = f"Removed {what}.", time.monotonic()
    if chosen == WHOLE:
        state.put("dataset", store.cache().names()[0])
