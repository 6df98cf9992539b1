"""The Storyboard page's controls that name a board, and add files, scripts or typed shots to it.

It also removes files, undoes a removal, and starts and follows the cutting of uploads into shots.
"""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.boards.folder import BoardFolder
from core.boards.saved_board import SavedBoard, SavedShot
from core.data.clips import is_media_name
from core.errors import UserError, has_extra, how_to_add
from core.files import MEDIA_SUFFIXES
from core.render.report import DEFAULT_TITLE
from core.storyboard.reading import PICTURES, TYPED, film_name
from core.storyboard.scripts.files import REFUSED, SCRIPT_SUFFIXES, read_script, script_in_text
from dashboard import access, controls, stale_clicks, ui, uploads
from dashboard.reports import MAX_TITLE
from dashboard.views.score.compare import split_captions
from dashboard.views.storyboard import background, board_list, script_check
from dashboard.views.storyboard.opened import NEW, Opened, open_board

MAX_FILES = 60
MAX_TYPED = 20_000
POLL_SECONDS = 0.7


def show(opened: Opened) -> None:
    """Draws the title, the list of boards, and the two ways to add shots."""
    stale_clicks.draw_token("addition")
    left, right = st.columns([2, 3], gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            key = f"title {opened.folder.id} {opened.board.title}"
            st.text_input(
                "Board and report title",
                opened.board.title,
                MAX_TITLE,
                key,
                on_change=_retitle,
                args=(opened, key),
                placeholder=DEFAULT_TITLE,
            )
            st.button("New board", on_click=open_board, args=(NEW,))
        # Its key never changes: a new one would drop a file that is still on its way.
        st.file_uploader(
            "Drop in clips, pictures or scripts",
            [*MEDIA_SUFFIXES, *SCRIPT_SUFFIXES, *REFUSED],
            True,
            "drop",
            on_change=_take,
            args=(opened,),
        )
    with right:
        st.text_area(
            "Or type one shot a line, or paste a script",
            height=90,
            key="new_shots",
            on_change=_add_typed,
            args=(opened,),
            placeholder="What does each shot show? Ctrl+Enter, or a click outside, adds them.",
        )
        board_list.show()
    ui.warn(st.session_state.pop("board_news", ""))
    _notices(opened)
    _files(opened)
    script_check.show(opened)


def _retitle(opened: Opened, key: str) -> None:
    with opened.changing(replaces_example=True) as board:
        board.title = st.session_state[key].strip()


def _add_typed(opened: Opened) -> None:
    """Adds the typed shots or script to the board, or says why it cannot."""
    typed = st.session_state["new_shots"]
    try:
        if len(typed) > MAX_TYPED:
            raise UserError(
                f"This text has {len(typed):,} characters, and the box takes {MAX_TYPED:,}. "
                "Nothing was added. Save it as a file, and drop that in."
            )
        script = script_in_text(typed, "the pasted text", TYPED)
    except UserError as error:
        st.session_state["board_news"] = error.cause
        return
    # The next click sends the text again if the browser has not yet emptied the box.
    if script.examples() and stale_clicks.is_first_time(st.session_state["addition"], typed):
        with opened.changing(replaces_example=True) as board:
            last = board.shots[-1] if board.shots else None
            if last and not last.file and script.is_plain_list and len(split_captions(typed)) == 1:
                board.shots.append(SavedShot(text=typed.strip(), film=last.film))
            else:
                script_check.add_script(board, script)
    elif typed.strip() and not script.examples():
        st.session_state["board_news"] = "That holds nothing to score. Say what is seen."
        return
    st.session_state["new_shots"] = ""
    stale_clicks.renew_token("addition")


def _take(opened: Opened) -> None:
    """Adds each dropped file to the board once."""
    dropped = [one for one in st.session_state["drop"] if stale_clicks.is_first_time(one.file_id)]
    if not dropped:
        return
    if len(opened.board.files) + len(dropped) > MAX_FILES:
        st.session_state["board_news"] = (
            f"A board holds up to {MAX_FILES} files. For more, use `memlens score`."
        )
        return
    with opened.changing(replaces_example=True) as board:
        films = {PICTURES: board.new_film(PICTURES)}  # Pictures that come together are one film.
        for upload in dropped:
            try:
                _add_file(opened.folder, board, upload, films)
            except UserError as error:
                board.notices.append(error.cause)
    background.keep_going(opened.folder)


def _add_file(
    folder: BoardFolder, board: SavedBoard, upload: UploadedFile, films: dict[str, str]
) -> None:
    name = uploads.file_name(upload)
    if not is_media_name(name):
        script = read_script(uploads.save_upload(upload))
        if not script.examples():
            raise UserError(f"{name} holds no shot.")
        script_check.add_script(board, script)
        return
    film = film_name(Path(name))
    if not folder.add_file(board, name, upload.getvalue(), films.get(film) or board.new_film(film)):
        raise UserError(f"The board already has {name}.")


def _notices(opened: Opened) -> None:
    if notices := opened.board.notices:
        ui.warn(*notices)
        st.button("Dismiss", on_click=opened.change, args=(lambda board: board.notices.clear(),))


def _files(opened: Opened) -> None:
    """Draws the board's files, its notices and the undo, and follows any work on them."""
    folder, board = opened.folder, opened.board
    place = "this server" if access.is_shared() else f"this machine, in {folder.path.parent}"
    with st.container(horizontal=True, vertical_alignment="center"):
        for removal in board.removals[-1:]:
            label = f"Undo: bring back {controls.as_label(removal.what)}"
            st.button(
                label, f"undo {removal.key}", None, opened.change, (SavedBoard.undo, removal.key)
            )
        for file in board.files:
            label = f"Remove {controls.as_label(file.label)}"
            st.button(
                label, f"drop {file.key}", None, opened.change, (_remove, file.key), type="tertiary"
            )
        ui.note(f"Boards are saved as you change them, with their uploads, on {place}.")
    ui.warn(*(file.problem for file in board.files))
    if problem := opened.progress.problem:
        ui.warn(problem, "You can type what each shot shows.")
        st.button("Try again", on_click=_retry, args=(folder,))
    if board.files and not has_extra("neural"):
        ui.note(
            f"Type what each shot shows. {how_to_add('neural', 'Reading pictures')}", tone="verdict"
        )
    if opened.progress.is_busy:
        _follow(folder, opened.progress)


def _retry(folder: BoardFolder) -> None:
    background.looking_problems.pop(folder, None)


def _remove(board: SavedBoard, key: str) -> None:
    for file in [file for file in board.files if file.key == key]:
        board.remove(file.label, [shot for shot in board.shots if shot.file == key], [file])


@st.fragment(run_every=POLL_SECONDS)
def _follow(folder: BoardFolder, seen: background.BoardProgress) -> None:
    background.keep_going(folder)
    if st.session_state.get("drawn_whole") and (
        not folder.exists or background.progress(folder, folder.read()) != seen
    ):
        st.rerun()
    shots, waiting = seen.shots, len(seen.awaited)
    st.progress(1 - waiting / shots if shots else 0)
    if seen.uncut:
        ui.note(f"Cutting into shots: {shots} so far.")
    elif waiting < shots:
        ui.note(f"Looked at {shots - waiting} of {shots} shots.")
    else:
        ui.note("Loading the picture model. The first time, this downloads 0.8 GB.")
        if st.button("Stop waiting"):
            background.looking_problems[folder] = "The picture model has not loaded yet."
            st.rerun()
