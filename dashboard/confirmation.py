"""The dialog that asks before anything is removed or replaced.

A page or a callback calls `ask`. `dashboard.app` calls `show` at the end of each rerun, so the
dialog stays open until it is answered or the page is left.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from dashboard import stale_clicks, state, ui

_OPEN = "open question"
Action = Callable[[], object]


@dataclass(frozen=True)
class _Question:
    id: str
    text: str
    yes: str
    on_yes: Action
    on_no: Action | None


def ask(text: str, yes: str, on_yes: Action, on_no: Action | None = None) -> None:
    """Opens the dialog, with `yes` on its button. One of the actions runs once, as a callback.

    The actions must hold all that they act on, so that the answer is to the question as shown.
    """
    earlier = st.session_state.get(_OPEN)
    key = earlier.id if earlier and earlier.text == text else uuid.uuid4().hex
    st.session_state[_OPEN] = _Question(key, text, yes, on_yes, on_no)


def begin() -> None:
    """Drops a question that the user has left by Back or a link."""
    if state.is_arrival():
        st.session_state.pop(_OPEN, None)


def show() -> None:
    """Draws the dialog if a question is open."""
    if _OPEN in st.session_state:
        _dialog()


# The second half of a double click would dismiss it, so only its buttons do.
@st.dialog("Are you sure?", dismissible=False)
def _dialog() -> None:
    question: _Question | None = st.session_state.get(_OPEN)
    if question is None:
        st.rerun()
    ui.say(question.text)
    with st.container(horizontal=True):
        for label, action in (("Keep it", question.on_no), (question.yes, question.on_yes)):
            st.button(label, f"{label} {question.id}", on_click=_answer, args=(question, action))


def _answer(question: _Question, action: Action | None) -> None:
    if stale_clicks.is_first_time("answer", question.id):
        st.session_state.pop(_OPEN, None)
        if action:
            action()
