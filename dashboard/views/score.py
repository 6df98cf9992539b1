"""Score: how memorable is this, and why?"""

from difflib import SequenceMatcher
from heapq import nlargest

import streamlit as st

from core.errors import has_extra
from core.explain import wording
from core.explain.explanation import Explanation
from core.explain.html import render
from core.explain.loading import with_similar
from core.explain.report import EXAMPLES, render_report
from core.explain.scorer import Scorer
from core.explain.vocabulary import MOSTLY_UNKNOWN, NO_SCORE
from core.store.cache import STARTER
from core.text.wordlists import FUNCTION_WORDS
from dashboard import state, store, ui
from dashboard.store import Context
from dashboard.views import score_compare, score_word

# What is typed goes into the address, which servers and browsers limit.
MOST_TYPED = 5000


def show(context: Context) -> None:
    built = context.built
    ui.say(wording.meaning_sentence(context.target))
    built.model(None, context.target)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = state.switch("View", "score_view", ["Explain", "Compare", "Score a file"])
        name = state.switch(
            "Model", "model", [run.name for run in built.models(context.target)], "{} model".format
        )
    scorer = store.scorer(built, built.model(name, context.target))
    if view == "Compare":
        score_compare.show_pinned(context, scorer)
    elif view == "Score a file":
        score_compare.show_file(context, scorer)
    else:
        _explain(context, scorer)


def _explain(context: Context, scorer: Scorer) -> None:
    several = state.get("several") == "True"
    prompt = "Describe what is seen in the video" + (", one caption a line" if several else "")
    typed = state.text(
        prompt,
        "caption",
        _opening_caption(scorer),
        ["word"],
        several,
        max_chars=MOST_TYPED,
    )
    captions = score_compare.split_captions(typed)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Another example", on_click=_next_example, args=(typed,))
        pins = state.get_all("pin")
        st.button(
            f"Pin to compare ({len(pins)})",
            on_click=state.put,
            args=("pin", *pins, typed),
            disabled=typed in pins or not captions,
        )
        videos = [
            score_compare.split_captions(text)
            for text in dict.fromkeys([typed, *pins])
            if text.strip()
        ]
        ui.download(
            "Download report",
            "memlens-report.html",
            lambda: render_report(context.built, scorer, videos),
        )
        state.toggle("Several captions of one video", "several")
    if not captions:
        ui.say("Type a caption and press Enter, or try an example.")
        return

    explanation = with_similar(scorer.explain(captions), context.built)
    position = score_word.chosen_position(explanation)
    ui.html(
        render("caption", explanation, clickable=True, selected=position)
        + render("legend", explanation.model),
        on_word=lambda clicked: state.put("word", clicked),
    )
    left, right = st.columns(2, gap="large")
    with left:
        ui.html(render("headline", explanation))
        _what_changed(context, scorer, explanation)
        ui.html(render("steps", explanation))
        ui.note(wording.accuracy_sentence(explanation.model))
        if context.built.name == STARTER:
            ui.note(
                "The starter was fitted on plain descriptions of short videos, not on slogans or "
                "other prose."
            )
    with right, st.container(border=True):
        score_word.show(context, scorer, explanation, position)
    if explanation.score is not None:
        _neighbourhood(context, explanation)
        _second_opinion(context, scorer, captions)
        _statistics(context, scorer, explanation)


def _opening_caption(scorer: Scorer) -> str:
    """For a model of other text, such as slogans, its commonest words stand in for the example."""
    if not {NO_SCORE, MOSTLY_UNKNOWN} & set(scorer.explain(EXAMPLES[0]).flags):
        return EXAMPLES[0]
    videos = scorer.vocabulary.videos
    words = (term for term in videos if " " not in term and term not in FUNCTION_WORDS)
    return " ".join(nlargest(5, words, key=videos.__getitem__))


def _next_example(current: str) -> None:
    examples = store.examples()
    state.put(
        "caption",
        examples[(examples.index(current) + 1) % len(examples) if current in examples else 0],
    )
    state.forget("word")


def _what_changed(context: Context, scorer: Scorer, now: Explanation) -> None:
    history = st.session_state.setdefault("history", [])
    if history[-1:] != [now.text]:
        history[:] = [*history[-1:], now.text]
    before = scorer.explain(history[0].split("\n"))
    if len(history) < 2 or before.score is None or now.score is None:
        return
    old, new = ([word.term for word in one.words] for one in (before, now))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    edits = [
        (" ".join(old[a:b]), " ".join(new[c:d]))
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal"
    ]
    described = [
        f"“{a}” → “{b}”" if a and b else f"added “{b}”" if b else f"removed “{a}”" for a, b in edits
    ]
    if edits and matcher.ratio() >= 0.5:
        change = ui.figure(now.score - before.score, context.digits, sign=True)
        ui.note(f"Your edit moved the score by {change}: {', '.join(described)}.", tone="verdict")


def _neighbourhood(context: Context, explanation: Explanation) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        ui.section("Most similar training videos")
        if not context.built.has_videos:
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
        ui.topic_mix(context.built, store.topic_model(context.built).mix_of([explanation.text])[0])


def _second_opinion(context: Context, scorer: Scorer, captions: list[str]) -> None:
    others = [run for run in context.built.models(context.target) if run.entry.has("kernel")]
    if (
        scorer.exact
        and others
        and has_extra("neural")
        and state.toggle("Does the black box agree?", "black_box")
    ):
        with st.spinner("Loading the text encoders"):
            other = store.scorer(context.built, others[0]).explain(captions)
        ui.html(render("card", other))
        ui.note(wording.accuracy_sentence(other.model))


def _statistics(context: Context, scorer: Scorer, explanation: Explanation) -> None:
    digits = context.digits + 1
    with st.expander("The statistics behind this score"):
        level = scorer.run.facts["by_captions"][explanation.model.captions - 1]
        ui.say(
            "The baseline is the score before any word counts, which need not be the average. "
            "It and the words' contributions add up to the score exactly."
            if explanation.exact
            else "Contributions come from leaving each word out, and are approximate.",
            *(
                f"On {split} ({figures['n']:,} videos), the 80% prediction interval held "
                f"{figures['coverage']:.0%} of human scores."
                for split, figures in level.items()
            ),
        )
        ui.note(explanation.model.terms_of_use)
        words = [
            (
                ui.Link(w.text, ui.word_url(w.term)),
                w.status,
                ui.figure(w.contribution, digits, True),
            )
            for w in explanation.words
        ]
        phrases = [
            (
                ui.Link(p.term, ui.word_url(p.term)),
                "phrase, already shared between its words",
                ui.figure(p.contribution, digits, True),
            )
            for p in explanation.phrases
        ]
        ui.table(["Term", "Kind", "#Contribution"], words + phrases)
