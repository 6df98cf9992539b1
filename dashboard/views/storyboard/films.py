"""The films of the open board: each one's name, strip and finding, and what differs."""

from collections.abc import Callable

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
    """Draws a film's name, and the buttons that join or remove it.

    The buttons know the film by its first shot. A click on one may be what ends a rename, and a
    button whose key held the old name would be gone before the click arrived.
    """
    shot = opened.board.films[film][0].key
    box = f"film_name {digest(opened.folder.id, film)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Name of the film",
            film,
            max(MAX_NAME, len(film)),
            key=box,
            on_change=_rename,
            args=(opened, film, box),
            label_visibility="collapsed",
            width=360,
        )
        joining = {} if is_first else {"Join to the film before": SavedBoard.join_film}
        for label, action in (joining | {"Remove film": _remove}).items():
            change = _change_film_of, shot, action
            st.button(label, f"{label} {shot}", None, opened.change, change, type="tertiary")


def _rename(opened: Opened, film: str, box: str) -> None:
    opened.change(SavedBoard.rename_film, film, " ".join(st.session_state[box].split()))
    st.session_state[box] = film  # If the name stays as it was, the box must show it again.


def _change_film_of(board: SavedBoard, key: str, action: Callable[[SavedBoard, str], None]) -> None:
    """Applies `action` to the film that this shot still starts, whatever its name is now."""
    for name, shots in board.films.items():
        if shots[0].key == key:
            action(board, name)
            return


def _remove(board: SavedBoard, film: str) -> None:
    board.remove(f"the film {film}", board.films[film])
