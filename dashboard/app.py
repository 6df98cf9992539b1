"""The frame around every page: navigation, the choice of data, and errors."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.data.dataset import TARGET_LABELS
from core.errors import UserError
from core.explain.html import stylesheet
from dashboard import state, store, ui
from dashboard.store import Context
from dashboard.views import data, runs, score, surprise, topics, videos, words

PAGES: dict[str, tuple[str, Callable[[Context], None]]] = {
    "score": ("How memorable is this video?", score.show),
    "words": ("Which words go with being remembered?", words.show),
    "videos": ("Where is the model right, and wrong?", videos.show),
    "runs": ("Which run is better?", runs.show),
    "topics": ("Which themes are remembered?", topics.show),
    "surprise": ("Are unexpected captions more memorable?", surprise.show),
}
DATA_TITLE = "What is built, and how do I add mine?"
# These name things in one data set, and mean something else in the next.
DATASET_CHOICES = ("video", "topic", "topic_filter", "action", "human", "error", "picked", "page")
LAYOUT = """
[data-testid=stMainBlockContainer] { padding: 4.2rem 2.5rem 4rem; max-width: 96rem; }
@media (min-width: 1700px) { html { font-size: 19px; } }
"""


def run() -> None:
    st.set_page_config("memlens", "🔎", layout="wide")
    pages = {
        name: st.Page(
            partial(draw, name), title=name.capitalize(), url_path=name, default=name == "score"
        )
        for name in [*PAGES, "data"]
    }
    current = st.navigation(list(pages.values()), position="top")
    if (destination := state.take_destination()) and destination[0] != current.title.lower():
        st.switch_page(pages[destination[0]], query_params=destination[1])
    current.run()


def draw(page: str) -> None:
    state.begin(page)
    st.html(f"<style>{stylesheet()}{LAYOUT}</style>")
    stamp = store.stamp()
    title, pickers = st.columns([3, 2], vertical_alignment="bottom")
    title.header(PAGES[page][0] if page in PAGES else DATA_TITLE, anchor=False)
    try:
        with pickers:
            context = _choose_data()
        if page in PAGES:
            PAGES[page][1](context)
    except UserError as error:
        ui.problem(error)
    # This page must work when the chosen data set does not, for it is where to mend that.
    if page == "data":
        data.show()
    state.finish()
    _watch_cache(stamp)


def _choose_data() -> Context:
    left, right = st.columns(2)
    names = store.cache().names()
    asked = state.get("dataset")
    with left:
        name = state.select("Data set", "dataset", names, forgets=DATASET_CHOICES)
    if asked and asked != name:
        ui.warn(f"There is no data set '{asked}' here. Showing {name}.")
        state.forget(*DATASET_CHOICES)
    state.put("dataset", name)
    built = store.open_dataset(name)
    with right:
        target = state.select(
            "Target",
            "target",
            built.targets,
            built.choose_target(),
            lambda t: TARGET_LABELS[t].removesuffix(" memorability"),
        )
    return Context(built, target)


@st.fragment(run_every=2)
def _watch_cache(stamp: str) -> None:
    if store.stamp() != stamp:
        st.rerun()
