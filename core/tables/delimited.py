"""From CSV, TSV or plain lines to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from core.errors import UserError
from core.limits import MAX_FILE_MB
from core.tables.cells import Rows, is_code, is_location, is_number, mostly
from core.tables.headers import TITLE_ROWS, count_known

SEPARATORS = "\t;,|"
SAMPLE_LINES = 60
# csv needs some delimiter to undo the quoting of a table with one column.
_NO_SEPARATOR = "\0"
_DECIMAL = re.compile(r"-?\d*\.\d+")

csv.field_size_limit(MAX_FILE_MB * 1_000_000)


def split_rows(name: str, text: str, names: Sequence[str], plain: bool) -> tuple[Rows, str]:
    """The rows and their separator. A `plain` file is a list of lines unless clearly a table."""
    lines = io.StringIO(text, newline=None).readlines()
    if lines and (hint := re.fullmatch(r"sep=(.)\n", lines[0], re.IGNORECASE)):  # Excel's own
        lines[0], separator = "", hint[1]
    else:
        separator = _find_separator(lines, names, plain)
    if separator:
        return _parse(name, lines, separator), separator
    stripped = {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()}
    if spaced := _split_on_spaces(stripped, names):
        return spaced, " "
    if not plain and _is_quoted_properly(lines, _NO_SEPARATOR):
        return _parse(name, lines, _NO_SEPARATOR), ""
    return {number: [line] for number, line in stripped.items()}, ""


def _find_separator(lines: list[str], names: Sequence[str], plain: bool) -> str:
    """The separator that reveals a known header, else the one that splits rows most evenly."""
    sample = [line for line in lines[: 10 * SAMPLE_LINES] if line.strip()][:SAMPLE_LINES]
    ratings = {}
    for separator in SEPARATORS:
        rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
        if not rows:
            return ""
        width, count = Counter(map(len, rows)).most_common(1)[0]
        even = [row for row in rows if len(row) == width > 1]
        wide = [row for row in rows[:TITLE_ROWS] if len(row) > 1]
        known = max((count_known(row, names) for row in wide), default=0)
        has_numbers = any(mostly(is_number, column) for column in zip(*even, strict=True))
        # In prose, a space follows the commas.
        joined = "".join(sample)
        is_prose = plain or joined.count(separator) == joined.count(f"{separator} ")
        if separator != "\t" and is_prose and not has_numbers:
            known = count_known(rows[0], names) if len(even) == len(rows) else 0
            even = []
        if known or len(even) > len(rows) / 2:
            ratings[separator] = known, count
    return max(ratings, key=ratings.__getitem__, default="")


def _split_on_spaces(lines: dict[int, str], names: Sequence[str]) -> Rows | None:
    """Lines such as `0001.jpg 0.81`, `0001.jpg A dog runs` or `A dog runs 0.81`."""
    words = {number: line.split() for number, line in lines.items()}
    body = list(words.values())
    if body and count_known(body[0], names) == len(body[0]) > 1:
        body = body[1:]
    if len(body) < 2 or min(map(len, body)) < 2:
        return None
    if all(is_code(row[0]) and all(map(is_number, row[1:])) for row in body):
        return words
    first = 1 if all(is_location(row[0]) for row in body) else 0
    last = 1 if all(_DECIMAL.fullmatch(row[-1]) for row in body) else 0
    if not (first or last):
        return None
    return {
        number: [*row[:first], " ".join(row[first : len(row) - last]), *row[len(row) - last :]]
        for number, row in words.items()
    }


def _is_quoted_properly(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _parse(name: str, lines: list[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: Rows = {}
    start = 1
    for row in reader:
        # A stray quotation mark would swallow the rows below it.
        spanned = lines[start - 1 : reader.line_num]
        if len(spanned) > 1 and not _is_quoted_properly(spanned, separator):
            raise UserError(
                f"{name}, row {start}: a quotation mark is never closed. Close it, or remove it."
            )
        if "".join(spanned).strip():
            rows[start] = [cell.strip() for cell in row]
        start = reader.line_num + 1
    return rows
