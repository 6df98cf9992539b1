"""What a cell, or a column of cells, looks like."""

import json
import math
import re
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from core.files import MEDIA_SUFFIXES

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014", "."})
SAMPLE = 500
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_SUFFIXES = "|".join(map(re.escape, [*MEDIA_SUFFIXES, ".wav", ".mp3"]))
_LOCATION = re.compile(rf"\w+://\S+|.+({_SUFFIXES})", re.IGNORECASE)
_FLAGS = frozenset({"yes", "no", "y", "n", "true", "false"})

# Each row's cells, under its number in the file.
Rows = dict[int, list[str]]


def as_cell(value: object) -> str:
    """A typed value of a workbook, JSON or Parquet as text. Lists and objects become JSON."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    # Spreadsheets hold the id 7 as 7.0.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text.encode(errors="replace").decode().strip()


def unpack(cell: str) -> list[object]:
    """The items of a cell that holds a JSON list. Any other cell is one item."""
    if not cell.startswith(("[", "{")):
        return [cell]
    try:
        content = json.loads(cell)
    except (ValueError, RecursionError):
        return [cell]
    return content if isinstance(content, list) else [content]


def first_item(cell: str) -> str:
    """The first item of a cell that holds a list, else the cell."""
    return as_cell(next(iter(unpack(cell)), ""))


def is_number(cell: str) -> bool:
    """Whether the cell is written as a number."""
    return _NUMBER.fullmatch(cell) is not None


def is_location(cell: str) -> bool:
    """A URL, or the name of a media file."""
    return _LOCATION.fullmatch(cell) is not None


def is_code(cell: str) -> bool:
    """A number, a location, or an id such as `v12`."""
    has_digit = any(character.isdecimal() for character in cell)
    return (
        is_number(cell) or is_location(cell) or (has_digit and " " not in cell and cell.isascii())
    )


def is_wording(cell: str) -> bool:
    """Whether the cell could be a caption: not a number, code, file name or flag."""
    return not is_code(cell) and cell.casefold() not in _FLAGS


def filled_sample(cells: Iterable[str]) -> list[str]:
    """The first few cells that are not empty."""
    return list(islice((cell for cell in cells if cell.casefold() not in MISSING), SAMPLE))


def mostly(test: Callable[[str], bool], cells: Iterable[str]) -> bool:
    """Whether more than half of a sample of the cells pass the test."""
    sample = filled_sample(cells)
    return sum(map(test, sample)) > len(sample) / 2


def mean_words(cells: Iterable[str]) -> float:
    """The mean number of words in a sample of the cells."""
    sample = filled_sample(cells)
    return sum(len(cell.split()) for cell in sample) / max(len(sample), 1)
