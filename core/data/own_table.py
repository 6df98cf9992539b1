"""A user's own table, or a table of captions and a table of scores that share an id."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.collecting import collect_captions, collect_scores
from core.data.dataset import Dataset, assemble_videos, check_trainable, score_range
from core.data.folds import grouped_folds
from core.data.score_checks import check_no_outliers, without_summary_rows
from core.data.units import units_by_split
from core.errors import Remedy, UserError, counted, name_some
from core.tables import columns
from core.tables.cells import first_item
from core.tables.choices import Choices, is_none
from core.tables.reader import Table, read_table
from core.tables.values import match_ids

SPLITS = {"train": "train", "training": "train", "": "train", "test": "test"} | dict.fromkeys(
    ("dev", "val", "valid", "validation"), "dev"
)
DETAILS = ("group", "split", "url", "action", "file")
VIDEOMEM_TARGETS = {"short": "short-term_memorability", "long": "long-term_memorability"}


@dataclass(frozen=True)
class _Keyed:
    """A table with each row's id, and the columns that describe an item."""

    table: Table
    id_column: str | None
    ids: list[str]
    details: dict[str, str]


def read_own_table(
    path: Path, scores_path: Path | None = None, choices: Choices = Choices()
) -> Dataset:
    """Reads a user's table, and a second one of scores if there is one."""
    table, scores = read_table(path, choices), None
    if scores_path or choices.scores_sheet:
        of_scores = replace(choices, sheet=choices.scores_sheet)
        scores = read_table(scores_path or path, of_scores, option="--scores-sheet")
    dataset = with_folds(read_items(table, scores, choices), table.name)
    has_files = dataset.videos["file"].any()
    return replace(dataset, media_folder=str(path.parent.resolve()) if has_files else "")


def with_folds(dataset: Dataset, place: str) -> Dataset:
    """The data set with its units and folds. `place` names it in messages."""
    videos = dataset.videos.assign(unit=units_by_split(dataset.videos))
    train = dataset.in_split("train")
    positions = np.searchsorted(np.flatnonzero(train), videos["unit"][train])
    videos.loc[train, "fold"] = grouped_folds(positions, place)
    return replace(dataset, videos=videos)


def read_items(table: Table, scores: Table | None, choices: Choices) -> Dataset:
    """Makes a data set of the tables, with no units or folds yet: see `with_folds`."""
    text_columns = columns.text_columns(table, choices.text_column)
    if scores is None:
        captioned = scored = _key(table, choices, text_columns, joined=False)
    else:
        captioned, scored = _join(table, scores, choices, text_columns)
    sources = [captioned] if scored is captioned else [captioned, scored]
    group = next((source.details["group"] for source in sources if "group" in source.details), None)
    if choices.group_column and not is_none(choices.group_column) and not group:
        columns.require_column(table, choices.group_column)
    taken = [*text_columns, scored.id_column, *scored.details.values()]
    targets = target_columns(scored.table, choices.score_column, taken)

    notes = [_columns_note(text_columns, targets, sources, group)]
    notes += [note for source in sources for note in source.table.notes]
    test_ids = _test_ids(sources, next(iter(targets.values())), text_columns)
    captions = collect_captions(captioned.table, captioned.ids, text_columns, notes, test_ids)
    videos = assemble_videos({"id": list(captions), "captions": list(captions.values())})
    for name, column in (targets | _annotation_columns(scored.table, targets)).items():
        videos[name] = videos["id"].map(collect_scores(scored.table, scored.ids, column))
    if scored is not captioned:
        _check_joined(captioned, scored, list(captions), notes)
    for role in DETAILS:
        values = _collect_detail(sources, role)
        videos[role] = [values.get(item, "") for item in captions]
    videos["split"] = _splits(videos, next(iter(targets)), table.name, notes)

    ranges = {
        target: _checked_range(videos, target, f"{scored.table.name}, column '{column}',", choices)
        for target, column in targets.items()
    }
    return Dataset(
        videos,
        ranges,
        "Six folds that keep each group, and captions that are alike, together.",
        notes=notes,
        others=_other_columns(sources, videos["id"], [*text_columns, *targets.values()]),
        choices=choices,
        ids_count_rows=not captioned.id_column,
        files=[source.table.path for source in sources if source.table.path],
    )


def _key(table: Table, choices: Choices, text_columns: list[str], joined: bool) -> _Keyed:
    id_column = columns.id_column(table, choices.id_column, needed=joined)
    table = without_summary_rows(table, [*filter(None, [id_column]), *text_columns])
    numbered = [str(number + 1) for number in range(len(table.cells))]
    details = {role: columns.optional_column(table, role) for role in DETAILS if role != "group"}
    if choices.group_column and not is_none(choices.group_column):
        details["group"] = columns.find_column(table, choices.group_column)
    else:
        details["group"] = columns.optional_column(table, "group", choices.group_column)
    found = {role: column for role, column in details.items() if column}
    return _Keyed(table, id_column, table.texts(id_column) if id_column else numbered, found)


def _join(
    table: Table, scores: Table, choices: Choices, text_columns: list[str]
) -> tuple[_Keyed, _Keyed]:
    """A chosen id column need be in one table only: `id` joins `video_id`."""
    chosen = choices.id_column
    holders = [bool(chosen and columns.find_column(side, chosen)) for side in (table, scores)]
    of_captions, of_scores = (
        choices if holds or not any(holders) else replace(choices, id_column=None)
        for holds in holders
    )
    captioned = _key(table, of_captions, text_columns, joined=True)
    scored = _key(scores, of_scores, [], joined=True)
    if not (captioned.id_column and scored.id_column):
        raise UserError(
            f"{table.name} and {scores.name} are joined by an id, and no id column was found in "
            "both.",
            Remedy("Name it", "--id-column"),
        )
    return captioned, replace(scored, ids=match_ids(scored.ids, set(captioned.ids)))


def _test_ids(sources: list[_Keyed], score_column: str, text_columns: list[str]) -> list[str]:
    """Those marked as test, and those with no score if any of them has a caption.

    Otherwise a row with neither caption nor score is likelier a remark than an item.
    """
    captioned, scored = sources[0], sources[-1]
    splits = {item: split.lower() for item, split in _collect_detail(sources, "split").items()}
    scores = collect_scores(scored.table, scored.ids, score_column)
    unscored = {item for item in captioned.ids if item not in scores and not splits.get(item)}
    has_text = (captioned.table.cells[text_columns] != "").any(axis=1)
    predicts_unscored = not unscored.isdisjoint(compress(captioned.ids, has_text))
    return [
        item
        for source in sources
        for item in source.ids
        if splits.get(item) == "test" or (predicts_unscored and item in unscored)
    ]


def _check_joined(captioned: _Keyed, scored: _Keyed, ids: list[str], notes: list[str]) -> None:
    known = set(ids)
    if known.isdisjoint(scored.ids):
        raise UserError(
            f"No id of {scored.table.name} ({name_some(scored.ids, 3)}) is in "
            f"{captioned.table.name} ({name_some(ids, 3)}).",
            Remedy("Check the files, or choose other ids", "--id-column"),
        )
    if orphans := [item for item in dict.fromkeys(scored.ids) if item and item not in known]:
        count = counted(len(orphans), "scored id")
        notes.append(f"Left out {count} with no caption: {name_some(orphans)}.")


def target_columns(table: Table, chosen: str | None, taken: list[str | None]) -> dict[str, str]:
    """The column of each target: VideoMem's two, or else the one score."""
    published = {
        target: column
        for target, name in VIDEOMEM_TARGETS.items()
        if (column := columns.find_column(table, name))
    }
    if published and not chosen:
        return published
    return {"score": columns.score_column(table, chosen, taken)}


def _annotation_columns(table: Table, targets: dict[str, str]) -> dict[str, str]:
    return {
        f"annotations_{target}": column
        for target in targets
        if (column := columns.find_column(table, f"nb_{target}-term_annotations"))
    }


def _columns_note(
    text_columns: list[str], targets: dict[str, str], sources: list[_Keyed], group: str | None
) -> str:
    id_columns = list(dict.fromkeys(source.id_column for source in sources if source.id_column))
    parts = {"captions": text_columns, "scores": list(targets.values()), "ids": id_columns}
    parts["groups"] = [group] if group else []
    parts["splits"] = [source.details["split"] for source in sources if "split" in source.details]
    used = [f"{part} from '{', '.join(names)}'" for part, names in parts.items() if names]
    return f"Read {', '.join(used)}." + ("" if id_columns else " Ids count the rows.")


def _collect_detail(sources: list[_Keyed], role: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for source in sources:
        if role not in source.details:
            continue
        for item, cell in zip(source.ids, source.table.texts(source.details[role]), strict=True):
            value = first_item(cell)
            earlier = values.setdefault(item, value) if item and value else value
            if role in ("group", "split") and earlier.lower() != value.lower():
                raise UserError(
                    f"{source.table.name} puts the id '{item}' in two {role}s, '{earlier}' and "
                    f"'{value}'. Keep one."
                )
    return values


def _splits(videos: pd.DataFrame, target: str, place: str, notes: list[str]) -> "pd.Series[str]":
    given = videos["split"].str.lower()
    if unknown := sorted(set(given) - set(SPLITS)):
        raise UserError(
            f"The split column of {place} holds {name_some(unknown)}. "
            "Use train, dev or test, or rename the column."
        )
    splits = given.map(SPLITS)
    unscored = videos[target].isna() & (splits == "train")
    if unscored.any():
        notes.append(
            f"Only predicting {counted(unscored.sum(), 'item')} with no score: "
            f"{name_some(videos['id'][unscored].tolist())}."
        )
    return splits.mask(unscored, "test")


def _checked_range(
    videos: pd.DataFrame, target: str, place: str, choices: Choices
) -> tuple[float, float]:
    scores = videos.set_index("id")[target].astype(float)
    training = scores[(videos["split"] == "train").to_numpy()].to_numpy()
    check_trainable(training, place)
    if choices.score_range is None:
        check_no_outliers(scores, place)
        return score_range(training)
    low, high = choices.score_range
    if outside := scores.index[(scores < low) | (scores > high)].tolist():
        raise UserError(
            f"{place} has scores outside {low:g} to {high:g}, for the ids {name_some(outside)}.",
            Remedy("Empty those cells, or widen the scale", "--score-range"),
        )
    return low, high


def _other_columns(sources: list[_Keyed], ids: "pd.Series[str]", used: list[str]) -> pd.DataFrame:
    """Each item's first row, in the columns that play no part."""
    others = pd.DataFrame(index=pd.Index(ids))
    for source in sources:
        parts = [*used, source.id_column, *source.details.values(), *others.columns]
        spare = [column for column in source.table.columns if column not in parts]
        cells = source.table.cells[spare].set_axis(source.ids)
        others = others.join(cells[~cells.index.duplicated()])
    return others.fillna("").astype(str).reset_index(drop=True)
