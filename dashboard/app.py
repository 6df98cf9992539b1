"""The frame around every page: the wordmark, navigation, and errors."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files

import streamlit as st

from core.errors import UserError
from core.render.html import stylesheet
from dashboard import state, ui
from dashboard.views import data, runs, score, surprise, topics, videos, words

PAGES: dict[str, Callable[[], None]] = {
    "score": score.show,
    "words": words.show,
    "videos": videos.show,
    "runs": runs.show,
    "topics": topics.show,
    "surprise": surprise.show,
    "data": data.show,
}
LAYOUT, WORDMARK = (
    (files("dashboard") / name).read_text("utf-8") for name in ("layout.css", "wordmark.svg")
)


def run() -> None:
    if not st.get_option("server.address"):
        # Only a copy without its config gets here, and it would serve every interface.
        st.error("memlens was started without an address. Start it with `memlens serve`.")
        st.stop()
    st.set_page_config("memlens", "🔎", layout="wide")
    st.logo(WORDMARK, size="large")
    pages = [
        st.Page(
            partial(draw, name), title=name.capitalize(), url_path=name, default=name == "score"
        )
        for name in PAGES
    ]
    st.navigation(pages, position="top").run()


def draw(page: str) -> None:
    state.begin()
    st.html(f"<style>{stylesheet()}{LAYOUT}</style>")
    try:
        PAGES[page]()
    except UserError as error:
        ui.problem(error)
    state.finish()
