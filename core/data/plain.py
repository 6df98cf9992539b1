"""A user's own table, or a table of captions and a table of scores that share an id."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from core.data import columns
from core.data.dataset import Dataset, assemble_videos, check_trainable, score_range
from core.data.folds import grouped_folds
from core.data.tables import LIST_SEPARATOR, Table, read_table
from core.errors import UserError, name_some

SPLITS = {"train": "train", "training": "train", "": "train", "test": "test"} | dict.fromkeys(
    ("dev", "val", "valid", "validation"), "dev"
)
DETAILS = ("group", "split", "url", "action", "file")


@dataclass(frozen=True)
class ColumnChoice:
    text: str | None = None
    score: str | None = None
    id: str | None = None
    group: str | None = None


def read_plain(
    path: Path,
    scores_path: Path | None = None,
    choice: ColumnChoice = ColumnChoice(),
    limits: tuple[float, float] | None = None,
) -> Dataset:
    names = [name for name in astuple(choice) if name]
    table = read_table(path, names)
    scored = read_table(scores_path, names) if scores_path else table
    text_columns = columns.text_columns(table, choice.text)
    id_column = columns.optional_column(table, "id", choice.id)
    score_id_column = columns.optional_column(scored, "id", choice.id)
    if scores_path and not (id_column and score_id_column):
        raise UserError(
            f"{table.name} and {scored.name} are joined by an id, and no id column was found in "
            "both. Name it with --id-column."
        )
    taken = [*text_columns, score_id_column or "", *columns.named_for(scored, "group")]
    score_column = columns.score_column(scored, choice.score, [*taken, choice.group or ""])
    ids, score_ids = read_ids(table, id_column), read_ids(scored, score_id_column)
    notes = [
        f"Captions are from '{', '.join(text_columns)}', scores from '{score_column}', and ids "
        + (f"from '{id_column}'." if id_column else "count the rows.")
    ]

    captions = collect_captions(table, ids, text_columns, notes)
    scores = collect_scores(scored, score_ids, score_column)
    if scores_path and (orphans := [item for item in scores if item not in captions]):
        notes.append(f"Left out {len(orphans):,} scored ids with no caption: {name_some(orphans)}.")
    details = _read_details({table.name: (table, ids), scored.name: (scored, score_ids)}, choice)
    videos = assemble_videos(
        {"id": list(captions), "captions": list(captions.values())}
        | {"score": [scores.get(item, np.nan) for item in captions]}
        | {role: [details[role].get(item, "") for item in captions] for role in DETAILS}
    )
    if unknown := sorted(set(videos["split"].str.lower()) - set(SPLITS)):
        raise UserError(
            f"The split column of {table.name} holds {name_some(unknown)}. "
            "Use train, dev or test, or rename the column."
        )
    videos["split"] = videos["split"].str.lower().map(SPLITS)
    unscored = videos["score"].isna() & (videos["split"] == "train")
    if unscored.any():
        videos.loc[unscored, "split"] = "test"
        notes.append(
            f"{unscored.sum():,} items have no score, so they are only predicted: "
            f"{name_some(videos['id'][unscored].tolist())}."
        )

    train = videos[videos["split"] == "train"]
    place = f"{scored.name}, column '{score_column}',"
    check_trainable(train["score"].to_numpy(), place)
    if limits and not videos["score"].dropna().between(*limits).all():
        raise UserError(
            f"{place} has scores outside {limits[0]:g} to {limits[1]:g}. Widen the range."
        )
    videos.loc[train.index, "fold"] = grouped_folds(
        train["captions"].tolist(), train["group"].tolist(), table.name
    )
    return Dataset(
        videos,
        {"score": limits or score_range(train["score"].to_numpy())},
        "Six folds that keep identical captions, and each group, together.",
        notes=notes,
        media_folder=str(path.parent.resolve()) if videos["file"].any() else "",
    )


def read_ids(table: Table, column: str | None) -> list[str]:
    if column is None:
        return [str(number + 1) for number in range(len(table.cells))]
    return table.texts(column)


def collect_captions(
    table: Table, ids: list[str], text_columns: list[str], notes: list[str]
) -> dict[str, list[str]]:
    """Gathers each id's captions, and adds to `notes` the rows that it leaves out."""
    captions: dict[str, list[str]] = {}
    left_out = defaultdict(list)
    rows = zip(table.cells.index, ids, columns.read_captions(table, text_columns), strict=True)
    for number, item, texts in rows:
        if item and texts:
            captions.setdefault(item, []).extend(texts)
        else:
            left_out["caption" if item else "id"].append(str(number))
    notes += [
        f"Left out {len(numbers):,} rows of {table.name} with no {part}: {name_some(numbers, 20)}."
        for part, numbers in left_out.items()
    ]
    return captions


def collect_scores(table: Table, ids: list[str], column: str) -> dict[str, float]:
    first: dict[str, tuple[float, int]] = {}
    rows = zip(table.cells.index, ids, columns.read_numbers(table, column).tolist(), strict=True)
    for number, item, score in rows:
        if item and not np.isnan(score):
            earlier, earlier_row = first.setdefault(item, (score, number))
            if earlier != score:
                raise UserError(
                    f"{table.name} gives the id '{item}' conflicting scores: {earlier:g} in row "
                    f"{earlier_row} and {score:g} in row {number}. Keep one, or use two ids."
                )
    return {item: score for item, (score, _) in first.items()}


def _read_details(
    tables: dict[str, tuple[Table, list[str]]], choice: ColumnChoice
) -> dict[str, dict[str, str]]:
    details: dict[str, dict[str, str]] = {role: {} for role in DETAILS}
    group_found = False
    for table, ids in tables.values():
        found = {role: columns.optional_column(table, role) for role in DETAILS}
        if choice.group:
            found["group"] = columns.find_column(table, choice.group)
        group_found |= bool(found["group"])
        for role, column in found.items():
            for item, cell in zip(ids, table.texts(column), strict=True) if column else ():
                value = cell.partition(LIST_SEPARATOR)[0]
                earlier = details[role].setdefault(item, value) if item and value else value
                if role in ("group", "split") and earlier.lower() != value.lower():
                    raise UserError(
                        f"{table.name} puts the id '{item}' in two {role}s, '{earlier}' and "
                        f"'{value}'. Keep one."
                    )
    if choice.group and not group_found:
        columns.require_column(next(iter(tables.values()))[0], choice.group)
    return details
