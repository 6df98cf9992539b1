"""A second description of the same scene, which makes the score less a matter of wording."""

import streamlit as st

from core.explain.explanation import Explanation
from core.models.text_model import TextModel
from dashboard import state, ui
from dashboard.views.score.compare import MOST_TYPED


def show(model: TextModel, explanation: Explanation, digits: int) -> None:
    """Invites another wording, and sets the score of each beside the combined one."""
    if len(explanation.captions) > 1:
        alone = model.explain_all(explanation.captions)
        rows = [(one.text, ui.figure(one.score, digits), _accuracy(one)) for one in alone]
        together = f"All {len(rows)} together", ui.figure(explanation.score, digits)
        ui.table(
            ["Wording", "#Score", "#Accuracy (rank correlation)"],
            [*rows, (*together, _accuracy(explanation))],
        )
    st.text_input(
        "Describe it once more, in other words",
        key="another_wording",
        on_change=_add,
        placeholder=_promise(model, len(explanation.captions)),
        max_chars=MOST_TYPED // 5,
    )


def _accuracy(explanation: Explanation) -> str:
    return ui.figure(explanation.model.spearman, 2)


def _promise(model: TextModel, captions: int) -> str:
    """Only a gain that was measured is named."""
    levels = [round(facts.spearman or 0, 2) for facts in model.facts[captions - 1 : captions + 1]]
    if len(levels) < 2 or levels[1] <= levels[0]:
        return "The same scene, as someone else would put it"
    return f"One more wording lifts the accuracy from {levels[0]:.2f} to {levels[1]:.2f}"


def _add() -> None:
    if wording := st.session_state["another_wording"].strip():
        state.put("caption", f"{st.session_state['caption'].strip()}\n{wording}")
    state.put("another_wording", "")
