"""The saved boards, to reopen, copy or remove."""

from datetime import datetime
from functools import partial

import streamlit as st

from core.boards.folder import BoardFolder
from core.errors import UserError, counted
from core.storyboard.reading import TYPED
from dashboard import access, confirmation, controls, state, ui
from dashboard.views.storyboard.opened import NEW, open_board, visible_boards


def show() -> None:
    """Draws the list, collapsed."""
    section = st.expander("Saved boards", key="board_list", on_change="rerun")
    if not section.open:
        return
    with section:
        boards = visible_boards()
        ui.note("" if boards else "None yet. A board is saved as soon as you change it.")
        for folder in boards:
            _row(folder)


def _row(folder: BoardFolder) -> None:
    """Draws one saved board, with its buttons."""
    try:
        board = folder.read()
        name = board.name or "Untitled"
        if name == TYPED and board.shots:
            name = board.shots[0].text[:40] or name
        changed = datetime.fromtimestamp(folder.changed).astimezone()
        facts = f"{counted(len(board.shots), 'shot')}, {changed:%Y-%m-%d %H:%M}"
    except UserError as error:
        name = folder.id
        facts = str(error)
    with st.container(horizontal=True, vertical_alignment="center", key=f"listed-{folder.id}"):
        ui.links(ui.Link(name, f"./storyboard?board={folder.id}"))
        ui.note(facts)
        st.button("Copy", f"copy {folder.id}", on_click=_copy, args=(folder,))
        if not access.is_shared() and controls.button("Remove", f"remove {folder.id}"):
            question = f"Remove “{name}”, with its captions and uploads? This cannot be undone."
            confirmation.ask(question, "Yes, remove it", partial(_remove, folder))


def _copy(folder: BoardFolder) -> None:
    try:
        open_board(folder.copy().id)
    except UserError as error:
        st.session_state["board_news"] = str(error)


def _remove(folder: BoardFolder) -> None:
    folder.remove()
    if state.peek("board") == [folder.id]:
        open_board(NEW)
