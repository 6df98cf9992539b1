"""A script's split into shots, for the user to check and edit before it is scored."""

import math
import re
from collections.abc import Mapping

import msgspec
import streamlit as st

from core.boards.saved_board import SavedBoard, SavedShot, ScriptToCheck
from core.digests import digest
from core.errors import counted
from core.storyboard.board import doubt_sentence
from core.storyboard.scripts.labels import NO_LABEL
from core.storyboard.scripts.script import Lines, Script
from dashboard import controls, ui
from dashboard.views.score.compare import split_captions
from dashboard.views.storyboard.opened import Opened

Rows = list[dict[str, str]]
SEEN, UNSEEN = "Seen", "Unseen"
UNSCORED, FILM = "Unscored", "Film"
PAGE, WIDTHS = 15, (1, 6, 4, 1.4)


def add_script(board: SavedBoard, script: Script) -> None:
    """Adds a script to the board.

    A plain list goes straight onto the board. Anything else waits to be checked.
    """
    if script.is_plain_list:
        _add_rows(board, _rows_of(script.split({})), _doubted(script, {}))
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
        ui.say(
            "Only what is seen is scored. Switch a label, or edit any cell. An empty line in "
            "a cell of seen text starts a further shot."
        )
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


def _table(opened: Opened, waiting: ScriptToCheck, script: Script) -> Rows:
    """Draws one page of the script's shots, with a box for each cell, and returns all rows."""
    rows, doubted = _current_rows(waiting, script), _doubted(script, waiting.answers)
    marked = [[line for line in _lines(row[SEEN]) if line in doubted] for row in rows]
    if count := sum(map(len, marked)):
        ui.warn(f"Marked below: {counted(count, 'line')} that may not describe what is seen.")
    pages = math.ceil(len(rows) / PAGE)
    page = st.pagination(pages, key=f"check page {waiting.key} {pages}") if pages > 1 else 1
    has_films = len({row[FILM] for row in rows}) > 1
    for column, name in zip(st.columns(WIDTHS), ("Shot", SEEN, UNSCORED), strict=False):
        column.markdown(f"**{name}**")
    for place in range((page - 1) * PAGE, min(page * PAGE, len(rows))):
        row = rows[place]
        number = sum(one[FILM] == row[FILM] for one in rows[: place + 1])
        label, seen, unscored, buttons = st.columns(WIDTHS)
        with label:
            ui.say(f"{row[FILM]}, {number}" if has_films else str(number))
        for column, name in ((seen, SEEN), (unscored, UNSCORED)):
            # With its text in its key, the box follows other edits and other tabs. With the
            # number of rows, an edit that only adds a row replaces the box too.
            key = f"cell {waiting.key} {place} {name} {digest(row[name], len(rows))}"
            column.text_area(
                f"{name} in shot {number}",
                row[name],
                "content",
                key=key,
                on_change=_edit,
                args=(opened, waiting.key, place, name, key, row[name]),
                label_visibility="collapsed",
            )
        with seen:
            ui.warn(*map(doubt_sentence, marked[place]))
        key = f"join {waiting.key} {place} {len(rows)}"
        arguments = _join, waiting.key, place, len(rows)
        is_first = number == 1
        buttons.button(
            "Join to above", key, None, opened.change, arguments, type="tertiary", disabled=is_first
        )
    return rows


def _editable_rows(board: SavedBoard, script_key: str) -> Rows:
    """Returns the stored rows of a waiting script. Empty if it no longer waits."""
    for waiting in (one for one in board.to_check if one.key == script_key):
        waiting.rows = _current_rows(waiting, msgspec.convert(waiting.script, Script))
        return waiting.rows
    return []


def _edit(opened: Opened, script_key: str, place: int, name: str, box: str, before: str) -> None:
    typed = st.session_state[box].strip()
    first, *further = re.split(r"\n\s*\n", typed) if name == SEEN else [typed]
    with opened.changing() as board:
        rows = _editable_rows(board, script_key)
        for row in rows[place : place + 1]:
            row[name] = first
            rows[place + 1 : place + 1] = [row | {SEEN: text, UNSCORED: ""} for text in further]
    st.session_state[box] = before  # If this text comes back, so does its key.


def _join(board: SavedBoard, script_key: str, place: int, count: int) -> None:
    """Joins a row to the one above it, unless an earlier click has changed the rows."""
    rows = _editable_rows(board, script_key)
    if len(rows) == count:
        row, above = rows.pop(place), rows[place - 1]
        above |= {name: f"{above[name]}\n{row[name]}".strip() for name in (SEEN, UNSCORED)}


def _doubted(script: Script, answers: Mapping[str, bool]) -> set[str]:
    return {line for film in script.split(answers).values() for s in film for line in s.doubted}


def _lines(cell: str) -> list[str]:
    return [line.strip() for line in split_captions(cell)]


def _current_rows(waiting: ScriptToCheck, script: Script) -> Rows:
    return _rows_of(script.split(waiting.answers)) if waiting.rows is None else waiting.rows


def _rows_of(films: Mapping[str, list[Lines]]) -> Rows:
    return [
        {FILM: film, SEEN: "\n".join(lines.seen), UNSCORED: "\n".join(lines.unscored)}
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
        script = msgspec.convert(waiting.script, Script)
        _add_rows(board, _current_rows(waiting, script), _doubted(script, waiting.answers))


def _add_rows(board: SavedBoard, rows: Rows, doubted: set[str]) -> None:
    """Adds a shot for each row that is not empty. One with no film is of the film above it."""
    films = dict[str, str]()
    name = "Script"
    for row in (row for row in rows if row[SEEN] or row[UNSCORED]):
        name = row[FILM].strip() or name
        films[name] = films.get(name) or board.new_film(name)
        seen = _lines(row[SEEN])
        shot = SavedShot(text="\n".join(seen), unscored=_lines(row[UNSCORED]), film=films[name])
        shot.doubted = [line for line in seen if line in doubted]
        board.shots.append(shot)
