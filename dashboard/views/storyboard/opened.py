"""The board that a tab has open: a saved one, or a draft that its first change saves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import streamlit as st

from core.boards.folder import BoardFolder, list_boards
from core.boards.saved_board import VECTOR_TYPE, SavedBoard, SavedShot, new_key
from core.errors import UserError
from core.media.quality import Fault
from core.storyboard.reading import TYPED
from core.storyboard.scripts.script import Lines
from core.storyboard.shot import Picture, Shot
from dashboard import access, state, store, ui
from dashboard.dataset_choice import SCORER, SHARED_CHOICES
from dashboard.views.score.compare import split_captions
from dashboard.views.storyboard import background

NEW = "new"
EXAMPLE = """\
Mist hangs over a lake in the hills.
A woman ties her shoes on a wooden pier.
A dog steals her sandwich and runs.
She chases the dog through a field.
The two of them share an ice cream."""


@dataclass(frozen=True)
class Opened:
    """The board on screen, with its folder. A draft is not on disk until its first change.

    Attributes:
        folder: Where it is saved, or will be.
        board: Its record.
        is_draft: Whether it is not saved yet.
        is_example: Whether it is the example, which the user's first shot replaces.
        scored_by: The data set, target and model on screen. Each change saves them.
    """

    folder: BoardFolder
    board: SavedBoard
    is_draft: bool = False
    is_example: bool = False
    scored_by: dict[str, str] = field(default_factory=dict)

    @cached_property
    def progress(self) -> background.BoardProgress:
        """The work on its files. Threads move it on, so the whole page draws from one reading."""
        return background.progress(self.folder, self.board)

    @contextmanager
    def changing(self, replaces_example: bool = False) -> Iterator[SavedBoard]:
        """Yields the board as it is on disk, under its lock, and then saves it.

        Use it in a callback, which runs even if the user is already on the way to another page.

        If the board was removed meanwhile, nothing is saved, and the page says so.
        """
        first = deepcopy(self.board) if self.is_draft else None
        if first and self.is_example and replaces_example:
            first = replace(first, shots=[])
        if not (self.is_draft or self.folder.exists):
            st.session_state["board_news"] = "That board was removed, so nothing was saved."
            yield deepcopy(self.board)
            return
        with self.folder.changing(first) as board:
            yield board
            board.scored_by = self.scored_by
        if self.is_draft:
            open_board(self.folder.id)

    def change(self, how: Callable[..., object], *arguments: object) -> None:
        """Calls `how(board, *arguments)` on the board as it is on disk, and saves the result.

        It serves as a callback. A `UserError` is shown on the page and not raised.
        """
        try:
            with self.changing() as board:
                how(board, *arguments)
        except UserError as error:
            st.session_state["board_news"] = error.cause

    def shot(self, saved: SavedShot) -> Shot:
        """Returns a saved shot as a `Shot`, with its footage and the caption that counts."""
        shot = Shot(tuple(split_captions(saved.machine_text)), saved.captioned_by)
        if saved.text or saved.unscored:
            shot = Lines(split_captions(saved.text), saved.unscored, saved.doubted).shot()
        if saved.vector is not None:
            picture = _picture(saved.vector, tuple(saved.faults))
            shot = replace(shot, picture=picture).without(saved.struck)
        for file in [file for file in self.board.files if file.key == saved.file]:
            with suppress(FileNotFoundError):  # Its pictures are yet to be read, or just removed.
                return replace(shot, footage=self.folder.footage(saved, file.label))
        return shot


@lru_cache(maxsize=2000)
def _picture(vector: bytes, faults: tuple[str, ...]) -> Picture:
    """Returns a shot's picture. It is kept, so that its words are not found on every rerun."""
    return Picture(
        np.frombuffer(vector, VECTOR_TYPE) if vector else None, tuple(map(Fault, faults))
    )


def open_board(board_id: str) -> None:
    """Makes this the tab's open board. A saved one is shown with its own model."""
    state.put("board", board_id)
    state.reset(
        "shots",
        "title",
        "page",
        *([] if board_id == NEW else SHARED_CHOICES[SCORER]),
    )


def choose() -> Opened:
    """Opens the board in the address, else a draft of its `shots`, else the last one opened.

    If the tab has opened none, that is the last one changed.
    """
    if not any(state.peek("shots") + state.peek("board")):
        last = state.remembered().get("storyboard", {}).get("board", [])
        for board_id in [*last, *(folder.id for folder in visible_boards())][:1]:
            open_board(board_id)
    typed, board_id = state.get("shots"), state.get("board")
    if board_id not in ("", NEW) and not typed:
        try:
            folder = BoardFolder(store.cache().root, board_id)
            opened = Opened(folder, folder.read())
            st.session_state.setdefault("boards_seen", set()).add(board_id)
            return opened
        except UserError as error:
            ui.problem(error)
    is_example = not typed and board_id != NEW
    lines = split_captions(EXAMPLE if is_example else typed)
    shots = [SavedShot(f"line{number}", line, film=TYPED) for number, line in enumerate(lines)]
    draft = SavedBoard(state.get("title"), shots)
    return Opened(_unsaved_draft(), draft, True, is_example)


def _unsaved_draft() -> BoardFolder:
    """Returns the folder in which this tab's draft will be saved."""
    draft = BoardFolder(store.cache().root, st.session_state.setdefault("draft", new_key()))
    if draft.exists:
        draft = replace(draft, id=new_key())
        st.session_state["draft"] = draft.id
    return draft


def visible_boards() -> list[BoardFolder]:
    """Lists the saved boards. On a shared dashboard, a visitor sees only those that they opened."""
    boards = list_boards(store.cache().root)
    seen = st.session_state.get("boards_seen", ())
    return [folder for folder in boards if folder.id in seen or not access.is_shared()]
