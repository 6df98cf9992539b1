"""The captions, numbers and ids in a table's columns."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import Remedy, UserError
from core.limits import check_caption_length
from core.tables.cells import MISSING, as_cell, unpack
from core.tables.headers import ROLE_NAMES, name_key
from core.tables.reader import Table


def read_captions(table: Table, columns: list[str]) -> list[list[str]]:
    """Each row's captions, with runs of white space made single."""
    rows = []
    for number, *cells in table.cells[columns].itertuples(name=None):
        place = f"The caption in {table.name}, row {number}"
        texts = (_inner_text(item, place) for cell in cells for item in unpack(cell))
        rows.append([" ".join(text.split()) for text in texts if text])
        for caption in rows[-1]:
            check_caption_length(caption, place)
    if not any(rows):
        raise UserError(
            f"In {table.name}, every cell of '{', '.join(columns)}' is empty.",
            Remedy("Fill in the captions, or choose another column", "--text-column"),
        )
    return rows


def _inner_text(item: object, place: str) -> str:
    if isinstance(item, dict):
        named = [key for key in item if name_key(key) in ROLE_NAMES["text"].split()]
        item = item[named[0]] if len(named) == 1 else item
    if isinstance(item, dict | list):
        raise UserError(
            f"{place} is nested, and has no one field named 'text' or 'caption': "
            f"{as_cell(item)[:60]}. Save the captions as text, or as a list of texts."
        )
    return as_cell(item)


def read_numbers(table: Table, column: str) -> Floats:
    """A column as numbers. Empty and NA cells give NaN, `0,75` is 0.75, and `75%` is 75."""
    cells = table.cells[column].astype(str)
    filled = cells[~cells.str.casefold().isin(MISSING)]
    if filled.empty:
        return np.full(len(cells), np.nan)

    def refuse(wrong: "pd.Series[str]", problem: str) -> None:
        if len(wrong):
            raise UserError(
                f"{table.name}, row {wrong.index[0]}, column '{column}': "
                f"'{wrong.iloc[0][:40]}' {problem}"
            )

    percent = filled.str.endswith("%")
    plain = filled.str.replace("\u2212", "-").str.removesuffix("%").str.strip()
    numbers = pd.to_numeric(plain.str.replace(",", "."), errors="coerce").astype(float)
    refuse(filled[~np.isfinite(numbers)], "is not a number. Correct it, or leave the cell empty.")
    if percent.any():
        refuse(filled[~percent], "has no % sign, and other rows do. Write them all one way.")
    # Where commas separate cells they are not decimal, and where semicolons do they may be.
    decimal_mark = "," if table.separator == ";" else "."
    for mark, name in ((",", "comma"), (".", "point")):
        marked = plain[plain.str.contains(mark, regex=False)]
        like_thousands = marked.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}").all()
        beside_hundreds = plain.str.fullmatch(r"[-+]?\d{2,3}").any() and table.separator
        if like_thousands and (beside_hundreds or mark not in (".", decimal_mark)):
            refuse(
                marked,
                f"may hold a decimal or a thousands {name}. Write it as 1234 or as 1.2340.",
            )
    # Python's own conversion is exact, so every file format gives the same floats.
    exact = plain.str.replace(",", ".").map(float)
    return exact.reindex(cells.index).to_numpy(float)


def match_ids(given: Iterable[str], known: Collection[str]) -> list[str]:
    """Undoes what spreadsheets do to an id: `1.0` for 1, and an apostrophe in front."""

    def undone(item: str) -> str:
        return re.sub(r"^(-?\d+)\.0+$", r"\1", item.removeprefix("'"))

    by_undone = {undone(item): item for item in known}
    return [item if item in known else by_undone.get(undone(item), item) for item in given]
