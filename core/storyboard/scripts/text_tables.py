"""Finds the tables in a script's text: Markdown's, or columns set apart by tabs, bars or spaces."""

import csv
import re
from collections.abc import Sequence
from itertools import groupby, pairwise, zip_longest

from core.storyboard.scripts.labels import is_visual, label_key
from core.storyboard.scripts.lines import without_markup
from core.tables.markdown import markdown_tables

Rows = list[list[str]]
MAX_NAME_WORDS = 4


def find_tables(lines: Sequence[str]) -> list[Rows | str]:
    """Returns the tables of shots, each with its header first, and the other lines, in order.

    A table is a list of rows, and any other line is a string. A table of tab-separated cells that
    seems to have no header is given a blank one. In a table that is aligned with spaces, wrapped
    lines are joined into one row. The list is empty if no table holds the shots.
    """
    if drawn := markdown_tables(lines):
        # Beside a table of shots, another may list the client and the date.
        of_shots = [rows for rows in drawn if _is_header(rows[min(rows)])]
        is_most = 2 * sum(map(len, drawn)) >= sum(bool(line.strip()) for line in lines)
        tables = of_shots or [max(drawn, key=len)] * is_most
        blocks: dict[int, Rows | str] = dict(enumerate(lines, 1))
        # With no empty line between them, one table runs on over the next.
        for rows in (one for one in tables if min(one) in blocks):
            for number in range(min(rows) + 1, max(rows) + 1):
                blocks.pop(number, None)
            blocks[min(rows)] = list(rows.values())
        return list(blocks.values()) if tables else []
    for start, line in enumerate(lines):
        for separator in "\t|":
            if _is_header(line.split(separator)):
                return [*lines[:start], _delimited(lines[start:], separator)]
        if _is_header(re.split(r" {2,}", line.strip())):
            return [*lines[:start], _aligned(lines[start:])]
    cells = _delimited(lines, "\t") if any("\t" in line for line in lines) else []
    if not cells or 2 * sum(map(_has_two_texts, cells)) < len(cells):
        return []
    has_header = all(len(cell.split()) <= 2 for cell in cells[0])
    return [cells if has_header else [[""] * max(map(len, cells)), *cells]]


def _is_header(cells: list[str]) -> bool:
    names = [name for name in map(without_markup, cells) if name]
    are_names = all(len(name.split()) <= MAX_NAME_WORDS and name[-1] != ":" for name in names)
    return len(names) > 1 and are_names and any(is_visual(label_key(name)) for name in names)


def _has_two_texts(cells: list[str]) -> bool:
    return sum(len(cell.split()) > 2 for cell in cells) > 1


def _delimited(lines: Sequence[str], separator: str) -> Rows:
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=separator)
    return [row for row in rows if any(cell.strip() for cell in row)]


def _joined(lines: Rows) -> list[str]:
    """Returns one row from several lines of cells."""
    return [" ".join(" ".join(pieces).split()) for pieces in zip_longest(*lines, fillvalue="")]


def _aligned(lines: Sequence[str]) -> Rows:
    """Cuts each line under the header's names. Between empty lines, cells may wrap."""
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
    blocks = [list(run) for is_row, run in groupby(body, lambda line: bool(line.strip())) if is_row]
    blocks = blocks if len(blocks) > 1 else [[line] for block in blocks for line in block]
    rows = [_joined(list(map(cells, block))) for block in blocks]
    return [[name[0] for name in names], *rows]
