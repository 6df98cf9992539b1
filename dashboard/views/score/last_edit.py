"""Shows what the last edit did to the score. Keystrokes in quick succession count as one edit."""

import time
from dataclasses import dataclass

import streamlit as st

from core.explain import wording
from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.figures import edits_between

# Seconds without typing that end an edit.
PAUSE = 1.0


@dataclass(frozen=True)
class Typing:
    """One edit so far. The texts have a line for each wording."""

    before: str
    now: str
    time: float
    was_deleting: bool = False

    def then(self, text: str, time: float) -> "Typing":
        """Returns the edit after the boxes changed to `text`: this one, or a new one."""
        start, removed, added = _change(self.now, text)
        in_a_word = start > 0 and (text[start - 1] + added[:1]).isalpha()
        # People stop to think after they delete a word, and in the middle of one.
        resumes = not removed and (self.was_deleting or in_a_word)
        goes_on = resumes or time - self.time < PAUSE
        return Typing(self.before if goes_on else self.now, text, time, not added)


def record(captions: list[str]) -> None:
    """Notes what was typed, from a callback. Links and examples are not edits, and skip this."""
    typing: Typing | None = st.session_state.get("typing")
    if typing:
        st.session_state["typing"] = typing.then("\n".join(captions), time.monotonic())


def sentence(model: Explainer, now: VideoExplanation) -> str:
    """Says what the edit that led to `now` moved. Empty if no edit led there."""
    typing: Typing | None = st.session_state.get("typing")
    if not typing or typing.now != now.text:
        st.session_state["typing"] = Typing(now.text, now.text, time.monotonic())
        return ""
    before = model.explain(typing.before.split("\n"))
    if before.score is None or now.score is None or len(before.captions) != len(now.captions):
        return ""
    edits = edits_between(before, now)
    if not edits:
        return ""
    shown = now.model.format
    moved = round(now.score, shown.digits) - round(before.score, shown.digits)
    described = ", ".join(map(wording.edit_phrase, edits))
    if not moved:
        return f"Your edit left the score as it was: {described}."
    said = f"Your edit moved the score by {shown.amount(moved)}: {described}."
    if model.is_within_wording(before, now):
        said += " Rewording alone often does as much."
    return said


def _change(old: str, new: str) -> tuple[int, str, str]:
    """Returns where two texts start to differ, and what each of them has there."""
    start = _shared_start(old, new)
    shared_end = _shared_start(old[start:][::-1], new[start:][::-1])
    return start, old[start : len(old) - shared_end], new[start : len(new) - shared_end]


def _shared_start(one: str, other: str) -> int:
    length = min(len(one), len(other))
    return next((at for at in range(length) if one[at] != other[at]), length)
