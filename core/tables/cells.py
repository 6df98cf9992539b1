"""Predicates on what a cell or a column looks like, such as a number, a code or a path."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

import numpy as np

from core.files import MEDIA_SUFFIXES

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014", "."})
# What a spreadsheet shows for a formula that has no result.
MISSING |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#error!"}
# In a column of captions, the others may be words.
NO_TEXT = MISSING - {"na", "nan", "null", "none"}
FLAGS = {"no": 0, "n": 0, "false": 0, "yes": 1, "y": 1, "true": 1}
SAMPLE = 500
# By decimal mark. The other mark, a space or an apostrophe may group the thousands.
NUMBERS = {
    mark: re.compile(
        r"(?P<sign>[-+\u2212]?)(?P<currency>[$€£]?)(?=[.,]?\d)"
        rf"(?P<digits>(\d*|[1-9]\d{{0,2}}([{other}\s'’]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?)"
        r"\s?(?P<unit>[%€]|/\d{1,3})?"
    )
    for mark, other in (".,", ",.")
}
_SUFFIXES = "|".join(map(re.escape, [*MEDIA_SUFFIXES, ".wav", ".mp3"]))
_LOCATION = re.compile(rf"\w+://\S+|.+({_SUFFIXES})", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PYTHON_LIST = re.compile(rf"\[(({_QUOTED})[,\s]*)+\]")

# The cells of a table's first rows that are not empty, under their numbers in the file.
Rows = dict[int, list[str]]


def as_cell(value: object) -> str:
    """Returns a value of any format as text. Lists and objects become JSON."""
    if not isinstance(value, str):
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if isinstance(value, list | tuple | dict):
            value = json.dumps(value, ensure_ascii=False, default=str)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        # Spreadsheets hold the id 7 as 7.0.
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    # Files that were joined end to end have a byte-order mark in their middle.
    text = value if value.isascii() else value.encode(errors="replace").decode().lstrip("\ufeff")
    return text.strip()


def unpack(cell: str) -> list[object]:
    """Returns the items of a cell that holds a list, or else the cell.

    The list may be written as JSON, pandas or NumPy write one.
    """
    if cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            content = json.loads(cell)
            return content if isinstance(content, list) else [content]
    if _PYTHON_LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(text) for text in re.findall(_QUOTED, cell)]
    return [cell]


def is_number(cell: str) -> bool:
    """Returns whether the cell is written as a number, with either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in NUMBERS.values())


def is_location(cell: str) -> bool:
    """Returns whether the cell is a URL, or the name of a media file."""
    return _LOCATION.fullmatch(cell) is not None


def is_code(cell: str) -> bool:
    """Returns whether the cell is a number, a location, a yes or no, or an id such as `v12`."""
    is_id = any(map(str.isdecimal, cell)) and " " not in cell and cell.isascii()
    return is_id or is_number(cell) or is_location(cell) or cell.casefold() in FLAGS


def filled_sample(cells: Iterable[str]) -> list[str]:
    """Returns the first `SAMPLE` cells that are neither empty nor a missing mark such as NA."""
    return list(islice((cell for cell in cells if cell.casefold() not in MISSING), SAMPLE))


def mostly(test: Callable[[str], bool], cells: Iterable[str]) -> bool:
    """Returns whether more than half of a sample of the cells pass the test."""
    sample = filled_sample(cells)
    return sum(map(test, sample)) > len(sample) / 2


def mean_words(cells: Iterable[str]) -> float:
    """Returns the mean number of words in a sample of the cells."""
    sample = filled_sample(cells)
    return sum(len(cell.split()) for cell in sample) / max(len(sample), 1)
