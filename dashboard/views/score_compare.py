"""Several captions at once: the pinned ones, or a file of them."""

from itertools import combinations
from pathlib import Path

import pandas as pd
import streamlit as st

from core.data.caption_file import CaptionFile, read_caption_file
from core.data.choices import Choices
from core.data.columns import text_columns
from core.data.tables import SUFFIXES
from core.explain.html import render
from core.explain.report import render_report
from core.explain.scorer import Scorer
from core.explain.tables import beside_input, score_table
from core.explain.wording import accuracy_sentence
from core.store.built import BuiltDataset
from core.store.runs import StoredRun
from dashboard import commands, pickers, state, store, ui
from dashboard.store import Context

SIDE_BY_SIDE = 3
SHOWN = 100
# The first few of the user's other columns label the rows on screen.
LABELS = 3


def split_captions(typed: str) -> list[str]:
    return [line for line in typed.split("\n") if line.strip()]


def show_pinned(context: Context, scorer: Scorer) -> None:
    st.text_input(
        "Add a caption to compare",
        key="new_pin",
        on_change=_pin_typed,
        placeholder="Describe another video, and press Enter",
    )
    pins = [pin for pin in dict.fromkeys(state.get_all("pin")) if pin.strip()]
    if len(pins) < 2:
        ui.note(
            "Add or pin two or more captions to see which video is likely to be remembered better.",
            tone="verdict",
        )
    if not pins:
        return
    explanations = [scorer.explain(split_captions(pin)) for pin in pins]
    for start in range(0, len(pins), SIDE_BY_SIDE):
        columns = st.columns(min(max(len(pins), 2), SIDE_BY_SIDE))
        for index, column in zip(range(start, len(pins)), columns, strict=False):
            with column, st.container(border=True, height="stretch"):
                ui.section(f"Video {index + 1}")
                ui.html(
                    render("caption", explanations[index], compact=True)
                    + render("headline", explanations[index])
                )
                st.button(
                    "Unpin",
                    f"unpin_{index}",
                    on_click=state.put,
                    args=("pin", *pins[:index], *pins[index + 1 :]),
                )
    ui.html(render("legend", scorer.facts[0]))
    ranked = sorted(enumerate(explanations, 1), key=lambda pair: -(pair[1].score or 0))
    chances = [
        f"Video {first} has a {chance:.0%} chance of being remembered better than video {second}."
        for (first, one), (second, other) in combinations(ranked, 2)
        if (chance := scorer.chance_of_winning(one, other)) is not None
    ]
    ui.note(*chances[:15], tone="verdict")
    ui.note(
        "Chances are calibrated on pairs of held-out videos.", accuracy_sentence(scorer.facts[0])
    )
    videos = list(map(split_captions, pins))
    ui.download(
        "Download report",
        "memlens-report.html",
        lambda: render_report(context.built, scorer, videos),
    )


def _pin_typed() -> None:
    state.put("pin", *state.get_all("pin"), st.session_state["new_pin"])
    st.session_state["new_pin"] = ""


def show_file(context: Context, scorer: Scorer) -> None:
    if upload := st.file_uploader(
        "A table of captions, or a text file with one caption a line", list(SUFFIXES)
    ):
        st.session_state["caption_file"] = commands.save_upload(upload)
    if (path := st.session_state.get("caption_file")) is None:
        return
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
        given, scores = _scored(context.built, scorer.run, path, choices)
    ui.say(
        f"{len(scores):,} rows of {path.name}, highest score first."
        + (f" The top {SHOWN} are shown." if len(scores) > SHOWN else "")
        + " The download has every row in the file's order, with its own columns."
    )
    ui.note(*map(ui.naming_controls, given.notes))
    ui.download("Download scores", "memlens-scores.csv", lambda: beside_input(given.cells, scores))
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
    ui.note(accuracy_sentence(scorer.facts[0]))


@store.cached
def _scored(
    built: BuiltDataset, run: StoredRun, path: Path, choices: Choices
) -> tuple[CaptionFile, pd.DataFrame]:
    given, scorer = read_caption_file(path, choices), store.scorer(built, run)
    scores = score_table(scorer.explain(video or "") for video in given.captions)
    return given, scores.set_axis(given.cells.index)
