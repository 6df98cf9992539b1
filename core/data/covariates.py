"""Reads covariates: the user's other columns, as numbers or categories, and caption length."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import VideoDataset
from core.data.outliers import check_no_outliers, find_outliers
from core.errors import UserError, name_some
from core.tables import columns
from core.tables.cells import MISSING, filled_sample, is_number
from core.tables.choices import Choices, listed
from core.tables.headers import name_key
from core.tables.table import Table
from core.tables.values import read_numbers

MAX_CATEGORIES = 100
MAX_LABELS = 12


def length_name(dataset: VideoDataset) -> str:
    """Names the column of caption lengths: `length`, unless the user has one so named."""
    name = "length"
    while name in map(str.casefold, dataset.others.columns):
        name = f"caption_{name}"
    return name


def column_names(dataset: VideoDataset) -> list[str]:
    """Returns the columns that can be covariates, with the caption's length first."""
    return [length_name(dataset), *dataset.others.columns]


def caption_lengths(dataset: VideoDataset) -> "pd.Series[float]":
    """Returns each video's mean number of words in a caption."""
    return pd.Series(
        [sum(text.count(" ") + 1 for text in video) / len(video) for video in dataset.captions]
    )


def own_columns(dataset: VideoDataset) -> pd.DataFrame:
    """Returns the user's columns to show and export: numbers where every cell is one, else text."""
    table = _as_table(dataset)
    typed = dataset.others.reindex(dataset.videos.index)
    for name in table.columns:
        is_code = typed[name].str.fullmatch(r"0\d+|\d{16,}").any()  # As a number it would change.
        if columns.is_numeric(table, name) and not is_code:
            with suppress(UserError):
                typed[name] = _numbers(table, name)
    return typed


def covariates(dataset: VideoDataset, names: Sequence[str]) -> pd.DataFrame:
    """Returns the named columns as numbers or categories, with NaN where a cell is empty.

    The name from `length_name` gives the mean number of words in a caption. It raises `UserError`
    for an unknown name, for numbers with outliers, and for too many categories.
    """
    table = _as_table(dataset)
    length = length_name(dataset)
    found: dict[str, pd.Series] = {}
    for asked in whole_names(dataset, names):
        if asked.casefold() == length:
            found[length] = caption_lengths(dataset)
        elif asked.isdecimal() and asked not in table.columns:
            raise UserError(f"Give the column {asked} by its name.")
        elif (name := columns.find_column(table, asked)) is None:
            raise UserError(
                f"There is no column '{asked}'. "
                f"Choose from: {name_some(column_names(dataset), 30)}."
            )
        else:
            found[name] = _covariate(table, name).set_axis(dataset.videos.index)
    return pd.DataFrame(found, dataset.videos.index)


def whole_names(dataset: VideoDataset, parts: Sequence[str]) -> tuple[str, ...]:
    """Returns names as the table spells them, from a list that was split at commas.

    A name may itself contain a comma.
    """
    known = column_names(dataset)
    spelling = {name_key(name): name for name in known}
    names = _rejoined(list(parts), known) or parts
    return tuple(name if name in known else spelling.get(name_key(name), name) for name in names)


def _rejoined(parts: list[str], known: list[str]) -> list[str] | None:
    """Joins a list that was split at commas back into `known` names. None if that is impossible."""
    keys = set(map(name_key, known))
    for end in range(1, len(parts) + 1):
        name = ", ".join(parts[:end])
        if name_key(name) in keys and end == len(parts):
            return [name]
        if name_key(name) in keys and (rest := _rejoined(parts[end:], known)):
            return [name, *rest]
    return None


def _covariate(table: Table, name: str) -> pd.Series:
    """Reads one column as numbers or as categories.

    A few labels such as 15, 30 and 60+ are categories. Among many numbers, a word is a typo.
    """
    codes = [code for code in table.choices.missing_codes if not is_number(code)]
    cells = table.cells[name].mask(table.cells[name].str.casefold().isin(codes), "")
    distinct = filled_sample(cells.unique())
    has_labels = not all(map(is_number, distinct)) and len(distinct) <= MAX_LABELS
    if has_labels or not columns.is_numeric(table, name):
        return checked_categories(cells)
    try:
        values = _numbers(table, name)
        check_no_outliers(table, name, values)
    except UserError as error:
        # The stored rows no longer have their numbers in the file.
        by_row = Choices.option("skip_rows")
        answers = [remedy for remedy in error.remedies if remedy.option != by_row]
        raise UserError(f"{error.cause} Build from the table again to answer.", *answers) from error
    return pd.Series(values)


def _numbers(table: Table, name: str) -> Floats:
    """Reads a column as numbers, with NaN for the codes that mean missing.

    A code among a column's usual values is one of them: 9 may be missing only as a rating.
    """
    codes = listed(table.choices.missing)
    worded = tuple(code for code in codes if not is_number(code))
    plain = read_numbers(replace(table, choices=replace(table.choices, missing=worded)), name)
    masked = read_numbers(table, name)
    is_usual = (plain > np.nanmin([*masked, np.inf])) & ~find_outliers(plain)
    return np.where(is_usual, plain, masked)


def categories(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Returns a column as categories. Cells that differ only in case or spacing are one."""
    keys = cells.str.casefold().str.split().str.join(" ")
    # "None" is a category, as in a column of background music.
    return cells.groupby(keys).transform("first").mask(keys.isin(MISSING - {"none"}))


def checked_categories(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Returns what `categories` does, but refuses a column with too many."""
    values = categories(cells)
    count = values.nunique()
    if count > min(MAX_CATEGORIES, len(values) / 2):
        raise UserError(
            f"The column '{cells.name}' has {count:,} different texts, too many to be categories. "
            "Choose a column of numbers, or of a few labels."
        )
    return values


def as_numbers(values: pd.DataFrame) -> pd.DataFrame:
    """Returns `values` with each column of categories one-hot encoded, as `column: category`.

    Columns of numbers stay as they are. A missing category is 0 in all of its columns.
    """
    parts = [
        column
        if column.dtype == np.float64
        else pd.get_dummies(column, str(name), ": ", dtype=float)
        for name, column in values.items()
    ]
    return pd.concat([values[[]], *parts], axis=1)


def _as_table(dataset: VideoDataset) -> Table:
    numbered = dataset.others.set_axis(range(1, len(dataset.others) + 1))
    return Table("The data set", numbered, dataset.choices)
