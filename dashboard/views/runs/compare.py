"""Two runs, paired on their common videos; and how all runs agree."""

from typing import Any

import pandas as pd
import streamlit as st

from core.evaluation import comparison
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.overviews import compare_runs
from core.store.run_records import StoredRun
from dashboard import charts, controls, state, store, ui
from dashboard.store import Context
from dashboard.views.runs import by_slice, in_words

LISTED = 8
# The filter of Videos that opens each kind of slice.
FILTERS = {"word": "with_words", "topic": "topic_filter", "action": "action"}


def all_names(context: Context, ranked: list[StoredRun]) -> list[str]:
    """Returns the runs' names in ranked order, then those with no figure on this split."""
    return list(
        dict.fromkeys(run.name for run in [*ranked, *context.built.runs_for(context.target)])
    )


def covers(run: StoredRun, split: str) -> bool:
    """Returns whether the run has a figure on this split. If not, a warning says so."""
    if not run.metrics:
        ui.note(
            f"{run.name} covers no video with a human score, so it has no figure.", tone="verdict"
        )
    elif split not in run.metrics:
        ui.warn(f"{run.name} has no predictions on {ui.SPLIT_LABELS[split]}. Choose another split.")
    return split in run.metrics


def show(context: Context, ranked: list[StoredRun], split: str) -> None:
    """Draws the verdict on two runs, and where they differ."""
    built = context.built
    names = all_names(context, ranked)
    if len(names) < 2:
        ui.warn("There is only one run here. Add or build another to compare.")
        return
    names.sort(key=lambda name: built.run(name, context.target).is_ablation)

    def label(name: str) -> str:
        return ui.run_label(built.run(name, context.target))

    left, right = st.columns(2)
    with left:
        first = built.run(
            controls.select("This run", "first", names, show=label, noun="run", is_scope=True),
            context.target,
        )
    with right:
        others = [name for name in names if name != first.name]
        default = next(
            (run.name for run in built.models(context.target) if run.name in others), None
        )
        second = built.run(
            controls.select("Against", "second", others, default, label, noun="run"), context.target
        )
    if not (covers(first, split) and covers(second, split)):
        return
    result = _comparison(built, first, second, split)
    ui.note(result.verdict, tone="verdict")
    ui.warn(*(f"{run.name}: {run.note(split)}" for run in (first, second) if run.note(split)))
    in_words.show_disagreement(built, first, second)
    items = built.items
    if not (items and result.comparable):
        return
    slices, disputed = _compare(items, first, second, split)
    ui.section("Where one run wins")
    clear = slices[slices["clear"]]
    ui.say(
        f"Of {len(slices):,} slices with {comparison.MIN_SLICE} or more videos, {len(clear):,} "
        "show a lead that survives a correction for testing so many."
    )
    for column, run, sign in zip(st.columns(2, gap="large"), (first, second), (1, -1), strict=True):
        with column:
            _wins(
                run.name,
                clear.assign(**{name: sign * clear[name] for name in ("lead", "low", "high")}),
                in_words.videos_of([first, second], split),
            )
    ui.note(
        "A lead is how many percentile points closer to the human ranking the run puts those "
        "videos."
    )
    by_slice.show_leads(items, slices, first.name)
    ui.section("Where they disagree most")
    rows = [
        (
            ui.video_link(items.dataset.ids[row]),
            items.dataset.captions[row][0],
            *(ui.figure(v, 0) for v in values),
        )
        for row, *values in disputed.itertuples(name=None)
    ]
    ui.table(["Video", "Caption", "#Human percentile", f"#{first.name}", f"#{second.name}"], rows)


def _wins(name: str, slices: pd.DataFrame, judged: dict[str, object]) -> None:
    """Lists the slices in which a run clearly leads the other. `judged` is from `videos_of`."""
    wins = slices[slices["lead"] > 0].nlargest(LISTED, "lead")
    if wins.empty:
        ui.note(f"{name} clearly wins in no slice.")
        return

    def link(row: dict[Any, Any]) -> ui.Link | str:
        if row["kind"] not in FILTERS:
            return str(row["name"])
        return ui.Link(
            row["name"], state.link("videos", **judged, **{FILTERS[row["kind"]]: row["key"]})
        )

    rows = [
        (
            link(row),
            row["kind"],
            row["videos"],
            ui.figure(row["lead"], 1),
            ui.between(min(row["low"], row["high"]), max(row["low"], row["high"]), 1),
        )
        for row in wins.to_dict("records")
    ]
    ui.table([f"{name} wins in", "Kind", "#Videos", "#Lead", "#95% interval"], rows)


@store.cached
def _comparison(
    built: BuiltDataset, first: StoredRun, second: StoredRun, split: str
) -> comparison.Comparison:
    return compare_runs(built, first.name, second.name, first.target, split)


@store.cached
def _compare(
    items: ItemData, first: StoredRun, second: StoredRun, split: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return (
        comparison.compare_slices(items.dataset, by_slice.slices(items), first, second, split),
        comparison.disagreements(items.dataset, first, second, split).head(10),
    )


def show_agreement(context: Context, ranked: list[StoredRun], split: str) -> None:
    """Draws how the runs' predictions correlate."""
    ui.section("How the runs' predictions correlate")
    items = context.built.items
    if items is None:
        ui.needs_videos()
        return
    complete = [run for run in ranked if run.metrics[split].n == run.metrics[split].of]
    if len(complete) < 2:
        ui.note("This needs two runs that cover every video.")
        return
    charts.draw(charts.heatmap(_agreement(items, complete, split)), "agreement")
    videos = complete[0].metrics[split].n
    ui.note(
        f"Spearman on {videos:,} videos, for the runs that cover them all. Good runs that agree "
        "little blend well."
    )


@store.cached
def _agreement(items: ItemData, runs: list[StoredRun], split: str) -> pd.DataFrame:
    return comparison.agreement(items.dataset, runs, split)
