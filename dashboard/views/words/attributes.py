"""The Words page's chart of scene attributes, such as a crowd, and their effects on scores."""

import pandas as pd
import streamlit as st

from core.evaluation.verdicts import Estimate
from core.explain.attributes import attributes
from core.render.figures import forest_svg
from core.render.html import render
from core.render.scale import Scale
from core.store.built import BuiltDataset
from dashboard import state, store, ui
from dashboard.store import Context


def show(context: Context) -> None:
    """Draws each attribute's difference in human score."""
    built = context.built
    table = _table(context.built, context.target)
    if table.empty:
        measured = f"attributes/{context.target}" in built.manifest.slots
        ui.note(
            "Too few captions name a crowd, a landscape, food or any other of the attributes."
            if measured
            else "Build this data set again, or add a run, to see which attributes matter."
        )
        return
    shown = context.format
    unit = shown.with_unit("Difference in human score")
    rows = [
        row
        | {
            "figure": shown.difference(row["difference"]),
            "raw": shown.difference(row["raw_difference"]),
            "url": built.items and state.link("videos", attribute=row["label"], compared="train"),
        }
        for row in table.to_dict("records")
    ]
    scale = Scale(min(table["ci_low"].min(), 0), max(table["ci_high"].max(), 0))
    ui.section("What a film-maker controls, each with the others held fixed")
    ui.html(render("attributes", rows, scale), "attributes")
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.download(
            "Download the attributes as SVG",
            "memlens-attributes.svg",
            lambda: _svg(context, table),
        )
        ui.note(
            f"{unit} between training videos with and without each, the others held fixed. The "
            "raw figure holds nothing fixed, so it also reflects what else those videos show, and "
            "may have the other sign. Lines are 95% intervals. A difference does not show a cause."
        )


def _svg(context: Context, table: pd.DataFrame) -> str:
    rows = [
        Estimate(
            f"{row['label']} ({row['videos']:,})",
            row["difference"],
            row["ci_low"],
            row["ci_high"],
            row["stable"],
        )
        for row in table.to_dict("records")
    ]
    heading = context.heading(
        "What goes with being remembered, with the others held fixed", "train"
    )
    note = "A hollow dot could be chance. In brackets is the number of videos."
    return forest_svg(rows, heading, "Difference in human score", context.format, note)


@store.cached
def _table(built: BuiltDataset, target: str) -> pd.DataFrame:
    labels = {name: one.label for name, one in attributes().items()}
    table = built.attributes(target)
    return table.assign(label=table["attribute"].map(labels)).dropna(subset="label")
