"""Finds the tables in a script's text: Markdown's, or columns set apart by tabs, bars or spaces."""

import csv
import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise, zip_longest

from core.storyboard.scripts.labels import is_visual, label_key
from core.storyboard.scripts.lines import without_markup
from core.tables.markdown import markdown_tables

Rows = list[list[str]]
MAX_NAME_WORDS = 4
_BORDER = re.compile(r"\s*\+[-=+]+\s*")


def find_tables(lines: Sequence[str]) -> list[Rows]:
    """Returns the tables that hold the script's shots, each with its header first."""
    if drawn := [list(rows.values()) for rows in markdown_tables(lines)]:
        # Beside a table of shots, another may list the client and the date.
        if of_shots := [rows for rows in drawn if _is_header(rows[0])]:
            return of_shots
        is_most = 2 * sum(map(len, drawn)) >= sum(bool(line.strip()) for line in lines)
        return [max(drawn, key=len)] if is_most else []
    for start, line in enumerate(lines):
        if start and _BORDER.fullmatch(lines[start - 1]) and _is_header(line.split("|")):
            return [_boxed(lines[start:])]
        for separator in "\t|":
            if _is_header(line.split(separator)):
                return [_delimited(lines[start:], separator)]
        if _is_header(re.split(r" {2,}", line.strip())):
            return [_aligned(lines[start:])]
    rows = _delimited(lines, "\t")
    if not rows or 2 * sum(map(_has_two_texts, rows)) < len(rows):
        return []
    has_header = all(len(cell.split()) <= 2 for cell in rows[0])
    return [rows if has_header else [[""] * max(map(len, rows)), *rows]]


def _is_header(cells: list[str]) -> bool:
    names = [name for name in map(without_markup, cells) if name]
    are_names = all(len(name.split()) <= MAX_NAME_WORDS and name[-1] != ":" for name in names)
    return len(names) > 1 and are_names and any(is_visual(label_key(name)) for name in names)


def _has_two_texts(cells: list[str]) -> bool:
    return sum(len(cell.split()) > 2 for cell in cells) > 1


def _delimited(lines: Sequence[str], separator: str) -> Rows:
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=separator)
    return [row for row in rows if any(cell.strip() for cell in row)]


def _boxed(lines: Sequence[str]) -> Rows:
    """Reads the rows of a table with drawn borders.

    In a table with drawn borders, a row is all that lies between two of them.
    """
    blocks = [block for is_row, block in _runs(lines, lambda line: "|" in line) if is_row]
    return [_joined([line.strip().strip("|").split("|") for line in block]) for block in blocks]


def _runs(lines: Sequence[str], test: Callable[[str], bool]) -> list[tuple[bool, list[str]]]:
    return [(passes, list(run)) for passes, run in groupby(lines, test)]


def _joined(lines: Rows) -> list[str]:
    """Returns one row from several lines of cells."""
    return [" ".join(" ".join(pieces).split()) for pieces in zip_longest(*lines, fillvalue="")]


def _aligned(lines: Sequence[str]) -> Rows:
    """Cuts each line under the header's names. Where empty lines part the rows, cells may wrap."""
    names = list(re.finditer(r"\S+(?: \S+)*", lines[0]))
    # A cell may start a little before its name.
    edges = [0, *((left.end() + right.start() + 1) // 2 for left, right in pairwise(names))]

    def cells(line: str) -> list[str]:
        row = [""] * len(names)
        for text in re.finditer(r"\S+(?: \S+)*", line):
            column = max(at for at, edge in enumerate(edges) if edge <= text.start())
            row[column] = f"{row[column]} {text[0]}".strip()
        return row

    body = [line for line in lines[1:] if not re.fullmatch(r"[\s=_-]*[=_-][\s=_-]*", line)]
    blocks = [block for is_row, block in _runs(body, lambda line: bool(line.strip())) if is_row]
    blocks = blocks if len(blocks) > 1 else [[line] for block in blocks for line in block]
    rows = [_joined(list(map(cells, block))) for block in blocks]
    return [[name[0] for name in names], *rows]
