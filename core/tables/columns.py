"""Which column plays which part. Doubt is a question, never a guess."""

import re
from collections.abc import Sequence

from core.errors import NoSuchPartError, Remedy, UserError, name_some
from core.tables.cells import is_code, is_location, is_number, is_wording, mean_words, mostly
from core.tables.choices import is_none
from core.tables.headers import ROLE_NAMES, name_key
from core.tables.reader import Table


def find_column(table: Table, name: str) -> str | None:
    """Finds a column by its number, or by its name whatever the case and punctuation."""
    if name in table.columns:
        return name
    matches = [column for column in table.columns if name_key(column) == name_key(name)]
    if len(matches) > 1:
        raise UserError(f"{table.name} has several columns like '{name}'. Rename one of them.")
    if matches or not name.isdecimal():
        return matches[0] if matches else None
    if not table.has_header and f"column {name}" in table.columns:
        return f"column {name}"
    return table.columns[int(name) - 1] if 0 < int(name) <= len(table.columns) else None


def require_column(table: Table, name: str) -> str:
    """As `find_column`, but a missing column is an error."""
    if (column := find_column(table, name)) is None:
        raise NoSuchPartError(
            f"{table.name} has no column '{name}'. Its columns are: {name_some(table.columns, 30)}."
        )
    return column


def named_for(table: Table, *roles: str) -> list[str]:
    """The columns whose names suggest any of these roles."""
    names = " ".join(ROLE_NAMES[role] for role in roles).split()
    # A name that the file repeats comes back as "score column 3".
    return [c for c in table.columns if re.sub(r"column\d+$", "", name_key(c)) in names]


def optional_column(table: Table, role: str, chosen: str | None = None) -> str | None:
    """The column that was chosen or is named for `role`, if there is one."""
    if chosen:
        return None if is_none(chosen) else require_column(table, chosen)
    candidates = named_for(table, role)
    if len(candidates) > 1 and role in ("id", "group"):
        raise ask(table, role, candidates)
    return candidates[0] if candidates else None


def id_column(table: Table, chosen: str | None = None, needed: bool = False) -> str | None:
    """The column of ids, if any. Where one is `needed`, a first column of codes will do."""
    if (column := optional_column(table, "id", chosen)) or chosen:
        return column
    # "Ad ID" may name the item or something else, and rows that share an id are merged.
    likely = [c for c in table.columns if re.search(r"[\W_]id$", c, re.IGNORECASE)]
    if likely := [column for column in likely if column not in named_for(table, "group")]:
        if len(likely) > 1 or (table.cells[likely[0]].duplicated().any() and not needed):
            raise ask(table, "id", likely)
        return likely[0]
    if needed and (files := named_for(table, "file")):
        return files[0]
    first, *others = table.columns
    if not others or not mostly(is_code, table.cells[first]):
        return None
    if needed:
        return first
    # Without a header, a first column of numbers is the id only if another can be the score.
    spare = not is_numeric(table, first) or (
        mostly(str.isdecimal, table.cells[first]) and any(is_numeric(table, c) for c in others)
    )
    return first if spare and not table.has_header else None


def text_columns(table: Table, chosen: str | None = None) -> list[str]:
    """One column, or a numbered series such as description_0 to description_4."""
    if chosen:
        return [require_column(table, chosen)]
    named = named_for(table, "text", "title")
    series = [
        c for c in table.columns if re.fullmatch(r"(caption|description|text)\d+", name_key(c))
    ]
    if series and not named:
        return series
    has_role = named_for(table, *ROLE_NAMES)
    unnamed = [c for c in table.columns if c not in has_role and mostly(is_wording, table.cells[c])]
    candidates = [column for column in named if not mostly(is_location, table.cells[column])]
    if not candidates:
        candidates = unnamed
    elif not named_for(table, "text"):
        # A title may only label the row, while a longer column describes it.
        words = mean_words(table.cells[candidates[0]])
        candidates += [c for c in unnamed if mean_words(table.cells[c]) > words]
    candidates = list(dict.fromkeys(candidates + series))
    if not candidates:
        raise UserError(
            f"{table.name} has no caption column: {name_some(table.columns, 30)} hold numbers, "
            "codes or file names.",
            Remedy("Add one that describes each item, or choose one", "--text-column"),
        )
    if len(candidates) > 1:
        raise ask(table, "text", candidates)
    return candidates


def score_column(table: Table, chosen: str | None, taken: Sequence[str | None]) -> str:
    """The column of scores. `taken` are the columns that already play another part."""
    if chosen:
        return require_column(table, chosen)
    candidates = named_for(table, "score") or numeric_columns(table, taken)
    if len(candidates) != 1:
        raise ask(table, "score", candidates)
    return candidates[0]


def numeric_columns(table: Table, taken: Sequence[str | None]) -> list[str]:
    """The columns of numbers that are not `taken`."""
    return [column for column in table.columns if column not in taken and is_numeric(table, column)]


def is_numeric(table: Table, column: str) -> bool:
    """Whether most of the column's cells are numbers."""
    return mostly(is_number, table.cells[column])


def ask(table: Table, role: str, candidates: list[str]) -> UserError:
    """The error that asks the user which column plays `role`."""
    doubt = (
        f"it is not clear which column holds the {role}: {name_some(candidates, 30)}"
        if candidates
        else f"no column looks like the {role}; there are: {name_some(table.columns, 30)}"
    )
    otherwise = ", or say none," if role in ("id", "group") else ""
    return UserError(
        f"In {table.name}, {doubt}.", Remedy(f"Choose one{otherwise}", f"--{role}-column")
    )
