"""The usual labels of scripts, and what makes an unknown label a speaker's."""

import re
from collections.abc import Sequence

from core.text.english import english_kinds
from core.text.people import PEOPLE_WORDS
from core.text.tokens import split_words

# The labels of lines that the writer did not label.
NO_LABEL = "none"
SCENE_HEADING = "scene heading"
TITLE = "title"
OPENING = "opening"
BRACKETS = "brackets"
QUOTES = "quotes"
FRAMED = "after a camera term"
DIRECTION = "direction"
"""Camera terms, transitions and short cues. It is the one label that cannot be seen."""

_VISUAL = (
    "videos?|visuals?|vision|vis|action|pictures?|images?|imagery|footage|b roll|broll|description"
    "|(what )?(we|you) see|(visual|video|shot|scene|image|frame) (description|direction|prompt)s?"
)
SOUND = (
    r"v\.?o\.?|[mf]vo|v/o|voice[- ]?over|voice|narrator|narration|anncr|announcer|sfx|fx|sounds?"
    "|audio|music|song|lyrics|jingle|dialogue|dialog|ambience|mnemonic|sot|sync|(what )?we hear"
)
LETTERING = (
    "supers?|text|on ?screen (text|copy|title)|ost|overlay|gfx|graphics?|lower third|chyron|titles?"
    "|subtitles?|captions?|copy|tag ?line|strap ?line|end ?line|slogan|headline|legal|disclaimer"
)
_NOTES = (
    "client|brand|product$|length|duration|time|timing|timecode|notes?|cta|call to action|date"
    "|draft|credit|author|writer|written by|agency|transition|continued|camera|framing|angle|lens"
    "|shot (size|type)|movement|lighting|mood|tone|style|music|format|spot|project|job|hashtags?"
)
# These may name the picture, even in a script that has a visual label.
_MAY_BE_VISUAL = (
    "on ?screen|screen|setting|set|location|place|interior|exterior|scene|shot|frame|insert"
    "|cutaway|animation|background|.* shots?"
)
USUAL_COLUMNS = "video visual visuals vision action picture description audio sound vo".split()
_SPOKEN = re.compile(
    r"^[\"“].*[\"”]$|\s\S+[!?]$|\b(I|[Mm]y|[Mm]e|[Yy]our?|[Ll]et['’]s|[Ww]e['’](re|ll|ve))\b"
)


def label_key(label: str) -> str:
    """A label reduced for matching: in lower case, with single spaces for all punctuation."""
    return " ".join(re.findall(r"[^\W_]+", label.casefold().replace(".", ""))) or label


def is_visual(key: str) -> bool:
    """Whether it is a usual label of what is seen, or several joined as in "Visual / Action"."""
    return re.fullmatch(f"({_VISUAL})( (and |or )?({_VISUAL}|{_MAY_BE_VISUAL}))*", key) is not None


def is_lettering(key: str) -> bool:
    """Whether it is a usual label of words on the screen."""
    return re.match(rf"({LETTERING})\b", key) is not None


def is_unseen(key: str) -> bool:
    """Whether it is a usual label of sound, lettering or notes."""
    is_usual = re.match(rf"({SOUND}|{_NOTES}|{LETTERING})\b", key) or key.endswith(" vo")
    return bool(is_usual) and not is_visual(key)


def may_be_visual(key: str) -> bool:
    """Whether it is a label that some writers use for the picture, and others do not."""
    return re.fullmatch(_MAY_BE_VISUAL, key) is not None


def is_spoken(text: str) -> bool:
    """Whether the text is in the first or second person, exclaims, asks, or is all a quotation."""
    return _SPOKEN.search(text) is not None


def is_speaker(key: str, texts: Sequence[str]) -> bool:
    """Whether a label names a person who says these texts."""
    words = split_words(key)
    if may_be_visual(key) or any(text[:1].islower() for text in texts):
        return False
    is_person = any(word in PEOPLE_WORDS or word not in english_kinds() for word in words)
    return is_person or any(is_spoken(text) or text.endswith(("!", "?")) for text in texts)
