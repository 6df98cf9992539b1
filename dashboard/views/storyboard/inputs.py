"""What goes onto a board: a title, files and typed shots."""

from contextlib import suppress

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.data.clips import is_media_name
from core.errors import UserError, has_extra, how_to_add
from core.files import MEDIA_SUFFIXES, unused_name
from core.render.report import DEFAULT_TITLE
from core.store.boards import BoardFolder, SavedBoard, SavedFile, SavedShot, new_key
from core.storyboard.script import Lines
from core.storyboard.script_files import SCRIPT_SUFFIXES, Scripts, read_script, scripts_in_text
from dashboard import access, state, ui, uploads
from dashboard.reports import MOST_TITLE
from dashboard.views.score.compare import split_captions
from dashboard.views.storyboard import background, board_list
from dashboard.views.storyboard.opened import NEW, Opened, open_board

MOST_FILES = 60
MOST_TYPED = 20_000
POLL_SECONDS = 0.7


def show(opened: Opened) -> None:
    """Draws the title, the list of boards, and the two ways to add shots."""
    edits = state.hidden_list("edit")
    state.echoed("addition")
    left, right = st.columns([2, 3], gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            key = f"title {opened.folder.id} {opened.board.title}"
            st.text_input(
                "Board and report title",
                opened.board.title,
                MOST_TITLE,
                key,
                on_change=_retitle,
                args=(opened, key),
                placeholder=DEFAULT_TITLE,
            )
            st.button("New board", on_click=open_board, args=(NEW,))
        # Its key never changes: a new one would drop a file that is still on its way.
        st.file_uploader(
            "Drop in clips, pictures or scripts",
            [*MEDIA_SUFFIXES, *SCRIPT_SUFFIXES],
            True,
            "drop",
            on_change=_take,
            args=(opened, edits),
        )
    with right:
        st.text_area(
            "Or type one shot a line, or paste a script",
            height=90,
            max_chars=MOST_TYPED,
            key="new_shots",
            on_change=_add_typed,
            args=(opened,),
            placeholder="What does each shot show? Ctrl+Enter, or a click outside, adds them.",
        )
        board_list.show()
    ui.warn(st.session_state.pop("board_news", ""))
    _files(opened)


def _retitle(opened: Opened, key: str) -> None:
    with opened.changing() as board:
        board.title = st.session_state[key].strip()


def _add_typed(opened: Opened) -> None:
    typed = st.session_state["new_shots"]
    try:
        scripts = scripts_in_text(typed, "Script")
    except UserError as error:
        state.put("board_news", error.cause)
        return
    # The next click sends the text again if the browser has not yet emptied the box.
    addition = st.session_state["addition"], typed
    if scripts and addition != st.session_state.get("last_addition"):
        # A plain list of shots goes on with the film. A script is a film of its own.
        is_list = [*scripts.values()] == [[Lines([line.strip()]) for line in split_captions(typed)]]
        with opened.changing(replaces_example=True) as board:
            _add_scripts(board, scripts, goes_on=is_list or sum(map(len, scripts.values())) == 1)
    st.session_state.update(new_shots="", addition=new_key(), last_addition=addition)


def _add_scripts(board: SavedBoard, scripts: Scripts, goes_on: bool = False) -> None:
    for name, shots in scripts.items():
        script = board.last_script if goes_on else unused_name(name, board.scripts)
        board.shots += [
            SavedShot(text="\n".join(one.seen), unscored=one.unscored, script=script)
            for one in shots
        ]


def _take(opened: Opened, edits: list[str]) -> None:
    taken = st.session_state.setdefault("dropped", set())
    if not (dropped := [one for one in st.session_state["drop"] if one.file_id not in taken]):
        return
    taken.update(one.file_id for one in dropped)
    if len(opened.board.files) + len(dropped) > MOST_FILES:
        state.put(
            "board_news", f"A board holds up to {MOST_FILES} files. For more, use `memlens score`."
        )
        return
    with opened.changing(replaces_example=True) as board:
        for upload in dropped:
            try:
                if is_media_name(upload.name):
                    _add_media(opened.folder, board, upload, edits)
                else:
                    _add_scripts(board, read_script(uploads.save_upload(upload)))
            except UserError as error:
                state.put("board_news", f"{st.session_state.get('board_news', '')} {error.cause}")
    background.keep_going(opened.folder)


def _add_media(
    folder: BoardFolder, board: SavedBoard, upload: UploadedFile, edits: list[str]
) -> None:
    """A link may hold `edits` for a file's shots, each as "FILE.PLACE caption"."""
    if not (file := folder.add_file(board, uploads.file_name(upload), upload.getvalue())):
        raise UserError(f"The board already has {upload.name}.")
    for name, _, caption in (edit.partition(" ") for edit in edits):
        if (place := name.removeprefix(f"{file.key}.")).isdecimal():
            file.captions[int(place)] = caption


def _files(opened: Opened) -> None:
    folder, board = opened.folder, opened.board
    if set(st.session_state["clip"]) - {file.key for file in board.files}:
        ui.warn("This link does not hold its files. Drop them in again, and your edits return.")
    place = "this server" if access.is_shared() else f"this machine, in {folder.path.parent}"
    with st.container(horizontal=True, vertical_alignment="center"):
        for file in board.files:
            label = f"Remove {state.as_label(file.label)}"
            arguments = (
                folder,
                file,
                any(shot.text for shot in board.shots if shot.file == file.key),
            )
            st.button(label, f"drop {file.key}", None, _remove, arguments, type="tertiary")
        ui.note(f"Boards are saved as you change them, with their uploads, on {place}.")
    for file in [file for file in board.files if file.key == st.session_state.get("doomed")]:
        ui.warn(f"Remove {file.label}, with the captions that you typed for its shots?")
        with st.container(horizontal=True):
            st.button("Yes, remove the file", on_click=_remove, args=(folder, file, False))
            st.button("Keep the file", on_click=state.put, args=("doomed", None))
    ui.warn(*(file.problem for file in board.files))
    if problem := background.looking_problems.get(folder):
        ui.warn(problem, "You can type what each shot shows.")
        st.button("Try again", on_click=_retry, args=(folder,))
    if board.files and not has_extra("neural"):
        ui.note(
            f"Type what each shot shows. {how_to_add('neural', 'Reading pictures')}", tone="verdict"
        )
    if is_busy(opened):
        _follow(folder, _progress(folder, board))


def _retry(folder: BoardFolder) -> None:
    background.looking_problems.pop(folder, None)


def _remove(folder: BoardFolder, file: SavedFile, asks: bool) -> None:
    state.put("doomed", file.key if asks else None)
    if asks:
        return
    with suppress(UserError):  # The board is gone already, which the page then says.
        folder.remove_file(file.key)


def is_busy(opened: Opened) -> bool:
    """Whether some of its files are still being cut or looked at."""
    _, waiting, uncut = _progress(opened.folder, opened.board)
    return bool(waiting or uncut)


def _progress(folder: BoardFolder, board: SavedBoard) -> tuple[int, int, int]:
    """How many shots are from files, how many of those wait, and how many files are uncut."""
    shots = sum(bool(shot.file) for shot in board.shots)
    return shots, len(background.awaited(folder, board)), sum(not f.is_cut for f in board.files)


@st.fragment(run_every=POLL_SECONDS)
def _follow(folder: BoardFolder, seen: tuple[int, int, int]) -> None:
    background.keep_going(folder)
    if st.session_state.get("drawn_whole") and (
        not folder.exists or _progress(folder, folder.read()) != seen
    ):
        st.rerun()
    shots, waiting, uncut = seen
    st.progress(1 - waiting / shots if shots else 0)
    if uncut:
        ui.note(f"Cutting into shots: {shots} so far.")
    elif waiting < shots:
        ui.note(f"Looked at {shots - waiting} of {shots} shots.")
    else:
        ui.note("Loading the picture model. The first time, this downloads 0.8 GB.")
