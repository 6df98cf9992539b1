"""Draws charts as standalone SVG files, for slides, downloads and notebooks.

Each has a title and a line that names its data, and writes its numbers as the pages do.
"""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import TARGET_LABELS
from core.evaluation.comparison import PairedComparison
from core.evaluation.contrast import WordContrast
from core.evaluation.findings import Explained
from core.evaluation.verdicts import Estimate
from core.explain.evidence import Evidence
from core.explain.explanation import ModelFacts, VideoExplanation
from core.explain.figures import rounded
from core.explain.score_format import PERCENT, ScoreFormat
from core.explain.wording import baseline_label
from core.render.forest import scale_around_zero
from core.render.html import render, waterfall
from core.render.scale import Scale
from core.storyboard.board import Board
from core.storyboard.check import PanelCheck

SPLITS = {"oof": "out-of-fold on train", "train": "training videos", "dev": "dev videos"}
CORRELATION = ScoreFormat(3)
LETTER_WIDTH, MAX_LABEL = 7.2, 60
PLOT_WIDTH, PLOT_HEIGHT = 560, 340
# XML has no way to write these.
_CONTROL_CHARACTERS = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ufffe\\uffff]")


class Heading(NamedTuple):
    """A figure's title, and the line under it that names its data and runs."""

    title: str
    source: str


def source_line(dataset: str, target: str, split: str = "", *runs: str) -> str:
    """Returns the line that names a figure's data set, target, split and runs."""
    parts = (
        dataset,
        "" if target == "score" else TARGET_LABELS.get(target, target),
        SPLITS.get(split),
    )
    of_runs = f" {'Runs' if runs[1:] else 'Run'}: {', '.join(runs)}." if runs else ""
    return f"Data: {', '.join(filter(None, parts))}.{of_runs}"


def model_line(facts: ModelFacts) -> str:
    """Returns the line that names the model which scored a user's items."""
    return f"Scored by {facts.run}, fitted on {facts.dataset}."


def framed(heading: Heading, body: str, width: float, height: float, note: str = "") -> str:
    """Returns an SVG file: the heading, then `body`, which has this size, and then the note."""
    titles = textwrap.wrap(heading.title, int(width / 9.6))
    sources, notes = (textwrap.wrap(text, int(width / 6.8)) for text in (heading.source, note))
    markup = render("figures.frame", titles, sources, notes, body, round(width), round(height))
    return _CONTROL_CHARACTERS.sub(" ", markup.strip())


def forest_svg(
    rows: Sequence[Estimate],
    heading: Heading,
    axis: str,
    shown: ScoreFormat = CORRELATION,
    note: str = "",
    rules: Mapping[float, str] | None = None,
) -> str:
    """Draws differences or correlations with their 95% intervals. `rules` are labelled lines."""
    ends = [*rows, *(Estimate("", value, value, value) for value in rules or {})]
    scale = scale_around_zero(ends)
    figures = [
        f"{shown.difference(row.value)} ({shown.difference_range(row.low, row.high)})"
        for row in rows
    ]
    ticks, note = scale.difference_ticks(shown), f"Lines are 95% intervals. {note}"
    layout = _Forest(rows, figures, scale, ticks, {0: "", **(rules or {})}, shown.with_unit(axis))
    return layout.svg(heading, note)


@dataclass(frozen=True)
class _Forest:
    """A forest plot. Dots are coloured by their side of the first of the `rules`."""

    rows: Sequence[Estimate]
    figures: Sequence[str]
    scale: Scale
    ticks: list[tuple[float, str]]
    rules: Mapping[float, str]
    axis: str

    def svg(self, heading: Heading, note: str) -> str:
        labels = [_shortened(row.label) for row in self.rows]
        left, right = (16 + _width_of(texts) for texts in (labels, self.figures))
        body = render("figures.forest", self, labels, left, 420)
        return framed(heading, body, left + 420 + right, 22 * len(labels) + 66, note)


def _shortened(label: str, most: int = MAX_LABEL) -> str:
    label = " ".join(label.split())
    return label if len(label) <= most else f"{label[: most - 1]}…"


def _width_of(texts: Sequence[str]) -> int:
    return round(LETTER_WIDTH * max(map(len, texts), default=0))


def weights_svg(terms: Sequence[Evidence], heading: Heading, axis: str, shown: ScoreFormat) -> str:
    """Draws terms' weights, highest first."""
    ordered = sorted(terms, key=lambda row: -row.weight)
    rows = [Estimate(row.term, row.weight, row.low, row.high, row.stable) for row in ordered]
    return forest_svg(rows, heading, axis, shown, "A hollow dot could be chance.")


def contrast_svg(result: WordContrast, source: str, shown: ScoreFormat) -> str:
    """Draws a contrast's raw and adjusted differences."""
    heading = Heading("Videos with {}, against {}".format(*result.labels), source)
    note = f"It compares {result.n:,} videos with {result.n_against:,}."
    if any(len(words) > 3 for words in (result.words, result.against)):
        sets = (", ".join(words) for words in (result.words, result.against) if words)
        note += f" The words are: {'; against '.join(sets)}."
    rows = result.estimates
    if len(rows[-1].label) > MAX_LABEL:
        labels = "Raw", "Adjusted", "Adjusted, and the attributes held fixed"
        rows = [
            Estimate(label, r.value, r.low, r.high) for label, r in zip(labels, rows, strict=False)
        ]
        note += f" Adjusted means with these held fixed: {', '.join(result.adjust)}."
    return forest_svg(rows, heading, "Difference in mean human score", shown, note)


def comparison_svg(result: PairedComparison, source: str) -> str:
    """Draws the difference between two runs' correlations."""
    row = Estimate(
        f"{result.first} − {result.second}", result.difference, result.ci_low, result.ci_high
    )
    heading = Heading(f"{result.first} against {result.second}", source)
    return forest_svg([row], heading, "Difference in Spearman correlation", note=result.verdict)


def boards_svg(boards: Sequence[Board], title: str) -> str:
    """Draws each scored shot or video against the average, with any 80% prediction interval."""
    rows, figures, facts, shown = [], [], boards[0].facts, boards[0].facts.format
    models = dict[str, None]()
    for board in boards:
        for one in sorted(board.ranked, key=lambda scored: scored.number):
            found = one.explanation
            name = f"{board.name} " if boards[1:] else ""
            ends = [one.score if end is None else end for end in (found.low, found.high)]
            rows.append(Estimate(f"{name}{one.number}. {found.text}", one.score, ends[0], ends[1]))
            figures.append(board.figure(one))
            models[model_line(found.model)] = None
    values = [facts.average, *(end for row in rows for end in (row.low, row.high))]
    scale = Scale(min(values), max(*values, min(values) + facts.step))
    ticks, rules = scale.score_ticks(shown), {facts.average: "average"}
    note = "Lines are 80% prediction intervals." if any(row.low < row.high for row in rows) else ""
    layout = _Forest(rows, figures, scale, ticks, rules, "Predicted score")
    return layout.svg(Heading(title, " ".join(models)), note)


def explanation_svg(exact: VideoExplanation) -> str:
    """Draws the steps from the baseline to a caption's score."""
    shown = exact.model.format
    explanation = rounded(exact, shown.digits)
    chart = waterfall(explanation)
    labels = [
        baseline_label(exact.model),
        *(_shortened(step.label) for step in chart.steps),
        "score",
    ]
    figures = [
        shown.addend(explanation.baseline),
        *(shown.difference(s.value) for s in chart.steps),
    ]
    figures.append(shown.addend(explanation.score))
    left = 16 + _width_of(labels)
    body = render("figures.waterfall", chart, labels, figures, left, 420)
    heading = Heading(
        f"“{textwrap.shorten(exact.text, 200, placeholder='…')}”", model_line(exact.model)
    )
    return framed(
        heading,
        body,
        left + 490,
        22 * len(labels) + 36,
        shown.with_unit("Each word's contribution") + ".",
    )


class Axis(NamedTuple):
    """An axis of a scatter plot: its title, its points' values, and how to write those."""

    title: str
    values: Floats
    shown: ScoreFormat = CORRELATION


def scatter_svg(
    heading: Heading,
    across: Axis,
    up: Axis,
    note: str = "",
    is_one_scale: bool = False,
    intervals: tuple[Floats, Floats] | None = None,
    labels: Sequence[str] = (),
) -> str:
    """Draws a scatter plot, with the horizontal axis `across` and the vertical axis `up`.

    `note` is a line under the plot. `is_one_scale` adds the line on which both values are equal.
    `intervals` are the lower and upper ends of a vertical line through each point, and `labels` has
    a short text for each point.
    """
    lows, highs = (np.where(np.isnan(end), up.values, end) for end in intervals or (up.values,) * 2)
    x_scale = _padded(across.values)
    y_scale = _padded(np.concatenate([lows, highs, across.values if is_one_scale else []]))

    def x_at(place: float) -> float:
        return round(64 + PLOT_WIDTH * place / 100, 1)

    def y_at(place: float) -> float:
        return round(PLOT_HEIGHT * (1 - place / 100), 1)

    x_of, y_of = _then(x_scale.place, x_at), _then(y_scale.place, y_at)
    points = [
        (x_of(x), *map(y_of, ys))
        for x, *ys in zip(across.values.tolist(), up.values, lows, highs, strict=True)
    ]
    ends = max(x_scale.least, y_scale.least), min(x_scale.most, y_scale.most)
    body = render(
        "figures.scatter",
        points,
        [_shortened(label, 12) for label in labels],
        [f"{x_of(end)} {y_of(end)}" for end in ends] if is_one_scale else [],
        [(x_at(place), label) for place, label in x_scale.score_ticks(across.shown)],
        [(y_at(place), label) for place, label in y_scale.score_ticks(up.shown)],
        (across.title, up.title),
        (64, PLOT_WIDTH, PLOT_HEIGHT),
    )
    line = " On the dashed line, both are equal." if is_one_scale else ""
    return framed(heading, body, PLOT_WIDTH + 110, PLOT_HEIGHT + 48, note + line)


def _then(
    first: Callable[[float], float], second: Callable[[float], float]
) -> Callable[[float], float]:
    return lambda value: second(first(value))


def _padded(values: Floats) -> Scale:
    least, most = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    room = (most - least) / 30 or abs(most) / 10 or 1
    return Scale(least - room, most + room)


def check_svg(result: PanelCheck) -> str:
    """Draws each item's measurement, with its interval, against its prediction."""
    items = result.items.dropna(subset="predicted")
    intervals = items["measured_low"].to_numpy(), items["measured_high"].to_numpy()
    note = f"{result.n:,} items."
    if result.spearman is not None:
        ends = f"{result.ci_low:z.2f} to {result.ci_high:z.2f}"
        note += f" Spearman is {result.spearman:z.2f} (95% interval {ends}).".replace("-", "−")
    if items["measured_low"].notna().any():
        note += " Lines are the measurements' 95% intervals."
    return scatter_svg(
        Heading(
            "Measured against predicted scores",
            f"Your measurements of {result.target}. {model_line(result.model)}",
        ),
        Axis("Predicted", items["predicted"].to_numpy(), result.model.format),
        Axis("Measured", items["measured"].to_numpy(), result.measured_format),
        note,
        result.is_on_scale,
        intervals,
        items["id"].tolist() if len(items) <= 20 else (),
    )


def histogram(groups: Mapping[str, Floats]) -> tuple[Floats, list[Floats]]:
    """Returns the edges of bins that all groups share, and each group's share in each bin."""
    edges = np.histogram_bin_edges(np.concatenate(list(groups.values())), 16)
    return edges, [np.histogram(one, edges)[0] / max(len(one), 1) for one in groups.values()]


def histograms_svg(groups: Mapping[str, Floats], heading: Heading, shown: ScoreFormat) -> str:
    """Draws the human scores of two groups of videos."""
    edges, shares = histogram(groups)
    across, up = Scale(edges[0], edges[-1]), Scale(0, float(np.max(shares)))
    names = [_shortened(f"{name} ({len(values):,} videos)") for name, values in groups.items()]
    ticks = across.score_ticks(shown), up.score_ticks(PERCENT)
    body = render("figures.histograms", names, edges, shares, across, up, *ticks)
    return framed(heading, body, 670, 310)


def correlations_svg(table: pd.DataFrame, heading: Heading, note: str) -> str:
    """Draws a matrix of correlations, with each figure written in its cell."""
    names = [_shortened(str(name)) for name in table.columns]
    left = 16 + _width_of(names)
    body = render(
        "figures.matrix",
        names,
        table.astype(object).where(table.notna(), None).to_numpy().tolist(),
        left,
    )
    side = len(names)
    return framed(
        heading, body, max(left + 50 * side + 10, 480), 28 * side + 0.75 * left + 12, note
    )


def variance_svg(explained: Explained, heading: Heading) -> str:
    """Draws the shares of the variance as one bar, with each one's interval below."""
    body = render("figures.shares", explained.shares, PERCENT)
    height = 58 + 22 * len(explained.shares)
    return framed(heading, body, 720, height, "Beside each share is its 95% interval.")
