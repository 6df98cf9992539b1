"""CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

from core.tables.cells import is_number
from core.tables.headers import ROLE_NAMES, name_key

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# An id such as YouTube's `-dQw4w9WgXc` can call nothing, and programs must be able to match it.
_PLAIN_ID = re.compile(r"-[\w.-]*", re.ASCII)


def as_text(cell: object) -> object:
    """The cell, with a leading apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str) or is_number(cell):
        return cell
    starts_formula = cell[:1] in FORMULA_STARTS or cell.lstrip()[:1] in FORMULA_STARTS
    return "'" + cell if starts_formula else cell


def as_id(cell: object) -> object:
    """As `as_text`, but an id such as `-dQw4` stays as it is."""
    return cell if isinstance(cell, str) and _PLAIN_ID.fullmatch(cell) else as_text(cell)


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """The table as CSV in which no cell is a formula."""
    safe = table.copy()
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        is_id = name_key(str(column)) in ROLE_NAMES["id"].split()
        safe[column] = safe[column].map(as_id if is_id else as_text)
    safe.columns = pd.Index([as_text(name) for name in safe.columns])
    return safe.to_csv(index=False, header=header, lineterminator="\n")
