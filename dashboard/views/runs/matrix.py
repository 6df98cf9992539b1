"""The Runs page's matrix of accuracy when training on one data set and testing on another."""

import streamlit as st

from core.evaluation.metrics import Metrics
from core.queries.overviews import generalisation
from dashboard import controls, store, ui
from dashboard.store import Context


def show(context: Context, split: str) -> None:
    """Draws each run's figure for each pair of training and test data."""
    alike = [b for b in store.readable_datasets() if bool(b.items) == bool(context.built.items)]
    if matrices := generalisation(alike, context.target, split):
        rows = matrices[controls.select("Run", "base", list(matrices))]
        columns = sorted({tested for row in rows.values() for tested in row})
        ui.table(
            ["Trained on", *(f"#Tested on {name}" for name in columns)],
            [(name, *(_cell(rows[name].get(c)) for c in columns)) for name in sorted(rows)],
        )
        ui.note(
            "Spearman with its 95% interval. No video is ever predicted by a model that was "
            "trained on it."
        )
    ui.say("To fill a cell, build two data sets, then train on one or both:")
    st.code("memlens build --name TESTED --runs explainable --train-on TRAINED", "bash")


def _cell(one: Metrics | None) -> str:
    if one is None:
        return "not built"
    interval = ui.between(one.ci_low, one.ci_high)
    return one.undefined or f"{ui.figure(one.spearman)} ({interval}, n = {one.n:,})"
