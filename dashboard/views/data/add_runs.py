"""The Data page's form that adds runs to a built data set.

A run is one model with its predictions. The form also takes a file of feature vectors, which adds a
ridge run on them. Its button starts a background job.
"""

from typing import Any

import streamlit as st

from core.data.covariates import column_names
from core.data.source_options import Sources
from core.errors import UserError, has_extra, how_to_add
from core.options import Option
from core.planning.requests import BuildOptions, BuildRequest, Offer, OffersRequest
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.recipe import RunOptions
from dashboard import access, job_controls, jobs, store, ui
from dashboard.forms import OptionForm
from dashboard.uploads import save_upload

FEATURE_SUFFIXES = [".npz", ".csv", ".tsv", ".parquet"]
TRAIN_ON = RunOptions.option("train_on")
FIT_ON = RunOptions.option("fit_on")
DEFAULTS = {"time_budget": 600}


def show(built: BuiltDataset, items: ItemData) -> None:
    """Draws the choice of runs, what they cost and need, and the button that builds them."""
    expander = st.expander("More runs for this data set", key="more_runs", on_change="rerun")
    if expander.open:
        with expander:
            _choose(built, items)


def _choose(built: BuiltDataset, items: ItemData) -> None:
    """Draws the choice of runs to add with their options, and starts the build on a press."""
    current = {run.name for run in built.runs if not run.update_note}
    offers = _offers(items.name, items.manifest.slots["data"], tuple(items.feature_sets))
    by_name = {one.run: one for one in sorted(offers, key=lambda one: one.run in current)}

    def label(run: str) -> str:
        cost = "built already" if run in current else by_name[run].cost
        return f"{run} ({cost}): {by_name[run].summary}"

    runs = st.multiselect(
        BuildOptions.option("runs").label,
        list(by_name),
        format_func=label,
        placeholder="Choose one or more",
        select_all=False,
        key=f"runs of {built.name}",
    )
    chosen = [by_name[run] for run in runs]
    if chosen:
        rows = [(one.run, one.reads, one.cost) for one in chosen]
        ui.table(["Run", "Reads", "Cost, on two cores"], rows)
    given = _options(built, items, chosen)
    ui.note("" if has_extra("neural") else how_to_add("neural", "Any further run"))
    if job_controls.button("Add runs", "runs"):
        try:
            _start(built, items, runs, given)
        except UserError as error:
            ui.problem(error)


def _options(built: BuiltDataset, items: ItemData, chosen: list[Offer]) -> dict[str, Any]:
    """Draws a control for each option that the chosen runs need, and those that any may take."""
    needed = dict.fromkeys(option for offer in chosen for option in offer.options)
    names = {offer.run for offer in chosen}
    stored = {
        option.name: recipe.options.mentioned[option.name]
        for recipe in built.recipe.runs.values()
        for option in needed
        if recipe.name in names and option.name in recipe.options.mentioned
    }
    form = OptionForm(f"runs of {built.name}:", stored)
    for option in needed:
        if option != TRAIN_ON:
            form.control(st, option, _offered(built, items, option), DEFAULTS.get(option.name))
    with st.expander("Other data sets, features and names", TRAIN_ON in needed):
        form.control(st, TRAIN_ON, _offered(built, items, TRAIN_ON))
        left, right = st.columns(2)
        form.control(left, FIT_ON, hint="as before, else train")
        form.control(right, BuildOptions.option("run_name"))
        label = f"{Sources.option('features').label}, with one vector a video"
        upload = st.file_uploader(label, FEATURE_SUFFIXES)
        name = st.text_input("Name of the features", "visual")
        if upload:
            ui.note(f"This adds the run {name}-ridge. Further runs on them are then on offer.")
    return form.values | {"features": {name: save_upload(upload)} if upload else {}}


def _offered(built: BuiltDataset, items: ItemData, option: Option) -> list[str]:
    if option == TRAIN_ON:
        return [one.name for one in store.readable_datasets() if one.items]
    if option == RunOptions.option("blend"):
        return list(
            dict.fromkeys(r.name for r in built.runs if r.out_of_fold and r.name != "blend")
        )
    return column_names(items.dataset) if option == RunOptions.option("covariates") else []


def _start(built: BuiltDataset, items: ItemData, runs: list[str], given: dict[str, Any]) -> None:
    features = list(given["features"])
    runs = [*runs, *(f"{name}-ridge" for name in features)]
    if not runs:
        raise UserError("Choose a run to add.")
    if access.is_shared():
        stored = {*built.run_names, *items.feature_sets}
        names = [*runs, *filter(None, [given["run_name"]])]
        # A blend that is fitted on dev too would refit its members.
        refitted = given.get("blend") or () if given["fit_on"] else ()
        if taken := [name for name in [*names, *features, *refitted] if name in stored]:
            raise UserError(f"{built.name} already has {', '.join(taken)}. {access.SHARED}")
    request = BuildRequest.parse(built.name, given | {"runs": runs})
    job_controls.start(f"Adding runs to {built.name}", "runs", request)


@store.cached
def _offers(name: str, data: str, features: tuple[str, ...]) -> list[Offer]:  # noqa: ARG001
    """Asks a job for the runs that the data set can have.

    The catalogue holds estimators, which a page does not load. The last two arguments are the cache
    key.
    """
    return jobs.wait_for(OffersRequest(name)).offers
