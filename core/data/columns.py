"""Which column plays which part, and the numbers in it. Doubt is an error, never a guess."""

import re

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.headers import ROLE_NAMES, looks_numeric, name_key
from core.data.tables import LIST_SEPARATOR, Table
from core.errors import UserError, name_some
from core.limits import check_caption_length

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014", "."})
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def find_column(table: Table, name: str) -> str | None:
    if name in table.columns:
        return name
    matches = [column for column in table.columns if name_key(column) == name_key(name)]
    if len(matches) > 1:
        raise UserError(f"{table.name} has several columns like '{name}'. Rename one of them.")
    return matches[0] if matches else None


def require_column(table: Table, name: str) -> str:
    if (column := find_column(table, name)) is None:
        raise UserError(
            f"{table.name} has no column '{name}'. Its columns are: {name_some(table.columns, 30)}."
        )
    return column


def named_for(table: Table, role: str) -> list[str]:
    names = ROLE_NAMES[role].split()
    # A name that the file repeats comes back as "score column 3".
    return [c for c in table.columns if re.sub(r"column\d+$", "", name_key(c)) in names]


def optional_column(table: Table, role: str, chosen: str | None = None) -> str | None:
    if chosen:
        return require_column(table, chosen)
    candidates = named_for(table, role)
    if role == "id" and not candidates:
        # "Ad ID" may name the item or something else, and rows that share an id are merged.
        likely = [c for c in table.columns if re.search(r"[\W_]id$", c.strip(), re.IGNORECASE)]
        if likely := [column for column in likely if column not in named_for(table, "group")]:
            if len(likely) > 1 or table.cells[likely[0]].duplicated().any():
                raise _ask(table, role, likely)
            return likely[0]
    if len(candidates) > 1 and role in ("id", "group"):
        raise _ask(table, role, candidates)
    return candidates[0] if candidates else None


def text_columns(table: Table, chosen: str | None = None) -> list[str]:
    """One column, or a numbered series such as description_0 to description_4."""
    if chosen:
        return [require_column(table, chosen)]
    candidates = named_for(table, "text")
    series = [
        c for c in table.columns if re.fullmatch(r"(caption|description|text)\d+", name_key(c))
    ]
    if series and not candidates:
        return series
    if not candidates:
        other_roles = {column for role in ROLE_NAMES for column in named_for(table, role)}
        candidates = [
            column
            for column in table.columns
            if column not in other_roles and not is_numeric(table, column)
        ]
    if len(candidates + series) != 1:
        raise _ask(table, "text", candidates + series)
    return candidates


def score_column(
    table: Table, chosen: str | None, taken: list[str], roles: tuple[str, ...] = ("score",)
) -> str:
    if chosen:
        return require_column(table, chosen)
    candidates = [column for role in roles for column in named_for(table, role)] or [
        column for column in table.columns if column not in taken and is_numeric(table, column)
    ]
    if len(candidates) != 1:
        raise _ask(table, "score", candidates)
    return candidates[0]


def is_numeric(table: Table, column: str) -> bool:
    cells = [cell for cell in table.cells[column].head(500) if cell.casefold() not in MISSING]
    return sum(map(looks_numeric, cells)) > len(cells) / 2


def read_captions(table: Table, columns: list[str]) -> list[list[str]]:
    """Each row's captions, with runs of white space made single."""
    rows = []
    for number, *cells in table.cells[columns].itertuples(name=None):
        parts = (" ".join(part.split()) for cell in cells for part in cell.split(LIST_SEPARATOR))
        rows.append([part for part in parts if part])
        for caption in rows[-1]:
            check_caption_length(caption, f"The caption in {table.name}, row {number}")
    return rows


def read_numbers(table: Table, column: str) -> Floats:
    """Empty and NA cells give NaN. `0,75` is 0.75, and `75%` is 75."""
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
    commas = plain[plain.str.contains(",")]
    decimal_commas = table.separator == ";" and not plain.str.contains(".", regex=False).any()
    if not decimal_commas and commas.str.fullmatch(_THOUSANDS.pattern).all():
        refuse(commas, "may hold a decimal or a thousands comma. Write it as 1234 or as 1.234.")
    # Python's own conversion is exact, so every file format gives the same floats.
    exact = plain.str.replace(",", ".").map(float)
    return exact.reindex(cells.index).to_numpy(float)


def _ask(table: Table, role: str, candidates: list[str]) -> UserError:
    doubt = (
        f"it is not clear which column holds the {role}: {name_some(candidates, 30)}"
        if candidates
        else f"no column looks like the {role}; there are: {name_some(table.columns, 30)}"
    )
    return UserError(f"In {table.name}, {doubt}. Choose one with --{role}-column.")
