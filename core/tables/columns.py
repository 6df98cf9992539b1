"""Finds the column for each role: by the user's choice, by its name, or as the only one left.

A role is what a column holds, such as captions, scores or ids. Where several columns could have it,
these functions raise a `UserError` that asks the user to choose.
"""

import re
from collections.abc import Sequence

from core.errors import NoSuchPartError, Remedy, UserError, name_some
from core.options import Names
from core.tables.cells import is_code, is_location, is_number, mean_words, mostly
from core.tables.choices import Choices, is_none, listed
from core.tables.headers import ROLE_NAMES, name_key
from core.tables.table import Table

Taken = Sequence[str | None]
MIN_ITEM_WORDS, MIN_ITEM_COLUMNS = 3, 20
_SERIES = re.compile(r"(caption|description|text)\d+")


def find_column(table: Table, name: str) -> str | None:
    """Finds a column by its number, or by its name whatever the case and punctuation."""
    if name in table.columns:
        return name
    matches = [column for column in table.columns if name_key(column) == name_key(name)]
    if len(matches) > 1:
        raise UserError(f"{table.name} has several columns like '{name}'. Give one by its number.")
    if matches or not name.isdecimal():
        return matches[0] if matches else None
    if f"column {name}" in table.columns:
        return f"column {name}"
    return table.columns[int(name) - 1] if 0 < int(name) <= len(table.columns) else None


def require_column(table: Table, name: str) -> str:
    """Returns the column that `find_column` finds, and raises an error if there is none."""
    column = find_column(table, name)
    if column is None:
        raise NoSuchPartError(
            f"{table.name} has no column '{name}'. Its columns are: {name_some(table.columns, 30)}."
        )
    return column


def chosen_columns(table: Table, chosen: Names) -> list[str]:
    """Returns the columns that the user chose, each once."""
    return list(dict.fromkeys(require_column(table, name) for name in listed(chosen)))


def named_for(table: Table, *roles: str) -> list[str]:
    """Returns the columns whose names suggest any of these roles."""
    names = [name for role in roles for name in ROLE_NAMES[role]]
    # A name that the file repeats comes back as "score column 3".
    return [c for c in table.columns if re.sub(r"column\d+$", "", name_key(c)) in names]


def spare_columns(table: Table, taken: Taken) -> list[str]:
    """Returns the columns that have no role, either by their name or as one of `taken`."""
    with_role = {*named_for(table, *ROLE_NAMES), *taken}
    return [column for column in table.columns if column not in with_role]


def optional_column(table: Table, role: str, chosen: str | None = None) -> str | None:
    """Returns the column that was chosen or is named for `role`, if there is one."""
    if chosen:
        return None if is_none(chosen) else require_column(table, chosen)
    candidates = named_for(table, role)
    if len(candidates) > 1 and role in ("id", "group", "split"):
        raise ask(table, role, candidates)
    return candidates[0] if candidates else None


def id_column(
    table: Table, chosen: str | None = None, needed: bool = False, taken: Taken = ()
) -> str | None:
    """Returns the column of ids, if any.

    If the table has no header, or ids are `needed`, the first column is taken if it holds codes
    such as `17` or `v12`.
    """
    column = optional_column(table, "id", chosen)
    if column or chosen:
        return column
    # "Ad ID" may name the item or something else, and rows that share an id are merged.
    if likely := [c for c in spare_columns(table, taken) if re.search(r"(?i)[\W_]id$", c)]:
        if len(likely) > 1 or (table.cells[likely[0]].duplicated().any() and not needed):
            raise ask(table, "id", likely)
        return likely[0]
    if needed and (files := named_for(table, "file")):
        return files[0]
    first, *others = table.columns
    leaves_a_score = not is_numeric(table, first) or (
        mostly(str.isdecimal, table.cells[first]) and any(is_numeric(table, c) for c in others)
    )
    could_be = others and first not in taken and mostly(is_code, table.cells[first])
    return first if could_be and (needed or (leaves_a_score and not table.has_header)) else None


def text_columns(table: Table, chosen: Names = None, taken: Taken = ()) -> list[str]:
    """Finds the chosen columns, one named column, or a series such as caption_0, caption_1."""
    if chosen:
        return chosen_columns(table, chosen)
    series = [c for c in table.columns if _SERIES.fullmatch(name_key(c))]
    possible = [c for c in table.columns if not mostly(is_location, table.cells[c])]
    named = [c for c in named_for(table, "text", "title") if c in possible]
    if series and not named:
        return series
    rivals = [c for c in spare_columns(table, taken) if c in possible and not is_numeric(table, c)]
    if named:
        words = mean_words(table.cells[named[0]])
        longer = [column for column in rivals if mean_words(table.cells[column]) > words]
        rivals = [] if named_for(table, "text") else longer
    candidates = list(dict.fromkeys(named + rivals + series))
    if len(candidates) != 1 or (not named and mostly(is_code, table.cells[candidates[0]])):
        raise ask(table, "text", candidates)
    return candidates


def score_columns(table: Table, chosen: Names, taken: Taken) -> list[str]:
    """Returns the columns of scores. `taken` are the columns that already have another role."""
    if chosen:
        return chosen_columns(table, chosen)
    named = named_for(table, "score")
    if len(named) == 1:
        return named
    candidates = named or spare_columns(table, taken)
    counts_rows = [list(map(str, range(start, start + 20))) for start in (0, 1)]
    if len(candidates) != 1 or table.texts(candidates[0])[:20] in counts_rows:
        raise ask(table, "score", candidates if len(candidates) > 1 else [])
    return candidates


def is_numeric(table: Table, column: str) -> bool:
    """Returns whether most of the column's cells are numbers."""
    return mostly(is_number, table.cells[column])


def items_as_columns(table: Table) -> UserError | None:
    """Returns an error if the table has a column for each item, as a survey saves it, else None."""
    worded = [c for c in table.columns if len(re.split(r"[\s_.-]+", c)) >= MIN_ITEM_WORDS]
    # Its items may also be named by codes, and it then has no captions at all.
    if not any(mean_words(table.cells[column]) > 1 for column in table.columns):
        worded = worded or [column for column in table.columns[1:] if is_numeric(table, column)]
    if len(worded) < max(MIN_ITEM_COLUMNS, len(table.columns) / 2):
        return None
    return UserError(
        f"{table.name} has a column for each item, such as '{worded[0][:80]}', and items must be "
        "rows. Save it with one row an item and a column of captions, or with one row for each "
        "person and item."
    )


def ask(table: Table, role: str, candidates: list[str]) -> UserError:
    """Returns the error that asks the user which column plays `role`."""
    if role in ("text", "score") and (wide := items_as_columns(table)):
        return wide
    what = "captions" if role == "text" else f"{role}s"
    doubt = f"it is not clear which column holds the {what}:"
    doubt = doubt if candidates else f"no column looks like the {what}; there are:"
    choose = "Choose one" if role in ("text", "score") else "Choose one, or say none,"
    split = [
        Remedy("If each line holds several cells, say how", Choices.option("separator"), "space")
    ]
    return UserError(
        f"In {table.name}, {doubt} {name_some(candidates or table.columns, 30)}.",
        *(split if len(table.columns) == 1 else []),
        Remedy(choose, Choices.option(f"{role}_column")),
    )
