"""From the path that a user gives to a data set."""

from pathlib import Path

from core.data import columns
from core.data.dataset import Dataset
from core.data.mediaeval import find_files, read_mediaeval, read_memento_release
from core.data.plain import ColumnChoice, read_plain
from core.data.tables import SUFFIXES, read_table
from core.errors import UserError, name_some

_MEDIAEVAL = "train_(scores|text_descriptions)"
_MEMENTO = "memento_(train|val|dev|test)_data"


def read_dataset(
    path: Path,
    scores_path: Path | None = None,
    choice: ColumnChoice = ColumnChoice(),
    limits: tuple[float, float] | None = None,
) -> Dataset:
    if table := only_table(path):
        return read_plain(table, scores_path, choice, limits)
    return read_mediaeval(path) if find_files(path, _MEDIAEVAL) else read_memento_release(path)


def only_table(path: Path) -> Path | None:
    """The user's own table that `path` means. None if it is a folder in a published layout."""
    if not path.is_dir():
        return path
    if find_files(path, f"{_MEDIAEVAL}|{_MEMENTO}"):
        return None
    tables = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES)
    if len(tables) == 1:
        return tables[0]
    found = name_some([file.name for file in tables]) or "no table"
    raise UserError(
        f"{path} is not a MediaEval or Memento10k folder, and holds {found}. Name the table of "
        "captions itself, and add --scores FILE if the scores are in another."
    )


def read_caption_file(path: Path, text_column: str | None = None) -> tuple[list[str], list[str]]:
    """The captions to score, in file order, and a note on rows that have none."""
    table = read_table(path, [text_column or ""])
    single = len(table.columns) == 1 and not text_column
    chosen = table.columns if single else columns.text_columns(table, text_column)
    rows = columns.read_captions(table, chosen)
    empty = [str(number) for number, row in zip(table.cells.index, rows, strict=True) if not row]
    note = f"Left out {len(empty):,} rows of {table.name} with no caption: {name_some(empty, 20)}."
    return [caption for row in rows for caption in row], [note] if empty else []
