"""Score: how memorable is this, and why?"""

from typing import Any

import streamlit as st

from core.errors import UserError, has_extra
from core.explain import wording
from core.explain.explanation import Explanation
from core.explain.figures import edits_between
from core.models.text_model import TextModel
from core.render.html import render, split_around
from core.render.report import EXAMPLES
from core.store.cache import STARTER
from core.store.loading import with_similar
from core.store.run_records import RunKind
from dashboard import frame, state, store, ui
from dashboard.store import Context
from dashboard.views.score import compare, scored_file, word_evidence, wordings

STARTER_NOTE = (
    "The starter is for non-commercial research and education. It was fitted on plain "
    "descriptions of short videos, not on slogans or other prose."
)
VIEWS = ["Explain", "Compare", "Score a file"]


def show() -> None:
    """Draws the page."""
    context, run = frame.start_with_model("How memorable is this video?")
    view = state.switch("View", "score_view", VIEWS)
    lead = st.container() if view == "Explain" else state.hidden_area("caption")
    model, pins = store.model(context.built, run), state.hidden_list("pin")
    with lead:
        typed = _caption_box(model)
    if view == "Compare":
        compare.show(model, pins)
    elif view == "Score a file":
        scored_file.show(context, run)
    else:
        _explain(context, model, typed, pins, lead)


def _caption_box(model: TextModel) -> str:
    prompt, opening = "Describe what is seen in the video", model.opening_caption(EXAMPLES[0])
    return state.text(
        prompt, "caption", opening, ["word"], True, max_chars=compare.MOST_TYPED, height="content"
    )


def _explain(context: Context, model: TextModel, typed: str, pins: list[str], lead: Any) -> None:
    captions, clicked = compare.split_captions(typed), state.hidden("word")
    with lead:
        if not captions:
            ui.say("Type a caption and press Enter, or try an example.")
            _actions(model, typed, pins)
            return
        explanation = with_similar(model.explain(captions), context.built)
        position = word_evidence.chosen_position(explanation, clicked)
        words = render("caption", explanation, _word_url, position)
        terms = render("notes", [STARTER_NOTE] if context.built.name == STARTER else [])
        ui.html(words + render("legend", explanation.model) + terms, "caption")
        left, right = st.columns(2, gap="large")
        with left:
            ui.html(render("headline", explanation) + render("steps", explanation), "headline")
            _offer_spellings(explanation)
            _what_changed(context, model, explanation)
            if explanation.score is not None:
                wordings.show(model, explanation, context.digits)
        with right:
            if explanation.advice:
                with st.container(border=True):
                    ui.section("Advice")
                    caveat = render("notes", [wording.ADVICE_CAVEAT])
                    ui.html(render("advice", explanation) + caveat, "advice")
            with st.container(border=True):
                word_evidence.show(context, model, explanation, position)
        _actions(model, typed, pins)
        meaning = wording.meaning_sentence(context.target)
        ui.note(meaning, wording.accuracy_sentence(explanation.model))
        ui.go_button("Have a clip or a picture? Open Storyboard", "storyboard")
    if explanation.score is not None:
        _neighbourhood(context, explanation)
        _second_opinion(context, model, captions)
        _statistics(context, model, explanation)


def _offer_spellings(explanation: Explanation) -> None:
    if explanation.spellings:
        pieces = split_around(explanation.text, explanation.words)
        mended = "".join(
            gap + (explanation.spellings.get(word.text, word.text) if word else "")
            for gap, word in pieces
        )
        ui.links(ui.Link("Use that spelling", state.change(caption=mended, word="")))


def _word_url(position: int) -> str:
    return state.change(word=position)


def _actions(model: TextModel, typed: str, pins: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Another example", on_click=_next_example)
        st.button(
            f"Pin to compare ({len(pins)})",
            "pin_button",
            on_click=compare.pin,
            args=("caption",),
        )
        # An example that nobody chose stays out of a report on the pinned captions.
        is_example = typed in (*store.examples(), model.opening_caption(EXAMPLES[0]))
    compare.report_button(model, pins if pins and is_example else [*pins, typed])


def _next_example() -> None:
    examples, current = store.examples(), st.session_state["caption"]
    following = examples.index(current) + 1 if current in examples else 0
    state.put("caption", examples[following % len(examples)])
    state.reset("word")


def _what_changed(context: Context, model: TextModel, now: Explanation) -> None:
    history = st.session_state.setdefault("history", [])
    if history[-1:] != [now.captions]:
        history[:] = [*history[-1:], now.captions]
    if len(history) < 2 or now.score is None:
        return
    before = model.explain(history[0])
    is_edit = len(before.captions) == len(now.captions)
    if is_edit and before.score is not None and (edits := edits_between(before, now)):
        moved = round(now.score, context.digits) - round(before.score, context.digits)
        described = ", ".join(map(wording.edit_phrase, edits))
        change = ui.figure(moved, context.digits, sign=True)
        sentence = f"Your edit moved the score by {change}: {described}."
        if model.is_within_wording(before, now):
            sentence += f" {wording.wording_sentence(model.origin.guidance.wording_gap, now.model)}"
        ui.note(sentence, tone="verdict")


def _neighbourhood(context: Context, explanation: Explanation) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        ui.section("Most similar training videos")
        if context.built.items is None:
            ui.needs_videos()
        elif explanation.similar:
            rows = [
                (ui.video_link(v.id), v.caption, ui.figure(v.human, context.digits))
                for v in explanation.similar
            ]
            ui.table(["Video", "Caption", "#Human score"], rows)
        else:
            ui.note("No training video shares a word with this caption.")
    with right:
        ui.section("Topic mix")
        ui.topic_mix(context.built, context.built.topic_model.mix_of([explanation.text])[0])


def _second_opinion(context: Context, model: TextModel, captions: list[str]) -> None:
    others = [run for run in context.built.models(context.target) if run.kind is RunKind.KERNEL]
    if not (model.exact and others and has_extra("neural")):
        return
    if state.toggle("Does the black box agree?", "black_box"):
        try:
            with st.spinner("Loading the text encoders"):
                other = store.model(context.built, others[0]).explain(captions)
        except UserError as error:
            ui.problem(error)
            return
        ui.html(render("card", other))
        ui.note(wording.accuracy_sentence(other.model))


def _statistics(context: Context, model: TextModel, explanation: Explanation) -> None:
    digits = context.digits + 1
    with st.expander("The statistics behind this score"):
        level = model.scoring.by_captions[explanation.model.captions - 1]
        ui.say(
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
            (ui.Link(text, ui.word_url(term)), kind, ui.figure(value, digits, sign=True))
            for text, term, kind, value in terms
        ]
        ui.table(["Term", "Kind", "#Contribution"], rows)
