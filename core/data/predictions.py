"""Someone else's predictions: `video_id,score`, with or without a header."""

from dataclasses import replace
from pathlib import Path

from core.data import columns
from core.data.headers import looks_numeric
from core.data.plain import ColumnChoice, collect_scores
from core.data.tables import read_table
from core.errors import UserError, name_some


def read_predictions(
    path: Path, video_ids: list[str], id_offset: int = 0, choice: ColumnChoice = ColumnChoice()
) -> dict[str, float]:
    table = read_table(path, [choice.id or "", choice.score or ""])
    if len(table.columns) < 2:
        raise UserError(f"{path.name} has one column. It needs a video id and a score in each row.")
    if table.has_header:
        id_column = columns.optional_column(table, "id", choice.id) or table.columns[0]
        score_column = columns.score_column(
            table, choice.score, [id_column], ("score", "prediction")
        )
    else:
        id_column, score_column = table.columns[:2]
        cells = table.cells
        # A title is text with no score beside it, above the first row of data.
        titles = (cells[score_column] == "") & ~cells[id_column].isin(video_ids)
        table = replace(
            table, cells=cells[~(titles & ~cells[id_column].map(looks_numeric)).cummin()]
        )
    ids = table.texts(id_column)
    if id_offset:
        ids = [str(int(item) - id_offset) if item.isdecimal() else item for item in ids]
    predictions = collect_scores(table, ids, score_column)
    known = set(video_ids)
    if strangers := [item or "(empty)" for item in dict.fromkeys(ids) if item not in known]:
        raise UserError(
            f"{len(strangers):,} of the {len(set(ids)):,} ids in {path.name} are not in the data "
            f"set: {name_some(strangers)}. Nothing was imported. If the ids are shifted, give the "
            "shift with --id-offset; the paper's Memento10k files need --id-offset 100000."
        )
    if empty := [item for item in dict.fromkeys(ids) if item not in predictions]:
        raise UserError(
            f"{path.name} has no score for {len(empty):,} ids: {name_some(empty)}. "
            "Nothing was imported. Fill or remove those rows."
        )
    return predictions
