"""CSV that is safe to open in a spreadsheet."""

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    if isinstance(cell, str) and (
        cell[:1] in FORMULA_STARTS or cell.lstrip()[:1] in FORMULA_STARTS
    ):
        return "'" + cell
    return cell


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    safe = table.copy()
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(as_text)
    safe.columns = pd.Index([as_text(name) for name in safe.columns])
    return safe.to_csv(index=False, header=header, lineterminator="\n")
