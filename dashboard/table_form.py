"""The controls that say how a table is read, and which of its columns has which role."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core.data.dataset import score_range
from core.data.targets import read_scores, target_columns
from core.errors import UserError
from core.options import Option, Section
from core.tables.choices import NONE, Choices, is_none, listed
from core.tables.columns import find_column
from core.tables.reader import read_all_rows
from core.tables.row_filter import keep_rows
from core.tables.sheets import WORKBOOKS, visible_sheets
from core.tables.table import Table
from dashboard import store
from dashboard.forms import OptionForm

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 100


def choose_reading(form: OptionForm, path: Path) -> Choices:
    """Draws the options of any table, and returns how the file becomes cells and numbers."""
    with form.expander(Section.READING):
        form.section(Section.READING, lambda option: sheets(path) if option.names_sheet else [])
    return Choices.parse(form.values)


def choose_column(
    form: OptionForm,
    place: Any,
    option: Option,
    table: Table,
    find: Callable[[], Sequence[str | None]],
    optional: bool = False,
) -> bool:
    """Draws the choice of a column, and returns whether one is chosen, or "none" is.

    The choice goes into `form.values`, where None leaves it to the table reader. `find` gives the
    default, which may be several columns or none. `optional` offers "none".
    """
    series, suggested = [], None
    with suppress(UserError):
        series = list(filter(None, find()))
        suggested = ", ".join(series) or NONE
    choices = [*filter(None, [suggested]), *table.columns, *([NONE] if optional else [])]
    answers = form.answers()
    if option.name in answers:
        shown = next((name for name in listed(answers[option.name]) if name in choices), None)
        shown = suggested if shown is None and answers[option.name] else shown
    elif stored := listed(form.stored.get(option.name)):
        shown = NONE if is_none(stored[0]) else find_column(table, stored[0])
    else:
        shown = suggested
    chosen = form.one(place, option.label, option.name, choices, shown, "Choose a column")
    # The reader finds a series again by itself. An unchosen "none" would drop groups without
    # asking.
    is_unsaid = option.name not in answers and option.name not in form.stored
    is_left_to_reader = chosen == suggested and (len(series) > 1 or (not series and is_unsaid))
    form.values[option.name] = None if is_left_to_reader else chosen
    return chosen is not None


def choose_additional(
    form: OptionForm,
    place: Any,
    label: str,
    option: Option,
    table: Table,
    first: Callable[[], list[str]],
) -> None:
    """Draws the additional columns of an option that `choose_column` has drawn.

    `first` gives the columns that the reader finds by itself.
    """
    stored = [find_column(table, name) for name in listed(form.stored.get(option.name))[1:]]
    shown = [name for name in form.answers().get(label, stored) if name in table.columns]
    if additional := form.several(place, label, label, table.columns, shown):
        with suppress(UserError):
            chosen = listed(form.values[option.name]) or first()
            form.values[option.name] = (*(name for name in chosen if name != NONE), *additional)


def choose_study(form: OptionForm, columns: Sequence[str], scored: Table) -> None:
    """Draws the options for viewers, trials and the scale. `scored` holds the scores.

    If only one end of the scale is given, the other is taken from the scores.
    """
    form.section(Section.STUDY, lambda option: columns if option.names_columns else [])
    low, high = form.values.pop("score_range")
    if (low is None) != (high is None):
        scored = replace(scored, choices=Choices.parse(form.values))
        found = [read_scores(scored, column) for column in target_columns(scored, []).values()]
        lowest, highest = score_range(np.concatenate(found))
        low = min(lowest, 0) if low is None else low
        high = highest if high is None else high
    form.values["score_range"] = None if low is None else (low, high)


def preview(path: Path, choices: Choices) -> Table:
    """Shows the table's first rows, and returns all of it."""
    table = read(path, choices)
    shown = table
    with suppress(UserError):  # The rows to keep may be chosen in another table.
        (shown,) = keep_rows([table])
    st.dataframe(shown.cells.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS])
    return table


def read(path: Path, choices: Choices, part: str = "") -> Table:
    """Reads all rows of a table, once for each version of the file."""
    return _table(path, path.stat().st_mtime_ns, choices, part)


def sheets(path: Path) -> list[str]:
    """Returns the sheets of a workbook. Any other table has none."""
    return _sheets(path, path.stat().st_mtime_ns)


@store.cached
def _table(path: Path, version: int, choices: Choices, part: str) -> Table:  # noqa: ARG001
    return read_all_rows(path, choices, part)


@store.cached
def _sheets(path: Path, version: int) -> list[str]:  # noqa: ARG001 - part of the key
    return visible_sheets(path) if path.suffix.lower() in WORKBOOKS else []
