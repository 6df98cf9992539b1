"""Reads the MediaEval 2021 layouts of TRECVid and Memento10k, and Memento10k's JSON release."""

import re
from pathlib import Path
from urllib.parse import unquote_plus

import numpy as np
import pandas as pd

from core.data.collecting import collect_captions, collect_scores, first_items
from core.data.dataset import Layout, VideoDataset, assemble_videos, check_trainable, score_range
from core.data.folds import folds_in_order
from core.data.units import units_by_split
from core.errors import UserError, counted, name_some
from core.files import is_users_file
from core.tables import columns
from core.tables.reader import SUFFIXES, read_table
from core.tables.table import Table
from core.tables.values import read_numbers

MEMENTO_SOURCE = "Memento10k (Newman et al. 2020). For non-commercial research and education."
TRECVID_SOURCE = (
    "TRECVid 2019 Video-to-Text (Awad et al. 2019), "
    "scored by the MediaEval task (Kiziltepe et al. 2021)."
)
NUMBER_COLUMNS = {
    "short": "scores_raw_short_term",
    "short_norm": "scores_normalized_short_term",
    "long": "scores_raw_long_term",
    "annotations_short": "annotations_short_term",
    "annotations_long": "annotations_long_term",
}
SPLITS = ("train", "dev", "test")
MEMENTO_FILES = "memento_(train|val|dev|test)_data"


def find_files(folder: Path, pattern: str) -> list[Path]:
    """Finds the tables in `folder`, or up to two levels below, whose name matches in any case."""
    return sorted(
        path
        for depth in ("*", "*/*", "*/*/*")
        for path in folder.glob(depth)
        if re.fullmatch(pattern, path.stem, re.IGNORECASE)
        and path.suffix.lower() in SUFFIXES
        and is_users_file(path)
    )


def read_mediaeval(folder: Path) -> VideoDataset:
    """Reads a folder in the MediaEval 2021 layout, with the authors' folds.

    Training videos that the table of scores does not list are moved to the test split. Train and
    dev videos with no caption are left out. The data set's notes list both.
    """
    notes: list[str] = []
    parts = []
    for split in SPLITS:
        texts = _only_table(folder, f"{split}_text_descriptions")
        scores = _only_table(folder, f"{split}_scores")
        if texts is None and (scores is not None or split == "train"):
            raise UserError(f"{folder} has no {split}_text_descriptions.csv. Add it.")
        if scores is None and split == "train":
            raise UserError(f"{folder} has no train_scores.csv. Add it.")
        if texts is not None:
            parts.append(_read_split(split, texts, scores, _listed_ids(folder, split), notes))
    videos = pd.concat(parts, ignore_index=True)
    memento = videos["url"].str.contains("csail.mit.edu", regex=False)
    videos.loc[memento, "action"] = [
        unquote_plus(url.split("/")[-2]) for url in videos["url"][memento]
    ]
    source = ""
    if memento.any():
        source = MEMENTO_SOURCE
    elif videos["url"].str.contains("vine.co", regex=False).any():
        source = TRECVID_SOURCE
    return _finish(folder, videos, Layout.MEDIAEVAL, source, notes)


def read_memento_release(folder: Path) -> VideoDataset:
    """Reads the JSON files that Memento10k's owners publish."""
    notes: list[str] = []
    parts = []
    for split in SPLITS:
        table = _only_table(folder, f"memento_{'(?:val|dev)' if split == 'dev' else split}_data")
        if table is None:
            continue
        ids = table.texts(columns.require_column(table, "filename"))
        text_columns = [columns.require_column(table, "captions")]
        captions = collect_captions(table, ids, text_columns, notes, ids if split == "test" else [])
        part = assemble_videos({"id": list(captions), "captions": list(captions.values())})
        part = part.assign(split=split, file=part["id"])
        for name, given in (("url", "url"), ("action", "action_labels")):
            if column := columns.find_column(table, given):
                firsts = first_items(table, column)
                part[name] = part["id"].map(dict(zip(ids, firsts, strict=True)))
        if column := columns.find_column(table, "mem_score"):
            part["short_norm"] = part["id"].map(
                collect_scores(table, ids, read_numbers(table, column))
            )
        if split == "train":
            part["fold"] = folds_in_order(len(part))
        parts.append(part)
    return _finish(
        folder, pd.concat(parts, ignore_index=True), Layout.MEMENTO_RELEASE, MEMENTO_SOURCE, notes
    )


def _only_table(folder: Path, pattern: str) -> Table | None:
    files = find_files(folder, pattern)
    if len(files) > 1:
        found = name_some([str(file.relative_to(folder)) for file in files])
        raise UserError(f"{folder} holds several data sets ({found}). Name the folder of one.")
    return read_table(files[0]) if files else None


def _listed_ids(folder: Path, split: str) -> list[str]:
    """Returns the ids in the test split's list of URLs.

    A test video with no caption may stand only in the list of URLs.
    """
    table = _only_table(folder, "test_(video_)?urls") if split == "test" else None
    column = table and columns.find_column(table, "video_id")
    return table.texts(column) if table and column else []


def _read_split(
    split: str, texts: Table, scores: Table | None, listed: list[str], notes: list[str]
) -> pd.DataFrame:
    """Joins one split's captions and scores, and adds to `notes` what it leaves out."""
    notes += [*texts.notes, *(scores.notes if scores else [])]
    text_ids = texts.texts(columns.require_column(texts, "video_id"))
    scored_ids = scores.texts(columns.require_column(scores, "video_id")) if scores else []
    test_ids = [*text_ids, *scored_ids, *listed] if split == "test" else []
    captions = collect_captions(texts, text_ids, columns.text_columns(texts), notes, test_ids)
    in_order = list(dict.fromkeys(filter(None, scored_ids)))
    part = assemble_videos({"id": list(dict.fromkeys([*in_order, *captions])), "split": split})
    part["captions"] = part["id"].map(captions)
    for table, ids in ((texts, text_ids), (scores, scored_ids)):
        if table and (column := columns.find_column(table, "video_url")):
            urls = part["id"].map(dict(zip(ids, table.texts(column), strict=True)))
            part["url"] = urls.fillna(part["url"])
    for name, given in NUMBER_COLUMNS.items():
        if scores and (column := columns.find_column(scores, given)):
            part[name] = part["id"].map(
                collect_scores(scores, scored_ids, read_numbers(scores, column))
            )
    if split == "train":
        part.loc[: len(in_order) - 1, "fold"] = folds_in_order(len(in_order))
        if unscored := part["id"][len(in_order) :].tolist():
            part.loc[len(in_order) :, "split"] = "test"
            notes.append(
                f"Only predicting {counted(len(unscored), 'train video')} with no score: "
                f"{name_some(unscored)}."
            )
    if bare := part["id"][part["captions"].isna()].tolist():
        count = counted(len(bare), f"{split} video")
        notes.append(f"Left out {count} with no caption: {name_some(bare)}.")
    return part[part["captions"].notna()]


def _finish(
    folder: Path, videos: pd.DataFrame, layout: Layout, source: str, notes: list[str]
) -> VideoDataset:
    """Checks the videos of all splits, and makes the data set with its ranges and units."""
    if repeated := videos["id"][videos["id"].duplicated()].tolist():
        raise UserError(
            f"{folder} has {counted(len(repeated), 'video')} in two splits: {name_some(repeated)}. "
            "Keep each in one."
        )
    train = videos[videos["split"] == "train"]
    ranges = {}
    for target in ("short", "short_norm", "long"):
        if target in train and train[target].notna().any():
            scores = train[target].to_numpy(np.float64)
            check_trainable(scores, f"{folder.name}, target '{target}',")
            ranges[target] = score_range(scores)
    if not ranges:
        raise UserError(
            f"{folder} has no training scores. It needs train_scores.csv with the column "
            f"{NUMBER_COLUMNS['short']}, or memento_train_data.json."
        )
    videos["unit"] = units_by_split(videos)
    return VideoDataset(
        videos, ranges, layout, layout.folds_note, source, notes, str(folder.resolve())
    )
