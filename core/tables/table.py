"""A table as the reader gives it: text cells under column names, by row number in the file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from core.errors import counted, name_some
from core.tables.choices import Choices


@dataclass(frozen=True)
class Table:
    name: str
    cells: pd.DataFrame
    choices: Choices = field(default_factory=Choices)
    part: str = ""
    """Which of a data set's further tables it is: `scores`, `dev` or `test`."""
    path: Path | None = None
    notes: list[str] = field(default_factory=list)
    """How the file was read, where the user should know."""
    has_header: bool = True
    typed: frozenset[str] = frozenset()
    """The columns that the file holds as numbers, so that their decimal mark is known."""

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def texts(self, column: str) -> list[str]:
        """The cells of one column."""
        return self.cells[column].tolist()

    def without(self, rows: list[int], why: str) -> "Table":
        """The table less these rows, which its notes then name."""
        numbers = name_some(list(map(str, rows)), 20)
        note = f"Left out {counted(len(rows), 'row')} of {self.name} {why}: {numbers}."
        return replace(self, cells=self.cells.drop(rows), notes=self.notes + [note] * bool(rows))
