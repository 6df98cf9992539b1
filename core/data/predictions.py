"""Reads a file of predictions to import: `video_id,score`, with or without a header."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.collecting import collect_scores
from core.data.summary_rows import find_summary_rows
from core.errors import Remedy, UserError, counted, name_some
from core.options import Options, option
from core.tables import columns
from core.tables.choices import Choices, listed, skipping
from core.tables.headers import name_key
from core.tables.reader import read_table
from core.tables.table import Table
from core.tables.values import match_ids, read_numbers

NOT_PREDICTIONS = ("fold", "confidence")


@dataclass(frozen=True)
class ImportOptions(Options):
    out_of_fold: bool = option(
        "These are out-of-fold on the folds above",
        "Each training video was predicted by a model that never saw its fold. Otherwise the run "
        "is marked, and never blended.",
        False,
    )
    id_offset: int | None = option(
        "Subtract from each id", "Subtract this from each id. The paper's files need 100000."
    )
    replace: bool = option("Replace an import of this name", "Overwrite an import.", False)


@dataclass(frozen=True)
class Predictions:
    """Imported scores by video id, with notes for the user."""

    by_id: dict[str, float]
    notes: list[str]


def read_predictions(
    path: Path, human: "pd.Series[float]", id_offset: int = 0, choices: Choices = Choices()
) -> Predictions:
    """Reads a file of predictions. `human` holds the data set's scores by id.

    `id_offset` is subtracted from each numeric id, and summary rows such as Mean are dropped. It
    raises `UserError` for an id that is not in `human`, and for an id with no prediction unless
    `choices` names a code for missing values.
    """
    table = read_table(path, choices)
    if len(table.columns) < 2:
        raise columns.ask(table, "score", [])
    known = set(human.index)
    id_column = prediction_ids(table, choices.id_column)
    if chosen := listed(choices.score_column):
        score_column = columns.require_column(table, chosen[0])
    else:
        score_column = prediction_column(table, id_column, human, id_offset)
    summaries, _ = find_summary_rows(table, [id_column], read_numbers(table, score_column))
    table = table.without(summaries, "as a summary of the others")
    ids = _matched_ids(table, id_column, known, id_offset)
    if unknown_ids := [item or "(empty)" for item in dict.fromkeys(ids) if item not in known]:
        raise UserError(
            f"{len(unknown_ids):,} of the {len(set(ids)):,} ids in {path.name}, column "
            f"'{id_column}', are not in the data set: {name_some(unknown_ids)}. Nothing was "
            "imported.",
            Remedy("Choose other ids", Choices.option("id_column")),
            Remedy(
                "If they are shifted, as by 100000 in the paper's Memento10k files, say so",
                ImportOptions.option("id_offset"),
                "100000",
            ),
            skipping(
                "",
                table.cells.index[~pd.Index(ids).isin(known)][:20].tolist(),
                "Or leave out their rows",
            ),
        )
    by_id = collect_scores(table, ids, read_numbers(table, score_column))
    empty = [item for item in dict.fromkeys(ids) if item not in by_id]
    if empty and not (choices.missing and by_id):
        raise UserError(
            f"{path.name} has no score for {counted(len(empty), 'id')}: {name_some(empty)}. "
            "Nothing was imported.",
            Remedy("To import the others, allow for missing ones", Choices.option("missing"), "NA"),
        )
    note = f"Read ids from '{id_column}', predictions from '{score_column}'."
    return Predictions(by_id, [note, *table.notes])


def prediction_ids(table: Table, chosen: str | None) -> str:
    """Returns the column of ids: the first, unless another is named or chosen."""
    return columns.id_column(table, chosen, needed=True) or table.columns[0]


def _matched_ids(table: Table, column: str, known: set[str], offset: int) -> list[str]:
    ids = table.texts(column)
    if offset:
        ids = [item.removesuffix(".0") for item in ids]
        ids = [str(int(item) - offset) if item.isdecimal() else item for item in ids]
    return match_ids(ids, known)


def prediction_column(
    table: Table, id_column: str, human: "pd.Series[float]", id_offset: int = 0
) -> str:
    """Returns the column of predictions.

    It raises `UserError` if that is unclear, as when another column may hold the human scores.
    """
    rivals = [c for c in table.columns if c != id_column and name_key(c) not in NOT_PREDICTIONS]
    numeric = [column for column in rivals if columns.is_numeric(table, column)]
    named = columns.named_for(table, "prediction", "score")
    spare = [column for column in columns.spare_columns(table, []) if column in rivals]
    # If there are other numeric columns, `score` may be the human one.
    if len(named) == 1 and (numeric == named or columns.named_for(table, "prediction")):
        return named[0]
    if not named and len(spare) == 1:
        return spare[0]
    if not table.has_header and len(rivals) == len(numeric) == 2 and id_column:
        ids = _matched_ids(table, id_column, set(human.index), id_offset)
        if _is_submission(table, numeric, human.reindex(ids)):
            return numeric[0]
    raise columns.ask(table, "score", named + spare)


def _is_submission(table: Table, numeric: list[str], human: "pd.Series[float]") -> bool:
    """Returns MediaEval's `video_id,score,confidence`, as `export` writes it."""
    scores, confidences = (read_numbers(table, column) for column in numeric)
    scored = human.notna().to_numpy()
    holds_truth = scored.any() and any(
        np.allclose(values[scored], human[scored], atol=0.006) for values in (scores, confidences)
    )
    is_share = ((confidences >= 0) & (confidences <= 1)).all()
    return bool(is_share and (scores % 1).any() and not holds_truth)
