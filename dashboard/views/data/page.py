"""The Data page: lists the built data sets, with forms to add, extend or remove one."""

import time
from functools import partial

import streamlit as st

from core.data.public import PUBLIC
from core.errors import UserError
from core.planning.requests import RemoveRequest
from core.store.built import BuiltDataset
from core.store.cache import STARTER
from core.store.item_data import ItemData
from dashboard import access, confirmation, frame, job_controls, jobs, state, store, ui
from dashboard.dataset_choice import choose_dataset
from dashboard.uploads import is_upload
from dashboard.views.data import add, add_runs

WHOLE = "the whole data set"
OUTCOME_SECONDS = 60


def show() -> None:
    """Draws the page."""
    # This page must work when the chosen data set does not, since this is where the user fixes
    # that.
    beside = frame.heading("What is built, and how do I add mine?")
    name = choose_dataset(beside.columns(2)[0])
    _inventory()
    add.show()
    if name != STARTER:
        ui.heading(f"About {name}")
        _manage(name)
    else:
        _jobs_that_add_runs()
    # Other pages send the user here for any job that is under way or has failed.
    for place in job_controls.places_other_than("build", "runs", *PUBLIC):
        job_controls.show(place, then=None)
    outcome, when = st.session_state.get("removal", ("", 0))
    ui.note(outcome if time.monotonic() < when + OUTCOME_SECONDS else "", tone="verdict")


def _inventory() -> None:
    rows: list[tuple[object, ...]] = []
    for name in store.cache().names():
        try:
            built = store.open_dataset(name)
            record = built.record
            runs = len({run.name for run in built.runs})
        except UserError as error:
            rows.append((name, "", "", "", str(error)))
            continue
        sizes = ", ".join(f"{count:,} {split}" for split, count in record.splits.items() if count)
        videos = sizes if built.items else "none: fitted weights and aggregate results"
        link = ui.Link(name, state.link("runs", dataset=name))
        rows.append((link, videos, ", ".join(built.targets), runs, record.source))
    ui.table(["Data set", "Videos", "Targets", "#Runs", "Source and terms"], rows)


def _manage(name: str) -> None:
    """Draws one data set's description, its form for more runs, and its removal."""
    runs: list[str] = []
    about = st.container()
    left, right = st.columns([3, 2], gap="large")
    try:
        built = store.open_dataset(name)
        runs = built.run_names
        with about:
            _describe(built)
        with left:
            add_runs.show(built, built.require_items())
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
    ui.note(built.record.folds_note, *built.record.notes, *_feature_notes(built.require_items()))
    ui.warn(*built.unusable_runs.values())
    if access.is_shared():
        return
    path = built.recipe.sources.data
    if path and path.exists() and not is_upload(path):
        again = state.link("data", source=add.LOCAL, path=path)
        ui.links(ui.Link(f"Build it again from {path.name}", again))
    else:
        ui.note(f"To build it again, add its table under the name {built.name}. Its choices stay.")


@store.cached
def _feature_notes(items: ItemData) -> list[str]:
    sets = {kind: items.features(kind) for kind in items.feature_sets}
    return [
        f"{kind.capitalize()} features: {one.label}, for {len(one.ids):,} videos."
        for kind, one in sets.items()
    ]


def _removal(name: str, runs: list[str]) -> None:
    """Draws the list of what can be removed. Choosing from it asks, and empties it again."""
    key = f"remove from {name}"
    st.selectbox(
        "Remove",
        [*runs, WHOLE],
        None,
        key=key,
        on_change=_ask_to_remove,
        args=(name, key),
        placeholder="a run, or the whole data set",
    )


def _ask_to_remove(name: str, key: str) -> None:
    chosen = st.session_state[key]
    st.session_state[key] = None
    if chosen is None:
        return
    what = (
        f"the data set “{name}”, with its runs and imports"
        if chosen == WHOLE
        else f"the run “{chosen}” from “{name}”"
    )
    confirmation.ask(
        f"Remove {what}? This cannot be undone. Your own files stay.",
        "Yes, remove it",
        partial(_remove, name, chosen, what),
    )


def _remove(name: str, chosen: str, what: str) -> None:
    try:
        jobs.wait_for(RemoveRequest(name, None if chosen == WHOLE else chosen, force=True))
    except UserError as error:
        st.session_state["removal"] = f"Nothing was removed. {error}", time.monotonic()
        return
    st.session_state["removal"] = f"Removed {what}.", time.monotonic()
    if chosen == WHOLE:
        state.put("dataset", store.cache().names()[0])
        state.carry_over()
