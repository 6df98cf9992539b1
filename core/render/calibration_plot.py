"""Lays out the calibration plot (measured against predicted scores) under "Why trust it?"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.evaluation.trust import Bin
from core.explain.score_format import ScoreFormat
from core.render.scale import Scale

WIDTH, HEIGHT = 420, 250
LEFT, TOP, BOTTOM = 62, 20, 42


class Whisker(NamedTuple):
    """One bin: its x position, and the heights of its mean, low and high human scores."""

    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class CalibrationPlot:
    """The plot's layout. Positions are in the drawing's own pixels.

    Attributes:
        whiskers: One for each bin.
        diagonal: The ends of the line on which prediction and measurement agree: x, y, x, y.
        x_ticks: Each tick's position and label.
        y_ticks: The same for the vertical axis.
        marked: Where the user's score lies, if there is one.
        frame: The drawing's width and height, and the left, top and bottom edges of its axes.
    """

    whiskers: list[Whisker]
    diagonal: tuple[float, float, float, float]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marked: float | None
    frame: tuple[int, ...] = (WIDTH, HEIGHT, LEFT, TOP, HEIGHT - BOTTOM)


def calibration_plot(
    bins: Sequence[Bin], score: float | None, score_format: ScoreFormat
) -> CalibrationPlot:
    """Places the bins, on axes that also hold the user's `score`."""
    predicted = [one.predicted for one in bins] + ([] if score is None else [score])
    room = (max(predicted) - min(predicted)) / 10 or 10.0**-score_format.score_digits
    across = Scale(min(predicted) - room, max(predicted) + room)
    ends = [across.least, across.most, *(end for one in bins for end in (one.low, one.high))]
    up = Scale(min(ends), max(ends))

    def x_at(place: float) -> float:
        return round(LEFT + (WIDTH - LEFT) * place / 100, 1)

    def y_at(place: float) -> float:
        return round(HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * place / 100, 1)

    def x_of(value: float) -> float:
        return x_at(across.place(value))

    def y_of(value: float) -> float:
        return y_at(up.place(value))

    return CalibrationPlot(
        [Whisker(x_of(one.predicted), *map(y_of, (one.human, one.low, one.high))) for one in bins],
        (x_of(across.least), y_of(across.least), x_of(across.most), y_of(across.most)),
        [(x_at(place), label) for place, label in across.score_ticks(score_format)],
        [(y_at(place), label) for place, label in up.score_ticks(score_format)],
        None if score is None else x_of(score),
    )
