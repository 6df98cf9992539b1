"""Groups a table's rows by id, into each item's captions and score."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.data.dataset import NO_CAPTIONS
from core.errors import Remedy, UserError, counted, name_some
from core.tables.cells import as_cell, unpack
from core.tables.choices import Choices, skipping
from core.tables.table import Table
from core.tables.values import read_captions


def collect_captions(
    table: Table,
    ids: list[str],
    text_columns: list[str],
    notes: list[str],
    test_ids: Sequence[str] = (),
) -> dict[str, list[str]]:
    """Gathers each id's captions, and adds to `notes` the rows that it leaves out.

    A row with no id or no caption is left out. But each of `test_ids` is kept, with one empty
    caption if it has none, since a file of test predictions needs its row.
    """
    captions: dict[str, list[str]] = {}
    left_out = defaultdict(list)
    kept = set(test_ids)
    rows = zip(table.cells.index, ids, read_captions(table, text_columns), strict=True)
    for number, item, texts in rows:
        if item and (texts or item in kept):
            captions.setdefault(item, []).extend(texts)
        else:
            left_out["caption" if item else "id"].append(str(number))
    if bare := [item for item in dict.fromkeys(test_ids) if item and not captions.get(item)]:
        captions |= dict.fromkeys(bare, NO_CAPTIONS)
        notes.append(f"Kept {counted(len(bare), 'test item')} with no caption: {name_some(bare)}.")
    for part, numbers in left_out.items():
        count = counted(len(numbers), "row")
        notes.append(f"Left out {count} of {table.name} with no {part}: {name_some(numbers, 20)}.")
    return captions


def first_items(table: Table, column: str) -> list[str]:
    """Returns each cell of a column, or its first item if it holds a list."""
    return [as_cell(next(iter(unpack(cell)), "")) for cell in table.texts(column)]


def collect_scores(
    table: Table, ids: list[str], scores: Floats, *remedies: Remedy
) -> dict[str, float]:
    """Returns each id's score, from each row's. Rows with no id or no score are skipped.

    It raises `UserError` if an id has two different scores.
    """
    first: dict[str, tuple[float, int]] = {}
    rows = zip(table.cells.index, ids, scores.tolist(), strict=True)
    for number, item, score in rows:
        if item and not np.isnan(score):
            earlier, earlier_row = first.setdefault(item, (score, number))
            if earlier != score:
                raise UserError(
                    f"{table.name} gives the id '{item}' conflicting scores: {earlier:g} in row "
                    f"{earlier_row} and {score:g} in row {number}.",
                    *remedies,
                    Remedy("Choose other ids, or say none,", Choices.option("id_column")),
                    skipping(table.part, [number], "Or leave out one of the rows"),
                )
    return {item: score for item, (score, _) in first.items()}
