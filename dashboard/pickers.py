"""Controls for how a table is read: the page's form of the command line's table options."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from core.errors import UserError
from core.tables.choices import NONE, Choices
from core.tables.decoding import ENCODINGS
from core.tables.delimited import SEPARATORS
from core.tables.reader import Table, read_table
from core.tables.sheets import WORKBOOKS, visible_sheets
from core.tables.values import DECIMALS
from dashboard import store

AUTOMATIC = "automatic"
HEADERS = {"has a header": True, "has no header": False}
PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 100
READING, STUDY = "How the file is read", "Several targets, viewers, trials and splits"
# Most files need none of these controls, so they are folded away until a question names one.
FOLDED = {
    READING: "--sheet --header --encoding --separator --decimal --missing --skip-rows".split(),
    STUDY: [
        *(f"--{role}-column" for role in ("participant", "repeat", "viewers", "split")),
        "--score-labels",
        "--score-range",
    ],
}


def folded(title: str) -> Any:
    """A fold of `FOLDED`."""
    return st.expander(title, st.session_state.get(f"asked {title}", False))


@contextmanager
def asking() -> Iterator[None]:
    """Opens the folds that hold the answers to a question."""
    try:
        yield
    except UserError as error:
        named = {remedy.option for remedy in error.remedies}
        folds = [f"asked {title}" for title, options in FOLDED.items() if named & set(options)]
        if not all(map(st.session_state.get, folds)):
            st.session_state.update(dict.fromkeys(folds, True))
            st.rerun()
        raise


def choose_reading(path: Path) -> Choices:
    """How a file becomes cells and numbers. The choices belong to this file, and end with it."""
    with folded(READING):
        first, second = st.columns(4), st.columns(4)
        with first[0]:
            sheet = choose_sheet("Sheet", path)
        header = pick(first[1], "Header", path, list(HEADERS))
        return Choices(
            sheet=sheet,
            header=HEADERS[header] if header else None,
            encoding=pick(first[2], "Encoding", path, ENCODINGS, any_text=True),
            separator=pick(first[3], "Separator", path, list(SEPARATORS), any_text=True),
            decimal=pick(second[0], "Decimal mark", path, list(DECIMALS)),
            missing=pick_several(second[1], "Missing codes", path, [NONE, "-99", "-1"], True),
            skip_rows=pick_several(second[2], "Rows to leave out", path, [NONE], True),
        )


def pick(
    place: Any, label: str, path: Path, options: Sequence[str], any_text: bool = False
) -> str | None:
    """One answer about this file, or None to leave it to the reader."""
    chosen: str | None = place.selectbox(
        label, options, None, placeholder=AUTOMATIC, accept_new_options=any_text, **_of(label, path)
    )
    return chosen


def pick_several(
    place: Any, label: str, path: Path, options: Sequence[str], any_text: bool = False
) -> tuple[str, ...] | None:
    """Any number of answers about this file, in the order in which they were given."""
    hint = "type or choose" if any_text else "choose"
    chosen = place.multiselect(
        label, options, placeholder=hint, accept_new_options=any_text, **_of(label, path)
    )
    return tuple(chosen) or None


def _of(label: str, path: Path) -> dict[str, Any]:
    return {"key": f"{label} {path}", "persist_state": "session"}


def choose_sheet(label: str, path: Path) -> str | None:
    """Offers a workbook's sheets. None if there is one only, or none is chosen yet."""
    sheets = _sheets(path, path.stat().st_mtime_ns)
    several = len(sheets) > 1
    return st.selectbox(
        label,
        sheets if several else [],
        index=None,
        placeholder="Choose a sheet" if several else "only one",
        disabled=not several,
        **_of(label, path),
    )


def choose_column(
    label: str, path: Path, table: Table, find: Callable[[], str | None], optional: bool = False
) -> str | None:
    """Offers the reader's own choice where it has one. None means that the user must choose."""
    try:
        suggested = find() or NONE
    except UserError:
        suggested = None
    options = list(
        dict.fromkeys([*filter(None, [suggested]), *table.columns, *([NONE] if optional else [])])
    )
    # A default set through the session would be lost with a run that the next click cuts short.
    index, key = None if suggested is None else 0, f"{label} {path} {options} {suggested}"
    return st.selectbox(label, options, index, placeholder="Choose a column", key=key)


def with_text_column(choices: Choices, table: Table, chosen: str) -> Choices:
    """`choices` with the caption column. A numbered series is left for the reader to find."""
    return replace(choices, text_column=chosen if chosen in table.columns else None)


def preview(path: Path, choices: Choices) -> Table:
    """Shows the table's first rows, and returns all of it."""
    table = read(path, choices)
    st.dataframe(table.cells.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS])
    return table


def read(path: Path, choices: Choices, part: str = "") -> Table:
    """Reads a table once for each version of the file."""
    return _table(path, path.stat().st_mtime_ns, choices, part)


@store.cached
def _table(path: Path, version: int, choices: Choices, part: str) -> Table:  # noqa: ARG001
    return read_table(path, choices, part)


@store.cached
def _sheets(path: Path, version: int) -> list[str]:  # noqa: ARG001 - part of the key
    return visible_sheets(path) if path.suffix.lower() in WORKBOOKS else []
