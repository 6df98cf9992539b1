"""Draws the films of the open board, with their weakest and strongest shots, and compares two.

A film is a sequence of shots. Each can be renamed, joined to the one before it, or removed.
"""

import streamlit as st

from core.boards.saved_board import SavedBoard
from core.digests import digest
from core.explain.wording import NO_WINNER
from core.render.html import render
from core.storyboard.board import Board
from core.storyboard.edits import NOTHING_SHARED, Edits, compare_films
from core.storyboard.finding import finding
from dashboard import ui
from dashboard.views.storyboard.opened import Opened

MAX_NAME = 120


def show(boards: list[Board], opened: Opened, pages: dict[str, int], is_ready: bool) -> list[str]:
    """Draws each film, and returns the names of the two that are compared, if any.

    `pages` has the page of each shot's row, by its key.
    """
    with st.container():
        names, edits = _compare(boards, opened) if len(boards) > 1 and is_ready else ([], None)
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


def _compare(boards: list[Board], opened: Opened) -> tuple[list[str], Edits | None]:
    """Draws the choice of two films, and how they differ."""
    sharing = compare_films(boards)
    if not sharing:
        return [], None
    films = {opened.board.name_of(film): film for film in opened.board.films}
    names = [opened.board.name_of(film) for film in opened.board.compared if film in films.values()]
    names = names if len(names) == 2 else [sharing.first.name, sharing.second.name]

    def choose(side: int, box: str) -> None:
        chosen, pair = st.session_state[box], list(names)
        pair[side] = chosen
        with opened.changing() as board:
            # Choosing the film on the other side swaps the two.
            board.compared = [films[name] for name in (pair if pair[0] != pair[1] else names[::-1])]
        st.session_state[box] = names[side]  # If this pair comes back, so does its key.

    with st.container(horizontal=True, width=740):
        for side, label in enumerate(("Compare", "With")):
            box = f"compared {side} {digest(opened.folder.id, list(films), names)}"
            place = list(films).index(names[side])
            st.selectbox(label, list(films), place, key=box, on_change=choose, args=(side, box))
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
