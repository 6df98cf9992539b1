"""Runs: which is better, by how much, and is that more than noise?"""

import numpy as np
import pandas as pd
import streamlit as st

from core.data.dataset import FOLDS
from core.evaluation.export import submission, to_latex
from core.store.runs import StoredRun
from dashboard import charts, state, ui
from dashboard.store import Context
from dashboard.views import runs_compare, runs_matrix, runs_upload

VIEWS = [
    "Leaderboard",
    "Compare two",
    "One run",
    "Folds and agreement",
    "Across data sets",
    "Add a run",
]
SPLIT_LABELS = {"oof": "train, out-of-fold", "dev": "dev"}


def show(context: Context) -> None:
    runs = context.built.runs_for(context.target)
    splits = [split for split in SPLIT_LABELS if any(split in run.facts["metrics"] for run in runs)]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = state.switch("View", "runs_view", VIEWS)
        split = state.switch("Split", "split", splits or ["oof"], SPLIT_LABELS.__getitem__)
    ui.warn(*context.built.unusable_runs.values())
    board = context.built.leaderboard()
    board = board[(board["target"] == context.target) & (board["split"] == split)]
    ranked = [context.built.run(name, context.target) for name in board["run"]]
    if view == "Add a run":
        runs_upload.show(context)
    elif not ranked:
        ui.warn("This target has no run yet.")
        ui.go_button("Build one", "data")
    elif view == "Compare two":
        runs_compare.show(context, ranked, split)
    elif view == "One run":
        _one_run(context, ranked, split)
    elif view == "Folds and agreement":
        _folds(ranked)
        runs_compare.show_agreement(context, ranked, split)
    elif view == "Across data sets":
        runs_matrix.show(context, split)
    else:
        _leaderboard(context, board, ranked, split)


def _leaderboard(
    context: Context, board: pd.DataFrame, ranked: list[StoredRun], split: str
) -> None:
    ui.say(
        "Spearman's correlation says how well a run ranks videos: 1 is perfect and 0 is chance. "
        "Lines are 95% intervals."
    )
    rows = board.rename(
        columns={"run": "label", "spearman": "value", "ci_low": "low", "ci_high": "high"}
    )
    rows = rows.assign(solid=[run.is_comparable(split) for run in ranked])
    ceiling = context.built.facts["ceilings"][context.target][split]
    legend = ("all videos, held out", "partial, or not out-of-fold")
    charts.draw(
        charts.forest(rows, "Spearman correlation with human scores", legend, ceiling), "forest"
    )
    ui.note(
        "The noise ceiling is what a perfect model could reach, given how few people saw each "
        "video."
        if ceiling
        else "There is no noise ceiling: it needs raw hit rates and enough viewers for each video.",
        context.built.facts["folds_note"],
    )
    cells = [
        (
            ui.run_link(row["run"]),
            f"{row['n']:,}",
            ui.figure(row["spearman"]),
            ui.between(row["ci_low"], row["ci_high"]),
            ui.figure(row["mean_fold_spearman"]),
            ui.figure(row["pearson"]),
            "–" if pd.isna(row["mse"]) else f"{row['mse']:.3g}",
            run.facts["summary"] + f" ({row['models']})" * bool(row["models"]) + f". {row['note']}",
        )
        for row, run in zip(board.to_dict("records"), ranked, strict=True)
    ]
    ui.table(
        ["Run", "#n", "#Spearman", "#95% interval", "#Fold mean", "#Pearson", "#MSE", "Notes"],
        cells,
    )
    with st.container(horizontal=True):
        ui.download("Download CSV", "memlens-runs.csv", lambda: board)
        ui.download("Download LaTeX", "memlens-runs.tex", lambda: to_latex(board))


def _folds(runs: list[StoredRun]) -> None:
    ui.section("Spearman in each fold of train")
    rows = [
        (
            ui.run_link(run.name),
            *map(ui.figure, [*oof["folds"], oof["mean_fold_spearman"], oof["spearman"]]),
        )
        for run in runs
        if (oof := run.facts["metrics"].get("oof")) and "folds" in oof
    ]
    ui.table(["Run", *(f"#Fold {fold + 1}" for fold in range(FOLDS)), "#Mean", "#Pooled"], rows)
    ui.note(
        "On small data the pooled figure is biased low, because each fold's model has its own "
        "baseline."
    )


def _one_run(context: Context, ranked: list[StoredRun], split: str) -> None:
    built = context.built
    left, right = st.columns(2, gap="large")
    with left:
        run = built.run(state.select("Run", "run", [run.name for run in ranked]), context.target)
        facts, figures = run.facts, run.facts["metrics"][split]
        ui.say(
            f"{facts['summary']}.",
            figures["undefined"]
            or f"Spearman {ui.figure(figures['spearman'])} (95% interval "
            f"{ui.between(figures['ci_low'], figures['ci_high'])}) on {figures['n']:,} videos.",
        )
        settings = ", ".join(
            f"{name.replace('_', ' ')} {value:g}"
            for name, value in facts.get("settings", {}).get("full", {}).items()
        )
        shares = ", ".join(f"{name} {share:.0%}" for name, share in facts.get("shares", {}).items())
        details = {
            "Models used": ", ".join(facts["models"]),
            "Chosen on train": settings,
            "Shares": shares,
        }
        ui.note(run.note(split), *(f"{label}: {text}." for label, text in details.items() if text))
        _by_captions(run, split)
        _folds([run])
        if built.has_videos:
            _submission(context, run)
    with right:
        if not built.has_videos:
            ui.needs_videos()
            return
        dataset = built.dataset
        human = dataset.scores(context.target)
        rows = charts.sample_rows(
            np.flatnonzero(dataset.in_split(split) & np.isfinite(human + run.predictions))
        )
        labels = [dataset.captions[row][0][:70] for row in rows]
        charts.draw(
            charts.scatter(
                run.predictions[rows],
                human[rows],
                labels,
                ("Predicted", "Human score"),
                facts["on_scale"],
            ),
            "run_scatter",
        )
        ui.go_button("Explore its errors", "videos", run=run.name, video="")


def _by_captions(run: StoredRun, split: str) -> None:
    levels = [level[split] for level in run.facts.get("by_captions", []) if split in level]
    if levels:
        ui.section("By number of captions given")
        rows = [
            (
                captions,
                ui.figure(one["spearman"]),
                ui.between(one["ci_low"], one["ci_high"]),
                f"{one['coverage']:.0%}",
                ui.figure(one["slope"], 2),
            )
            for captions, one in enumerate(levels, 1)
        ]
        ui.table(
            ["Captions", "#Spearman", "#95% interval", "#Inside the 80% interval", "#Slope"], rows
        )


def _submission(context: Context, run: StoredRun) -> None:
    test = context.built.dataset.in_split("test")
    if test.any() and np.isfinite(run.predictions[test]).all():
        ui.download(
            "Download the submission file", "submission.csv", lambda: submission(context.built, run)
        )
    else:
        ui.note("There is no submission file: it needs test videos, and a prediction for each.")
