"""Scoring an uploaded file of captions."""

from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.data.caption_file import CaptionFile, read_caption_file
from core.errors import counted
from core.explain.wording import accuracy_sentence
from core.models.score_table import beside_input, score_table
from core.render.report import rival_videos
from core.store.built import BuiltDataset
from core.store.run_records import StoredRun
from core.tables.choices import Choices
from core.tables.columns import text_columns
from dashboard import commands, pickers, reports, store, ui
from dashboard.store import Context

SHOWN = 100
# The first few of the user's other columns label the rows on screen.
LABELS = 3


def show(context: Context, run: StoredRun, upload: UploadedFile | None) -> None:
    """Scores the uploaded file, and draws its ranking and downloads."""
    if upload is None:
        return
    with pickers.asking():
        _rank(context, run, commands.save_upload(upload))


def _rank(context: Context, run: StoredRun, path: Path) -> None:
    choices = pickers.choose_reading(path)
    table = pickers.read(path, choices)
    if len(table.columns) > 1:
        column = pickers.choose_column(
            "Caption column", path, table, lambda: ", ".join(text_columns(table))
        )
        if column is None:
            pickers.preview(path, choices)
            return
        choices = pickers.with_text_column(choices, table, column)
    with st.spinner("Scoring"):
        given, scores = _scored(context.built, run, path, choices)
    ui.say(
        f"{counted(len(scores), 'row')} of {path.name}, highest score first."
        + (f" The top {SHOWN} are shown." if len(scores) > SHOWN else "")
        + " The download has every row in the file's order, with its own columns."
    )
    ui.note(*given.notes)
    ui.download("Download scores", "memlens-scores.csv", lambda: beside_input(given.cells, scores))
    model = store.model(context.built, run)
    reports.titled_button(lambda: rival_videos(model, given.captions))
    labels = [name for name in given.cells.columns if name not in given.text_columns][:LABELS]
    best = scores.sort_values("score", ascending=False, kind="stable").head(SHOWN)
    rows = [
        (
            number,
            *given.cells[labels].loc[number],
            ui.caption_link(row["text"]),
            ui.figure(row["score"], context.digits),
            ui.between(row["low"], row["high"], context.digits),
            row["raises"],
            row["lowers"],
            row["flags"],
        )
        for number, row in zip(best.index, best.to_dict("records"), strict=True)
    ]
    headers = ["Caption", "#Score", "#80% interval", "Raised by", "Lowered by", "Warning"]
    ui.table(["#Row", *(f" {name}" for name in labels), *headers], rows)
    ui.note(accuracy_sentence(model.facts[0]))


@store.cached
def _scored(
    built: BuiltDataset, run: StoredRun, path: Path, choices: Choices
) -> tuple[CaptionFile, pd.DataFrame]:
    given, model = read_caption_file(path, choices), store.model(built, run)
    scores = score_table(model, given.captions)
    return given, scores.set_axis(given.cells.index)
