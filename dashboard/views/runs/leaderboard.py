"""The Runs page's leaderboard, with the ablations in a collapsed section."""

import pandas as pd
import streamlit as st

from core.evaluation.verdicts import Estimate
from core.explain.wording import PAPER_RUNS, WITHIN_FOLDS
from core.render.figures import forest_svg
from core.render.forest import ForestRow, forest_html
from core.render.latex import leaderboard_latex
from core.render.scale import Scale
from core.store.run_records import StoredRun
from dashboard import state, ui
from dashboard.store import Context


def show(context: Context, board: pd.DataFrame, ranked: list[StoredRun], split: str) -> None:
    """Draws the ranked runs with their intervals, and the downloads."""
    ui.say(
        "Spearman's correlation says how well a run ranks videos: 1 is perfect and 0 is chance. "
        "Lines are 95% intervals, and a hollow dot is not comparable with the rest."
    )
    ceiling = context.built.record.ceilings[context.target][split]
    ends = board[["ci_low", "ci_high"]].fillna(0).to_numpy()
    scale = Scale(ends.min(initial=0), ends.max(initial=max(ceiling or 0, 0.1)))
    rules = {0.0: "chance 0"} | ({ceiling: f"noise ceiling {ceiling:.2f}"} if ceiling else {})
    leading = [run for run in ranked if not run.is_ablation or run is ranked[0]]
    ablations = [run for run in ranked if run.name not in {shown.name for shown in leading}]
    ui.html(forest_html([_row(run, split) for run in leading], scale, rules))
    if ablations:
        label = f"Ablations and runs across data sets ({len(ablations)})"
        with st.expander(label, expanded=bool(state.get("ablations"))):
            ui.html(forest_html([_row(run, split) for run in ablations], scale, rules))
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
        ui.download(
            "Download LaTeX",
            "memlens-runs.tex",
            lambda: leaderboard_latex(board, context.built.title),
        )
        ui.download_svg("runs", lambda: _svg(context, ranked, split, rules))
        if context.built.models(context.target):
            ui.go_button("Score a caption with this data set", "score")


def _estimate(run: StoredRun, split: str) -> Estimate | None:
    metrics = run.metrics[split]
    if metrics.spearman is None or metrics.ci_low is None or metrics.ci_high is None:
        return None
    label = run.name + (" (no skill)" if run.lacks_skill(split) else "")
    is_solid = run.is_comparable(split)
    return Estimate(label, metrics.spearman, metrics.ci_low, metrics.ci_high, is_solid)


def _svg(context: Context, ranked: list[StoredRun], split: str, rules: dict[float, str]) -> str:
    rows = list(filter(None, (_estimate(run, split) for run in ranked)))
    note = "" if all(row.solid for row in rows) else "A hollow dot is not comparable with the rest."
    heading = context.heading("How well each run ranks the videos", split)
    return forest_svg(rows, heading, "Spearman correlation", note=note, rules=rules)


def _row(run: StoredRun, split: str) -> ForestRow:
    models = f" ({', '.join(name.rpartition('/')[2] for name in run.models)})" if run.models else ""
    metrics = run.metrics[split]
    estimate = _estimate(run, split)
    pairs = f"{metrics.pairs_right:.0%} of pairs right." if metrics.pairs_right else ""
    return ForestRow(
        label=run.name,
        estimate=estimate,
        figure=ui.figure(estimate.value) if estimate else "",
        interval=f"{ui.between(estimate.low, estimate.high, 2)}, n = {metrics.n:,}"
        if estimate
        else "",
        url=ui.run_link(run.name, split).url,
        tag=f"the paper's run {PAPER_RUNS[run.name]}" if run.name in PAPER_RUNS else "",
        description=f"{run.summary}{models}. {pairs} {run.note(split)} {metrics.undefined}",
    )
