"""A script's split into shots, for the user to check and edit before it is scored."""

from collections.abc import Mapping

import msgspec
import pandas as pd
import streamlit as st

from core.digests import digest
from core.errors import counted
from core.store.saved_board import SavedBoard, SavedShot, ScriptToCheck
from core.storyboard.scripts.labels import NO_LABEL
from core.storyboard.scripts.script import Lines, Script
from dashboard import controls, ui
from dashboard.views.score.compare import split_captions
from dashboard.views.storyboard.opened import Opened

Rows = list[dict[str, str]]
COLUMNS = ["Film", "Seen", "Unscored"]
SEEN, UNSEEN = "Seen", "Unseen"
# Parts the unscored lines in a cell of the table, which shows one line.
BETWEEN = " ¶ "


def add_script(board: SavedBoard, script: Script) -> None:
    """Adds a script to the board.

    A plain list goes straight onto the board. Anything else waits to be checked.
    """
    if script.is_plain_list:
        _add_rows(board, _rows_of(script.split({})))
    else:
        board.to_check.append(ScriptToCheck(msgspec.to_builtins(script)))


def show(opened: Opened) -> None:
    """Draws the first script that waits: a switch for each label, and the table of its shots."""
    if not opened.board.to_check:
        return
    waiting = opened.board.to_check[0]
    script = msgspec.convert(waiting.script, Script)
    doubts = script.doubts(waiting.answers)
    with st.container(border=True):
        ui.heading(f"Check how {script.source} is split")
        ui.say("Only what is seen is scored. Switch a label, or edit any cell of the table.")
        _switches(opened, waiting, script)
        if doubts:
            ui.warn(f"It is not clear whether these describe the picture: {', '.join(doubts)}.")
        rows = _table(opened, waiting, script)
        with st.container(horizontal=True):
            label = f"Score {counted(len(rows), 'shot')}"
            is_off = bool(doubts) or not rows
            st.button(
                label,
                f"accept {waiting.key}",
                None,
                opened.change,
                (_accept, waiting.key),
                type="primary",
                disabled=is_off,
            )
            st.button(
                "Discard", f"discard {waiting.key}", None, opened.change, (_take, waiting.key)
            )


def _switches(opened: Opened, waiting: ScriptToCheck, script: Script) -> None:
    """Draws a switch for each label of a script, which says whether its text is seen."""
    settled = script.defaults | waiting.answers
    with st.container(horizontal=True, gap="medium"):
        for label, example in script.examples().items():
            key = f"label {waiting.key} {digest(label)}"
            is_seen = settled.get(label)
            st.segmented_control(
                "Lines with no label" if label == NO_LABEL else controls.as_label(label),
                [SEEN, UNSEEN],
                default=None if is_seen is None else SEEN if is_seen else UNSEEN,
                required=True,
                key=key,
                help=controls.as_label(example[:200]),
                on_change=_answer,
                args=(opened, waiting.key, label, key),
            )
    ui.note("A switch splits the script anew, without your edits." if waiting.rows else "")


def _answer(opened: Opened, script_key: str, label: str, switch: str) -> None:
    with opened.changing() as board:
        for waiting in (one for one in board.to_check if one.key == script_key):
            waiting.answers[label], waiting.rows = st.session_state[switch] == SEEN, None
    st.session_state["switches"] = st.session_state.get("switches", 0) + 1


def _table(opened: Opened, waiting: ScriptToCheck, script: Script) -> Rows:
    """Draws the editor of a script's split, and returns its rows.

    The editor's edits refer to its first rows, so those stay fixed while it is drawn.
    """
    rows = _current_rows(waiting, script)
    key = f"split {waiting.key} {digest(waiting.answers)} {st.session_state.get('switches', 0)}"
    if key not in st.session_state:
        st.session_state["split_rows"] = rows
    first = st.session_state["split_rows"]
    table = pd.DataFrame(first, columns=COLUMNS, dtype=str)
    table.insert(1, "Shot", table.groupby("Film").cumcount() + 1)
    wide = st.column_config.TextColumn(width="large")
    st.data_editor(
        table,
        key=key,
        hide_index=True,
        num_rows="dynamic",
        disabled=["Shot"],
        column_config={"Seen": wide, "Unscored": wide},
        on_change=_edit,
        args=(opened, waiting.key, first, key),
    )
    return rows


def _edit(opened: Opened, script_key: str, first: Rows, editor: str) -> None:
    edits = st.session_state[editor]
    kept = [
        row | edits["edited_rows"].get(place, {})
        for place, row in enumerate(first)
        if place not in edits["deleted_rows"]
    ]
    rows = [{name: row.get(name) or "" for name in COLUMNS} for row in kept + edits["added_rows"]]
    with opened.changing() as board:
        for waiting in (one for one in board.to_check if one.key == script_key):
            waiting.rows = [row for row in rows if row["Seen"] or row["Unscored"]]


def _current_rows(waiting: ScriptToCheck, script: Script) -> Rows:
    return _rows_of(script.split(waiting.answers)) if waiting.rows is None else waiting.rows


def _rows_of(films: Mapping[str, list[Lines]]) -> Rows:
    return [
        {"Film": film, "Seen": BETWEEN.join(lines.seen), "Unscored": BETWEEN.join(lines.unscored)}
        for film, shots in films.items()
        for lines in shots
    ]


def _take(board: SavedBoard, script_key: str) -> ScriptToCheck | None:
    """Takes a script off the list. None if an earlier click did."""
    waiting = next((one for one in board.to_check if one.key == script_key), None)
    board.to_check = [one for one in board.to_check if one is not waiting]
    return waiting


def _accept(board: SavedBoard, script_key: str) -> None:
    if waiting := _take(board, script_key):
        _add_rows(board, _current_rows(waiting, msgspec.convert(waiting.script, Script)))


def _add_rows(board: SavedBoard, rows: Rows) -> None:
    """Adds a shot for each row. A row with no film is of the film above it."""
    names = dict[str, str]()
    film = "Script"
    for row in rows:
        film = row["Film"].strip() or film
        names.setdefault(film, board.free_name(film))
        seen, unscored = (
            split_captions(row[c].replace(BETWEEN.strip(), "\n")) for c in COLUMNS[1:]
        )
        text = "\n".join(line.strip() for line in seen)
        board.shots.append(
            SavedShot(text=text, unscored=[u.strip() for u in unscored], film=names[film])
        )
