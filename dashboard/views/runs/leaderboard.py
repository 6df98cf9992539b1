"""The leaderboard: each run's figure and what it is, with the ablations folded away."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from core.evaluation.export import to_latex
from core.evaluation.metrics import Metrics
from core.evaluation.verdicts import Estimate
from core.explain.wording import PAPER_RUNS, WITHIN_FOLDS
from core.render.forest import forest_svg
from core.render.html import render
from core.render.scale import Scale
from core.store.run_records import StoredRun
from dashboard import state, ui
from dashboard.store import Context


class Row(NamedTuple):
    name: str
    url: str
    tag: str
    description: str
    metrics: Metrics
    comparable: bool


def show(context: Context, board: pd.DataFrame, ranked: list[StoredRun], split: str) -> None:
    """Draws the ranked runs with their intervals, and the downloads."""
    ui.say(
        "Spearman's correlation says how well a run ranks videos: 1 is perfect and 0 is chance. "
        "Lines are 95% intervals, and a hollow dot is not comparable with the rest."
    )
    ceiling = context.built.record.ceilings[context.target][split]
    ends = board[["ci_low", "ci_high"]].fillna(0).to_numpy()
    scale = Scale(ends.min(initial=0), ends.max(initial=max(ceiling or 0, 0.1)))
    leading = [run for run in ranked if not run.is_ablation or run is ranked[0]]
    ablations = [run for run in ranked if run.name not in {shown.name for shown in leading}]
    ui.html(render("leaderboard", [_row(run, split) for run in leading], scale, ceiling))
    if ablations:
        label = f"Ablations and runs across data sets ({len(ablations)})"
        with st.expander(label, expanded=bool(state.hidden("ablations"))):
            ui.html(render("leaderboard", [_row(run, split) for run in ablations], scale, ceiling))
    expected = PAPER_RUNS if context.built.record.layout.is_published else {}
    lacking = [name for name in expected if name not in {run.name for run in ranked}]
    ui.note(
        f"The paper's runs that have no figure here: {', '.join(lacking)}." if lacking else "",
        "The noise ceiling is what a perfect model could reach, given how few people saw each "
        "video."
        if ceiling
        else "There is no noise ceiling: it needs hit rates and their viewers, or trials.",
        context.built.record.noise_note(context.target) if context.built.record.reliability else "",
        context.built.record.folds_note,
        WITHIN_FOLDS if split == "oof" else "",
    )
    with st.container(horizontal=True):
        ui.download("Download CSV", "memlens-runs.csv", lambda: board)
        ui.download("Download LaTeX", "memlens-runs.tex", lambda: to_latex(board))
        ui.download("Download SVG", "memlens-runs.svg", lambda: _svg(ranked, split))


def _svg(ranked: list[StoredRun], split: str) -> str:
    rows = [
        Estimate(
            run.name + (" (no skill)" if run.lacks_skill(split) else ""),
            metrics.spearman,
            metrics.ci_low,
            metrics.ci_high,
            run.is_comparable(split),
        )
        for run in ranked
        if (metrics := run.metrics[split]).spearman is not None
        and metrics.ci_low is not None
        and metrics.ci_high is not None
    ]
    where = "within folds" if split == "oof" else split
    return forest_svg(rows, f"Spearman ({where}), with 95% interval. Hollow: not comparable.")


def _row(run: StoredRun, split: str) -> Row:
    models = f" ({', '.join(name.rpartition('/')[2] for name in run.models)})" if run.models else ""
    metrics = run.metrics[split]
    return Row(
        name=run.name,
        url=ui.run_link(run.name, split).url,
        tag=f"the paper's run {PAPER_RUNS[run.name]}" if run.name in PAPER_RUNS else "",
        description=f"{run.summary}{models}. {run.note(split)} {metrics.undefined}",
        metrics=metrics,
        comparable=run.is_comparable(split),
    )
