"""The one reader of tables. Every cell comes back as text, under its row number in the file."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from core.errors import Remedy, UserError
from core.limits import MAX_FILE_MB, check_rows, check_size
from core.tables.cells import MISSING, Rows, as_cell, filled_sample, is_code, is_number
from core.tables.choices import Choices
from core.tables.decoding import read_text
from core.tables.delimited import split_rows
from core.tables.headers import TITLE_ROWS, find_header
from core.tables.records import json_records, parquet_records
from core.tables.sheets import sheet_rows

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame
    has_header: bool = True
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    """How the file was read, where the user should know."""
    path: Path | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def texts(self, column: str) -> list[str]:
        """The cells of one column."""
        return self.cells[column].tolist()


def read_table(
    path: Path, choices: Choices = Choices(), max_mb: int = MAX_FILE_MB, option: str = "--sheet"
) -> Table:
    """Reads any format of `SUFFIXES`. `option` is how the user chooses this file's sheet."""
    check_file(path, max_mb)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} is not a table. Save it as one of: {', '.join(SUFFIXES)}.")
    try:
        if suffix == ".parquet":
            table, notes = from_records(path.name, parquet_records(path, max_mb)), list[str]()
        elif suffix == ".xlsx":
            rows, sheet = sheet_rows(path, choices.sheet, max_mb, option)
            table, notes = _from_rows(path, rows, choices), [f"Read the sheet '{sheet}'."]
        else:
            text, notes = read_text(path, choices.encoding)
            table = _from_text(path, text, choices)
    except (json.JSONDecodeError, RecursionError, pa.ArrowException) as error:
        raise UserError(
            f"{path.name} is not a valid {suffix} table ({error}). Save it again."
        ) from error
    return replace(table, notes=notes + table.notes, path=path)


def check_file(path: Path, max_mb: int = MAX_FILE_MB) -> None:
    """Refuses a file that is missing or too large."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    check_size(path.name, path.stat().st_size, max_mb)


def is_users_file(path: Path) -> bool:
    """False for what macOS and Office leave beside a user's files."""
    return not path.name.startswith((".", "~$")) and "__MACOSX" not in path.parts


def from_records(name: str, records: list[Any]) -> Table:
    """A table of JSON or Parquet records. One that is not an object is a single cell."""
    check_rows(name, len(records))
    has_header = any(isinstance(record, dict) for record in records)
    records = [record if isinstance(record, dict) else {"text": record} for record in records]
    header = list(dict.fromkeys(key for record in records for key in record))
    rows = {
        number: [as_cell(record.get(key)) for key in header]
        for number, record in enumerate(records, 1)
    }
    return Table(name, _frame(name, list(map(str, header)), rows), has_header)


def from_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame as the reader would give it. Rows are numbered from 1."""
    name = "the DataFrame"
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    rows = {number: list(map(as_cell, row)) for number, row in enumerate(values, 1)}
    return Table(name, _frame(name, list(map(str, frame.columns)), rows))


def _from_text(path: Path, text: str, choices: Choices) -> Table:
    if "json" in path.suffix.lower():
        return from_records(path.name, json_records(path, text, choices.column_names))
    check_rows(path.name, max(text.count("\n"), text.count("\r")) - 1)
    rows, separator = split_rows(path.name, text, choices.column_names, _is_plain(path))
    return _from_rows(path, rows, choices, separator)


def _is_plain(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


def _from_rows(path: Path, rows: Rows, choices: Choices, separator: str = "") -> Table:
    start = find_header(path.name, rows, choices.column_names, choices.header, _is_plain(path))
    filled = {number: row for number, row in rows.items() if any(row)}
    if start is None:
        width = max(map(len, filled.values()), default=0)
        cells = _frame(path.name, [""] * width, filled)
        return Table(path.name, cells, False, separator)

    header, notes = rows[start], []
    if start > min(filled):
        notes.append(f"The header of {path.name} is row {start}; the rows above it are a title.")
    # Qualtrics repeats its header as questions, and then as import ids.
    for number in [number for number in filled if number > start][:2]:
        if any(cell.startswith('{"ImportId"') for cell in rows[number]):
            notes.append(f"Rows {start + 1} to {number} of {path.name} belong to its header.")
            start = number
    # Under a lone header, an empty cell is a row with no caption. Elsewhere it is spacing.
    kept, end = rows if len(header) == 1 else filled, max(filled)
    body = {n: row for n, row in kept.items() if start < n <= end and row != header}
    cells = _frame(path.name, header, body, separator)
    if choices.header is None:
        _check_one_header(path.name, cells)
    return Table(path.name, cells, True, separator, notes)


def _check_one_header(name: str, cells: pd.DataFrame) -> None:
    """Survey tools put a second row of labels under the first."""
    first, rest = cells.iloc[0], cells.iloc[1 : 5 * TITLE_ROWS]
    samples = {column: filled_sample(rest[column]) for column in cells.columns}
    numeric = [
        c for c, sample in samples.items() if len(sample) > 1 and all(map(is_number, sample))
    ]
    has_label = any(first[column].casefold() not in MISSING for column in numeric)
    if has_label and not any(map(is_code, first)):
        raise UserError(
            f"In {name}, row {cells.index[0]} has text where the other rows have numbers, so it "
            "may be a second header.",
            Remedy("Delete it, or keep it as data", "--header"),
        )


def _frame(name: str, header: list[str], rows: Rows, separator: str = "") -> pd.DataFrame:
    """Leaves out columns with neither a name nor a cell."""
    width = len(header)
    for number, row in rows.items():
        if any(row[width:]):
            raise UserError(
                f"{name}, row {number} has {len(row)} cells and the header has {width}. "
                f"Put cells that hold '{separator}' in double quotes."
            )
    if not any(map(any, rows.values())):
        raise UserError(f"{name} has no rows of data. Check that it is the right file.")
    uses = Counter(header)
    names = [
        given.strip() if given and uses[given] == 1 else f"{given} column {number}".strip()
        for number, given in enumerate(header, 1)
    ]
    padded = [row[:width] + [""] * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, list(rows), names, dtype=object)
    return cells[[n for n, given in zip(names, header, strict=True) if given or cells[n].any()]]
