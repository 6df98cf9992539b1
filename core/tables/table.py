"""`Table`: text cells under column names, indexed by row number in the file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from core.errors import Remedy, counted, name_some
from core.tables.choices import Choices, skipping

FEW_CELLS, FEW_SHARE = 3, 0.2
MAX_TYPED_ROWS = 50


@dataclass(frozen=True)
class Table:
    """A table's text cells by row number, with the choices that it was read with.

    Attributes:
        part: Which of a data set's additional tables it is: `scores`, `dev` or `test`.
        notes: How the file was read, where the user should know.
        typed: The columns that the file holds as numbers, so that their decimal mark is known.
        title: The text of the rows above the header.
    """

    name: str
    cells: pd.DataFrame
    choices: Choices = field(default_factory=Choices)
    part: str = ""
    path: Path | None = None
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    typed: frozenset[str] = frozenset()
    title: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def texts(self, column: str) -> list[str]:
        """Returns the cells of one column."""
        return self.cells[column].tolist()

    def without(self, rows: list[int], why: str) -> "Table":
        """Returns the table without these rows, which its notes then name."""
        if not rows:
            return self
        numbers = name_some(list(map(str, rows)), 20)
        note = f"Left out {counted(len(rows), 'row')} of {self.name} {why}: {numbers}."
        return replace(self, cells=self.cells.drop(rows), notes=[*self.notes, note])


def are_few(cells: int, of: int) -> bool:
    """Returns whether so few cells are at fault that leaving them out keeps the column as it is."""
    return cells <= max(FEW_CELLS, FEW_SHARE * of)


def skipping_few(table: Table, rows: list[int], action: str) -> list[Remedy]:
    """Offers the remedy that leaves these rows out, if they are few enough to lose and to type."""
    is_cheap = are_few(len(rows), len(table.cells)) and len(rows) <= MAX_TYPED_ROWS
    return [skipping(table.part, rows, action)] if is_cheap else []
