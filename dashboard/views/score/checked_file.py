"""The Score page's check of predictions against the measured scores in an uploaded file."""

from pathlib import Path
from typing import Any

import streamlit as st

from core.data.clips import is_media_name
from core.data.sources import read_measurements
from core.options import Section
from core.render.figures import check_svg
from core.render.html import render
from core.store.built import BuiltDataset
from core.store.run_records import StoredRun
from core.storyboard.check import PanelCheck, check_model
from core.storyboard.keyframe_cache import KeyframeCache
from core.tables import columns
from core.tables.cells import mostly
from core.tables.choices import Choices, is_none, listed
from core.tables.table import Table
from dashboard import access, controls, forms, store, table_form, ui
from dashboard.store import Context

SHOWN = 100


def is_asked_for(form: forms.OptionForm, row: Any, table: Table) -> bool:
    """Draws the choice of a column of measured scores, and returns whether there is one."""

    def named() -> list[str]:
        return [
            name for name in columns.named_for(table, "score") if columns.is_numeric(table, name)
        ][:1]

    option = Choices.option("score_column")
    table_form.choose_column(form, row, option, table, named, optional=True)
    chosen = listed(form.values[option.name])
    return bool(chosen) and not is_none(chosen[0])


def choose_media(table: Table) -> Path | None:
    """Draws the box for the folder of the files that the table names, if it names any."""
    names_files = any(mostly(is_media_name, table.cells[name]) for name in table.columns)
    if access.is_shared() or not names_files:
        return None
    typed = controls.text("Folder of these clips or pictures", "media").strip(" \"'")
    return Path(typed).expanduser().absolute() if typed else None


def show(
    context: Context,
    run: StoredRun,
    path: Path,
    media: Path | None,
    form: forms.OptionForm,
    table: Table,
) -> None:
    """Draws whether the predictions held: the verdict, the picture and each item."""
    with form.expander(Section.STUDY):
        table_form.choose_study(form, table.columns, table)
    with st.spinner("Scoring"):
        result = _check(context.built, run, path, media, Choices.parse(form.values))
    ui.note(result.verdict, tone="verdict")
    left, right = st.columns(2, gap="large")
    with left:
        ui.html(render("picture", check_svg(result)), "check")
        with st.container(horizontal=True):
            ui.download_svg("check", lambda: check_svg(result))
            ui.download("Download the check", "memlens-check.csv", lambda: result.items)
        ui.note(result.coverage_sentence, *result.notes)
    with right:
        _items(result)


def _items(result: PanelCheck) -> None:
    items = result.items.sort_values("predicted", ascending=False, kind="stable").head(SHOWN)
    has_intervals = items["measured_low"].notna().any()
    measured = result.measured_format
    rows = [
        (
            one["id"],
            ui.caption_link(one["text"]) if one["text"] else one["file"],
            result.model.format.score(one["predicted"]),
            measured.score(one["measured"]),
            *(
                [measured.score_range(one["measured_low"], one["measured_high"])]
                * int(has_intervals)
            ),
        )
        for one in items.to_dict("records")
    ]
    headers = ["Id", "Item", "#Predicted", "#Measured", *(["#95% interval"] * int(has_intervals))]
    ui.table(headers, rows)
    ui.note(f"The top {SHOWN} are shown." if len(result.items) > SHOWN else "")


@store.cached
def _check(
    built: BuiltDataset, run: StoredRun, path: Path, media: Path | None, choices: Choices
) -> PanelCheck:
    panel, keyframes = read_measurements(path, choices, media), KeyframeCache(store.cache().root)
    models = store.model(built, run), store.picture_model(built, run)
    return check_model(*models, panel, keyframes, built.training_captions)
