"""Adding runs to a built data set."""

import json

import pandas as pd
import streamlit as st

from core.data.covariates import column_names
from core.errors import UserError, has_extra, how_to_add
from core.store.built import BuiltDataset
from core.text.perplexity import PAPER_MODEL
from dashboard import access, commands, job_controls, store, ui

MASKED_MODELS = [PAPER_MODEL, "roberta-base"]
FEATURE_SUFFIXES = [".npz", ".csv", ".tsv", ".parquet"]


def show(built: BuiltDataset) -> None:
    """Draws the choice of runs, what they cost and need, and the button that builds them."""
    fold = st.expander("More runs for this data set", key="more_runs", on_change="rerun")
    if fold.open:
        with fold:
            _choose(built)


def _choose(built: BuiltDataset) -> None:
    offers = _offers(built).set_index("run")
    current = [run.name for run in built.runs if not run.update_note]
    offers = offers.sort_index(key=lambda names: names.isin(current), kind="stable")
    costs = offers["cost"].mask(offers.index.isin(current), "built already")
    labels = offers.index + " (" + costs + "): " + offers["summary"]
    runs = st.multiselect(
        "Runs to add",
        list(offers.index),
        format_func=labels.to_dict().__getitem__,
        placeholder="Choose one or more",
        select_all=False,
        key=f"runs of {built.name}",
    )
    if runs:
        rows = offers.loc[runs, ["reads", "cost"]].itertuples(name=None)
        ui.table(["Run", "Reads", "Cost, on two cores"], rows)
    options = _inputs(built, set(offers.loc[runs, "option"]))
    ui.note("" if has_extra("neural") else how_to_add("neural", "Any further run"))
    if job_controls.button("Add runs", "runs"):
        try:
            _start(built, runs, options)
        except UserError as error:
            ui.problem(error)


def _inputs(built: BuiltDataset, asked: set[str]) -> dict[str, object]:
    """Draws a control for each option that the chosen runs need, and the two that any may take."""
    options: dict[str, object] = {}
    if "--blend" in asked:
        members = dict.fromkeys(run.name for run in built.runs if run.out_of_fold)
        chosen = st.multiselect("Runs to blend", [name for name in members if name != "blend"])
        options["blend"] = ",".join(chosen)
    if "--covariates" in asked:
        chosen = st.multiselect(
            "Columns to predict from", column_names(built.require_items().dataset)
        )
        options["covariates"] = ",".join(chosen)
    if "--time-budget" in asked:
        options["perplexity_model"] = st.selectbox("Language model", MASKED_MODELS)
        options["time_budget"] = 60 * st.number_input("Minutes to spend on perplexity", 1, value=10)
    with st.expander("Other data sets and features", "--train-on" in asked):
        others = [one.name for one in store.readable_datasets() if one.items]
        options["train_on"] = ",".join(st.multiselect("Train on", others, placeholder=built.name))
        upload = st.file_uploader("Features, with one vector a video", FEATURE_SUFFIXES)
        name = st.text_input("Name of the features", "visual")
        if upload:
            ui.note(f"This adds the run {name}-ridge. Further runs on them are then on offer.")
            options["features"] = f"{name}={commands.save_upload(upload)}"
    return {option: value for option, value in options.items() if value}


def _start(built: BuiltDataset, runs: list[str], options: dict[str, object]) -> None:
    if features := str(options.get("features", "")).partition("=")[0]:
        runs = [*runs, f"{features}-ridge"]
    if not runs:
        raise UserError("Choose a run to add.")
    taken = [
        name
        for name in [*runs, features]
        if name in built.run_names + built.require_items().feature_sets
    ]
    if access.is_shared() and taken:
        raise UserError(f"{built.name} already has {', '.join(taken)}. {access.SHARED}")
    line = commands.command_line("build", name=built.name, runs=",".join(runs), **options)
    job_controls.start(f"Adding runs to {built.name}", built.name, "runs", line)


def _offers(built: BuiltDataset) -> pd.DataFrame:
    return _ask_for_offers(
        built.name, built.manifest.slots["data"], tuple(built.require_items().feature_sets)
    )


@store.cached
def _ask_for_offers(name: str, data: str, features: tuple[str, ...]) -> pd.DataFrame:  # noqa: ARG001
    """The catalogue holds estimators, which a page does not load. The last two are its key."""
    line = commands.command_line("catalogue", dataset=name, format="json")
    return pd.DataFrame(json.loads(commands.output_of(line)))
