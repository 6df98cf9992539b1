"""Finds camera terms and transitions, such as "CLOSE-UP" or "CUT TO", at the start of a line.

They are not scored. Some camera terms stand for a scene attribute, and so can lead to advice.
"""

import re
from collections.abc import Iterable
from functools import cache

from core.explain.attributes import attributes
from core.text.tokens import split_list

_TRANSITION = re.compile(
    r"(we )?((smash|match|jump|hard|quick|cross)[- ]?)?(cut|dissolve|fade|wipe|transition|open)s?"
    r"( back| up)? (to black|to white|to|on|in on|in|out)\b[\s:.]*|we see\b[\s:]*",
    re.IGNORECASE,
)
_PLAIN_TRANSITION = re.compile(r"(cut|dissolve|fade)s? to|we ", re.IGNORECASE)
# Those that stand for no attribute.
_CAMERA = (
    "pov|ms|mls|ots|mid|medium|two|low angle|high angle|angle|reverse|pan|tilt|zoom in|zoom out"
    "|zoom|tracking|dolly|push in|pull back|pull out|montage|pack ?shot|end ?frame|end ?card|vfx"
)
_JOINING = re.compile(r"\s*[:,.–—-]\s*|\s+(?:of|on|across|over|along|to|at)\s+|$", re.IGNORECASE)


@cache
def _attribute_of_term() -> dict[str, str]:
    return {term: name for name, one in attributes().items() for term in split_list(one.camera)}


@cache
def _camera_pattern() -> re.Pattern[str]:
    terms = "|".join(map(re.escape, sorted(_attribute_of_term(), key=len, reverse=True)))
    adverbs = "(?:(?:slow|fast|extreme|very|tight|big) )?"
    return re.compile(rf"(?:({terms})|{adverbs}(?:{terms}|{_CAMERA}))( shot)?\b", re.IGNORECASE)


def camera_attributes(unscored: Iterable[str]) -> dict[str, list[str]]:
    """Maps each attribute that a shot's camera terms stand for to its longest term as typed."""
    heads = " ".join(map(leading_camera_term, unscored))
    return {
        _attribute_of_term()[term]: [found[0]]
        for term in sorted(_attribute_of_term(), key=len)
        if (found := re.search(rf"\b{term}\b", heads, re.IGNORECASE))
    }


def leading_camera_term(text: str) -> str:
    """Finds the camera term that starts the text, with the mark or word that joins it to the rest.

    Such a word may also begin a plain sentence, as in "Wide eyes stare" or "Pan of eggs".
    """
    term = _camera_pattern().match(text)
    if not term:
        return ""
    joining = _JOINING.match(text, term.end())
    is_set_apart = joining and re.fullmatch(r"\s*[:–—]\s*|\s+-\s+|", joining[0])
    is_technical = term[0].isupper() or re.search("(?i)close|motion|[- ]mo$|shot", term[0])
    return text[: (joining or term).end()] if is_set_apart or is_technical else ""


def leading_transition(text: str) -> str:
    """Returns the transition that starts the text.

    "Cut to a book" has one, "Open on a desk" none.
    """
    found = _TRANSITION.match(text)
    if not found:
        return ""
    is_set_apart = found[0].isupper() or ":" in found[0] or found[0] == text
    return found[0] if is_set_apart or _PLAIN_TRANSITION.search(found[0]) else ""
