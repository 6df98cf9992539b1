"""Joins a user's tables of captions, scores, dev and test items into one `VideoDataset`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, permutations

import numpy as np
import pandas as pd

from core.data.collecting import collect_captions, collect_scores
from core.data.dataset import (
    NO_CAPTIONS,
    Ids,
    VideoDataset,
    assemble_videos,
    check_trainable,
    score_range,
)
from core.data.item_tables import DETAILS, ItemTable, read_item_table, read_like
from core.data.outliers import check_one_scale
from core.data.trial_checks import NAME_PARTICIPANTS
from core.errors import Remedy, UserError, counted, name_some
from core.tables import columns
from core.tables.choices import Choices, is_none
from core.tables.table import Table
from core.tables.values import match_ids

SPLITS = {"train": "train", "training": "train", "": "train", "test": "test"} | dict.fromkeys(
    ("dev", "val", "valid", "validation"), "dev"
)


def read_items(
    table: Table, scores: Table | None, additional: Sequence[Table] = (), to_fit: bool = True
) -> VideoDataset:
    """Makes a data set with no units or folds yet.

    `table` has the captions, and also the scores unless those are in `scores`. `additional` has the
    dev and test tables. Rows with one id become one item. Items with no caption are left out unless
    they are test items, and training items with no score are moved to the test split.

    With `to_fit`, models will be fitted on it. A target with too few training scores, or only equal
    ones, is then dropped, and `UserError` is raised if no target would be left.
    """
    main = _read_side(table, scores, captions=True)
    captioned = [main]
    for other in additional:
        captioned.append(read_like(main, other, 1 + sum(len(one.ids) for one in captioned)))
    _check_apart(captioned)
    sources = [*captioned, _joined(captioned, scores)] if scores else captioned
    scored = sources[-1] if scores else main
    assert scored.scores
    for role in ("group", "split"):
        chosen = getattr(table.choices, f"{role}_column")
        if chosen and not is_none(chosen) and not any(role in one.details for one in sources):
            columns.require_column(table, chosen)

    targets = list(scored.scores.values)
    numbers = _collect_numbers(sources)
    details = {role: _collect_detail(sources, role) for role in DETAILS}
    notes = [_columns_note(sources), *(note for one in sources for note in one.table.notes)]
    has_score = {item for target in targets for item in numbers[target]}
    captions: dict[str, list[str]] = {}
    for source in captioned:
        test_ids = _test_ids(source, details["split"], has_score)
        captions |= collect_captions(source.table, source.ids, source.text_columns, notes, test_ids)
    if scores:
        listed = [item for item, split in details["split"].items() if split.lower() == "test"]
        captions |= {item: NO_CAPTIONS for item in listed if item not in captions}
        if orphans := [item for item in dict.fromkeys(scored.ids) if item and item not in captions]:
            count = counted(len(orphans), "scored id")
            notes.append(f"Left out {count} with no caption: {name_some(orphans)}.")
    videos = assemble_videos({"id": list(captions), "captions": list(captions.values())})
    for name, by_id in numbers.items():
        videos[name] = videos["id"].map(by_id).astype(float)
    for role, values in details.items():
        videos[role] = [values.get(item, "") for item in captions]
    unfit = _unfit_targets(videos, targets, scored.table.name) if to_fit else {}
    notes += [f"Left out the target '{target}'. {why}" for target, why in unfit.items()]
    targets = [target for target in targets if target not in unfit]
    videos = videos.drop(columns=[*unfit, *(f"annotations_{t}" for t in unfit)], errors="ignore")
    videos["split"] = _splits(videos, targets, table.name, notes)
    return VideoDataset(
        videos,
        {target: _range(videos, target, scored, to_fit) for target in targets},
        notes=notes,
        others=_other_columns(sources, videos["id"]),
        choices=table.choices,
        reliability={t: r for t, r in scored.scores.reliability.items() if t in targets},
        ids_are=Ids.GIVEN if main.id_column else Ids.ROW_NUMBERS,
        participants=[
            one for source in sources if source.scores for one in source.scores.participants
        ],
    )


def _read_side(table: Table, partner: Table | None, captions: bool) -> ItemTable:
    """Reads one of two tables that are joined by an id.

    A chosen id column only has to be in one of the two tables: `id` joins `video_id`.
    """
    chosen = table.choices.id_column or ""
    if partner and not columns.find_column(table, chosen) and columns.find_column(partner, chosen):
        table = replace(table, choices=replace(table.choices, id_column=None))
    scores = not (partner and captions)
    side = read_item_table(table, captions=captions, scores=scores, joined=partner is not None)
    if partner and not side.id_column:
        raise UserError(
            f"{table.name} and {partner.name} are joined by an id, and {table.name} has no id "
            "column.",
            Remedy("Name it", Choices.option("id_column")),
        )
    return side


def _joined(captioned: list[ItemTable], scores: Table) -> ItemTable:
    main, known = captioned[0], {item for one in captioned for item in one.ids}
    scored = _read_side(scores, main.table, captions=False)
    ids = match_ids(scored.ids, known)
    if known.isdisjoint(ids):
        raise UserError(
            f"No id of {scores.name} ({name_some(ids, 3)}) is in {main.table.name} "
            f"({name_some(main.ids, 3)}).",
            Remedy("Check the files, or choose other ids", Choices.option("id_column")),
        )
    return replace(scored, ids=ids)


def _check_apart(tables: list[ItemTable]) -> None:
    for one, other in permutations(tables, 2):
        if shared := sorted(set(one.ids) & set(other.ids) - {""}):
            raise UserError(
                f"{one.table.name} and {other.table.name} both hold the ids {name_some(shared)}, "
                "and an item belongs to one split.",
                Remedy("If each file counts its own ids, say none", Choices.option("id_column")),
            )


def _collect_numbers(sources: list[ItemTable]) -> dict[str, dict[str, float]]:
    """Collects each target's scores by id, and any viewers as `annotations_<target>`."""
    numbers: dict[str, dict[str, float]] = {}
    for source in sources:
        if scores := source.scores:
            viewers = {f"annotations_{target}": counts for target, counts in scores.viewers.items()}
            for name, values in (scores.values | viewers).items():
                by_id = collect_scores(source.table, source.ids, values, NAME_PARTICIPANTS)
                numbers.setdefault(name, {}).update(by_id)
    return numbers


def _test_ids(source: ItemTable, splits: dict[str, str], has_score: set[str]) -> list[str]:
    """Returns the ids marked as test, and those with no score if any of them has a caption.

    Otherwise a row with neither caption nor score is more likely a comment than an item.
    """
    unscored = {item for item in source.ids if item not in has_score and not splits.get(item)}
    has_text = (source.table.cells[source.text_columns] != "").any(axis=1)
    predicts_unscored = not unscored.isdisjoint(compress(source.ids, has_text))
    return [
        item
        for item in source.ids
        if splits.get(item, "").lower() == "test" or (predicts_unscored and item in unscored)
    ]


def _columns_note(sources: list[ItemTable]) -> str:
    parts = {
        "captions": sources[0].text_columns,
        "scores": [name for one in sources if one.scores for name in one.scores.columns],
        "ids": [one.id_column for one in sources if one.id_column],
        "groups": [one.details["group"] for one in sources if "group" in one.details],
        "splits": [one.details["split"] for one in sources if "split" in one.details],
    }
    used = [f"{part} from '{', '.join(dict.fromkeys(n))}'" for part, n in parts.items() if n]
    return f"Read {', '.join(used)}." + ("" if parts["ids"] else " Ids count the rows.")


def _collect_detail(sources: list[ItemTable], role: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for source in sources:
        for item, value in zip(source.ids, source.detail(role), strict=True):
            earlier = values.setdefault(item, value) if item and value else value
            if role in ("group", "split") and earlier.lower() != value.lower():
                raise UserError(
                    f"{source.table.name} puts the id '{item}' in two {role}s, '{earlier}' and "
                    f"'{value}'.",
                    Remedy("Choose another column, or say none,", Choices.option(f"{role}_column")),
                )
    return values


def _unfit_targets(videos: pd.DataFrame, targets: list[str], place: str) -> dict[str, str]:
    """Says why each target with too few or equal scores cannot be learned, if another one can."""
    is_train = videos["split"].str.lower().map(SPLITS) == "train"
    unfit = {}
    for target in targets:
        try:
            check_trainable(videos[target][is_train].to_numpy(), f"that target of {place}")
        except UserError as error:
            unfit[target] = error.cause[0].upper() + error.cause[1:]
    return unfit if len(unfit) < len(targets) else {}


def _splits(
    videos: pd.DataFrame, targets: list[str], place: str, notes: list[str]
) -> "pd.Series[str]":
    """Returns each item's split. An item with no score is only predicted, so it is put in test."""
    given = videos["split"].str.lower()
    if unknown := sorted(set(given) - set(SPLITS)):
        raise UserError(
            f"The split column of {place} holds {name_some(unknown)}, and not train, dev or test.",
            Remedy("Choose another column, or say none,", Choices.option("split_column")),
        )
    splits = given.map(SPLITS)
    unscored = videos[targets].isna().all(axis=1) & (splits == "train")
    if unscored.any():
        notes.append(
            f"Only predicting {counted(unscored.sum(), 'item')} with no score: "
            f"{name_some(videos['id'][unscored].tolist())}."
        )
    return splits.mask(unscored, "test")


def _range(
    videos: pd.DataFrame, target: str, scored: ItemTable, to_fit: bool
) -> tuple[float, float]:
    training = videos[target].to_numpy()
    if to_fit:
        training = training[videos["split"] == "train"]
        check_trainable(training, f"{scored.table.name}, target '{target}',")
    elif np.isnan(training).all():
        raise UserError(f"{scored.table.name} has no score for the target '{target}'.")
    if not scored.table.choices.score_range:
        check_one_scale(videos[target].to_numpy(), f"The target '{target}' of {scored.table.name}")
    low, high = scored.table.choices.score_range or score_range(training)
    # The scale of a response does not hold for what is made from it, such as d prime.
    return (
        (low, high) if videos[target].dropna().between(low, high).all() else score_range(training)
    )


def _other_columns(sources: list[ItemTable], ids: "pd.Series[str]") -> pd.DataFrame:
    """Returns each item's first row, in the columns that have no role."""
    used = {name for source in sources for name in source.used_columns}
    others = pd.DataFrame(index=pd.Index(ids))
    for source in sources:
        spare = [column for column in source.table.columns if column not in used]
        cells = source.table.cells[spare].set_axis(source.ids)
        cells = cells[~cells.index.duplicated()].reindex(others.index)
        for name, column in cells.items():
            others[name] = others[name].fillna(column) if name in others else column
    return others.fillna("").astype(str).reset_index(drop=True)
