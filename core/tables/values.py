"""Parses a table's text cells as captions, numbers or ids."""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import Remedy, UserError, counted
from core.limits import check_caption_length
from core.tables.cells import FLAGS, MISSING, NO_TEXT, NUMBERS, as_cell, unpack
from core.tables.choices import DECIMALS, Choices
from core.tables.headers import TEXT_NAMES, name_key
from core.tables.table import Table, are_few, skipping_few


def read_captions(table: Table, columns: list[str]) -> list[list[str]]:
    """Returns each row's captions, with runs of white space made single.

    A cell that holds a list gives several captions, and one such as "N/A" or "-" gives none. It
    raises `UserError` if a caption is too long, or if no row has any.
    """
    rows = []
    for number, *cells in table.cells[columns].itertuples(name=None):
        place = f"The caption in {table.name}, row {number}"
        texts = (_inner_text(item, place) for cell in cells for item in unpack(cell))
        rows.append([" ".join(text.split()) for text in texts if text.casefold() not in NO_TEXT])
        for caption in rows[-1]:
            check_caption_length(caption, place)
    if not any(rows):
        raise UserError(
            f"In {table.name}, every cell of '{', '.join(columns)}' is empty.",
            Remedy("Fill in the captions, or choose another column", Choices.option("text_column")),
        )
    return rows


def _inner_text(item: object, place: str) -> str:
    if isinstance(item, dict):
        named = [key for key in item if name_key(key) in TEXT_NAMES]
        item = item[named[0]] if len(named) == 1 else item
    if isinstance(item, dict | list):
        raise UserError(
            f"{place} is nested, and has no one field named 'text' or 'caption': "
            f"{as_cell(item)[:60]}. Save the captions as text, or as a list of texts."
        )
    return as_cell(item)


def read_numbers(table: Table, column: str, words: Mapping[str, float] = FLAGS) -> Floats:
    """Returns a column as numbers, with NaN where one is missing. `75%` is 75, and `6/10` is 6.

    The user's codes for missing become NaN too. `words` gives the values of words, by default 1 for
    yes and 0 for no. It raises `UserError` for other text, mixed units or an unclear decimal mark.
    """
    places, distinct = pd.factorize(table.cells[column])
    codes = table.choices.missing_codes
    # "None" may be the lowest of the user's labels.
    known = {**dict.fromkeys(MISSING, np.nan), **words, **dict.fromkeys(codes, np.nan)}
    texts = [text for text in distinct if text.casefold() not in known]
    mark = _decimal_mark(table, column, texts)
    read = {text: _parse(text, mark) or _parse(text, ".") or _parse(text, ",") for text in texts}
    unit = next((one[1] for one in read.values() if one), "")
    if wrong := [text for text, one in read.items() if not one or one[1] != unit]:
        raise _not_numbers(table, column, wrong)
    known |= {text.casefold(): one[0] for text, one in read.items() if one}
    numbers = np.array([known[text.casefold()] for text in distinct], float)
    parsed_codes = filter(None, (_parse(code, ".") for code in codes))
    numbers[np.isin(numbers, [parsed[0] for parsed in parsed_codes])] = np.nan
    return numbers[places]


def _not_numbers(table: Table, column: str, wrong: list[str]) -> UserError:
    """Offers to drop cells only if they are few and hold no figure, which would be lost."""
    rows = table.cells.index[table.cells[column].isin(wrong)].tolist()
    place = f"{table.name}, row {rows[0]}, column '{column}': '{wrong[0][:40]}'"
    others = f" The same holds for {counted(len(rows) - 1, 'more row')}." if rows[1:] else ""
    if any(character.isdecimal() for text in wrong for character in text):
        return UserError(
            f"{place} is not written as the plain numbers that are needed.{others} Save the column "
            "as numbers in one unit, with no letters, marks or times: in a spreadsheet, give it "
            "the format Number."
        )
    if not are_few(len(rows), len(table.cells)):
        return UserError(
            f"{place} is not a number.{others} Save such cells as numbers, or leave them empty."
        )
    return UserError(
        f"{place} is not a number.{others}",
        Remedy("If it means missing, say so", Choices.option("missing"), values=tuple(wrong)),
        *skipping_few(table, rows, "Or leave out such rows"),
    )


def _parse(text: str, mark: str) -> tuple[float, str] | None:
    """Returns the number and its unit, if the text is one with this decimal mark."""
    match = NUMBERS[mark].fullmatch(text)
    if not match:
        return None
    value = float(re.sub(rf"[^\deE+\-{mark}]", "", match["digits"]).replace(",", "."))
    sign = 1 if match["sign"] in "+" else -1
    return (sign * value, match["currency"] + (match["unit"] or "")) if value < np.inf else None


def _decimal_mark(table: Table, column: str, texts: list[str]) -> str:
    """Decides how to read a cell such as `1.234`: as the user says, or as other cells show."""
    given = "." if column in table.typed else table.choices.decimal or ""
    given = DECIMALS.get(given, given)
    if given in NUMBERS:
        return given
    marks = {t: "".join(m for m in NUMBERS if NUMBERS[m].fullmatch(t)) for t in texts}
    unclear = [text for text in texts if len(marks[text]) > 1 and re.search("[.,]", text)]
    shown = set(marks.values()) & set(NUMBERS)
    # With a point in every cell, the two readings differ only in their scale.
    if not unclear or len(shown) == 1 or all("." in text for text in texts):
        return min(shown, default=".")
    raise UserError(
        f"{table.name}, column '{column}': '{unclear[0]}' may hold decimals or thousands.",
        Remedy("Say which mark is the decimal one", Choices.option("decimal"), "point, or comma"),
    )


def match_ids(given: Iterable[str], known: Collection[str]) -> list[str]:
    """Returns the `given` ids as `known` spells them. An id with no match stays as it is.

    Matching ignores what spreadsheets do to an id: `1.0` for 1, and an apostrophe in front.
    """

    def undone(item: str) -> str:
        return re.sub(r"^(-?\d+)\.0+$", r"\1", item.removeprefix("'"))

    by_undone = {undone(item): item for item in known}
    return [item if item in known else by_undone.get(undone(item), item) for item in given]
