"""The Runs page's paired comparison of two runs, and its matrix of agreement between runs.

The comparison also lists the videos and the subsets of videos ("slices") on which each run wins,
and the words on which the two disagree.
"""

from typing import Any

import pandas as pd
import streamlit as st

from core.evaluation import comparison
from core.explain.wording import ordinal
from core.queries.overviews import compare_runs, winning_videos_table
from core.render.figures import comparison_svg, correlations_svg, source_line
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from dashboard import charts, controls, state, store, ui
from dashboard.store import Context, ItemContext
from dashboard.views.runs import by_slice, in_words

LISTED, CAPTIONS = 8, 2
# The filter of Videos that opens each kind of slice.
FILTERS = {"word": "with_words", "topic": "topic_filter", "action": "action"}


def all_names(context: Context, ranked: list[StoredRun]) -> list[str]:
    """Returns the runs' names in ranked order, then those with no figure on this split."""
    return list(
        dict.fromkeys(run.name for run in [*ranked, *context.built.runs_for(context.target)])
    )


def covers(run: StoredRun, split: str) -> bool:
    """Returns whether the run has metrics on this split. If not, it says so on the page."""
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
    for key, run in (("first", first), ("second", second)):
        state.show(key, [label(run.name)])  # The best run, which is the default, may change.
    if not (covers(first, split) and covers(second, split)):
        return
    result = _comparison(built, first, second, split)
    ui.note(result.verdict, tone="verdict")
    ui.warn(*(f"{run.name}: {run.note(split)}" for run in (first, second) if run.note(split)))
    if result.comparable:
        source = source_line(built.title, context.target, split)
        ui.download_svg("comparison", lambda: comparison_svg(result, source))
    with_items = context.with_items()
    if with_items and result.comparable:
        ui.say(*(one.sentence for one in _additions(with_items.items, first, second, split)))
        _winning_videos(with_items, first, second, split)
    in_words.show_disagreement(built, first, second)
    if with_items and result.comparable:
        _slices(with_items.items, first, second, split)


def _winning_videos(context: ItemContext, first: StoredRun, second: StoredRun, split: str) -> None:
    """Lists the videos that each run gets right and the other wrong."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=200):
            most = controls.select("Videos for each run", "videos", (5, 10, 25, 50), noun="number")
        table = winning_videos_table(context.built, first, second, split, most)
        ui.download("Download these videos", "memlens-compare.csv", lambda: table)
    for run, other in ((first, second), (second, first)):
        wins = table[table["winner"] == run.name]
        ui.heading(f"Where {run.name} is right and {other.name} is wrong")
        if wins.empty:
            ui.note(f"{run.name} is nearer the human rank on no video.")
            continue
        previews = [ui.preview(context.items, row) for row in wins.index]
        has_previews = any(map(any, previews))
        formats = {
            "human": context.format,
            "first": context.format_of(first),
            "second": context.format_of(second),
        }
        rows = [
            (
                ui.video_link(one["id"]),
                *([preview] if has_previews else []),
                " / ".join(one["captions"].split("\n")[:CAPTIONS]),
                *(
                    f"{shown.score(one[name])} ({ordinal(one[f'{name}_percentile'])})"
                    for name, shown in formats.items()
                ),
            )
            for one, preview in zip(wins.to_dict("records"), previews, strict=True)
        ]
        figures = ["#Human", f"#{first.name}", f"#{second.name}"]
        ui.table(["Video", *([""] if has_previews else []), "Captions", *figures], rows)
    ui.note(
        "In brackets is each figure's percentile. These are the videos on which the winner's "
        "percentile is nearest the human one, compared with the other run's."
    )


def _slices(items: ItemData, first: StoredRun, second: StoredRun, split: str) -> None:
    """Draws the slices in which each run does better."""
    slices = _compare(items, first, second, split)
    ui.section("The slices where one run wins")
    clear = slices[slices["clear"]]
    ui.say(
        f"Of {len(slices):,} slices with {comparison.MIN_SLICE} or more videos, {len(clear):,} "
        "show a gain that survives a correction for testing so many."
    )
    for column, run, sign in zip(st.columns(2, gap="large"), (first, second), (1, -1), strict=True):
        with column:
            _wins(
                run.name,
                clear.assign(**{name: sign * clear[name] for name in ("lead", "low", "high")}),
                in_words.videos_of([first, second], split),
            )
    ui.note(
        "A gain is how many percentile points closer to the human ranking the run puts those "
        "videos."
    )
    by_slice.show_gains(items, slices, first.name)


def _wins(name: str, slices: pd.DataFrame, judged: dict[str, object]) -> None:
    """Lists the slices in which a run clearly beats the other. `judged` is from `videos_of`."""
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
    ui.table([f"{name} wins in", "Kind", "#Videos", "#Gain", "#95% interval"], rows)


@store.cached
def _comparison(
    built: BuiltDataset, first: StoredRun, second: StoredRun, split: str
) -> comparison.PairedComparison:
    return compare_runs(built, first.name, second.name, first.target, split)


@store.cached
def _compare(items: ItemData, first: StoredRun, second: StoredRun, split: str) -> pd.DataFrame:
    return comparison.compare_slices(items.dataset, by_slice.slices(items), first, second, split)


@store.cached
def _additions(
    items: ItemData, first: StoredRun, second: StoredRun, split: str
) -> list[comparison.Addition]:
    return comparison.additions(items.dataset, first, second, split)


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
    table = _agreement(items, complete, split)
    charts.draw(charts.heatmap(table), "agreement")
    videos = complete[0].metrics[split].n
    ui.note(
        f"Spearman on {videos:,} videos, for the runs that cover them all. Good runs that agree "
        "little blend well."
    )
    heading = context.heading("How the runs' predictions correlate", split)
    note = f"Spearman correlations on {videos:,} videos."
    ui.download_svg("agreement", lambda: correlations_svg(table, heading, note))


@store.cached
def _agreement(items: ItemData, runs: list[StoredRun], split: str) -> pd.DataFrame:
    return comparison.agreement(items.dataset, runs, split)
