"""The entry point of `core.data`: picks the reader for a path, and returns a `VideoDataset`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from core.arrays import Ints
from core.data.clips import holds_media
from core.data.dataset import Ids, VideoDataset
from core.data.folds import with_folds
from core.data.media_folder import media_files, read_media_folder
from core.data.mediaeval import MEMENTO_FILES, find_files, read_mediaeval, read_memento_release
from core.data.own_table import read_items
from core.data.source_options import Sources
from core.data.units import find_units
from core.errors import Remedy, UserError, name_some
from core.files import is_users_file
from core.tables.cells import is_code, mostly
from core.tables.choices import Choices
from core.tables.reader import SUFFIXES, read_all_rows, read_table
from core.tables.row_filter import keep_rows
from core.tables.table import Table

# A `Table` is one that the cache has kept.
Source = Path | pd.DataFrame | Table
_MEDIAEVAL = "train_(scores|text_descriptions)"


def read_dataset(
    source: Source,
    scores: Source | None = None,
    choices: Choices = Choices(),
    splits: Mapping[str, Source] | None = None,
) -> VideoDataset:
    """Reads a DataFrame, a table, a published layout, or a folder of clips or pictures.

    A published layout is a MediaEval or Memento10k folder, and raises `UserError` with any other
    argument. `scores` is a separate table of scores, and `splits` holds the `dev` and `test`
    tables. Rows that are not usable items are left out, and the data set's notes name them. A
    folder of clips or pictures comes back with no folds, since it has yet to be captioned.
    """
    if isinstance(source, Path) and is_published(source):
        if scores is not None or splits or choices != Choices():
            raise UserError(
                f"{source} is a published data set, whose files and columns are fixed. Leave out "
                "the options that choose them, or name one of its tables instead of the folder."
            )
        is_mediaeval = find_files(source, _MEDIAEVAL)
        return read_mediaeval(source) if is_mediaeval else read_memento_release(source)
    additional = {split: _read(table, choices, split) for split, table in (splits or {}).items()}
    if isinstance(source, Path) and (of_media := table_of_media(source, scores)) is not None:
        main = _read(of_media, replace(choices, sheet=choices.scores_sheet or choices.sheet))
        kept, *of_splits = keep_rows([main, *additional.values()])
        dataset = read_media_folder(source, kept, choices, of_splits)
        return replace(dataset, tables=additional | ({} if scores is None else {"scores": main}))
    captions, scores_beside = own_tables(source) if isinstance(source, Path) else (source, None)
    of_scores = replace(choices, sheet=choices.scores_sheet)
    if scores is not None:
        additional["scores"] = _read(scores, of_scores, "scores")
    scored = additional.get("scores")
    if scored is None and (scores_beside or choices.scores_sheet):
        scored = _read(scores_beside or captions, of_scores, "scores")
    tables = [_read(captions, choices), *(additional[split] for split in splits or {})]
    main, *others = keep_rows([*tables, scored] if scored else tables)
    scored = others.pop() if scored else None
    return replace(_read_own(main, scored, others), tables=additional)


def read_measurements(
    source: Path | pd.DataFrame, choices: Choices = Choices(), media: Path | None = None
) -> VideoDataset:
    """Reads any number of scored items, to check a model against. They get units, and no folds.

    With `media`, the rows name clips or pictures in that folder, and need no captions.
    """
    (table,) = keep_rows([_read(source, choices)])
    if media and not media.is_dir():
        raise UserError(f"There is no folder {media}. Check the path.")
    if media:
        dataset = read_media_folder(media, table, choices, to_fit=False)
        groups = dataset.videos["group"].str.casefold()
        units: Ints = pd.factorize(groups.mask(groups == "", dataset.videos["file"]))[0]
    else:
        dataset = read_items(table, None, to_fit=False)
        units = find_units(dataset.captions, dataset.videos["group"].tolist())
    return replace(dataset, videos=dataset.videos.assign(unit=units))


def _read_own(table: Table, scored: Table | None, splits: list[Table]) -> VideoDataset:
    dataset = with_folds(read_items(table, scored, splits), table.name)
    if not table.path:
        return dataset
    folder = table.path.parent.resolve()
    named = dataset.ids_are is Ids.GIVEN and holds_media(folder, dataset.ids)
    return replace(
        dataset, media_folder=str(folder) if named or dataset.videos["file"].any() else ""
    )


def _read(source: Source, choices: Choices, part: str = "") -> Table:
    """Reads a file, a DataFrame or a kept table under these choices.

    A DataFrame's named index is a column like any other.
    """
    if isinstance(source, Table):
        return replace(source, choices=choices, part=part)
    if isinstance(source, pd.DataFrame) and any(source.index.names):
        source = source.reset_index()
    return read_all_rows(source, choices, part)


def is_published(path: Path) -> bool:
    """Returns whether it is a MediaEval or Memento10k folder."""
    return path.is_dir() and bool(find_files(path, f"{_MEDIAEVAL}|{MEMENTO_FILES}"))


def table_of_media(path: Path, given: Source | None) -> Source | None:
    """Finds the table of scores, if `path` is a folder of media with no table of captions.

    `given` is the table of scores that the user named, if any.
    """
    if not path.is_dir() or is_published(path) or not any(media_files(path)):
        return None
    try:
        captions, scores = own_tables(path)
    except UserError as error:
        if given is not None:
            return given
        raise UserError(
            f"{path} holds clips or pictures, and no one table.",
            Remedy("Name the table of their scores", Sources.option("scores"), "FILE"),
        ) from error
    if isinstance(given, Path) and given.resolve() == captions.resolve():
        return given
    if scores or _holds_captions(captions):
        return None
    return captions if given is None else given


def _holds_captions(path: Path) -> bool:
    """Returns whether the file is a table of captions.

    Notes beside the files, such as a README.txt, are a single column.
    """
    try:
        table = read_table(path)
    except UserError:
        return True  # Reading it as captions gives the message that names the remedy.
    has_wording = any(
        mostly(lambda cell: not is_code(cell), table.cells[column]) for column in table.columns
    )
    return has_wording and len(table.columns) > 1


def own_tables(path: Path) -> tuple[Path, Path | None]:
    """Returns the tables of captions and of scores that `path` means, unless it `is_published`."""
    if not path.is_dir():
        return path, None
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
        Remedy("If the scores are in another, add that", Sources.option("scores"), "FILE"),
    )
