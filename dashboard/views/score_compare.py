"""Several captions at once: the pinned ones, or a file of them."""

from itertools import combinations
from pathlib import Path

import pandas as pd
import streamlit as st

from core.data.columns import text_columns
from core.data.sources import read_caption_file
from core.data.tables import SUFFIXES, read_table
from core.errors import UserError
from core.explain.html import render
from core.explain.report import render_report
from core.explain.scorer import Scorer
from core.explain.tables import score_table
from core.explain.wording import accuracy_sentence
from core.store.built import BuiltDataset
from core.store.runs import StoredRun
from dashboard import commands, state, store, ui
from dashboard.store import Context

SIDE_BY_SIDE = 3
SHOWN = 100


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
    columns, clear = _columns(path)
    column = (
        None if clear else st.selectbox("Which column holds the captions?", columns, index=None)
    )
    if not clear and column is None:
        return
    with st.spinner("Scoring"):
        ranked, notes = _ranked(context.built, scorer.run, path, column)
    ui.say(
        f"{len(ranked):,} captions from {path.name}, highest score first."
        + f" The top {SHOWN} are shown." * (len(ranked) > SHOWN)
    )
    ui.warn(*notes)
    ui.download("Download scores", "memlens-scores.csv", lambda: ranked)
    rows = [
        (
            ui.caption_link(row["text"]),
            ui.figure(row["score"], context.digits),
            ui.between(row["low"], row["high"], context.digits),
            row["raises"],
            row["lowers"],
            row["flags"],
        )
        for row in ranked.head(SHOWN).to_dict("records")
    ]
    ui.table(["Caption", "#Score", "#80% interval", "Raised by", "Lowered by", "Warning"], rows)
    ui.note(accuracy_sentence(scorer.facts[0]))


@store.cached
def _columns(path: Path) -> tuple[list[str], bool]:
    """The file's columns, and whether it is clear which holds the captions."""
    table = read_table(path)
    try:
        return table.columns, len(table.columns) == 1 or bool(text_columns(table))
    except UserError:
        return table.columns, False


@store.cached
def _ranked(
    built: BuiltDataset, run: StoredRun, path: Path, column: str | None
) -> tuple[pd.DataFrame, list[str]]:
    captions, notes = read_caption_file(path, column)
    table = score_table(map(store.scorer(built, run).explain, captions))
    table.insert(0, "position", range(1, len(table) + 1))
    return table.sort_values("score", ascending=False, kind="stable"), notes
