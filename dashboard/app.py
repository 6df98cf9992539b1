"""The dashboard's outer shell: the logo, the navigation and error handling.

It also deletes expired uploads and unfinished files from the cache, at most once an hour.
"""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import streamlit as st

from core.errors import UserError
from core.render.html import stylesheet
from core.store.housekeeping import sweep
from dashboard import access, confirmation, dataset_choice, lost_input, state, store, ui
from dashboard.views import paper, surprise, topics
from dashboard.views.data import page as data
from dashboard.views.runs import page as runs
from dashboard.views.score import page as score
from dashboard.views.storyboard import page as storyboard
from dashboard.views.videos import page as videos
from dashboard.views.words import page as words

PAGES: dict[str, Callable[[], None]] = {
    "score": score.show,
    "storyboard": storyboard.show,
    "words": words.show,
    "videos": videos.show,
    "runs": runs.show,
    "paper": paper.show,
    "topics": topics.show,
    "surprise": surprise.show,
    "data": data.show,
}
LAYOUT, WORDMARK = (
    (files("dashboard") / name).read_text("utf-8") for name in ("layout.css", "wordmark.svg")
)


def rerun() -> None:
    """Draws the whole app. Streamlit calls this at each visit, click and edit."""
    access.stop_without_address()
    lost_input.prevent()
    _sweep(store.cache().root)
    st.set_page_config("memlens", "🔎", layout="wide")
    st.logo(WORDMARK, size="large")
    pages = [
        st.Page(lambda: None, title=name.capitalize(), url_path=name, default=name == "score")
        for name in PAGES
    ]
    draw(st.navigation(pages, position="top").url_path or "score")


@st.cache_resource(ttl="1h", show_spinner=False)
def _sweep(cache: Path) -> None:
    """Deletes old uploads and drafts, at the first visit and then at most once an hour."""
    sweep(cache)


def draw(page: str) -> None:
    """Draws one page, and shows a user's error in its place."""
    state.begin(page, dataset_choice.from_menu)
    ui.begin()
    confirmation.begin()
    st.html(f"<style>{stylesheet()}{LAYOUT}</style>")
    notices = st.empty()
    # Each page has a slot of its own, so the last page is gone before this one's widgets appear.
    slots = {name: st.container() if name == page else st.empty() for name in PAGES}
    with slots[page]:
        try:
            PAGES[page]()
        except UserError as error:
            ui.problem(error)
    with notices:
        ui.warn(*state.notices())
    state.finish()
    dataset_choice.share(page)
    ui.persist_across_reloads()
    confirmation.show()
