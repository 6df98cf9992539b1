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
OPENING, CLOSING = "opening", "closing"
BRACKETS = "brackets"
QUOTES = "quotes"
BEFORE_DASH, AFTER_DASH = "before a dash", "after a dash"
FRAMED = "after a camera term"
DIRECTION = "direction"
"""Camera terms, transitions and short cues. It is the one label that cannot be seen."""
# Whether each is seen, whatever else the script holds.
FIXED = {DIRECTION: False, QUOTES: False, TITLE: False, FRAMED: True}

_VISUAL = (
    "videos?|visuals?|vision|vis|action|pictures?|pix|images?|imagery|footage|b roll|broll"
    "|description|prompt|show|(what )?(we |you )?see"
)
SOUND = (
    r"v\.?o\.?|[mf]vo|v/o|voice[- ]?over|voice|narrator|narration|narr|anncr|announcer|say|sfx|fx"
    "|sounds?|audio|music|song|lyrics|jingle|dialogue|dialog|ambience|mnemonic|sot|sync"
    "|(?:what )?(?:we |you )?hear"
)
LETTERING = (
    "supers?|text|on ?screen (?:text|copy|title)|ost|overlay|gfx|graphics?|lower third|chyron"
    "|titles?|subtitles?|captions?|copy|tag ?line|strap ?line|end ?line|slogan|headline|legal"
    "|disclaimer"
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
USUAL_COLUMNS = (
    "video visual visuals vision action picture description audio sound vo see say".split()
)
_SPOKEN = re.compile(
    r"^[\"“].*[\"”]$|\s\S+[!?]$|\b(I|[Mm]y|[Mm]e|[Yy]our?|[Ll]et['’]s|[Ww]e['’](re|ll|ve))\b"
)


def label_key(label: str) -> str:
    """Reduces a label for matching: to lower case, with single spaces for all punctuation."""
    return " ".join(re.findall(r"[^\W_]+", label.casefold().replace(".", ""))) or label


def is_usual(key: str) -> bool:
    """Returns whether it is exactly a usual label of picture, sound or lettering."""
    return re.fullmatch(f"{_VISUAL}|{SOUND}|{LETTERING}", key) is not None


def is_visual(key: str) -> bool:
    """Returns whether it is a usual label of what is seen, or ends in one, as "Main action"."""
    ends_in_visual = re.search(rf"\b({_VISUAL})( (direction|cue|content|concept)s?)?$", key)
    return bool(ends_in_visual) and not is_unseen(key)


def is_lettering(key: str) -> bool:
    """Returns whether it is a usual label of words on the screen."""
    return re.match(rf"({LETTERING})\b", key) is not None


def is_unseen(key: str) -> bool:
    """Returns whether it is a usual label of sound, lettering or notes."""
    return bool(re.match(rf"({SOUND}|{_NOTES}|{LETTERING})\b", key)) or key.endswith(" vo")


def may_be_visual(key: str) -> bool:
    """Returns whether it is a label that some writers use for the picture, and others do not."""
    return re.fullmatch(_MAY_BE_VISUAL, key) is not None


def is_spoken(text: str) -> bool:
    """Returns whether the text is in the first or second person, exclaims, asks, or is quoted."""
    return _SPOKEN.search(text) is not None


def is_speaker(key: str, texts: Sequence[str]) -> bool:
    """Returns whether a label names a person who says these texts."""
    words = split_words(key)
    if may_be_visual(key) or any(text[:1].islower() for text in texts):
        return False
    is_person = any(word in PEOPLE_WORDS or word not in english_kinds() for word in words)
    describes = all(re.match(r"(?i)(an?|the) ", text) for text in texts)
    return (is_person and not describes) or any(
        is_spoken(text) or text.endswith(("!", "?")) for text in texts
    )
