"""The pinned captions, side by side."""

import textwrap

import streamlit as st

from core.errors import UserError
from core.explain.explanation import Explanation
from core.explain.wording import accuracy_sentence
from core.models.text_model import TextModel
from core.render.html import render
from core.render.report import rival_videos
from core.storyboard.board import Board
from core.storyboard.caveats import same_scene_pairs
from dashboard import reports, state, ui

SIDE_BY_SIDE = 3
# What is typed goes into the address, which servers and browsers limit.
MOST_TYPED = 5000


def split_captions(typed: str) -> list[str]:
    """The lines that are not empty."""
    return [line for line in typed.split("\n") if line.strip()]


def pin(key: str) -> None:
    """Pins what the box `key` holds at this moment."""
    pins, typed = st.session_state["pin"], st.session_state[key]
    if typed.strip() and typed not in pins:
        state.put("pin", [*pins, typed])


def report_button(model: TextModel, texts: list[str]) -> None:
    """Draws the button that downloads a report on these captions."""
    videos = list(filter(None, map(split_captions, dict.fromkeys(texts))))
    listed = "; ".join(f"“{textwrap.shorten(video[0], 40, placeholder='…')}”" for video in videos)
    reports.button(lambda: [rival_videos(model, videos)], f"It holds {listed or 'two examples'}.")


def show(model: TextModel, pins: list[str]) -> None:
    """Draws the pinned captions, their order and their chances."""
    st.text_input(
        "Add a caption to compare",
        key="new_pin",
        on_change=_pin_typed,
        placeholder="Describe another video, and press Enter",
        max_chars=MOST_TYPED,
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
    ui.html(render("legend", model.facts[0]))
    board = Board.of_videos(model, explained)
    if len(explained) > 1:
        ui.html(render("storyboard.overview", board))
        for one, other in same_scene_pairs(board):
            label = f"Score videos {one.number} and {other.number} together"
            pair = pins[one.number - 1], pins[other.number - 1]
            st.button(label, on_click=_join, args=pair)
        ui.note(
            "Chances are calibrated on pairs of held-out videos.", accuracy_sentence(board.facts)
        )
    reports.button(lambda: [board], "It holds the pinned captions.", reports.title_box())


def _card(model: TextModel, pinned: str) -> Explanation | None:
    try:
        explanation = model.explain(split_captions(pinned))
    except UserError as error:
        ui.warn(f"“{pinned[:60]}…” {error}")
        return None
    ui.html(render("caption", explanation, compact=True) + render("headline", explanation))
    ui.html(render("advice", explanation))
    return explanation


def _pin_typed() -> None:
    pin("new_pin")
    st.session_state["new_pin"] = ""


def _unpin(pinned: str) -> None:
    state.put("pin", [other for other in st.session_state["pin"] if other != pinned])


def _join(first: str, second: str) -> None:
    pins = st.session_state["pin"]
    state.put(
        "pin", [f"{first}\n{second}" if one == first else one for one in pins if one != second]
    )
