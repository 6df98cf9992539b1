"""The Videos page's filters, including the plot on which a drag selects videos."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.arrays import Floats
from core.explain.attributes import attributes
from core.queries.browsing import ERROR_SIDES, Box, Filters, topic_centres
from core.render.html import render
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from dashboard import charts, controls, predicted_plot, state, store, ui
from dashboard.store import ItemContext
from dashboard.views.videos import own_columns

SCATTER, MAP = "Predicted against human", "Map of topics"
LANDMARKS = 12


def choose(
    context: ItemContext, run: StoredRun, videos: pd.DataFrame, search: str, plot_place: Any
) -> Filters:
    """Draws the filters, and returns those that are on."""
    names = store.topic_names(context.items)
    low, high = context.items.record.ranges[context.target]
    with plot_place:
        on_map = controls.switch("Plot", "plot", [SCATTER, MAP], resets=["picked", "page"]) == MAP
    split = controls.optional(
        "Split", "split_filter", videos["split"].unique().tolist(), resets=["page"]
    )
    numbers = range(1, len(names) + 1)
    topic = controls.optional("Topic", "topic_filter", numbers, lambda n: names[n - 1], ["page"])
    attribute = controls.optional(
        "Shows", "attribute", list(attributes()), _label, ["page"], "attribute"
    )
    actions = sorted(filter(None, videos["action"].unique()))
    action = controls.optional("Action", "action", actions, resets=["page"]) if actions else None
    percent = context.format.is_percent
    human = controls.span("Human score", "human", low, high, ["page"], percent=percent)
    error = None
    if run.on_scale:
        error = controls.span(
            "Error (predicted − human)", "error", low - high, high - low, ["page"], percent=percent
        )
    return Filters(
        search=search,
        with_words=state.get("with_words"),
        without_words=state.get("without_words"),
        compared=state.get("compared"),
        held_fixed=tuple(state.get_all("held_fixed")),
        uses=state.get("uses"),
        counted_by=state.get("counted_by"),
        covered_by=tuple(state.get_all("covered_by")),
        largest_errors=side if (side := state.get("largest_errors")) in ERROR_SIDES else "",
        attribute=attribute,
        split=split,
        topic=None if topic is None else topic - 1,
        action=action,
        human=human,
        error=error,
        box=_parse_box(state.get("picked"), on_map),
    )


def _label(attribute: str) -> str:
    return attributes()[attribute].label


def chips(context: ItemContext, run: StoredRun, filters: Filters) -> str:
    """Returns the markup of the filters that are on, each with a link that takes it off."""
    labels = _labels(context, run, filters)
    if not labels:
        return ""
    removable = [(label, state.change(**{key: ""}, page="")) for key, label in labels.items()]
    return render("chips", removable, state.change(**dict.fromkeys(labels, ""), page=""))


def _labels(context: ItemContext, run: StoredRun, filters: Filters) -> dict[str, str]:
    """Returns a label for each filter that is on, by its name in the address."""
    topics, shown = store.topic_names(context.items), context.format
    side = "" if filters.largest_errors == "all" else f", {filters.largest_errors}"
    labels = {
        "search": filters.search and f"Search: {filters.search}",
        "uses": filters.uses and f"Described with “{filters.uses}”",
        "with_words": filters.with_words and f"Described with any of: {filters.with_words}",
        "without_words": filters.without_words and f"With none of: {filters.without_words}",
        "compared": filters.compared and f"Scored videos of {filters.compared}",
        "held_fixed": filters.held_fixed and f"With a value for: {', '.join(filters.held_fixed)}",
        "covered_by": filters.covered_by and f"Predicted by {' and '.join(filters.covered_by)}",
        "largest_errors": filters.largest_errors and f"The largest errors of {run.name}{side}",
        "attribute": filters.attribute and _label(filters.attribute),
        "split_filter": filters.split and f"Split: {filters.split}",
        "topic_filter": filters.topic is not None and f"Topic: {topics[filters.topic]}",
        "action": filters.action and f"Action: {filters.action}",
        "human": filters.human and f"Human score: {shown.score_range(*filters.human)}",
        "error": filters.error
        and f"{shown.with_unit('Error')}: {shown.difference_range(*filters.error)}",
        "picked": filters.box and "Selected on the plot",
    }
    for name, wanted in filters.by_column.items():
        value = wanted if isinstance(wanted, str) else "{:.12g} to {:.12g}".format(*wanted)
        labels[own_columns.filter_key(name)] = f"{name}: {value}"
    return {key: label for key, label in labels.items() if isinstance(label, str) and label}


def plot(context: ItemContext, run: StoredRun, videos: pd.DataFrame, filters: Filters) -> None:
    """Draws the scatter plot or the map, on which a drag selects videos."""
    on_map = state.shown("plot") == MAP
    videos = videos if on_map else videos.dropna(subset=["human", "predicted"])
    if videos.empty:
        return
    rows = charts.sample_rows(videos.index.to_numpy())
    if on_map:
        shown = videos.loc[rows]
        places, human = shown[["x", "y"]].to_numpy(), shown["human"].to_numpy()
        labels = shown["caption"].str.slice(0, 70).tolist()
        figure = charts.video_map(places, human, labels, _landmarks(context.items), context.format)
    else:
        figure = predicted_plot.figure(context, run, rows)
    figure.update_layout(height=320)
    if box := filters.box:
        charts.outline(figure, box.x, box.y)
    # The address holds the selection. A new key for each one makes the chart forget its own.
    key = f"video_chart {state.shown('picked')}"
    charts.draw(figure, key, on_select=partial(_pick, key), selection_mode="box")
    sample = f" It shows a sample of {len(rows):,}." if len(rows) < len(videos) else ""
    ui.note(f"Drag over the plot to list those videos.{sample}")
    if not on_map:
        labels = list(_labels(context, run, replace(filters, box=None)).values())
        note = f"Filters: {'; '.join(labels)}." if labels else ""
        predicted_plot.offer_download(context, run, rows, note=note)


def _pick(key: str) -> None:
    for box in st.session_state[key]["selection"]["box"][-1:]:
        state.put(
            "picked", " ".join(f"{end:.7g}" for end in [*sorted(box["x"]), *sorted(box["y"])])
        )
        state.reset("page")


def _parse_box(text: str, on_map: bool) -> Box | None:
    try:
        left, right, bottom, top = map(float, text.split())
    except ValueError:
        return None
    return Box(on_map, (left, right), (bottom, top))


@store.cached
def _landmarks(items: ItemData) -> dict[str, Floats]:
    """Returns the first word of the topics with most videos."""
    names = store.topics(items)["name"]
    centres = topic_centres(items)
    largest = pd.Series(items.video_topics["main"]).value_counts().index[:LANDMARKS]
    return {names[t].partition(",")[0]: centres[t] for t in largest if t >= 0}
