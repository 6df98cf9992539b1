"""The Score page: predicts a caption's memorability, and explains the score word by word.

It also shows advice, similar training videos and a black-box model's score. Its other two views
compare several captions, and score an uploaded file.
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from core.errors import UserError, has_extra
from core.explain import wording
from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.vocabulary import NOT_A_SCENE
from core.queries.similar import with_similar
from core.render.figures import explanation_svg
from core.render.html import render, split_around
from core.render.report import render_report, rival_videos
from core.store.cache import STARTER
from core.store.run_records import RunKind
from dashboard import controls, frame, reports, state, store, ui
from dashboard.store import Context
from dashboard.views.score import compare, last_edit, scored_file, word_evidence, wordings

STARTER_NOTE = (
    "The starter is for non-commercial research and education. It was fitted on plain "
    "descriptions of short videos, not on slogans or other prose."
)
VIEWS = ["Explain", "Compare", "Score a file"]


def show() -> None:
    """Draws the page."""
    row = frame.heading_row("How memorable is this video?")
    with row:
        view = controls.switch("View", "score_view", VIEWS)
    context, run = frame.choose_model(row)
    model = store.model(context.built, run)
    if view == "Compare":
        compare.show(model)
    elif view == "Score a file":
        scored_file.show(context, run)
    else:
        places = _lay_out(st.container())
        captions = wordings.draw_boxes(model, places.box, places.wordings)
        _explain(context, model, captions, compare.pinned(), places)


class _Places(NamedTuple):
    """The page's containers. Every rerun makes the same ones, so that a box keeps the focus."""

    box: Any
    words: Any
    score: Any
    wordings: Any
    evidence: Any
    below: Any


def _lay_out(top: Any) -> _Places:
    box = top.container()
    words = top.container()
    left, right = top.columns(2, gap="large")
    return _Places(box, words, left.container(), left.container(), right, top.container())


def _explain(
    context: Context, model: Explainer, captions: list[str], pins: list[str], places: _Places
) -> None:
    """Draws the explanation of the typed captions, with its evidence and advice."""
    clicked = state.get("word")
    if not captions:
        with places.words:
            ui.say("Type a caption, or try an example.")
            _actions(pins)
        return
    explanation = with_similar(model.explain(captions), context.built)
    position = word_evidence.chosen_position(explanation, clicked)
    # The headline itself says that a text is not a scene.
    flags = [flag for flag in explanation.flags if flag != NOT_A_SCENE]
    caveat = wording.main_caveat(replace(explanation, flags=flags))
    with places.words:
        words = render("caption", explanation, _word_url, position)
        ui.html(words + render("legend", explanation.model, [explanation]), "caption")
    with places.score:
        ui.html(render("headline", explanation, []), "headline")
        ui.html(render("steps", explanation), "steps")
    with places.wordings:
        wordings.show_scores(model, explanation)
    with places.evidence:
        if explanation.score is not None and NOT_A_SCENE not in explanation.flags:
            ui.html(render("trust", model, explanation.model, explanation.score), "trust")
        # One more line above the card at most, so that the card stays in view.
        moved = last_edit.sentence(model, explanation)
        ui.note(caveat or moved, tone="warning" if caveat else "verdict")
        _offer_spellings(explanation)
        with st.container(border=True, gap="xsmall", key="evidence"):
            word_evidence.show(model, explanation, position)
        ui.note(moved if caveat else "", tone="verdict")
        ui.html(render("advice", explanation), "advice")
    with places.below:
        _actions(pins)
        title = reports.title_box()
        has_bars = explanation.score is not None and NOT_A_SCENE not in explanation.flags
        chart = partial(explanation_svg, explanation) if has_bars else None
        reports.button(
            lambda: render_report([rival_videos(model, [captions])], title),
            "It holds this caption.",
            chart,
        )
        ui.note(
            *(flag for flag in flags if flag not in caveat),
            wording.meaning_sentence(context.target),
            wording.accuracy_sentence(explanation.model),
            STARTER_NOTE if context.built.name == STARTER else "",
            f"On advice: {wording.ADVICE_CAVEAT}" if explanation.advice else "",
            wording.PEOPLE_CAVEAT if word_evidence.is_of_people(explanation, position) else "",
        )
        ui.go_button("Have a clip or a picture? Open Storyboard", "storyboard")
    if explanation.score is not None:
        _similar_videos(context, explanation)
        _second_opinion(context, model, captions)
        _statistics(context, model, explanation)


def _offer_spellings(explanation: VideoExplanation) -> None:
    if explanation.spellings:
        pieces = split_around(explanation.text, explanation.words)
        corrected = "".join(
            gap + (explanation.spellings.get(word.text, word.text) if word else "")
            for gap, word in pieces
        )
        boxes = state.wordings(corrected.split("\n"))
        ui.links(ui.Link("Use that spelling", state.change(**boxes, word="")))


def _word_url(position: int) -> str:
    return state.change(word=position)


def _actions(pins: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Another example", on_click=_next_example)
        st.button(f"Pin to compare ({len(pins)})", "pin_button", on_click=_pin)
        quoted = ", ".join(f"“{' / '.join(compare.split_captions(pin))}”" for pin in pins)
        ui.note(f"Pinned: {quoted}" if pins else "")


def _pin() -> None:
    compare.pin("\n".join(wordings.typed()))


def _next_example() -> None:
    examples = store.examples()
    current = controls.typed("caption")
    following = examples.index(current) + 1 if current in examples else 0
    for key, text in state.wordings([examples[following % len(examples)]]).items():
        state.put(key, text)
    state.reset("word")


def _similar_videos(context: Context, explanation: VideoExplanation) -> None:
    if context.built.items is not None:
        ui.similar_videos(context, explanation.similar, lambda one: ui.video_link(one).url)


def _second_opinion(context: Context, model: Explainer, captions: list[str]) -> None:
    others = [run for run in context.built.models(context.target) if run.kind is RunKind.KERNEL]
    if not (model.exact and others and has_extra("neural")):
        return
    if controls.toggle("Does the black box agree?", "black_box"):
        try:
            with st.spinner("Loading the text encoders"):
                other = store.model(context.built, others[0]).explain(captions)
        except UserError as error:
            ui.problem(error)
            return
        ui.html(render("card", other))
        ui.note(wording.accuracy_sentence(other.model))


def _statistics(context: Context, model: Explainer, explanation: VideoExplanation) -> None:
    """Draws the collapsed section with the score's accuracy and every term's contribution."""
    shown = replace(context.format, digits=context.format.digits + 1)
    with st.expander("The statistics behind this score"):
        level = model.scoring.by_captions[explanation.model.captions - 1]
        ui.say(
            wording.rank_sentence(explanation) if explanation.model.has_skill else "",
            "The baseline and the words' contributions add up to the score exactly."
            if explanation.exact
            else "Contributions come from leaving each word out, and are approximate.",
            *(
                f"On {ui.SPLIT_LABELS[split]} ({figures.n:,} videos), the 80% prediction interval "
                f"held {figures.coverage:.0%} of human scores."
                for split, figures in level.items()
            ),
        )
        ui.note(explanation.model.terms_of_use)
        terms = [(w.text, w.term, str(w.status), w.contribution) for w in explanation.words]
        shared = "phrase, already shared between its words"
        terms += [(p.term, p.term, shared, p.contribution) for p in explanation.phrases]
        rows = [
            (ui.Link(text, ui.word_url(term)), kind, shown.difference(value))
            for text, term, kind, value in terms
        ]
        ui.table(["Term", "Kind", shown.with_unit("#Contribution")], rows)
