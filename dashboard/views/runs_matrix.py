"""Generalisation: a run trained on one data set, and tested on another."""

from collections import defaultdict

import streamlit as st

from core.store.cache import STARTER
from dashboard import state, store, ui
from dashboard.store import Context


def show(context: Context, split: str) -> None:
    # cells[run][trained on][tested on]
    cells: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    on_starter = context.built.name == STARTER
    for built in store.readable_datasets():
        if (built.name == STARTER) != on_starter:
            continue
        tested = built.title.lower() if on_starter else built.name
        for run in built.runs_for(
            context.target if context.target in built.targets else built.targets[0]
        ):
            if one := run.facts["metrics"].get(split):
                trained = " + ".join(run.facts["trained_on"]) or tested
                cells[run.facts["base"]][trained][tested] = (
                    one["undefined"]
                    or f"{ui.figure(one['spearman'])} "
                    f"({ui.between(one['ci_low'], one['ci_high'])}, n = {one['n']:,})"
                )
    crossed = [
        name
        for name, rows in cells.items()
        if any(set(row) != {trained} for trained, row in rows.items())
    ]
    if crossed:
        rows = cells[state.select("Run", "base", crossed)]
        columns = sorted({tested for row in rows.values() for tested in row})
        ui.table(
            ["Trained on", *(f"#Tested on {name}" for name in columns)],
            [
                (trained, *(rows[trained].get(name, "not built") for name in columns))
                for trained in sorted(rows)
            ],
        )
        ui.note(
            "Spearman with its 95% interval. No video is ever predicted by a model that was "
            "trained on it."
        )
    ui.say("To fill a cell, build two data sets, then train on one or both:")
    st.code("memlens build --name TESTED --runs explainable --train-on TRAINED", "bash")
