"""The films of the open board: each one's name, strip and finding, and how two of them differ."""

import streamlit as st

from core.boards.saved_board import SavedBoard
from core.digests import digest
from core.explain.wording import NO_WINNER
from core.render.html import render
from core.storyboard.board import Board
from core.storyboard.edits import NOTHING_SHARED, Edits, compare_films
from core.storyboard.finding import finding
from dashboard import controls, ui
from dashboard.views.storyboard.opened import Opened

MAX_NAME = 120


def show(boards: list[Board], opened: Opened, pages: dict[str, int], is_ready: bool) -> list[str]:
    """Draws each film, and returns the names of the two that are compared, if any.

    `pages` has the page of each shot's row, by its key.
    """
    with st.container():
        names, edits = _compare(boards) if len(boards) > 1 and is_ready else ([], None)
    for place, (board, (film, shots)) in enumerate(
        zip(boards, opened.board.films.items(), strict=True)
    ):
        if not opened.is_example:
            _controls(opened, film, is_first=not place)
        markup = render("storyboard.strip", board, shots, boards, pages, edits)
        if is_ready:
            markup += render("notes", [finding(board)], "plain" if len(boards) > 1 else "verdict")
        ui.html(markup, f"strip-{place}")
    ui.note(NO_WINNER if len(boards) > 1 else "")
    return names


def _compare(boards: list[Board]) -> tuple[list[str], Edits | None]:
    """Draws the choice of two films, and how they differ."""
    sharing = compare_films(boards)
    if not sharing:
        return [], None
    with st.container(horizontal=True, width=740):
        every, defaults = (
            [board.name for board in boards],
            [sharing.second.name, sharing.first.name],
        )
        first = controls.select("Compare", "first_film", every, defaults[1], noun="film")
        others = [name for name in every if name != first]
        default = next(name for name in defaults if name != first)
        names = [first, controls.select("With", "second_film", others, default, noun="film")]
    if edits := compare_films(boards, names):
        ui.html(render("storyboard.what_differs", edits), "differences")
    else:
        ui.note(NOTHING_SHARED, tone="verdict")
    return names, edits


def _controls(opened: Opened, film: str, is_first: bool) -> None:
    """Draws a film's name, and the buttons that join or remove it."""
    name = opened.board.name_of(film)
    box = f"film_name {digest(opened.folder.id, film, name)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Name of the film",
            name,
            max(MAX_NAME, len(name)),
            key=box,
            on_change=_rename,
            args=(opened, film, box),
            label_visibility="collapsed",
            width=360,
        )
        joining = {} if is_first else {"Join to the film before": SavedBoard.join_film}
        for label, action in (joining | {"Remove film": _remove}).items():
            key = f"{label} {digest(film)}"
            st.button(label, key, None, opened.change, (action, film), type="tertiary")


def _rename(opened: Opened, film: str, box: str) -> None:
    opened.change(SavedBoard.rename_film, film, " ".join(st.session_state[box].split()))
    # If the name stays as it was, the box must show it again.
    st.session_state[box] = opened.board.name_of(film)


def _remove(board: SavedBoard, film: str) -> None:
    board.remove(f"the film {board.name_of(film)}", board.films.get(film, []))
