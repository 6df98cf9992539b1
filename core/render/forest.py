"""Forest plots: estimates with their confidence intervals, as HTML for a page."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from core.evaluation.verdicts import Estimate
from core.render.html import render
from core.render.scale import Scale


class ForestRow(NamedTuple):
    """One row of a forest plot on a page. With no `estimate`, its track is empty.

    Attributes:
        figure: The estimate, as it is printed beside the track.
        interval: Its interval, as it is printed.
    """

    label: str
    estimate: Estimate | None
    figure: str = ""
    interval: str = ""
    url: str = ""
    tag: str = ""
    tag_class: str = "ml-chip"
    description: str = ""


def forest_html(
    rows: Sequence[ForestRow], scale: Scale, rules: Mapping[float, str], style: str = ""
) -> str:
    """Draws a forest plot for a page. `rules` labels the vertical lines, and `style` is a class."""
    return render("forest", rows, scale, rules, style)


def scale_around_zero(rows: Sequence[Estimate]) -> Scale:
    """Returns the axis that holds zero and every interval."""
    least = min([0, *(row.low for row in rows)])
    most = max([0, *(row.high for row in rows)])
    return Scale(least, most if most > least else 1)
