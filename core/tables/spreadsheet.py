"""Writes CSV with cells escaped, so that a spreadsheet cannot run one as a formula."""

import re
from functools import partial

import pandas as pd

from core.tables.cells import mostly
from core.tables.headers import TEXT_NAMES, name_key

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+][\d.,]*\d([eE][-+]?\d+)?\s?%?")
# An id such as YouTube's `-dQw4w9WgXc` can call nothing, and programs must be able to match it.
_PLAIN_ID = re.compile(r"[\w.-]+", re.ASCII)


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Returns the table as CSV, with an apostrophe before any text that would run as a formula.

    Signed numbers and plain ids are not changed. A column of whole floats is written as integers.
    """
    safe = table.copy()
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        is_text = name_key(str(column)) in TEXT_NAMES
        holds_ids = not is_text and mostly(_is_coded_id, safe[column].dropna().map(str))
        safe[column] = safe[column].map(partial(_as_text, holds_ids=holds_ids))
    # A column of whole numbers, such as years, is held as floats once it has an empty cell.
    for column in safe.select_dtypes(float):
        known = safe[column].dropna()
        if (known.abs() < 2**53).all() and not (known % 1).any():
            safe[column] = safe[column].astype("Int64")
    safe.columns = pd.Index([_as_text(name) for name in safe.columns])
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _is_id(cell: object) -> bool:
    return isinstance(cell, str) and _PLAIN_ID.fullmatch(cell) is not None


def _is_coded_id(cell: str) -> bool:
    """Returns whether the cell is an id, and not a plain word.

    A column of plain words, such as Brand and -Other, holds labels.
    """
    return _is_id(cell) and not re.fullmatch(r"-?[A-Z]?[a-z]+|-?[A-Z]+", cell)


def _as_text(cell: object, holds_ids: bool = False) -> object:
    """Returns the cell, with a leading apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell) or (holds_ids and _is_id(cell)):
        return cell
    starts_formula = cell[:1] in FORMULA_STARTS or cell.lstrip()[:1] in FORMULA_STARTS
    return "'" + cell if starts_formula else cell
