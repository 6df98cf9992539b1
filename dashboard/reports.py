"""The controls that download a report."""

from collections.abc import Callable

import streamlit as st

from core.render.report import DEFAULT_TITLE, render_report
from core.storyboard.board import Board
from dashboard import state, ui

MOST_TITLE = 200


def button(board: Callable[[], Board], title: str | None = None) -> None:
    """Draws the button that downloads a board's report."""
    ui.download("Download report", "memlens-report.html", lambda: render_report(board(), title))


def titled_button(board: Callable[[], Board]) -> None:
    """As `button`, with a box for the report's title."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = state.text("Report title", "title", placeholder=DEFAULT_TITLE, max_chars=MOST_TITLE)
        button(board, title)
