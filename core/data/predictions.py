"""Someone else's predictions: `video_id,score`, with or without a header."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.collecting import collect_scores
from core.data.score_checks import without_summary_rows
from core.errors import Remedy, UserError, counted, name_some
from core.tables import columns
from core.tables.cells import is_number
from core.tables.choices import Choices
from core.tables.headers import name_key
from core.tables.reader import Table, read_table
from core.tables.values import match_ids, read_numbers

NOT_PREDICTIONS = ("fold", "confidence")


@dataclass(frozen=True)
class Predictions:
    by_id: dict[str, float]
    notes: list[str]


def read_predictions(
    path: Path, human: "pd.Series[float]", id_offset: int = 0, choices: Choices = Choices()
) -> Predictions:
    """Reads a file of predictions. `human` holds the data set's scores by id."""
    table = read_table(path, choices)
    if len(table.columns) < 2:
        raise UserError(f"{path.name} has one column. It needs a video id and a score in each row.")
    known = set(human.index)
    id_column = prediction_ids(table, choices.id_column)
    if not table.has_header:
        table = _without_title(table, id_column, known)
    table = without_summary_rows(table, [id_column])
    ids = _matched_ids(table, id_column, known, id_offset)
    if strangers := [item or "(empty)" for item in dict.fromkeys(ids) if item not in known]:
        raise UserError(
            f"{len(strangers):,} of the {len(set(ids)):,} ids in {path.name}, column "
            f"'{id_column}', are not in the data set: {name_some(strangers)}. Nothing was "
            "imported.",
            Remedy("Choose other ids", "--id-column"),
            Remedy(
                "If they are shifted, as by 100000 in the paper's Memento10k files, say so",
                "--id-offset",
                "100000",
            ),
        )
    if choices.score_column:
        score_column = columns.require_column(table, choices.score_column)
    else:
        score_column = prediction_column(table, id_column, human, id_offset)
    by_id = collect_scores(table, ids, score_column)
    if empty := [item for item in dict.fromkeys(ids) if item not in by_id]:
        raise UserError(
            f"{path.name} has no score for {counted(len(empty), 'id')}: {name_some(empty)}. "
            "Nothing was imported. Fill or remove those rows."
        )
    note = f"Read ids from '{id_column}', predictions from '{score_column}'."
    return Predictions(by_id, [note, *table.notes])


def prediction_ids(table: Table, chosen: str | None) -> str:
    """The column of ids: the first, unless another is named or chosen."""
    return columns.id_column(table, chosen, needed=True) or table.columns[0]


def _matched_ids(table: Table, column: str, known: set[str], offset: int) -> list[str]:
    ids = table.texts(column)
    if offset:
        ids = [item.removesuffix(".0") for item in ids]
        ids = [str(int(item) - offset) if item.isdecimal() else item for item in ids]
    return match_ids(ids, known)


def _without_title(table: Table, id_column: str, known: set[str]) -> Table:
    """A title is text with nothing beside it, above the first row of data."""
    first, cells = table.cells[id_column], table.cells
    alone = (cells.drop(columns=id_column) == "").all(axis=1)
    titles = alone & ~first.isin(known) & ~first.map(is_number)
    return replace(table, cells=cells[~titles.cummin()])


def prediction_column(
    table: Table, id_column: str, human: "pd.Series[float]", id_offset: int = 0
) -> str:
    """The column of predictions. It asks if another, such as the human score, could be."""
    numeric = columns.numeric_columns(table, [id_column])
    numeric = [column for column in numeric if name_key(column) not in NOT_PREDICTIONS]
    named = [column for column in columns.named_for(table, "prediction") if column in numeric]
    if len(numeric) == 1:
        return numeric[0]
    if len(named) == 1 and not columns.named_for(table, "score"):
        return named[0]
    if not table.has_header and len(numeric) == 2 and id_column:
        ids = _matched_ids(table, id_column, set(human.index), id_offset)
        if _is_submission(table, numeric, human.reindex(ids)):
            return numeric[0]
    raise columns.ask(table, "score", numeric)


def _is_submission(table: Table, numeric: list[str], human: "pd.Series[float]") -> bool:
    """MediaEval's `video_id,score,confidence`, as `export` writes it."""
    scores, confidences = (read_numbers(table, column) for column in numeric)
    scored = human.notna().to_numpy()
    holds_truth = scored.any() and any(
        np.allclose(values[scored], human[scored], atol=0.006) for values in (scores, confidences)
    )
    is_share = ((confidences >= 0) & (confidences <= 1)).all()
    return bool(is_share and (scores % 1).any() and not holds_truth)
