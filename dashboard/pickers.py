"""Controls for how a table is read: the page's form of the command line's table options."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.errors import UserError
from core.tables.choices import NONE, Choices
from core.tables.decoding import PRIORS
from core.tables.reader import Table, read_table
from core.tables.sheets import visible_sheets
from dashboard import store

AUTOMATIC = "automatic"
HEADERS = {"has a header": True, "has no header": False}
PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 100


def choose_reading(path: Path) -> Choices:
    """The sheet, header and encoding. The choices belong to this file, and end with it."""
    sheet_place, header_place, encoding_place = st.columns(3)
    header = header_place.selectbox(
        "Header", list(HEADERS), None, key=f"header {path}", placeholder=AUTOMATIC
    )
    encoding = encoding_place.selectbox(
        "Encoding",
        list(PRIORS),
        None,
        key=f"encoding {path}",
        placeholder=AUTOMATIC,
        accept_new_options=True,
    )
    with sheet_place:
        sheet = choose_sheet("Sheet", path)
    return Choices(sheet=sheet, header=HEADERS[header] if header else None, encoding=encoding)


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
        key=f"{label} {path}",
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


def read(path: Path, choices: Choices) -> Table:
    """Reads a table once for each version of the file."""
    return _table(path, path.stat().st_mtime_ns, choices)


@store.cached
def _table(path: Path, version: int, choices: Choices) -> Table:  # noqa: ARG001 - part of the key
    return read_table(path, choices)


@store.cached
def _sheets(path: Path, version: int) -> list[str]:  # noqa: ARG001 - part of the key
    return visible_sheets(path) if path.suffix.lower() == ".xlsx" else []
