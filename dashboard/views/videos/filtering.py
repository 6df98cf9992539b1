"""The filters of the Videos page, and the plot on which a drag is one of them."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.arrays import Floats
from core.explain.attributes import attributes
from core.store.browsing import Box, Filters, topic_centres
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from dashboard import charts, state, store, ui
from dashboard.store import ItemContext

KEYS = (
    "search",
    "uses",
    "attribute",
    "with_words",
    "without_words",
    "split_filter",
    "topic_filter",
    "action",
    "compared",
    "held_fixed",
    "picked",
    "page",
)
SCATTER, MAP = "Predicted against human", "Map of topics"
LANDMARKS = 12


def keys(context: ItemContext) -> list[str]:
    """Returns the keys of all filters but those on the user's columns."""
    return [*KEYS, _range_key("human", context), _range_key("error", context)]


def _range_key(name: str, context: ItemContext) -> str:
    ends = context.items.record.ranges[context.target]
    return state.scoped(name, context.items.name, context.target, ends)


def choose(
    context: ItemContext, run: StoredRun, videos: pd.DataFrame, search: str, plot_place: Any
) -> Filters:
    """Draws the filters, and returns those that are on."""
    names = store.topic_names(context.items)
    low, high = context.items.record.ranges[context.target]
    with plot_place:
        on_map = state.switch("Plot", "plot", [SCATTER, MAP], resets=["picked", "page"]) == MAP
    split = state.optional(
        "Split", "split_filter", videos["split"].unique().tolist(), resets=["page"]
    )
    numbers = range(1, len(names) + 1)
    topic = state.optional("Topic", "topic_filter", numbers, lambda n: names[n - 1], ["page"])
    attribute = state.optional("Shows", "attribute", list(attributes()), _label, ["page"])
    actions = sorted(filter(None, videos["action"].unique()))
    action = state.optional("Action", "action", actions, resets=["page"]) if actions else None
    percent = context.format.is_percent
    key = _range_key("human", context)
    human = state.span("Human score", key, low, high, ["page"], percent=percent)
    error = None
    if run.on_scale:
        key = _range_key("error", context)
        error = state.span(
            "Error (predicted − human)", key, low - high, high - low, ["page"], percent=percent
        )
    return Filters(
        search=search,
        with_words=state.hidden("with_words"),
        without_words=state.hidden("without_words"),
        compared=state.hidden("compared"),
        held_fixed=tuple(state.hidden_list("held_fixed")),
        uses=state.hidden("uses"),
        attribute=attribute,
        split=split,
        topic=None if topic is None else topic - 1,
        action=action,
        human=human,
        error=error,
        box=_parse_box(state.hidden("picked"), on_map),
    )


def _label(attribute: str) -> str:
    return attributes()[attribute].label


def describe(context: ItemContext, filters: Filters) -> list[str]:
    """Returns a label for each filter that is on."""
    topics, shown = store.topic_names(context.items), context.format
    labels = [
        filters.search.strip() and f"Search: {filters.search}",
        filters.uses and f"Described with “{filters.uses}”",
        filters.with_words and f"Described with any of: {filters.with_words}",
        filters.without_words and f"With none of: {filters.without_words}",
        filters.compared and f"Scored videos of {filters.compared}",
        filters.held_fixed and f"With a value for: {', '.join(filters.held_fixed)}",
        filters.attribute and _label(filters.attribute),
        filters.split and f"Split: {filters.split}",
        filters.topic is not None and f"Topic: {topics[filters.topic]}",
        filters.action and f"Action: {filters.action}",
        filters.human and f"Human score: {shown.score_range(*filters.human)}",
        filters.error and f"{shown.with_unit('Error')}: {shown.difference_range(*filters.error)}",
        filters.box and "Selected on the plot",
    ]
    labels += [
        f"{name}: {wanted if isinstance(wanted, str) else '{:.12g} to {:.12g}'.format(*wanted)}"
        for name, wanted in filters.by_column.items()
    ]
    return [label for label in labels if isinstance(label, str) and label]


def plot(context: ItemContext, run: StoredRun, videos: pd.DataFrame, box: Box | None) -> None:
    """Draws the scatter plot or the map, on which a drag selects videos."""
    on_map = st.session_state["plot"] == MAP
    videos = videos if on_map else videos.dropna(subset=["human", "predicted"])
    if videos.empty:
        return
    shown = videos.loc[charts.sample_rows(videos.index.to_numpy())]
    labels = shown["caption"].str.slice(0, 70).tolist()
    human = shown["human"].to_numpy()
    if on_map:
        figure = charts.video_map(
            shown[["x", "y"]].to_numpy(), human, labels, _landmarks(context.items), context.format
        )
    else:
        titles = (f"Predicted by {run.name}", "Human score")
        figure = charts.scatter(shown["predicted"].to_numpy(), human, labels, titles, run.on_scale)
        charts.in_percent(figure, context.format_of(run), context.format)
    figure.update_layout(height=320)
    if box:
        charts.outline(figure, box.x, box.y)
    # The address holds the selection. A new key for each one makes the chart forget its own.
    key = f"video_chart {st.session_state['picked']}"
    charts.draw(figure, key, on_select=partial(_pick, key), selection_mode="box")
    sample = f" It shows a sample of {len(shown):,}." if len(shown) < len(videos) else ""
    ui.note(f"Drag over the plot to list those videos.{sample}")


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
