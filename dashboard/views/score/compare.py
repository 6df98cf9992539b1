"""The Score page's Compare view, which ranks the captions that the user has pinned.

To pin a caption is to save it in the URL for comparison. The view also adds and removes pins, joins
two that read like one scene, and offers a report.
"""

from functools import partial

import streamlit as st

from core.errors import UserError
from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.wording import accuracy_sentence, main_caveat
from core.render.figures import boards_svg
from core.render.html import render
from core.render.report import render_report
from core.storyboard.board import Board, facts_in_use
from core.storyboard.caveats import same_scene_pairs
from dashboard import reports, state, ui

SIDE_BY_SIDE = 3
# What is typed goes into the address, which servers and browsers limit.
MAX_TYPED = 5000


def split_captions(typed: str) -> list[str]:
    """Returns the lines that are not empty."""
    return [line for line in typed.split("\n") if line.strip()]


def pinned() -> list[str]:
    """Returns the pinned videos, each as its captions with one a line."""
    state.recall("pin")
    pins = {pin.casefold(): pin for pin in reversed(state.get_all("pin"))}
    return [pin for pin in state.get_all("pin") if pins[pin.casefold()] == pin]


def pin(typed: str) -> None:
    """Pins a video's captions, which are one a line."""
    pins = state.peek("pin")
    if typed.strip() and typed.casefold() not in map(str.casefold, pins):
        state.put("pin", [*pins, typed])


def show(model: Explainer) -> None:
    """Draws the pinned captions, their order and their chances."""
    pins = pinned()
    st.text_input(
        "Add a caption to compare",
        key="new_pin",
        on_change=_pin_typed,
        placeholder="Describe another video, and press Enter",
        max_chars=MAX_TYPED,
    )
    if len(pins) < 2:
        ui.note(
            "Add or pin two or more captions to see which video is likely to be remembered better.",
            tone="verdict",
        )
    explained = {}
    for start in range(0, len(pins), SIDE_BY_SIDE):
        columns = st.columns(min(max(len(pins), 2), SIDE_BY_SIDE))
        for index, column in zip(range(start, len(pins)), columns, strict=False):
            with column, st.container(border=True, height="stretch"):
                ui.section(f"Video {index + 1}")
                if explanation := _card(model, pins[index]):
                    explained[index + 1] = explanation
                st.button("Unpin", f"unpin {pins[index]}", on_click=_unpin, args=(pins[index],))
    if not explained:
        return
    ui.html(render("legend", model.facts[0], list(explained.values())))
    board = Board.of_videos(model, explained)
    if len(explained) > 1:
        ui.html(render("storyboard.overview", board))
        for one, other in same_scene_pairs(board):
            label = f"Score videos {one.number} and {other.number} together"
            pair = pins[one.number - 1], pins[other.number - 1]
            st.button(label, on_click=_join, args=pair)
        ui.note(
            "Chances are calibrated on pairs of held-out videos.",
            accuracy_sentence(*facts_in_use([board])),
        )
    title = reports.title_box()
    chart = (
        partial(boards_svg, [board], title or "Predicted memorability") if board.ranked else None
    )
    reports.button(lambda: render_report([board], title), "It holds the pinned captions.", chart)


def _card(model: Explainer, video: str) -> VideoExplanation | None:
    try:
        explanation = model.explain(split_captions(video))
    except UserError as error:
        ui.warn(f"“{video[:60]}…” {error}")
        return None
    headline = render("headline", explanation, [main_caveat(explanation)], False)
    ui.html(render("caption", explanation, compact=True) + headline)
    ui.html(render("advice", explanation))
    return explanation


def _pin_typed() -> None:
    pin(st.session_state["new_pin"])
    st.session_state["new_pin"] = ""


def _unpin(video: str) -> None:
    state.put("pin", [other for other in state.peek("pin") if other.casefold() != video.casefold()])


def _join(first: str, second: str) -> None:
    pins = state.peek("pin")
    state.put(
        "pin", [f"{first}\n{second}" if one == first else one for one in pins if one != second]
    )
