"""The controls that download a report."""

from collections.abc import Callable

import streamlit as st

from core.render.report import DEFAULT_TITLE
from dashboard import controls, ui

MAX_TITLE = 200


def button(
    report: Callable[[], str],
    holds: str,
    chart: Callable[[], str] | None = None,
) -> None:
    """Draws the report's download button and a summary of its contents, and that of any chart."""
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.download("Download report", "memlens-report.html", report)
        ui.note(holds)
        if chart:
            ui.download_svg("scores", chart)


def title_box() -> str:
    """Draws the box for a report's title."""
    return controls.text("Report title", "title", placeholder=DEFAULT_TITLE, max_chars=MAX_TITLE)
