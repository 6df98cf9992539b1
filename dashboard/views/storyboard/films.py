"""The films of the open board: each one's name, strip and finding, and what differs."""

import streamlit as st

from core.digests import digest
from core.render.html import render
from core.store.saved_board import SavedBoard
from core.storyboard.board import Board
from core.storyboard.finding import finding
from dashboard import ui
from dashboard.views.storyboard.opened import Opened

MAX_NAME = 120


def show(boards: list[Board], opened: Opened, pages: dict[str, int], is_ready: bool) -> None:
    """Draws each film. `pages` has the page of each shot's row, by its key."""
    if len(boards) > 1 and is_ready:
        ui.html(render("storyboard.what_differs", boards), "differences")
    for place, board in enumerate(boards):
        if not opened.is_example:
            _controls(opened, board.name, is_first=not place)
        markup = render("storyboard.strip", board, opened.board.films[board.name], boards, pages)
        if is_ready:
            markup += render("notes", [finding(board)], "plain" if len(boards) > 1 else "verdict")
        ui.html(markup, f"strip-{place}")


def _controls(opened: Opened, film: str, is_first: bool) -> None:
    """Draws a film's name, and the buttons that join or remove it."""
    mark = digest(opened.folder.id, film)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Name of the film",
            film,
            max(MAX_NAME, len(film)),
            key=f"film_name {mark}",
            on_change=_rename,
            args=(opened, film, f"film_name {mark}"),
            label_visibility="collapsed",
            width=360,
        )
        if not is_first:
            join = SavedBoard.join_film, film
            st.button(
                "Join to the film before",
                f"join {mark}",
                None,
                opened.change,
                join,
                type="tertiary",
            )
        st.button(
            "Remove film", f"remove {mark}", None, opened.change, (_remove, film), type="tertiary"
        )


def _rename(opened: Opened, film: str, box: str) -> None:
    opened.change(SavedBoard.rename_film, film, " ".join(st.session_state[box].split()))
    st.session_state[box] = film  # If the name stays as it was, the box must show it again.


def _remove(board: SavedBoard, film: str) -> None:
    board.remove(f"the film {film}", board.films.get(film, []))
