"""The Words page's hypothesis test: whether two sets of words' videos differ in human score."""

from collections.abc import Mapping

import streamlit as st

from core.evaluation.contrast import WordContrast
from core.explain.wording import PEOPLE_CAVEAT
from core.queries.browsing import evenly_spread
from core.queries.contrasts import WORDS, adjustable, contrast_of
from core.render.figures import contrast_svg, histograms_svg
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.text.people import PEOPLE_WORDS
from core.text.tokens import split_list, split_words
from dashboard import charts, controls, store, ui
from dashboard.store import Context

MAX_TYPED = 1000
LISTED = 8


def show(context: Context) -> None:
    """Draws the two sets of words, and the contrast between their videos."""
    items = context.built.items
    if items is None:
        ui.needs_videos()
        return
    first, second, third = st.columns([2, 2, 1.5], gap="medium")
    with first:
        words = _word_set(items, "Videos described with any of", "words", "dog, cat, horse")
    with second:
        against = _word_set(
            items, "Against those with any of", "against", "empty: all other videos"
        )
    with third:
        labels = adjustable(context.built, context.target)
        adjust = controls.several(
            "Holding fixed", "adjust", list(labels), noun="column", show=labels.__getitem__
        )
        hint = "outdoors, street"
        typed = controls.text(
            "And the use of any of", "adjust_words", placeholder=hint, max_chars=MAX_TYPED
        )
        adjust += [WORDS + "+".join(split_list(typed))] if split_list(typed) else []
        splits = [split for split in ("train", "dev") if items.record.splits[split]]
        split = controls.switch("Split", "sample", splits) if len(splits) > 1 else "train"
    if not words:
        ui.say(ui.HOW_TO_ASK)
        return
    result = _contrast(context.built, context.target, words, against, tuple(adjust), split)
    ui.note(result.verdict_in(context.format), tone="verdict")
    left, right = st.columns(2, gap="large")
    with left:
        _figures(context, result, split)
    with right:
        inside, outside = result.scores_by_set()
        scores = {f"with {result.labels[0]}": inside, f"against {result.labels[1]}": outside}
        charts.draw(charts.histograms(scores, context.format), "distributions")
        heading = context.heading("Human scores of the two sets of videos", split)
        ui.download_svg(
            "distributions",
            lambda: histograms_svg(scores, heading, context.format),
            "Download the histogram as SVG",
        )
    judged = {"compared": split, "held_fixed": adjust if result.n_missing else []}
    for column, side in zip(st.columns(2, gap="large"), ("words", "against"), strict=True):
        with column:
            _videos(context, result, side, judged)


def _word_set(items: ItemData, label: str, key: str, example: str) -> tuple[str, ...]:
    words = split_list(controls.text(label, key, placeholder=example, max_chars=MAX_TYPED))
    ui.offer_related(items, key, words)
    return words


def _figures(context: Context, result: WordContrast, split: str) -> None:
    """Draws a contrast's raw and adjusted differences, with their downloads."""
    shown = context.format
    ui.table(
        ["", shown.with_unit("#Difference in human score"), "#95% interval"],
        [
            (one.label, shown.difference(one.value), shown.difference_range(one.low, one.high))
            for one in result.estimates
        ],
    )
    names_people = not PEOPLE_WORDS.isdisjoint(split_words(" ".join(result.words + result.against)))
    ui.note(
        " ".join(result.notes),
        "The attributes are the things that a film-maker controls, which All words lists.",
        "Intervals count each group, and captions that are alike, once. They are for one question "
        "chosen beforehand: of twenty tries, one may look clear by chance.",
        PEOPLE_CAVEAT if names_people else "A difference between videos does not show a cause.",
    )
    with st.container(horizontal=True):
        ui.download("Download the videos", "memlens-contrast.csv", lambda: result.videos)
        source = context.heading("", split).source
        ui.download_svg("contrast", lambda: contrast_svg(result, source, shown))


def _videos(
    context: Context, result: WordContrast, side: str, judged: Mapping[str, object]
) -> None:
    """Lists videos of one side, evenly spread from the highest score to the lowest."""
    videos = result.videos[result.videos["set"] == side].sort_values("score", ascending=False)
    is_first = side == "words"
    words, others = (result.words, result.against)[:: 1 if is_first else -1]
    label = result.labels[not is_first]
    shown = videos.iloc[evenly_spread(len(videos), LISTED)]
    rows = [
        (ui.video_link(item), caption, context.format.score(score))
        for item, caption, score in shown[["id", "caption", "score"]].itertuples(index=False)
    ]
    mean = context.format.addend(videos["score"].mean())
    ui.table(
        ["Video", f" {label}: {len(rows)} of {len(videos):,} videos, mean {mean}", "#Human score"],
        rows,
    )
    sides = {"with_words": ", ".join(words), "without_words": ", ".join(others)}
    ui.go_button("Browse these videos", "videos", **judged, **sides)


@store.cached
def _contrast(
    built: BuiltDataset,
    target: str,
    words: tuple[str, ...],
    against: tuple[str, ...],
    adjust: tuple[str, ...],
    split: str,
) -> WordContrast:
    return contrast_of(built, target, words, against, adjust, split)
