"""The Topics page: LDA topics of the captions, and how well each one's videos are remembered.

It also shows one topic's words and videos, and the topic mix of a typed caption.
"""

import math
import uuid
from itertools import zip_longest

import numpy as np
import pandas as pd
import streamlit as st

from core.evaluation.verdicts import Estimate
from core.explain.score_format import ScoreFormat
from core.render.figures import forest_svg
from core.render.forest import ForestRow, forest_html, scale_around_zero
from dashboard import controls, frame, state, store, ui
from dashboard.store import Context

EXAMPLES = 6


def show() -> None:
    """Draws the page."""
    context = frame.start("Which themes are remembered?")
    built = context.built
    names = store.topic_names(built)
    effects = store.table(built, f"effects/{context.target}", "effects").sort_values(
        "effect", ascending=False
    )
    ui.say(
        "Topics are groups of words that tend to describe the same videos. They are found by "
        "LDA, which sees no scores."
    )
    left, right = st.columns(2, gap="large")
    with left:
        _effects_plot(context, effects, names)
    with right, st.container(key="open_topic"):
        default = int(effects["topic"].iloc[0]) + 1 if len(effects) else None
        numbers = range(1, len(names) + 1)
        number = controls.select("Topic", "topic", numbers, default, lambda n: names[n - 1])
        _topic(context, number - 1, effects)
        ui.section("The topics of a caption")
        if typed := controls.text(
            "Describe what is seen in a video", "caption", store.examples()[0]
        ):
            ui.topic_mix(built, built.topic_model.mix_of([typed])[0])
    if state.is_arrival() and state.shown("topic"):
        ui.reveal("open_topic", once=uuid.uuid4().hex)


def _effects_plot(context: Context, effects: pd.DataFrame, names: list[str]) -> None:
    if effects.empty:
        return
    rows, shown = [], context.format
    for row in effects.to_dict("records"):
        name = names[row["topic"]]
        estimate = Estimate(name, row["effect"], row["low"], row["high"], row["clear"])
        figure = shown.difference(estimate.value)
        rows.append(ForestRow(name, estimate, figure, url=state.change(topic=name)))
    estimates = [row.estimate for row in rows if row.estimate]
    ui.note(
        shown.with_unit("Each topic's mean human score, minus that of all other videos")
        + ". A video counts for its main "
        "topic. Lines are 95% intervals, and a hollow dot could be chance."
    )
    ui.html(forest_html(rows, scale_around_zero(estimates), {0: "0"}, "ml-topics"), "topics")
    heading = context.heading("Which themes are remembered?", "train")
    axis, note = "Mean human score, minus that of all other videos", "A hollow dot could be chance."
    ui.download_svg("topics", lambda: forest_svg(estimates, heading, axis, shown, note))


def _topic(context: Context, topic: int, effects: pd.DataFrame) -> None:
    """Draws one topic: its effect, its coherence, its words and its examples."""
    built = context.built
    table = store.topics(built)
    ui.note(_effect_sentence(effects, topic, context.format), tone="verdict")
    chosen = table.iloc[topic]
    rank = int((table["coherence"] > chosen["coherence"]).sum()) + 1
    ui.note(
        f"Coherence {ui.figure(chosen['coherence'], 2)} (UMass; nearer zero is tighter), "
        f"rank {rank} of {len(table)}."
    )
    words = [
        (ui.Link(word, ui.word_url(word)), f"{share:.1%}")
        for word, share in chosen["shares"].items()
    ]
    half = math.ceil(len(words) / 2)
    ui.table(
        ["Word", "#Share", "Word", "#Share"],
        [(*a, *b) for a, b in zip_longest(words[:half], words[half:], fillvalue=("", ""))],
    )
    if with_items := context.with_items():
        shares = with_items.items.video_topics["mix"][:, topic]
        ui.video_table(with_items, np.argsort(-shares)[:EXAMPLES])
        name = store.topic_names(built)[topic]
        ui.go_button("Browse its training videos", "videos", topic_filter=name, compared="train")
        return
    examples = store.table(built, "data", "examples")
    if captions := examples["caption"][examples["topic"] == topic].head(EXAMPLES).tolist():
        ui.table(["Model-written examples"], [[ui.caption_link(caption)] for caption in captions])


def _effect_sentence(effects: pd.DataFrame, topic: int, shown: ScoreFormat) -> str:
    if topic not in effects["topic"].to_numpy():
        return "It is the main topic of too few training videos to have an effect to show."
    row = effects[effects["topic"] == topic].to_dict("records")[0]
    effect = shown.amount(row["effect"])
    interval = shown.difference_range(row["low"], row["high"])
    doubt = "" if row["clear"] else ", which could be chance"
    return (
        f"Its {row['videos']:,} training videos score {effect} against the rest "
        f"(95% interval {interval}){doubt}."
    )
