"""From a table's rows to each id's captions and score."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from core.data.dataset import NO_CAPTIONS
from core.errors import Remedy, UserError, counted, name_some
from core.tables.reader import Table
from core.tables.values import read_captions, read_numbers


def collect_captions(
    table: Table,
    ids: list[str],
    text_columns: list[str],
    notes: list[str],
    test_ids: Sequence[str] = (),
) -> dict[str, list[str]]:
    """Gathers each id's captions, and adds to `notes` the rows that it leaves out.

    Each of `test_ids` is kept even with no caption, since a submission needs its row.
    """
    captions: dict[str, list[str]] = {}
    left_out, kept = defaultdict(list), set(test_ids)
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


def collect_scores(table: Table, ids: list[str], column: str) -> dict[str, float]:
    """Each id's score. An id with two different scores is refused."""
    first: dict[str, tuple[float, int]] = {}
    rows = zip(table.cells.index, ids, read_numbers(table, column).tolist(), strict=True)
    for number, item, score in rows:
        if item and not np.isnan(score):
            earlier, earlier_row = first.setdefault(item, (score, number))
            if earlier != score:
                raise UserError(
                    f"{table.name} gives the id '{item}' conflicting scores: {earlier:g} in row "
                    f"{earlier_row} and {score:g} in row {number}.",
                    Remedy("Keep one, use two ids, or choose other ids", "--id-column"),
                )
    return {item: score for item, (score, _) in first.items()}
