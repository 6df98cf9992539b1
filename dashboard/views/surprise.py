"""The Surprise page: whether captions with high perplexity are more memorable.

It also colours each word of a typed caption by its surprise to a masked language model. A data set
with no perplexity run shows the result that ships with memlens.
"""

from typing import Any

import numpy as np
import streamlit as st

from core.errors import UserError, has_extra, how_to_add
from core.evaluation.surprise_link import SurpriseLink, link_in_words
from core.limits import check_caption_length
from core.neural.pinning import find_checkpoint
from core.render.figures import Axis, scatter_svg
from core.render.html import render
from core.store.built import BuiltDataset
from core.store.cache import STARTER
from core.store.run_records import RunKind, StoredRun
from core.text.perplexity import Surprise, WordSurprise
from dashboard import charts, controls, frame, state, store, ui
from dashboard.store import Context, ItemContext

LISTED = 5


def show() -> None:
    """Draws the page."""
    context = frame.start("Are unexpected captions more memorable?")
    starter = store.open_dataset(STARTER)
    measured = _perplexity_run(context)
    ui.say(
        "A language model reads a caption with one word hidden at a time. The harder a word is "
        "to guess, the more surprising it is."
    )
    _by_word(starter, measured.models[0] if measured else None)
    if measured is None:
        ui.note(
            "This data set has no perplexity run yet, so the result below is the starter's. To "
            "measure your own:",
            tone="verdict",
        )
        st.code(
            f"memlens build --name {context.built.name} --runs perplexity --perplexity-model "
            "roberta-base --time-budget 600",
            "bash",
            wrap_lines=True,
        )
        context = Context(starter, starter.targets[0])
    if run := measured or _perplexity_run(context):
        _against_memorability(context, run)


def _perplexity_run(context: Context) -> StoredRun | None:
    return next(
        (run for run in context.built.runs_for(context.target) if run.kind is RunKind.SURPRISE),
        None,
    )


@store.cached
def _examples(starter: BuiltDataset) -> dict[str, Surprise]:
    return {
        row["text"]: Surprise(
            row["text"],
            row["log_probability"],
            row["model"],
            [WordSurprise(**word) for word in row["words"]],
        )
        for row in store.table(starter, "surprise", "examples").to_dict("records")
    }


def _by_word(starter: BuiltDataset, model: str | None) -> None:
    """Draws a caption with each word coloured by its surprise."""
    examples = _examples(starter)
    texts = list(examples)
    typed = controls.text("Describe what is seen in a video", "caption", texts[0])
    model = model or examples[texts[0]].model
    following = texts[(texts.index(typed) + 1) % len(texts) if typed in examples else 0]
    result = examples.get(typed) or st.session_state.get("surprises", {}).get((model, typed))
    can_measure = result is None and bool(typed.strip()) and has_extra("neural")
    with st.container(horizontal=True):
        st.button("Another example", on_click=state.put, args=("caption", following))
        asked = can_measure and controls.button("Measure its surprise", "measure", type="primary")
    try:
        result = _measure(model, typed) if asked else result
    except UserError as error:
        ui.problem(error)
        return
    if result:
        ui.html(render("surprise", result))
    elif can_measure:
        ui.note(f"Your own caption needs the language model {model}, downloaded on first use.")
    elif typed.strip():
        remedy = how_to_add("neural", "Your own caption")
        ui.note(f"Only the examples are measured already. {remedy}")


def _measure(model: str, text: str) -> Surprise:
    check_caption_length(text)
    with st.spinner("Reading"):
        from core.neural.masked import load_masked_model

        result = load_masked_model(find_checkpoint(model, bulk=False)).surprise(text)
    st.session_state["surprises"] = {(model, text): result}
    return result


def _against_memorability(context: Context, run: StoredRun) -> None:
    """Draws how surprise goes with the human scores."""
    ui.section("Surprise against memorability")
    summary = run.surprise
    if summary is None:
        ui.warn(
            "Too few training videos are measured to say anything. Build the run again with more "
            "time; it resumes."
        )
        return
    plain = run.metrics["oof"]
    ui.note(
        f"In {plain.n:,} random training videos of {context.built.title}, {link_in_words(plain)} "
        f"Spearman is {ui.figure(plain.spearman, 2)} (95% interval "
        f"{ui.between(plain.ci_low, plain.ci_high, 2)}). "
        f"With caption length held fixed it is {ui.figure(summary.length_fixed, 2)} "
        f"({ui.between(summary.ci_low, summary.ci_high, 2)}).",
        tone="verdict",
    )
    ui.note(
        "A video's surprise is that of its most perplexing caption, summed over tokens by "
        f"{run.models[0]}. A sum grows with length."
    )
    left, right = st.columns(2, gap="large")
    with left:
        _bands(context, run, summary)
    if with_items := context.with_items():
        _videos(with_items, run, right)
    else:
        with right:
            _example_ends(context.built)


def _bands(context: Context, run: StoredRun, summary: SurpriseLink) -> None:
    surprise, human, margins = np.array([(b.surprise, b.human, b.margin) for b in summary.bands]).T
    titles = "Surprise in nats, by fifths of the videos", "Mean human score"
    figure = charts.means_with_margins(surprise, human, margins, titles)
    charts.draw(charts.in_percent(figure, y=context.format), "surprise_bands")
    heading = context.heading(
        "Surprise against memorability", "train", f"{run.name} ({run.models[0]})"
    )
    axes = Axis(titles[0], surprise), Axis(titles[1], human, context.format)
    intervals, note = (human - margins, human + margins), "Lines are 95% intervals."
    ui.download_svg("surprise", lambda: scatter_svg(heading, *axes, note, intervals=intervals))


def _example_ends(starter: BuiltDataset) -> None:
    ordered = sorted(_examples(starter).values(), key=lambda one: one.log_probability)
    rows = [
        (ui.Link(one.text, state.change(caption=one.text)), ui.figure(-one.log_probability, 1))
        for one in ordered[:LISTED] + ordered[-LISTED:]
    ]
    ui.table(["Most and least surprising model-written examples", "#Surprise"], rows)


def _videos(context: ItemContext, run: StoredRun, plot_place: Any) -> None:
    """Draws the measured videos' surprise against their scores, and lists both ends."""
    dataset = context.items.dataset
    measured = store.table(context.built, run.entry.slot, "surprise")
    human = dataset.scores(context.target)
    shown = measured.head(charts.MAX_POINTS)
    labels = [
        dataset.captions[row][caption][:70]
        for row, caption in zip(shown["row"], shown["caption"], strict=True)
    ]
    titles = ("Surprise in nats", "Human score")
    figure = charts.scatter(shown["surprise"].to_numpy(), human[shown["row"]], labels, titles)
    with plot_place:
        charts.draw(charts.in_percent(figure, y=context.format), "surprise_scatter")
    ends = {
        "Most surprising": measured.nlargest(LISTED, "surprise"),
        "Least surprising": measured.nsmallest(LISTED, "surprise"),
    }
    for column, (title, videos) in zip(st.columns(2, gap="large"), ends.items(), strict=True):
        with column:
            cells = [
                (
                    ui.video_link(dataset.ids[row]),
                    dataset.captions[row][caption],
                    ui.figure(value, 1),
                    context.format.score(human[row]),
                )
                for row, value, caption, _ in videos.itertuples(index=False, name=None)
            ]
            ui.table(["Video", title, "#Surprise", "#Human"], cells)
