"""Values in a score column that are no item's score: totals, means and codes for "missing"."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import Remedy, UserError, counted, name_some
from core.tables.cells import mean_words
from core.tables.reader import Table

_SUMMARY = re.compile(
    r"(grand |sub-? ?|overall )?(totals?|sum|mean|average|avg|median|overall|sd|std|stdev"
    r"|std\.? dev|standard deviation|min|max|minimum|maximum|count)"
    r"( (scores?|of all|all|\(.*\)))?\W*",
    re.IGNORECASE,
)
CODES = (-9999, -999, -99, -98, -88, -77, -9, -1, 9, 77, 88, 98, 99, 888, 998, 999, 9999, 99999)
# A value this many times the others' whole range away from them is taken for a mistake.
FAR = 10


def without_summary_rows(table: Table, label_columns: list[str]) -> Table:
    """Leaves out rows labelled Total, Mean and the like, and names them in the table's notes."""
    summary = pd.Series(False, table.cells.index)
    for column in label_columns:
        labelled = table.cells[column].map(lambda cell: _SUMMARY.fullmatch(cell) is not None)
        # In a list of single words, "average" is an item unless it closes the table.
        is_word_list = mean_words(table.cells[column]) < 2
        summary |= labelled[::-1].cummin()[::-1] if is_word_list else labelled
    if not summary.any() or summary.all():
        return table
    labels = [
        f"{number} ({next(filter(_SUMMARY.fullmatch, cells))})"
        for number, *cells in table.cells.loc[summary, label_columns].itertuples(name=None)
    ]
    count = counted(len(labels), "summary row")
    note = f"Left out {count} of {table.name}: {name_some(labels, 20)}."
    return replace(table, cells=table.cells[~summary], notes=[*table.notes, note])


def check_no_outliers(scores: "pd.Series[float]", place: str) -> None:
    """Refuses a score far from the rest, which would dominate every fit. The index is ids."""
    known = scores.dropna()
    values = np.unique(known)
    usual = values[~np.isin(values, CODES)]
    if len(usual) < 2:
        return
    low, high = usual[0], usual[-1]
    reach = high - low
    # Three points of a scale, such as -1, 0 and 1, lie exactly one reach apart.
    outliers = values[(values < low - reach) | (values > high + reach)].tolist()
    if len(usual) > 3:
        if usual[1] - low > FAR * (high - usual[1]):
            outliers.append(low)
        is_total = low >= 0 and np.isclose(2 * high, known.sum(), rtol=1e-3)
        if is_total or high - usual[-2] > FAR * (usual[-2] - low):
            outliers.append(high)
    if outliers:
        ids = known.index[known.isin(outliers)].tolist()
        raise UserError(
            f"{place} holds {name_some([f'{value:g}' for value in sorted(set(outliers))])}, far "
            f"from the other scores, for the ids {name_some(ids)}. If that is a total or a code "
            "for missing, empty those cells.",
            Remedy("If it is real, give the scale", "--score-range", "LOW HIGH"),
        )
