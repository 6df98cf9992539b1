"""Reads a table of captions to score. Each row keeps its position and its own cells."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.errors import UserError, counted, name_some
from core.options import Names
from core.tables import columns
from core.tables.cells import is_location, mostly
from core.tables.choices import Choices
from core.tables.reader import read_table
from core.tables.table import Table
from core.tables.values import read_captions

LABELS = 3


@dataclass(frozen=True)
class CaptionFile:
    """The captions of each row of a table to score, with the row's own cells.

    Attributes:
        captions: For each row, the captions of its video. A row may have none.
        cells: The input, by row number. A plain list of captions has no columns.
    """

    captions: list[list[str]]
    cells: pd.DataFrame
    text_columns: list[str]
    notes: list[str]

    @property
    def label_columns(self) -> list[str]:
        """The first few other columns, with any ids first. They identify the rows."""
        others = [name for name in self.cells.columns if name not in self.text_columns]
        return sorted(others, key=lambda name: not name.lower().endswith("id"))[:LABELS]


def read_caption_file(path: Path, choices: Choices = Choices()) -> CaptionFile:
    """Reads a table or a text file of captions to score."""
    table = read_table(path, choices, keeps_empty_rows=True)
    return captions_of_table(table, choices.text_column)


def captions_of_table(table: Table, text_column: Names = None) -> CaptionFile:
    """Finds each row's captions in a table that is already read."""
    alone = len(table.columns) == 1
    if alone and not text_column and not mostly(is_location, table.cells.iloc[:, 0]):
        chosen = table.columns
    else:
        chosen = columns.text_columns(table, text_column, [_id_of(table)])
    captions = read_captions(table, chosen)
    is_list = alone and not table.has_header
    source = "each row" if is_list else f"'{', '.join(chosen)}'"
    notes = [f"Read captions from {source} of {table.name}.", *table.notes]
    if empty := [str(n) for n, row in zip(table.cells.index, captions, strict=True) if not row]:
        rows = counted(len(empty), "row")
        notes.append(f"There is no caption, and no score, in {rows}: {name_some(empty, 20)}.")
    return CaptionFile(captions, table.cells[[]] if is_list else table.cells, chosen, notes)


def _id_of(table: Table) -> str | None:
    """Returns the column of ids, if there is one.

    Ids are not captions. Which of several columns holds them does not matter here.
    """
    with suppress(UserError):
        return columns.id_column(table)
    return None
