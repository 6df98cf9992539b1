"""Cuts a board's uploads into shots, and embeds their frames, in threads of the server.

To "look at" a shot is to embed it, and to caption it if there is a caption model. Each step is
saved in the board, so the work resumes after a restart.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from core.boards.folder import BoardFolder
from core.boards.saved_board import VECTOR_TYPE, SavedBoard, SavedFile, SavedShot
from core.errors import UserError, has_extra
from core.media.footage import Footage
from core.storyboard.keyframe_cache import SHOTS_AT_ONCE, KeyframeCache

# Why a model stopped looking at a board, until the user tries again.
looking_problems: dict[BoardFolder, str] = {}
# For each board, the file and place that its decoder has reached.
_decoders: dict[BoardFolder, tuple[tuple[str, int], Iterator[Footage]]] = {}


class _Worker:
    """One thread that takes a step for each board in turn, so a long clip holds up no other."""

    def __init__(self, step: Callable[[BoardFolder], bool]) -> None:
        self._step = step
        self._thread = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._tasks: dict[BoardFolder, Future[None]] = {}

    def keep_going(self, folder: BoardFolder) -> None:
        with self._lock:
            task = self._tasks.get(folder)
            if task and not task.done():
                return
            self._tasks[folder] = self._thread.submit(self._run, folder)
        if task:
            task.result()  # A fault of the program is raised on the page.

    def _run(self, folder: BoardFolder) -> None:
        try:
            has_more = self._step(folder)
        except (UserError, FileNotFoundError):  # The board or the file was removed meanwhile.
            return
        if has_more:
            with self._lock:
                self._tasks[folder] = self._thread.submit(self._run, folder)


def keep_going(folder: BoardFolder) -> None:
    """Starts or resumes what the board still needs, as after a restart."""
    _CUTTER.keep_going(folder)
    _LOOKER.keep_going(folder)


class BoardProgress(NamedTuple):
    """How far the work on a board's files had come at one moment.

    Attributes:
        shots: The number of shots from files.
        awaited: Those of them that a model is yet to look at.
        uncut: The number of files still to cut, and of shots whose frames are still to read.
        problem: Why the model has stopped looking, or "".
    """

    shots: int
    awaited: list[SavedShot]
    uncut: int
    problem: str

    @property
    def is_busy(self) -> bool:
        """Whether some files are still being cut or looked at."""
        return bool(self.awaited or self.uncut)


def progress(folder: BoardFolder, board: SavedBoard) -> BoardProgress:
    """Returns how far the work on the board's files has come."""
    problem = looking_problems.get(folder, "")
    shots = [shot for shot in board.shots if shot.file]
    unseen = [shot for shot in shots if shot.vector is None and not shot.awaits_frames]
    can_look = has_extra("neural") and not problem
    uncut_files = sum(not file.is_cut for file in board.files)
    uncut = uncut_files + sum(shot.awaits_frames for shot in shots)
    return BoardProgress(len(shots), unseen if can_look else [], uncut, problem)


def _cut(folder: BoardFolder) -> bool:
    """Cuts the next part of the first uncut file into shots. Returns whether there was one."""
    from core.media.cutting import cut, shortfall_note

    board = folder.read()
    if shot := next((shot for shot in board.shots if shot.awaits_frames), None):
        _read_frames(folder, shot, next(one for one in board.files if one.key == shot.file))
        return True
    reached, decoder = _decoders.pop(folder, (None, iter(())))
    file = next((file for file in board.files if not file.is_cut), None)
    if not file:
        return False
    if reached != (file.key, file.shots_cut):
        decoder = islice(cut(folder.upload(file)), file.shots_cut, None)
    try:
        footage = next(decoder, None)
        problem = ""
    except UserError as error:
        footage = None
        problem = str(error)
    with folder.changing() as board:
        if file not in board.files:
            return True
        file = board.files[board.files.index(file)]
        if footage:
            shot = SavedShot(
                start=footage.start, end=footage.end, continues_take=footage.continues_take
            )
            board.add_cut(file, shot)
            folder.save_pictures(shot, footage)
            _decoders[folder] = (file.key, file.shots_cut), decoder
        else:
            ends = [shot.end for shot in board.shots if shot.file == file.key and shot.end]
            shortfall = ends and shortfall_note(folder.upload(file), Footage(end=max(ends)))
            file.is_cut, file.problem = True, problem or shortfall or ""
    _LOOKER.keep_going(folder)
    return True


def _read_frames(folder: BoardFolder, waiting: SavedShot, file: SavedFile) -> None:
    """Saves the pictures of a shot that the user has split off or merged."""
    from core.media.cutting import footage_between

    try:
        footage = footage_between(folder.upload(file), waiting.start or 0, waiting.end or 0)
    except UserError as error:
        with folder.changing() as board:
            if shot := board.shot(waiting.key):  # It stays as a blank shot, so the rest can go on.
                shot.awaits_frames, shot.vector = False, b""
                board.notices.append(error.cause)
        return
    with folder.changing() as board:
        if shot := board.shot(waiting.key):
            folder.save_pictures(shot, footage)
    _LOOKER.keep_going(folder)


def _look(folder: BoardFolder) -> bool:
    """Looks at the next few waiting shots, and saves what was seen. Returns whether it did."""
    waiting = progress(folder, folder.read()).awaited[:SHOTS_AT_ONCE]
    if not waiting:
        return False
    footage = list(map(folder.footage, waiting))
    try:
        read = KeyframeCache(folder.cache).read(footage)
    except (UserError, OSError) as error:
        looking_problems[folder] = str(error)
        return False
    with folder.changing() as board:
        for saved, made in zip(waiting, read, strict=True):
            if shot := board.shot(saved.key):
                assert made.picture
                vector = made.picture.vector
                shot.vector = b"" if vector is None else vector.astype(VECTOR_TYPE).tobytes()
                shot.faults = list(made.picture.faults)
                if made.text:
                    shot.machine_text, shot.captioned_by = made.text, made.captioned_by
    return True


# Apart, so that keyframes never wait for the model.
_CUTTER = _Worker(_cut)
_LOOKER = _Worker(_look)
