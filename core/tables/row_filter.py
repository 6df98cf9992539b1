"""Keeps only the rows that have the chosen values, as `--keep-rows phase=test` asks.

With `!=`, it keeps those that do not have them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from core.errors import Remedy, UserError, counted, name_some
from core.tables.choices import Choices, is_none, listed
from core.tables.columns import find_column, require_column
from core.tables.table import Table

_CHOOSE = Remedy("Name the rows to keep", Choices.option("keep_rows"), "COLUMN=VALUE")


class RowRule(NamedTuple):
    """One answer to `--keep-rows`."""

    column: str
    value: str
    is_equal: bool


def parse_rule(rule: str) -> RowRule:
    """Reads `COLUMN=VALUE` or `COLUMN!=VALUE`."""
    name, sign, value = (part.strip() for part in rule.partition("="))
    if not (name and sign):
        raise UserError(f"'{rule}' does not name a column and a value.", _CHOOSE)
    return RowRule(name.removesuffix("!").strip(), value, not name.endswith("!"))


def keep_rows(tables: Sequence[Table]) -> list[Table]:
    """Returns the tables with only the rows that the first table's `keep_rows` choice allows.

    A table that lacks a rule's column stays whole. It raises `UserError` if a column or a value is
    in none of the tables, or if no row of the first is left.
    """
    kept = list(tables)
    for (name, is_equal), values in _wanted_values(tables[0].choices).items():
        columns = {at: found for at, one in enumerate(tables) if (found := find_column(one, name))}
        if not columns:
            require_column(tables[0], name)
        cells = [
            cell for at, column in columns.items() for cell in tables[at].cells[column].unique()
        ]
        present = set(map(_plain, cells))
        if absent := [value for value in values if _plain(value) not in present]:
            found_values = name_some(list(dict.fromkeys(filter(None, cells))), 12)
            raise UserError(
                f"No row has '{absent[0]}' in '{name}'. It holds: {found_values}.", _CHOOSE
            )
        for at, column in columns.items():
            kept[at] = _with_values(kept[at], column, values, is_equal)
    if kept[0].cells.empty:
        raise UserError(f"No row of {tables[0].name} has all the values to keep.", _CHOOSE)
    return kept


def _wanted_values(choices: Choices) -> dict[tuple[str, bool], list[str]]:
    wanted = defaultdict(list)
    spelling = dict[str, str]()
    for rule in [rule for rule in listed(choices.keep_rows) if not is_none(rule)]:
        name, value, is_equal = parse_rule(rule)
        wanted[spelling.setdefault(name.casefold(), name), is_equal].append(value)
    return wanted


def _with_values(table: Table, column: str, values: list[str], is_equal: bool) -> Table:
    cells = table.cells[column]
    wanted = set(map(_plain, values))
    matches = cells.isin([cell for cell in cells.unique() if (_plain(cell) in wanted) == is_equal])
    if matches.all():
        return table
    left_out = counted(int((~matches).sum()), "row")
    verb = "is not" if is_equal else "is"
    note = f"Left out {left_out} of {table.name} whose '{column}' {verb} {' or '.join(values)}."
    return replace(table, cells=table.cells[matches], notes=[*table.notes, note])


def _plain(value: str) -> str:
    """Normalises a value for matching.

    Letter case does not count, and nor does the ".0" that a program may give a whole number.
    """
    return value.casefold().removesuffix(".0")
