"""Normalises column names, and finds a grid's header row."""

import re
from collections.abc import Sequence

from core.errors import Remedy, UserError
from core.tables.cells import MISSING, Rows, is_code, is_number, mean_words, mostly
from core.tables.choices import Choices, skipping

_NAMES = {
    "text": "caption captions description descriptions textdescriptions sentence",
    "title": "text headline slogan title word",  # These may also be labels or on-screen text.
    "score": "score scores memorability memscore memorabilityscore",
    "prediction": "prediction predictions predicted pred ypred yhat predscore predictedscore",
    "id": "id videoid itemid clipid",
    "group": "group groupid",
    "split": "split",
    "url": "url videourl",
    "action": "action actionlabel actionlabels",
    "file": "file filename videofile",
}
ROLE_NAMES = {role: names.split() for role, names in _NAMES.items()}
TEXT_NAMES = ROLE_NAMES["text"] + ROLE_NAMES["title"]
_KNOWN = TEXT_NAMES + ROLE_NAMES["score"] + ROLE_NAMES["prediction"] + ROLE_NAMES["id"]
TITLE_ROWS = 10
SAMPLE_ROWS = 60
LABEL_WORDS = 3


def name_key(name: str) -> str:
    """Normalises a name for matching, so that `Video ID`, `video_id` and `videoid` are equal."""
    return re.sub(r"[\W_]+", "", name.casefold())


def count_known(row: Sequence[str], names: Sequence[str], known: list[str] = _KNOWN) -> int:
    """Returns how many cells are usual column names, or among the `names` that the user gave."""
    expected = {*known, *map(name_key, names)}
    return sum(name_key(cell) in expected for cell in row if cell)


def find_header(name: str, rows: Rows, choices: Choices, part: str) -> int | None:
    """Returns the header's row number, or None if all rows are data. `name` is the file's.

    It raises `UserError` if the first row could be either.
    """
    if choices.header is False or not rows:
        return None
    columns = [column for column in zip(*rows.values(), strict=True) if any(column)]
    first, *others = rows
    is_list = len(columns) == 1
    ratings, widest = {}, 0
    for number in [first] if is_list else list(rows)[:TITLE_ROWS]:
        # A title that is merged across the table counts as one cell.
        width = len(set(rows[number]) - {""})
        labels = count_labels(rows, number)
        known = count_known(rows[number], choices.column_names, TEXT_NAMES if is_list else _KNOWN)
        is_set_apart = known > 1 and (labels or number - 1 not in rows)
        if (known or labels) and (width > widest or is_set_apart):
            ratings[number] = width > 1, known, labels, labels and width
        widest = max(widest, width)
    if ratings or choices.header:
        return max(ratings, key=ratings.__getitem__, default=first)
    if is_list and name.lower().endswith((".txt", ".json")):
        return None
    if is_list:
        is_data = not _may_be_name(columns[0][0], columns[0][1:TITLE_ROWS])
    else:
        alike = all(top and is_code(top) == mostly(is_code, below) for top, *below in columns)
        is_data = alike and any(is_code(top) or top in below for top, *below in columns)
    if is_data or not others:
        return None
    raise UserError(
        f"In {name}, row {first} ('{show_row(rows[first])}') may be a header, a title or data.",
        Remedy("Say which", Choices.option("header"), "or --no-header"),
        skipping(part, [first], "If it is a title, leave it out"),
    )


def count_labels(rows: Rows, number: int) -> int:
    """Counts a row's cells that are words above a column of numbers or ids, as names would be."""
    below = zip(*(row for n, row in rows.items() if n > number), strict=True)
    unlike = [
        not (is_number(cell) if mostly(is_number, under) else is_code(cell))
        for cell, under in zip(rows[number], below, strict=False)
        if cell.casefold() not in MISSING and mostly(is_code, under)
    ]
    return sum(unlike) if all(unlike) else 0


def show_row(row: Sequence[str]) -> str:
    """Returns the start of a row, for a message."""
    return ", ".join(filter(None, row))[:60]


def _may_be_name(cell: str, below: Sequence[str]) -> bool:
    """Returns whether a list's first line is unlike a caption, or a name follows it."""
    is_short = len(cell.split()) <= min(LABEL_WORDS, mean_words(below) / 2)
    is_prompt = cell[-1] in "?:" and not any(line.endswith(cell[-1]) for line in below)
    return is_short or is_prompt or count_known(below, [], ROLE_NAMES["text"]) > 0
