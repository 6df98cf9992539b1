"""The Runs page: shows which run is better, by how much, and whether that is more than noise.

A run is one model with its predictions. The views are the leaderboard, a comparison of two runs,
one run's details, its words, the folds, accuracy across data sets, and the import of predictions.
"""

import numpy as np
import streamlit as st

from core.data.dataset import FOLDS
from core.evaluation.comparison import common_videos
from core.evaluation.correlation import interval_decimals
from core.numbers import plain_number
from core.queries.overviews import submission_of
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from dashboard import charts, controls, frame, predicted_plot, state, store, ui
from dashboard.store import Context
from dashboard.views.runs import by_slice, compare, importing, in_words, leaderboard, matrix

VIEWS = [
    "Leaderboard",
    "Compare two",
    "One run",
    "In words",
    "Folds and agreement",
    "Across data sets",
    "Add a run",
]


def show() -> None:
    """Draws the page."""
    context = frame.start("Which run is better?")
    runs = context.built.runs_for(context.target)
    splits = [split for split in ui.SPLIT_LABELS if any(split in run.metrics for run in runs)]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.switch("View", "runs_view", VIEWS)
        split = controls.switch("Split", "split", splits or ["oof"], ui.SPLIT_LABELS.__getitem__)
    ui.warn(*context.built.unusable_runs.values())
    ui.note(context.built.record.dev_note if split == "dev" or "dev" not in splits else "")
    board = context.built.leaderboard()
    board = board[(board["target"] == context.target) & (board["split"] == split)]
    ranked = [context.built.run(name, context.target) for name in board["run"]]
    if view == "Add a run":
        importing.show(context)
    elif not runs:
        ui.warn("This target has no run yet.")
        ui.go_button("Build one", "data")
    elif view == "Compare two":
        compare.show(context, ranked, split)
    elif view == "One run":
        _one_run(context, ranked, split)
    elif view == "In words":
        in_words.show(context, compare.all_names(context, ranked))
    elif view == "Folds and agreement":
        _folds(ranked)
        compare.show_agreement(context, ranked, split)
    elif view == "Across data sets":
        matrix.show(context, split)
    else:
        leaderboard.show(context, board, ranked, split)


def _folds(runs: list[StoredRun]) -> None:
    ui.section("Spearman in each fold of train")
    rows = [
        (
            ui.run_link(run.name),
            *map(ui.figure, [*oof.folds, oof.mean_fold_spearman, oof.spearman]),
        )
        for run in runs
        if (oof := run.metrics.get("oof"))
    ]
    ui.table(["Run", *(f"#Fold {fold}" for fold in range(FOLDS)), "#Mean", "#Overall"], rows)


def _one_run(context: Context, ranked: list[StoredRun], split: str) -> None:
    """Draws one run's figures, and its predictions against the human scores."""
    built = context.built
    left, right = st.columns(2, gap="large")
    with left:
        run = built.run(
            controls.select("Run", "run", compare.all_names(context, ranked)), context.target
        )
        state.show("run", [run.name])  # The best run, which is the default, may change.
        if not compare.covers(run, split):
            if built.items:
                _submission_of(built.items, run)
            return
        figures = run.metrics[split]
        ui.say(
            f"{run.summary}.",
            figures.undefined
            or f"Spearman {ui.figure(figures.spearman)} (95% interval "
            f"{ui.between(figures.ci_low, figures.ci_high)}) on {figures.n:,} videos.",
        )
        settings = ", ".join(
            f"{name.replace('_', ' ')} {value}"
            for name, value in run.settings.get("full", {}).items()
        )
        shares = ", ".join(f"{name} {share:.0%}" for name, share in run.shares.items())
        details = {
            "Pearson": "" if figures.pearson is None else ui.figure(figures.pearson),
            "Pairs in the right order": f"{figures.pairs_right:.0%}" if figures.pairs_right else "",
            "Mean squared error": "" if figures.mse is None else plain_number(figures.mse, 3),
            "Made with": ", ".join(run.models),
            "Chosen on train": settings,
            "Shares": shares,
        }
        ui.note(run.note(split), *(f"{label}: {text}." for label, text in details.items() if text))
        ui.go_button("See it in words", "runs", runs_view="In words", run=run.name)
        _coefficients(run)
        _by_captions(run, split)
        _folds([run])
        if built.items:
            _submission_of(built.items, run)
    with right:
        with_items = context.with_items()
        if with_items is None:
            ui.needs_videos()
            return
        rows = charts.sample_rows(
            np.flatnonzero(common_videos(with_items.items.dataset, [run], split))
        )
        charts.draw(predicted_plot.figure(with_items, run, rows), "run_scatter")
        with st.container(horizontal=True):
            note = figures.undefined or f"Spearman is {ui.figure(figures.spearman)}."
            predicted_plot.offer_download(with_items, run, rows, split, note)
            ui.go_button("Explore its errors", "videos", **in_words.videos_of([run], split))
        by_slice.show_accuracy(with_items.items, run, split)


def _coefficients(run: StoredRun) -> None:
    if run.coefficients:
        ui.section("What each column adds")
        rows = []
        for one in run.coefficients:
            if one.ci_low is None or one.ci_high is None:
                rows.append((one.name, "–", "–", one.note))
                continue
            digits = interval_decimals(one.ci_low, one.ci_high)
            interval = ui.between(one.ci_low, one.ci_high, digits, sign=True)
            rows.append((one.name, ui.figure(one.estimate, digits, sign=True), interval, ""))
        ui.table(["Column", "#Coefficient", "#95% interval", ""], rows)
        ui.note("For one unit of a number, or for a category against the average.")


def _by_captions(run: StoredRun, split: str) -> None:
    """Draws a run's accuracy and calibration for each number of captions."""
    levels = [
        level[split] for level in (run.scoring.by_captions if run.scoring else []) if split in level
    ]
    if levels:
        ui.section("By number of captions given")
        rows = [
            (
                captions,
                ui.figure(one.spearman),
                ui.between(one.ci_low, one.ci_high),
                f"{one.coverage:.0%}",
                ui.figure(one.slope, 2),
            )
            for captions, one in enumerate(levels, 1)
        ]
        ui.table(
            ["Captions", "#Spearman", "#95% interval", "#Inside the 80% interval", "#Slope"], rows
        )


def _submission_of(items: ItemData, run: StoredRun) -> None:
    if not np.isfinite(run.predictions[items.dataset.in_split("test")]).any():
        ui.note("There is no submission file: it needs test videos, and predictions for them.")
        return
    submission = _submission(items, run)
    name = f"{items.name}-{run.name}-{run.target}.csv"
    ui.download("Download the submission file", name, lambda: submission.text)
    ui.warn(*submission.notes)


_submission = store.cached(submission_of)
