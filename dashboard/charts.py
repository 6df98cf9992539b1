"""Plotly figures. Plotly reads labels as HTML, so every label is escaped here."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.arrays import Floats
from core.explain.score_format import ScoreFormat
from core.render.figures import histogram
from core.render.html import ACCENT, LOWERS, NEUTRAL, RAISES

DIVERGING = [[0, LOWERS], [0.5, "#b9bcc2"], [1, RAISES]]
FEW_POINTS, MAX_POINTS = 1000, 10_000


def escaped(labels: Iterable[object]) -> list[str]:
    """Escapes labels, so that Plotly does not read them as HTML."""
    return [html.escape(str(label), quote=False) for label in labels]


def draw(figure: go.Figure, key: str, **options: Any) -> Any:
    """Puts a figure on the page, and returns what the user selected in it."""
    tools = {"displaylogo": False, "modeBarButtonsToRemove": ["sendChartToCloud", "lasso2d"]}
    tools["toImageButtonOptions"] = {"format": "svg", "filename": f"memlens-{key.split()[0]}"}
    return st.plotly_chart(figure, key=key, config=tools, **options)


def _figure(
    traces: Sequence[Mapping[str, Any]], x: str, y: str, height: int = 400, **layout: Any
) -> go.Figure:
    """Returns a Plotly figure in the dashboard's layout, with its axis titles escaped."""
    x_title, y_title = escaped([x, y])
    return go.Figure(
        list(traces),
        {
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "xaxis": {"title": {"text": x_title}, "showgrid": True} | layout.pop("xaxis", {}),
            "yaxis": {"title": {"text": y_title}} | layout.pop("yaxis", {}),
            "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
            "template": {},
            **layout,
        },
    )


def _scatter_type(points: int) -> str:
    """Returns Plotly's trace type. WebGL is slow to start, and pays off only for many points."""
    return "scattergl" if points > FEW_POINTS else "scatter"


def scatter(
    x: Floats, y: Floats, labels: Iterable[str], titles: tuple[str, str], diagonal: bool = False
) -> go.Figure:
    """Returns a scatter plot with one point a video, and its label on hover."""
    marker = {"size": 5, "color": ACCENT, "opacity": 0.35 if len(x) > FEW_POINTS else 0.6}
    trace = {"type": _scatter_type(len(x)), "mode": "markers", "x": x, "y": y, "marker": marker}
    hover = {
        "text": np.array(escaped(labels), object),
        "hovertemplate": "%{text}<br>%{x}, %{y}<extra></extra>",
    }
    shapes = []
    if diagonal and len(x):
        ends = {"x0": x.min(), "y0": x.min(), "x1": x.max(), "y1": x.max()}
        shapes.append({"type": "line", "line": {"color": NEUTRAL, "dash": "dot"}} | ends)
    axis = {"hoverformat": ",.3~f"}
    return _figure(
        [trace | hover], *titles, xaxis=axis, yaxis=axis, shapes=shapes, dragmode="select"
    )


def in_percent(
    figure: go.Figure, x: ScoreFormat | None = None, y: ScoreFormat | None = None
) -> go.Figure:
    """Writes the ticks and hover labels of each axis in percent, if its format says so."""
    for axis, shown in (("xaxis", x), ("yaxis", y)):
        if shown and shown.is_percent:
            hover = f".{shown.score_digits - 2}%"
            figure.layout[axis].update(tickformat=f".{shown.digits - 2}~%", hoverformat=hover)
    return figure


def outline(figure: go.Figure, x: tuple[float, float], y: tuple[float, float]) -> None:
    """Marks a rectangle on the figure."""
    figure.add_shape(type="rect", x0=x[0], x1=x[1], y0=y[0], y1=y[1], line={"color": RAISES})


def video_map(
    places: Floats,
    scores: Floats,
    labels: Iterable[str],
    landmarks: Mapping[str, Floats],
    shown: ScoreFormat,
) -> go.Figure:
    """Returns a plot of the videos at their positions on the map, coloured by score."""
    known = np.isfinite(scores)
    texts = np.array(escaped(labels), object)
    low, high = np.quantile(scores[known], [0.05, 0.95]) if known.any() else (0, 1)
    colours = {"color": scores[known], "colorscale": DIVERGING, "cmin": low, "cmax": high}
    form = f".{shown.score_digits - 2}%" if shown.is_percent else ",.3~f"
    bar = {"colorbar": {"title": {"text": "human"}, "thickness": 10, "tickformat": form}}
    # Unscored videos are drawn first, and faintly, so that they hide no score.
    layers = [
        (~known, "no human score", {"size": 3, "color": NEUTRAL, "opacity": 0.25}),
        (
            known,
            f"human score %{{marker.color:{form}}}",
            {"size": 5, "opacity": 0.8} | colours | bar,
        ),
    ]
    traces = [
        {
            "type": _scatter_type(len(places)),
            "mode": "markers",
            "x": places[rows, 0],
            "y": places[rows, 1],
            "text": texts[rows],
            "hovertemplate": f"%{{text}}<br>{hover}<extra></extra>",
            "marker": marker,
            "showlegend": False,
        }
        for rows, hover, marker in layers
    ]
    names = [
        {
            "text": text,
            "x": place[0],
            "y": place[1],
            "showarrow": False,
            "font": {"size": 11, "color": "#ffffff"},
            "bgcolor": "rgba(30,30,36,0.72)",
        }
        for text, place in zip(escaped(landmarks), landmarks.values(), strict=True)
    ]
    hidden = {"visible": False}
    return _figure(
        traces, "", "", 520, xaxis=hidden, yaxis=hidden, annotations=names, dragmode="select"
    )


def histograms(groups: Mapping[str, Floats], shown: ScoreFormat) -> go.Figure:
    """Returns a plot of each group's human scores, over the same bins."""
    edges, shares = histogram(groups)
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": values,
            "marker": {"color": colour, "pattern": {"shape": shape}},
        }
        for name, values, colour, shape in zip(
            escaped(groups), shares, (ACCENT, NEUTRAL), ("", "/"), strict=True
        )
    ]
    figure = _figure(traces, "Human score", "Share of videos", 280, yaxis={"tickformat": ".0%"})
    return in_percent(figure, x=shown)


def heatmap(table: pd.DataFrame) -> go.Figure:
    """Returns a heat map of correlations, with each figure written in its cell."""
    trace = {
        "type": "heatmap",
        "z": table.to_numpy(float),
        "x": escaped(table.columns),
        "y": escaped(table.index),
        "colorscale": DIVERGING,
        "zmin": -1,
        "zmax": 1,
        "texttemplate": "%{z:.2f}",
        "xgap": 2,
        "ygap": 2,
    }
    names = {"type": "category", "showgrid": False}
    return _figure(
        [trace], "", "", 170 + 30 * len(table), xaxis=names, yaxis=names | {"autorange": "reversed"}
    )


def means_with_margins(x: Floats, y: Floats, margins: Floats, titles: tuple[str, str]) -> go.Figure:
    """Returns a plot of points with error bars."""
    trace = {
        "type": "scatter",
        "x": x,
        "y": y,
        "line": {"color": ACCENT},
        "error_y": {"array": margins, "color": NEUTRAL},
    }
    return _figure([trace], *titles)


def sample_rows(rows: np.ndarray) -> np.ndarray:
    """Returns a sample that is the same each time, and small enough for a browser to draw."""
    return (
        rows
        if len(rows) <= MAX_POINTS
        else np.sort(np.random.default_rng(0).choice(rows, MAX_POINTS, replace=False))
    )
