"""Finds a table's summary rows, such as Total or Mean, by their label and their arithmetic."""

import re

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.errors import UserError, name_some
from core.tables.choices import skipping
from core.tables.table import Table

_WORDS = {
    "sum": "(sub-?)?totals?|sum",
    "mean": "mean|average|avg|overall|total",
    "std": r"sd|std|stdev|std\.? dev|deviation",
    "count": "count|n|total",
    "median": "median",
    "min": "min|minimum",
    "max": "max|maximum",
}
_LABEL = r"(?i)(\S+ ){{0,3}}({})( (scores?|of all|all|\(.*\)))?\W*"
_ANY_LABEL = re.compile(_LABEL.format("|".join(_WORDS.values())))
MAX_LABEL_WORDS = 2
# An item may well have the highest, lowest or middle score.
_TELLING = {"sum", "mean", "std", "count"}
_BARE_LABEL = re.compile(rf"(?i)({'|'.join(_WORDS[figure] for figure in sorted(_TELLING))})\W*")


def find_summary_rows(
    table: Table, label_columns: list[str], numbers: Floats
) -> tuple[list[int], list[int]]:
    """Returns the row numbers of clear summaries at the bottom, and of doubtful ones anywhere.

    A clear one has a label such as Mean in one of `label_columns`, and its value in `numbers` is
    that statistic of the items.
    """
    cells = table.cells[label_columns]
    values = pd.Series(numbers, table.cells.index).dropna()
    labelled = cells.loc[values.index].map(_ANY_LABEL.fullmatch).notna().any(axis=1)
    items = values[~labelled]
    at_foot = labelled[::-1].cummin()[::-1]
    if len(items) < 3:
        return [], []

    def figures_met(row: int, above: "pd.Series[float]") -> set[str]:
        return {
            figure
            for figure, words in _WORDS.items()
            if any(re.fullmatch(_LABEL.format(words), str(cell)) for cell in cells.loc[row])
            and _rounds_to(values[row], float(above.agg(figure)))
        }

    foot = values.index[at_foot].tolist()
    met = [figures_met(row, items) for row in foot]
    is_certain = all(met) and not _TELLING.isdisjoint(set().union(*met))
    doubtful = [] if is_certain else list(foot)
    start = 0
    # Among sentences, a short label is not an item even if its figure is of something else.
    words = cells.loc[values.index].map(lambda cell: len(cell.split())).max(axis=1)
    is_short = (words <= MAX_LABEL_WORDS) & (words.median() > 2 * MAX_LABEL_WORDS)
    for row in values.index[labelled & ~at_foot]:
        block, start = items.loc[start:row], row
        met_here = figures_met(row, items) | (figures_met(row, block) if len(block) > 1 else set())
        is_bare = any(map(_BARE_LABEL.fullmatch, cells.loc[row]))
        if (is_bare and is_short[row]) or met_here & _TELLING:
            doubtful.append(row)
    beside = _short_rows_beside(is_short, [*doubtful, *foot]) - {*doubtful, *foot}
    if beside:
        is_certain, doubtful = False, [*{*doubtful, *foot, *beside}]
    # In any language, no item is exactly the sum or the mean of all above it by chance.
    above, last = items.iloc[:-1], items.iloc[-1]
    if last not in above.to_numpy() and np.isclose(last, [above.sum(), above.mean()], 1e-6).any():
        doubtful.append(items.index[-1])
    return foot if is_certain else [], sorted(set(doubtful))


def _short_rows_beside(is_short: "pd.Series[bool]", rows: list[int]) -> set[int]:
    """Returns the runs of short rows that hold any of `rows`, such as Mean, SD and Norm."""
    runs = (~is_short).cumsum()[is_short]
    return set(runs.index[runs.isin(runs[runs.index.isin(rows)])])


def without_bare_summaries(table: Table, text_columns: list[str]) -> Table:
    """Leaves out the rows that say Total or the like and have no caption."""
    bare = table.cells[(table.cells[text_columns] == "").all(axis=1)]
    is_labelled = bare.map(_ANY_LABEL.fullmatch).notna().any(axis=1)
    return table.without(bare.index[is_labelled].tolist(), "as a summary of the others")


def ask_about(table: Table, doubtful: list[int]) -> None:
    """Raises `UserError` if any rows are `doubtful`, unless the user said which rows to skip."""
    if doubtful and table.choices.skipped_rows(table.part) is None:
        raise UserError(
            f"In {table.name}, these rows may sum up others, as a total or a mean does: "
            f"{name_some(list(map(str, doubtful)), 20)}.",
            skipping(table.part, doubtful, "Leave them out"),
            skipping(table.part, [], "Or keep them as items"),
        )


def _rounds_to(number: float, figure: float) -> bool:
    decimals = len(f"{number:.6f}".rstrip("0").partition(".")[2])
    return abs(number - figure) <= 0.51 * 10.0**-decimals
