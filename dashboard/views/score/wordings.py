"""The Score page's text boxes: a video's caption, and other wordings of the same scene."""

from heapq import nlargest
from typing import Any

import streamlit as st

from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.vocabulary import NOT_A_SCENE
from core.render.html import render
from core.render.report import EXAMPLES
from core.text.tokens import split_words
from core.text.wordlists import GRAMMAR_WORDS
from dashboard import controls, state, ui
from dashboard.views.score import last_edit
from dashboard.views.score.compare import MAX_TYPED, split_captions

# Long enough to span the gap between two keystrokes of a quick typist.
PAUSE = "100ms"


def draw_boxes(model: Explainer, first_place: Any, others_place: Any) -> list[str]:
    """Draws the boxes, and returns those of their texts that are not empty."""
    with first_place:
        opening = _opening_caption(model)
        _box("Describe what is seen in the video", state.WORDINGS[0], opening, max_chars=MAX_TYPED)
    # The style sheet shows only the first of the empty boxes.
    with others_place, st.container(key="wordings"):
        for before, key in enumerate(state.WORDINGS[1:], 1):
            label = "Describe it once more, in other words"
            _box(label, key, "", placeholder=_promise(model, before), max_chars=MAX_TYPED // 5)
    return typed()


def typed() -> list[str]:
    """Returns what the boxes hold at this moment. A link may put several lines in one."""
    return [line for key in state.WORDINGS for line in split_captions(controls.typed(key))]


def show_scores(model: Explainer, explanation: VideoExplanation) -> None:
    """Shows the score of each wording beside the combined one."""
    is_scored = explanation.score is not None and NOT_A_SCENE not in explanation.flags
    if len(explanation.captions) > 1 and is_scored:
        alone = list(model.explain_all(explanation.captions))
        ui.html(render("wordings", explanation, alone), "wordings")


def _box(label: str, key: str, default: str, **options: Any) -> None:
    controls.text(label, key, default, on_change=_on_typing, live=PAUSE, **options)


def _on_typing() -> None:
    state.reset("word")
    last_edit.record(typed())


def _promise(model: Explainer, captions: int) -> str:
    """Returns the hint for an additional wording. It names only a gain that was measured."""
    levels = [round(facts.spearman or 0, 2) for facts in model.facts[captions - 1 : captions + 1]]
    if len(levels) < 2 or levels[1] <= levels[0]:
        return "The same scene, as someone else would put it"
    return f"One more wording lifts the rank correlation from {levels[0]:.2f} to {levels[1]:.2f}"


def _opening_caption(model: Explainer) -> str:
    """Returns the example caption, or the model's most common words if that does not suit it.

    It does not suit a model of other text, such as German.
    """
    known = [model.vocabulary.status(word) != "unknown" for word in split_words(EXAMPLES[0])]
    if sum(known) > 0.7 * len(known):
        return EXAMPLES[0]
    videos = model.vocabulary.videos
    words = (term for term in videos if " " not in term and term not in GRAMMAR_WORDS)
    return " ".join(nlargest(5, words, key=videos.__getitem__))
