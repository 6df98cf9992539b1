"""The build form's controls for column roles: captions, scores, ids, groups and so on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from core.data.media_folder import caption_columns, file_column
from core.data.targets import target_columns
from core.options import Section
from core.tables import columns
from core.tables.choices import Choices, listed
from core.tables.table import Table
from dashboard import table_form, ui
from dashboard.forms import OptionForm
from dashboard.table_form import choose_additional, choose_column, choose_study

NO_SCORES = (
    "{} has no column of numbers, and a data set needs human scores. Add them, or choose a column "
    "of ratings in words. To predict scores for these captions, use Score a file on Score."
)
TEXT, SCORE, ID, GROUP = (
    Choices.option(f"{role}_column") for role in ("text", "score", "id", "group")
)


def choose_for_table(form: OptionForm, path: Path, scores: Path | Table | None) -> tuple[Any, bool]:
    """Draws the choice of columns for a table of captions, and perhaps one of scores.

    Returns the container of the additional options, and whether every column is settled.
    """
    choices = table_form.choose_reading(form, path)
    table = table_form.preview(path, choices)
    scored = _table_of_scores(form, path, scores, choices) or table
    if wide := columns.items_as_columns(table):
        raise wide
    holder = scored if columns.named_for(scored, "group") else table
    places = st.columns(4)

    def find_texts() -> list[str]:
        return columns.text_columns(table)

    def find_scores() -> list[str]:
        taken = [name for option in (TEXT, ID, GROUP) for name in listed(form.values[option.name])]
        return list(target_columns(scored, taken).values())

    def find_id() -> list[str | None]:
        return [columns.id_column(table, None, scored is not table)]

    settled = [
        choose_column(form, places[0], TEXT, table, find_texts),
        choose_column(form, places[2], ID, table, find_id, optional=True),
        choose_column(form, places[3], GROUP, holder, _named(holder, "group"), optional=True),
        choose_column(form, places[1], SCORE, scored, find_scores),
    ]
    others = [name for name in scored.columns if name != form.values[ID.name]]
    if not settled[-1] and not any(columns.is_numeric(scored, name) for name in others):
        ui.warn(NO_SCORES.format(scored.name))
    return _study(form, table, scored, find_texts, find_scores), all(settled)


def choose_for_media(form: OptionForm, source: Path | Table) -> tuple[Any, bool]:
    """Draws the choices of `choose_for_table`, for the table that names clips or pictures."""
    if isinstance(source, Path):
        table = table_form.preview(source, table_form.choose_reading(form, source))
    else:
        table = source

    def find_texts() -> list[str]:
        return caption_columns(table)

    def find_scores() -> list[str]:
        return columns.score_columns(table, None, [file_column(table)])

    places = st.columns(4)
    settled = [
        choose_column(form, places[0], TEXT, table, find_texts, optional=True),
        choose_column(form, places[1], SCORE, table, find_scores),
        choose_column(form, places[2], ID, table, _named(table, "id"), optional=True),
        choose_column(form, places[3], GROUP, table, _named(table, "group"), optional=True),
    ]
    return _study(form, table, table, find_texts, find_scores), all(settled)


def _named(table: Table, role: str) -> Callable[[], Sequence[str | None]]:
    return lambda: [columns.optional_column(table, role)]


def _table_of_scores(
    form: OptionForm, path: Path, scores: Path | Table | None, choices: Choices
) -> Table | None:
    """Draws the choice of a second table, or of another sheet of the first, and returns it.

    None means that the scores are beside the captions.
    """
    if isinstance(scores, Table):
        return scores
    sheets = table_form.sheets(scores or path)
    sheet = None
    if len(sheets) > 1:
        hint = "Choose a sheet" if scores else "the same sheet"
        sheet = form.control(st, Choices.option("scores_sheet"), sheets, hint=hint)
    if not (scores or sheet):
        return None
    return table_form.read(scores or path, replace(choices, sheet=sheet), "scores")


def _study(
    form: OptionForm,
    table: Table,
    scored: Table,
    find_texts: Callable[[], list[str]],
    find_scores: Callable[[], list[str]],
) -> Any:
    """Draws the expander for more captions, targets, viewers and the scale, and returns it."""
    names = list(dict.fromkeys([*scored.columns, *table.columns]))
    expander = form.expander(Section.STUDY)
    with expander:
        left, right = st.columns(2)
        choose_additional(form, left, "Further captions", TEXT, table, find_texts)
        choose_additional(form, right, "Further targets", SCORE, scored, find_scores)
        choose_study(form, names, scored)
    return expander
