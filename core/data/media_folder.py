"""Reads a folder of clips or pictures, with its table of scores, as a data set."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from core.data.clips import THUMBNAILS, bare_id, is_media_name
from core.data.dataset import VideoDataset
from core.data.own_table import read_items
from core.digests import digest
from core.errors import UserError, counted, name_some
from core.files import is_users_file
from core.options import Names
from core.tables import columns
from core.tables.cells import is_location, mostly
from core.tables.choices import Choices, is_none, listed
from core.tables.headers import name_key
from core.tables.table import Table

# Enough of a file to tell it from another.
MARK_BYTES = 100_000
# A placeholder until the file has been captioned. No table contains it.
_AWAITED = "\0"


def media_files(folder: Path) -> Iterator[Path]:
    """Yields the clips and pictures under `folder`, as relative paths.

    Hidden files and folders are skipped, and so is any folder named `thumbnails`.
    """
    for path in folder.rglob("*"):
        inside = path.relative_to(folder)
        is_aside = any(part.startswith(".") or part == THUMBNAILS for part in inside.parts)
        if is_media_name(path) and is_users_file(inside) and not is_aside and path.is_file():
            yield inside


def read_media_folder(
    folder: Path,
    main: Table,
    choices: Choices,
    additional: Sequence[Table] = (),
    to_fit: bool = True,
) -> VideoDataset:
    """Pairs the tables' rows with files, and returns a data set with no folds or model captions.

    Files that no row names are left out, and so are rows whose file is missing, unless they are
    test items. The data set's notes list both.
    """
    files = sorted(path.as_posix() for path in media_files(folder))
    naming = file_column(main, choices.id_column)
    id_column = columns.optional_column(main, "id", choices.id_column) or naming
    texts = caption_columns(main, choices.text_column) or [_AWAITED]
    inner = replace(choices, text_column=tuple(texts), id_column=id_column)
    tables = []
    file_of = dict[str, str]()
    for given in (main, *additional):
        table, found = _rows_with_files(given, columns.require_column(given, naming), files, folder)
        file_of |= zip(table.texts(columns.require_column(table, id_column)), found, strict=True)
        filled = table.cells.reindex(columns=texts, fill_value="").replace("", _AWAITED)
        tables.append(replace(table, cells=table.cells.assign(**dict(filled)), choices=inner))
    dataset = read_items(tables[0], None, tables[1:], to_fit)

    videos = dataset.videos
    videos["captions"] = [[c for c in captions if c != _AWAITED] for captions in videos["captions"]]
    videos["file"] = videos["id"].map(file_of)
    videos["content"] = [_mark(folder / file) if file else "" for file in videos["file"]]
    notes = [note.replace(f"captions from '{_AWAITED}', ", "") for note in dataset.notes]
    if unlisted := sorted(set(files) - set(videos["file"])):
        count = counted(len(unlisted), "file")
        notes.append(f"Left out {count} that no row names: {name_some(unlisted)}.")
    return replace(
        dataset,
        videos=videos.assign(captioned_by=""),
        notes=notes,
        media_folder=str(folder.resolve()),
        others=dataset.others.drop(columns=naming, errors="ignore"),
        choices=choices,
        awaits_captions=True,
    )


def file_column(table: Table, id_column: str | None = None) -> str:
    """Returns the column that says which file a row is of."""
    with_names = [c for c in table.columns if mostly(is_location, table.cells[c])]
    return (
        columns.optional_column(table, "file")
        or next((c for c in with_names if c not in columns.named_for(table, "url")), None)
        or columns.optional_column(table, "id", id_column)
        or table.columns[0]
    )


def caption_columns(table: Table, chosen: Names = None) -> list[str]:
    """Returns the columns of captions, if chosen or named as such.

    A column such as `title` does not count by its name, since a title does not say what is seen.
    """
    if chosen:
        return [] if any(map(is_none, listed(chosen))) else columns.chosen_columns(table, chosen)
    named = columns.named_for(table, "text")
    return named[:1] or [column for column in table.columns if name_key(column) == "text"]


def _rows_with_files(
    table: Table, naming: str, files: list[str], folder: Path
) -> tuple[Table, list[str]]:
    """Returns the rows whose file is in the folder, and each one's file."""
    by_alias = defaultdict(list)
    for file in files:
        for alias in enumerate(_aliases(file)):
            by_alias[alias].append(file)
    found = {}
    split = columns.optional_column(table, "split")
    splits = table.cells[split].str.lower().to_dict() if split else {}
    by_name = {
        name: next(filter(None, map(by_alias.get, enumerate(_aliases(name)))), [])
        for name in set(table.texts(naming)) - {""}
    }
    for number, name in table.cells[naming].items():
        matches = by_name.get(name, [])
        if len(matches) > 1:
            raise UserError(
                f"{table.name}, row {number}: '{name}' may be {' or '.join(matches[:3])}. Write "
                "the file's whole name, with its folder."
            )
        if matches:
            found[number] = matches[0]
        elif name and "test" in (splits.get(number), table.part):
            found[number] = ""  # A submission needs its row.
    if not any(found.values()):
        raise UserError(
            f"No row of {table.name} ({name_some(table.texts(naming), 3)}) names a file in "
            f"{folder} ({name_some(files, 3)}). Add a column `file` with their names."
        )
    notes = list(table.notes)
    if lost := [name or "(empty)" for name in table.cells[naming].drop(index=list(found))]:
        count = counted(len(lost), "row")
        notes.append(f"Left out {count} whose file is not there: {name_some(lost)}.")
    return replace(table, cells=table.cells.loc[list(found)], notes=notes), list(found.values())


def _aliases(name: str) -> list[str]:
    """Returns the ways to name a file, from the most exact to the loosest."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    plain = path.name.casefold()
    stem = plain.rpartition(".")[0] if is_media_name(plain) else plain
    return [str(path), str(path).casefold(), plain, stem, bare_id(plain)]


def _mark(path: Path) -> str:
    with path.open("rb") as stream:
        return digest(path.stat().st_size, stream.read(MARK_BYTES))
