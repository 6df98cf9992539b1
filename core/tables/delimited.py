"""Parses CSV, TSV, a Markdown table or plain lines into a grid of cells, for `reader`."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import pandas as pd

from core.errors import UserError
from core.limits import MAX_FILE_MB
from core.tables.cells import is_code, is_location, is_number, mostly
from core.tables.choices import SEPARATORS, Choices
from core.tables.headers import SAMPLE_ROWS, count_known
from core.tables.markdown import markdown_tables
from core.tables.records import padded_grid

ROW_NAMES = "row name"
_CELL = r'("[^"]*"|[-+\d.eE]+|NA)'
_QUOTED_CELLS = re.compile(rf"(?=.*\"){_CELL}( {_CELL})+\s*")
csv.field_size_limit(MAX_FILE_MB * 1_000_000)


def text_grid(name: str, text: str, choices: Choices, plain: bool, max_mb: int) -> pd.DataFrame:
    """Returns the cells by line number, with None past a row's end.

    A `plain` list has no quoting.
    """
    lines = re.split(r"\r\n?|\n", text)
    given = choices.separator
    if not given and len(drawn := markdown_tables(lines[: 10 * SAMPLE_ROWS])) == 1:
        drawn = markdown_tables(lines)
        return padded_grid(
            name, {number: row for one in drawn for number, row in one.items()}, max_mb
        )
    if hint := re.fullmatch(r"sep=(.)", lines[0], re.IGNORECASE):  # Excel's own
        lines[0], given = "", given or hint[1]
    given = given or _find_separator(lines, choices.column_names)
    separator = SEPARATORS.get(given.lower().replace("\\t", "tab"), given)
    if len(separator) != 1:
        raise UserError(f"'{given}' is not a separator. Give one of: {', '.join(SEPARATORS)}.")
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    rows: Mapping[int, Sequence[str]]
    if separator == " " and '"' not in text[:1000]:
        rows = _split_on_spaces({number: line.split() for number, line in filled})
    elif separator == "\0" and plain:
        rows = {number: [line] for number, line in filled}
    else:
        rows = dict(_records(lines, separator))
    return padded_grid(name, _with_row_names(rows), max_mb)


def _with_row_names(rows: Mapping[int, Sequence[str]]) -> Mapping[int, Sequence[str]]:
    """Adds a header cell for R's row names, if the rows have them.

    R gives its column of row names no header, so every other row has one more cell.
    """
    filled = (number for number, row in rows.items() if row)
    header = next(filled, 0)
    width = len(rows.get(header, ()))
    names = [
        rows[number][0] if len(rows[number]) == width + 1 else ""
        for number in islice(filled, SAMPLE_ROWS)
    ]
    is_named = (
        width > 1 and len(names) > 1 and all(map(is_code, names)) and len(set(names)) == len(names)
    )
    if is_named and all(rows[number][-1] for number in list(rows)[1:2]):
        return {**rows, header: [ROW_NAMES, *rows[header]]}
    return rows


def _find_separator(lines: list[str], names: Sequence[str]) -> str:
    """Returns the separator that splits most rows into the same number of cells."""
    sample = [line for line in lines[: 10 * SAMPLE_ROWS] if line.strip()][:SAMPLE_ROWS]
    joined = "\n".join(sample)
    agreeing = {}
    # In a tie the earlier one wins, since commas also appear in captions and numbers.
    for separator in "\t;|,":
        rows = [row for _, row in _records(sample, separator)]
        width = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
        even = [row for row in rows if width and len(row) == width[0][0]]
        has_codes = any(mostly(is_code, column) for column in zip(*even, strict=True))
        # In a sentence a space follows the mark, and no column of numbers or ids does.
        is_prose = joined.count(separator) == joined.count(f"{separator} ") and not has_codes
        has_names = any(count_known(row, names) > is_prose for row in rows[:1] if len(row) > 1)
        if has_names or (len(even) >= len(rows) / 2 and len(even) > 1 and not is_prose):
            agreeing[separator] = has_names, len(even)
    # As R's write.table does, a file may put all its text in quotation marks.
    if not agreeing and len(sample) > 1 and all(_QUOTED_CELLS.fullmatch(line) for line in sample):
        return " "
    body = [line.split() for line in sample[1:]]
    is_spaced = all(
        len(words) > 1 and (is_location(words[0]) or mostly(is_code, words)) for words in body
    )
    return max(agreeing, key=agreeing.__getitem__, default=" " if body and is_spaced else "\0")


def _split_on_spaces(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """Joins words into cells, for a table that is separated by spaces.

    In lines such as `0001.jpg A dog runs 0.81`, the words in the middle are one cell.
    """
    body = list(rows.values())[1:]
    if all(len(words) == len(body[0]) and mostly(is_code, words) for words in body):
        return rows
    first = int(mostly(is_code, (words[0] for words in body)))
    last = int(mostly(is_number, (words[-1] for words in body)))
    return {
        number: [*row[:first], " ".join(row[first : len(row) - last]), *row[len(row) - last :]]
        for number, row in rows.items()
    }


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, Sequence[str]]]:
    """Yields each record's line number and cells.

    Quotation marks that do not enclose a cell are text, so that they swallow no rows.
    """
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[at].rstrip(" ") + "\n" for at in range(done, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if row:  # Trials repeat their cells, which then take memory once.
                    yield done + 1, tuple(map(sys.intern, row))
                done = start + reader.line_num
        except csv.Error:
            yield done + 1, lines[done].split(separator)
            done += 1
