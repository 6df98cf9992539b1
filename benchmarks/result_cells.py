"""Formats numbers for the cells of the docs' result tables."""

from core.evaluation.metrics import Metrics


def cell(figures: Metrics | None) -> str:
    if not figures or figures.spearman is None:
        return ""
    partial = "" if figures.is_complete else f", n = {figures.n:,}"
    return f"{figures.spearman:.3f} [{figures.ci_low:.2f}, {figures.ci_high:.2f}]{partial}"
