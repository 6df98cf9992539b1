"""The one reader of tables. Every cell comes back as text, under its row number in the file."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from core.data.headers import find_header
from core.errors import UserError
from core.limits import MAX_FILE_MB, MAX_ROWS

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
SEPARATORS = "\t;,|"
# In order of trust: text that is valid UTF-8 is almost never anything else.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Joins the items of a JSON or Parquet list inside one cell.
LIST_SEPARATOR = "\x1f"

Rows = dict[int, list[str]]


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame
    has_header: bool = True
    separator: str = ""

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def texts(self, column: str) -> list[str]:
        return self.cells[column].tolist()


def read_table(path: Path, names: Iterable[str] = (), max_mb: int = MAX_FILE_MB) -> Table:
    """`names` are columns that the caller expects; they help to tell the header from a title."""
    check_file(path, max_mb)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} is not a table. Save it as one of: {', '.join(SUFFIXES)}.")
    try:
        if suffix == ".parquet":
            _check_rows(path, pq.read_metadata(path).num_rows)
            return _from_records(path, pq.read_table(path).to_pylist())
        if suffix == ".xlsx":
            return _from_rows(path, _sheet_rows(path), list(names))
        text = read_text(path)
        if suffix in (".json", ".jsonl", ".ndjson"):
            return _from_records(path, _json_records(path, text))
        _check_rows(path, text.count("\n") - 1)
        rows, separator = _text_rows(path, text, list(names))
        return _from_rows(path, rows, list(names), separator)
    except (json.JSONDecodeError, pa.ArrowException, CalamineError) as error:
        raise UserError(
            f"{path.name} is not a valid {suffix} file ({error}). Save it again."
        ) from error


def check_file(path: Path, max_mb: int = MAX_FILE_MB) -> None:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    if (size := path.stat().st_size / 1e6) > max_mb:
        raise UserError(f"{path.name} has {size:,.0f} MB; the limit is {max_mb:,} MB. Split it.")


def read_text(path: Path) -> str:
    readings = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1)
    if not readings:
        raise UserError(f"{path.name} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))


def _check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"{path.name} has {rows:,} rows; the limit is {MAX_ROWS:,}. Split it.")


def _cell(value: object) -> str:
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(_cell, value))
    if value is None or value != value:  # noqa: PLR0124 - NaN is the one value unequal to itself
        return ""
    # Spreadsheets hold the id 7 as 7.0.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text.encode(errors="replace").decode().strip()


def _json_records(path: Path, text: str) -> list[Any]:
    if path.suffix.lower() != ".json":
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    content = json.loads(text)
    if isinstance(content, dict):
        if len(content) == 1 and isinstance(only := next(iter(content.values())), list):
            return only
        try:
            return pd.DataFrame(content, dtype=object).to_dict("records")
        except ValueError:
            content = None
    if not isinstance(content, list):
        raise UserError(f"{path.name} holds no table. Save it as a list of objects, one a row.")
    return content


def _from_records(path: Path, records: list[Any]) -> Table:
    _check_rows(path, len(records))
    records = [record if isinstance(record, dict) else {"text": record} for record in records]
    header = list(dict.fromkeys(name for record in records for name in record))
    rows = {
        number: [_cell(record.get(name)) for name in header]
        for number, record in enumerate(records, 1)
    }
    return _table(path, header, rows)


def _sheet_rows(path: Path) -> Rows:
    with CalamineWorkbook.from_path(path) as book:
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
        filled = [sheet for sheet in sheets if sheet.height]
        if len(filled) > 1:
            raise UserError(
                f"{path.name} has data on several sheets ({', '.join(s.name for s in filled)}). "
                "Save the one that you mean as its own file."
            )
        if not filled:
            return {}
        _check_rows(path, filled[0].height - 1)
        rows = filled[0].to_python(skip_empty_area=False)
    return {number: [_cell(value) for value in row] for number, row in enumerate(rows, 1)}


def _text_rows(path: Path, text: str, names: list[str]) -> tuple[Rows, str]:
    lines = io.StringIO(text, newline=None).readlines()
    if lines and lines[0].lower().startswith("sep="):  # Excel's hint, not a row
        lines[0] = ""
    separator = _find_separator(lines, names, plain=path.suffix.lower() == ".txt")
    if not separator and path.suffix.lower() == ".txt":
        return {number: [line.strip()] for number, line in enumerate(lines, 1)}, ""
    # A table of one column has no separator, so commas in its captions are text.
    reader = csv.reader(lines, delimiter=separator or "\0", skipinitialspace=True)
    rows: Rows = {}
    start = 1
    try:
        for row in reader:
            if reader.line_num > start and lines[reader.line_num - 1].count('"') == 0:
                raise csv.Error("a quotation mark is never closed")
            rows[start], start = [cell.strip() for cell in row], reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path.name}, row {start}: {error}. Check that row's length and quotation marks."
        ) from error
    return rows, separator


def _find_separator(lines: list[str], names: list[str], plain: bool) -> str:
    """The separator that reveals a known header, else the one that splits rows most evenly."""
    sample = [line[:20_000] for line in islice(filter(str.strip, lines), 60)]
    ratings = {}
    for separator in ("", *SEPARATORS):
        try:
            rows = list(csv.reader(sample, delimiter=separator or "\0", skipinitialspace=True))
        except csv.Error:
            continue
        if not rows:
            return ""
        width, count = Counter(map(len, rows)).most_common(1)[0]
        header = find_header(rows, names)
        if header is not None and header.known and (len(rows[header.row]) > 1 or not separator):
            ratings[separator] = (1, float(header.known))
        elif separator and width > 1 and not plain and count > len(rows) / 2:
            ratings[separator] = (0, count / len(rows))
    return max(ratings, key=lambda separator: ratings[separator], default="")


def _from_rows(path: Path, rows: Rows, names: list[str], separator: str = "") -> Table:
    rows = {number: row for number, row in rows.items() if any(row)}
    numbers = list(rows)
    header = find_header([rows[number] for number in numbers[:60]], names)
    if header and header.row and not separator and path.suffix.lower() == ".txt":
        header = None  # Lines above it would be captions, not a title.
    if header is None:
        width = max(map(len, rows.values()), default=0)
        columns = [f"column {index + 1}" for index in range(width)]
        return _table(path, columns, rows, separator, has_header=False)
    columns = rows[numbers[header.row]]
    body = {number: rows[number] for number in numbers[header.row + 1 :] if rows[number] != columns}
    return _table(path, columns, body, separator)


def _table(
    path: Path, header: list[str], rows: Rows, separator: str = "", has_header: bool = True
) -> Table:
    width = len(header)
    for number, row in rows.items():
        if any(row[width:]):
            raise UserError(
                f"{path.name}, row {number} has {len(row)} cells and the header has {width}. "
                f"Put cells that hold '{separator}' in double quotes."
            )
    rows = {n: row[:width] + [""] * (width - len(row)) for n, row in rows.items() if any(row)}
    if not rows:
        raise UserError(f"{path.name} has no rows of data. Check that it is the right file.")
    uses = Counter(header)
    names = [
        name.strip() if name and uses[name] == 1 else f"{name} column {index + 1}".strip()
        for index, name in enumerate(header)
    ]
    cells = pd.DataFrame(list(rows.values()), list(rows), names, dtype=object)
    used = [name for name, given in zip(names, header, strict=True) if given or cells[name].any()]
    if not has_header:
        used = [name for name in used if cells[name].any()]
    return Table(path.name, cells[used], has_header, separator)
