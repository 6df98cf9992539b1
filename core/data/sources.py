"""From the path that a user gives to a data set."""

from pathlib import Path

import pandas as pd

from core.data.dataset import Dataset
from core.data.media_folder import media_files, read_media_folder
from core.data.mediaeval import MEMENTO_FILES, find_files, read_mediaeval, read_memento_release
from core.data.own_table import read_items, read_own_table, with_folds
from core.errors import Remedy, UserError, name_some
from core.tables.cells import is_wording, mostly
from core.tables.choices import Choices
from core.tables.reader import SUFFIXES, from_frame, is_users_file, read_table

_MEDIAEVAL = "train_(scores|text_descriptions)"


def read_dataset(
    path: Path | pd.DataFrame, scores_path: Path | None = None, choices: Choices = Choices()
) -> Dataset:
    """Reads a DataFrame, a table, a published layout, or a folder of clips or pictures."""
    if isinstance(path, pd.DataFrame):
        table = from_frame(path.reset_index() if any(path.index.names) else path)
        scores = read_table(scores_path, choices) if scores_path else None
        return with_folds(read_items(table, scores, choices), table.name)
    if of_media := table_of_media(path, scores_path):
        return read_media_folder(path, of_media, choices)
    if tables := own_tables(path):
        return read_own_table(tables[0], scores_path or tables[1], choices)
    if scores_path or choices != Choices():
        raise UserError(
            f"{path} is a published data set, whose files and columns are fixed. Leave out the "
            "options that choose them, or name one of its tables instead of the folder."
        )
    return read_mediaeval(path) if find_files(path, _MEDIAEVAL) else read_memento_release(path)


def is_published(path: Path) -> bool:
    """Whether it is a MediaEval or Memento10k folder."""
    return path.is_dir() and bool(find_files(path, f"{_MEDIAEVAL}|{MEMENTO_FILES}"))


def table_of_media(path: Path, scores_path: Path | None) -> Path | None:
    """The table of scores, if `path` is a folder of clips or pictures with no table of captions."""
    if not path.is_dir() or is_published(path) or not any(media_files(path)):
        return None
    try:
        captions, scores = own_tables(path) or (path, None)
    except UserError as error:
        if scores_path:
            return scores_path
        raise UserError(
            f"{path} holds clips or pictures, and no one table.",
            Remedy("Name the table of their scores", "--scores", "FILE"),
        ) from error
    if scores_path and scores_path.resolve() == captions.resolve():
        return scores_path
    return None if scores or _holds_captions(captions) else scores_path or captions


def _holds_captions(path: Path) -> bool:
    """Notes beside the files, such as a README.txt, are a single column."""
    try:
        table = read_table(path)
    except UserError:
        return True  # Reading it as captions gives the message that names the remedy.
    has_wording = any(mostly(is_wording, table.cells[column]) for column in table.columns)
    return has_wording and len(table.columns) > 1


def own_tables(path: Path) -> tuple[Path, Path | None] | None:
    """The tables of captions and of scores that `path` means. None for a MediaEval or Memento10k
    folder."""
    if not path.is_dir():
        return path, None
    if is_published(path):
        return None
    tables = sorted(f for f in path.iterdir() if f.suffix.lower() in SUFFIXES and is_users_file(f))
    # VideoMem names them dev-set_video-captions.txt and dev-set_ground-truth.csv.
    scores = find_files(path, ".*(ground.?truth|scores)")
    captions = find_files(path, ".*captions")
    captions = [file for file in captions if not file.name.lower().startswith("test")]
    if len(captions) == len(scores) == 1:
        return captions[0], scores[0]
    if len(tables) == 1:
        return tables[0], None
    found = name_some([file.name for file in tables]) or "no table"
    raise UserError(
        f"{path} is not a MediaEval, Memento10k or VideoMem folder, and holds {found}. Name the "
        "table of captions itself.",
        Remedy("If the scores are in another, add that", "--scores", "FILE"),
    )
