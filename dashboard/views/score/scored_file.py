"""The Score page's view that scores and ranks an uploaded file of captions.

If the file also has measured scores, the view checks the predictions against them.
"""

from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core.data.caption_file import CaptionFile, read_caption_file
from core.errors import counted
from core.explain.score_table import beside_input, score_table
from core.explain.wording import accuracy_sentence
from core.render.report import MAX_VIDEOS, render_report, rows_of_file
from core.store.built import BuiltDataset
from core.store.run_records import StoredRun
from core.tables.choices import Choices
from core.tables.columns import text_columns
from core.tables.table import Table
from dashboard import forms, reports, store, table_form, ui
from dashboard.store import Context
from dashboard.views.score import checked_file, kept_file

SHOWN = 100


def show(context: Context, run: StoredRun) -> None:
    """Scores the uploaded file, and draws its ranking and downloads."""
    with st.container():
        row = st.container(horizontal=True, vertical_alignment="bottom")
        path = kept_file.choose(row)
        if not path:
            return
    with forms.asking():
        _rank(context, run, path, row)


def _rank(context: Context, run: StoredRun, path: Path, row: Any) -> None:
    """Draws the choices for an uploaded file of captions, and its rows ranked by score."""
    form = forms.LinkedForm(str(path))
    choices = table_form.choose_reading(form, path)
    table = table_form.read(path, choices)
    if len(table.columns) > 1:
        option = Choices.option("text_column")
        has_text = table_form.choose_column(form, row, option, table, lambda: text_columns(table))
        is_check = checked_file.is_asked_for(form, row, table)
        media = checked_file.choose_media(table) if is_check else None
        if not (has_text or media):
            table_form.preview(path, choices)
            return
        hint = "To check against measurements, choose their column: scores, or trials' responses."
        ui.note("" if is_check else hint)
        if is_check and not _check(context, run, path, media, form, table):
            return
    with st.spinner("Scoring"):
        given, scores = _scored(context.built, run, path, Choices.parse(form.values))
    model = store.model(context.built, run)
    with row:
        ui.download("Download scores", "memlens-scores.csv", lambda: _as_in_sheet(given, scores))
        title = reports.title_box()
    names = given.label_columns
    rows = "every row" if len(scores) <= MAX_VIDEOS else f"the top and bottom {MAX_VIDEOS // 2}"
    holds = f"It holds {rows}, with {', '.join([*names, 'caption'])} and score."
    reports.button(lambda: render_report([rows_of_file(model, given)], title), holds)
    ui.say(
        f"{counted(len(scores), 'row')} of {path.name}, highest score first."
        + (f" The top {SHOWN} are shown." if len(scores) > SHOWN else "")
        + " The download has every row in the file's order, with its own columns."
    )
    best = scores.sort_values("score", ascending=False, kind="stable").head(SHOWN)
    cells = [
        (
            number,
            context.format.score(one["score"]),
            ui.caption_link(one["text"]),
            *given.cells[names].loc[number],
            context.format.score_range(one["low"], one["high"]),
            one["raises"],
            one["lowers"],
            one["flags"],
        )
        for number, one in zip(best.index, best.to_dict("records"), strict=True)
    ]
    headers = ["#80% interval", "Raised by", "Lowered by", "Warning"]
    ui.table(["#Row", "#Score", "Caption", *(f" {name}" for name in names), *headers], cells)
    ui.note(*given.notes, accuracy_sentence(model.facts[0]))


def _check(
    context: Context,
    run: StoredRun,
    path: Path,
    media: Path | None,
    form: forms.OptionForm,
    table: Table,
) -> bool:
    """Draws the check against the file's own scores. Returns whether its rows can be ranked too."""
    with ui.problems_in_view(), forms.asking():
        checked_file.show(context, run, path, media, form, table)
    if media or form.values.get("participant_column"):
        return False
    ui.section("The predictions")
    return True


def _as_in_sheet(given: CaptionFile, scores: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows with their scores, and a blank row for each that the reader skipped."""
    table = beside_input(given.cells, scores)
    return table.reindex(range(table.index[0], table.index[-1] + 1))


@store.cached
def _scored(
    built: BuiltDataset, run: StoredRun, path: Path, choices: Choices
) -> tuple[CaptionFile, pd.DataFrame]:
    given = read_caption_file(path, choices)
    model = store.model(built, run)
    scores = score_table(model, given.captions)
    return given, scores.set_axis(given.cells.index)
