"""Forest plots: estimates with their confidence intervals, as HTML for a page or as an SVG file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from core.evaluation.contrast import Contrast
from core.evaluation.verdicts import Estimate
from core.explain.evidence import Evidence
from core.render.html import render
from core.render.scale import Scale


class ForestRow(NamedTuple):
    """One row of a forest plot on a page. With no `estimate`, its track is empty."""

    label: str
    estimate: Estimate | None
    figure: str = ""
    interval: str = ""
    """These two are the estimate and its interval, as they are printed beside the track."""
    url: str = ""
    tag: str = ""
    tag_class: str = "ml-chip"
    description: str = ""


def forest_html(
    rows: Sequence[ForestRow], scale: Scale, rules: Mapping[float, str], style: str = ""
) -> str:
    """Draws a forest plot for a page. `rules` labels the vertical lines, and `style` is a class."""
    return render("forest", rows, scale, rules, style)


def forest_svg(rows: Sequence[Estimate], axis: str) -> str:
    """Draws a forest plot as a file that needs no stylesheet, for downloads and notebooks."""
    return render("figures.forest", rows, scale_around_zero(rows), axis).strip()


def scale_around_zero(rows: Sequence[Estimate]) -> Scale:
    """Returns the axis that holds zero and every interval."""
    least = min([0, *(row.low for row in rows)])
    most = max([0, *(row.high for row in rows)])
    return Scale(least, most if most > least else 1)


def weights_svg(terms: Sequence[Evidence], axis: str) -> str:
    """Draws terms' weights, highest first."""
    ordered = sorted(terms, key=lambda row: -row.weight)
    rows = [Estimate(row.term, row.weight, row.low, row.high, row.stable) for row in ordered]
    return forest_svg(rows, f"{axis}, with 95% interval. Hollow: not stable.")


def contrast_svg(result: Contrast) -> str:
    """Draws a contrast's raw and adjusted differences."""
    rows = [Estimate("raw", result.raw_difference, result.raw_ci_low, result.raw_ci_high)]
    if result.adjust:
        rows.append(Estimate("adjusted", result.difference, result.ci_low, result.ci_high))
    return forest_svg(rows, "Difference in mean human score, with 95% interval")
