"""What every page starts with: its question, and the choice of data set and target."""

from typing import Any

import streamlit as st

from core.data.dataset import TARGET_LABELS
from core.explain.wording import model_label
from core.store.cache import STARTER
from core.store.run_records import StoredRun
from dashboard import job_controls, state, store, ui
from dashboard.store import Context

# These name things of one data set or scale, and mean something else in the next.
TARGET_CHOICES = ("human", "error", "picked", "page")
DATASET_CHOICES = (
    *TARGET_CHOICES,
    "video",
    "topic",
    "topic_filter",
    "action",
    "split_filter",
    "uses",
    "with_words",
    "without_words",
    "adjust",
    "slices",
)


def heading(question: str, share: float = 2) -> Any:
    """Draws the page's question, and returns the place beside it."""
    left, right = st.columns([3, share], vertical_alignment="bottom")
    left.header(question, anchor=False)
    return right


def start(question: str, mention_jobs: bool = True) -> Context:
    """Draws the question and the choice of data, and returns what was chosen."""
    beside = heading(question)
    context = choose_data(*beside.columns(2))
    if mention_jobs:
        mention_news(context)
    return context


def mention_news(context: Context) -> None:
    """Shows the warnings of finished builds, and links to running or failed ones."""
    ui.note(*job_controls.forget_finished(context.built.name))
    job_controls.mention_elsewhere()


def choose_dataset(place: Any) -> str:
    """Draws the choice of data set, and returns its name."""
    names, asked = store.cache().names(), st.query_params.get("dataset")
    if st.session_state.get("dataset") not in names and asked not in names:
        st.session_state["dataset"] = names[0]
    with place:
        # With no default, the address always names the data set, and a newer build moves no one.
        name = state.optional("Data set", "dataset", names, resets=DATASET_CHOICES)
        name = state.drew("dataset", name or names[0])
        if asked and asked not in names:
            ui.warn(f"There is no data set '{asked}' here. Showing {name}.")
    st.session_state["context"] = {"dataset": name}
    return name


def choose_data(dataset_place: Any, target_place: Any) -> Context:
    """Draws the choices of data set and target."""
    built = store.open_dataset(choose_dataset(dataset_place))
    with target_place:
        target = state.select(
            "Target", "target", built.targets, built.choose_target(), target_label, TARGET_CHOICES
        )
    if target != built.choose_target():
        st.session_state["context"]["target"] = target_label(target)
    return Context(built, target)


def start_with_model(question: str) -> tuple[Context, StoredRun]:
    """Draws the question, with the data set, the target, and one of the runs that score text."""
    *data_places, model_place = heading(question, share=3.4).columns(3)
    context = choose_data(*data_places)
    with st.container():
        mention_news(context)
        if not (runs := context.built.models(context.target)):
            _offer_starter()
        context.built.model(None, context.target)
        with model_place:
            run = choose_run(runs)
        ui.note(run.update_note)
        if run.skill_warning and context.built.name != STARTER:
            ui.warn(
                f"{run.name}, fitted on {context.built.name}, has shown no skill. It ranks nothing."
            )
            _offer_starter()
    return context, run


def choose_run(runs: list[StoredRun]) -> StoredRun:
    """Draws the choice of model. Links then keep it."""
    by_name = {run.name: run for run in runs}
    name = state.select("Model", "model", list(by_name), None, model_label)
    if name != runs[0].name:
        st.session_state["context"]["model"] = model_label(name)
    return by_name[name]


def _offer_starter() -> None:
    ui.links(ui.Link("Use the starter", state.change(dataset=STARTER, target="", model="")))


def target_label(target: str) -> str:
    """A target's short name on a page."""
    return TARGET_LABELS.get(target, target).removesuffix(" memorability")
