"""Draws the top of a page: its heading, the choice of data set, target or model, and job news.

Each page's heading is the question that it answers.
"""

from typing import Any

import streamlit as st

from core.data.dataset import TARGET_LABELS
from core.explain.wording import model_label
from core.store.cache import STARTER
from core.store.run_records import RunKind, StoredRun
from dashboard import controls, job_controls, state, store, ui
from dashboard.dataset_choice import SCORING_PAGES, TARGET_CHOICES, choose_dataset
from dashboard.store import Context


def heading(question: str, share: float = 2) -> Any:
    """Draws the page's question, and returns the container next to it."""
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
    """Dismisses the data set's finished jobs and shows their warnings.

    It also links to any job that is running or has failed.
    """
    ui.note(*job_controls.forget_finished(context.built.name))
    job_controls.mention_elsewhere()


def choose_data(dataset_place: Any, target_place: Any) -> Context:
    """Draws the choices of data set and target."""
    built = store.open_dataset(choose_dataset(dataset_place))
    with target_place:
        target = controls.select(
            "Target",
            "target",
            built.targets,
            built.choose_target(),
            target_label,
            TARGET_CHOICES,
            is_scope=True,
        )
    if target != built.choose_target():
        state.keep_in_links(target=target_label(target))
    return Context(built, target)


def heading_row(question: str) -> Any:
    """Draws the question, and returns its row, which wraps if more is put in it than fits."""
    row = st.container(horizontal=True, vertical_alignment="center", key="heading_row")
    row.header(question, anchor=False, width="content")
    return row


def choose_model(row: Any) -> tuple[Context, StoredRun]:
    """Draws a popover at the end of `row` that chooses the data set, the target and the model.

    Returns the data set with its target, and the model's run. If the target has no model that
    scores text, it offers the starter and raises `UserError`.
    """
    row.space("stretch")
    with row.container(horizontal=True, vertical_alignment="center", width="content"):
        line = st.container(width="content")
        popover = st.popover("Change", type="tertiary")
    with st.container():
        context = choose_data(popover, popover)
        mention_news(context)
        runs = context.built.models(context.target)
        if not runs:
            _offer_starter()
        context.built.model(None, context.target)
        with popover:
            run = choose_run(runs)
        with line:
            ui.note(_model_line(context, run))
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
    name = controls.select("Model", "model", list(by_name), None, model_label)
    if name != runs[0].name:
        has_words = by_name[name].kind is RunKind.WORDS
        state.keep_in_links(
            *SCORING_PAGES, *(["words"] if has_words else []), model=model_label(name)
        )
    return by_name[name]


def _model_line(context: Context, run: StoredRun) -> str:
    built = context.built
    label = model_label(run.name)
    data = f"{built.title} (the starter)" if built.name == STARTER else built.title
    target = f", {target_label(context.target)}" if len(built.targets) > 1 else ""
    return f"By {label}, fitted on {data}{target}"


def _offer_starter() -> None:
    st.button("Use the starter", on_click=_use_starter)


def _use_starter() -> None:
    state.put("dataset", STARTER)
    state.reset("target", "model")


def target_label(target: str) -> str:
    """Returns a target's short name on a page."""
    return TARGET_LABELS.get(target, target).removesuffix(" memorability")
