"""Data: what is built, and how to add more."""

import streamlit as st

from core.data.features import KINDS
from core.errors import UserError, has_extra
from core.store.built import BuiltDataset
from core.store.cache import STARTER
from dashboard import commands, state, store, ui
from dashboard.views import data_add


def show() -> None:
    if failure := st.session_state.get("failure"):
        ui.warn(f"That did not work: {ui.naming_controls(failure)}")
    if "job" in st.session_state:
        _follow_job()
    _inventory()
    for part in (data_add.show, _manage):
        try:
            part()
        except UserError as error:
            ui.problem(error)


@st.fragment(run_every=0.5)
def _follow_job() -> None:
    if (job := st.session_state.get("job")) is None:
        return
    if job.process.poll() is None:
        fraction, message = job.progress()
        st.progress(fraction)
        ui.note(f"Building {job.dataset}: {message}")
        return
    del st.session_state["job"]
    if job.process.returncode:
        st.session_state["failure"] = job.failure()
    else:
        state.follow(
            state.link("runs", dataset=job.dataset, runs_view="Leaderboard", video="", topic="")
        )
    st.rerun()


def _inventory() -> None:
    rows: list[tuple[object, ...]] = []
    for name in store.cache().names():
        link = ui.Link(
            name, state.link("runs", dataset=name, runs_view="Leaderboard", video="", topic="")
        )
        try:
            built = store.open_dataset(name)
            sizes = ", ".join(
                f"{count:,} {split}" for split, count in built.facts["splits"].items() if count
            )
            videos = sizes if built.has_videos else "none: fitted weights and aggregate results"
            rows.append(
                (
                    link,
                    videos,
                    ", ".join(built.targets),
                    len({run.name for run in built.runs}),
                    built.facts["source"],
                )
            )
        except UserError as error:
            rows.append((name, "", "", "", str(error)))
    ui.table(["Data set", "Videos", "Targets", "#Runs", "Source and terms"], rows)


def _manage() -> None:
    name = state.get("dataset")
    if name == STARTER:
        return
    ui.heading(f"About {name}")
    runs: list[str] = []
    try:
        built = store.open_dataset(name)
        runs = list(
            dict.fromkeys(
                slot.split("/")[1] for slot in built.manifest.slots if slot.startswith("run/")
            )
        )
        _describe(built)
    except UserError as error:
        ui.problem(error)
    with st.popover("Remove"):
        run = st.selectbox(
            "What to remove", [None, *runs], format_func=lambda run: run or "the whole data set"
        )
        st.caption("This cannot be undone. Your own files stay.")
        if st.button("Remove it"):
            commands.wait_for(commands.start(name, "remove", name, run=run))
            if run is None:
                state.forget("dataset")
            st.rerun()


def _describe(built: BuiltDataset) -> None:
    features = {
        kind: built.entry(slot).facts
        for kind in KINDS
        if (slot := f"features/{kind}") in built.manifest.slots
    }
    ui.note(
        built.facts["folds_note"],
        *built.facts["notes"],
        *(
            f"{kind.capitalize()} features: {one['label']}, for {one['videos']:,} videos."
            for kind, one in features.items()
        ),
    )
    ui.warn(*built.unusable_runs.values())
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    runs = left.text_input(
        "Runs to add, separated by commas",
        "lexicon,semantic" if has_extra("neural") else "explainable",
        help=(
            "Neural runs download their models on first use, and take minutes. docs/models.md "
            "lists every run."
        ),
    )
    if right.button("Add runs", disabled="job" in st.session_state):
        data_add.launch(built.name, "build", name=built.name, runs=runs)
