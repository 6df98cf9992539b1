"""Decides from a script's label, such as "Visual:" or "VO:", whether its text is scored.

A label is "seen" if its text describes the picture. Fixed lists decide that, and further rules
recognise a speaker's name. A `key` is a label as `label_key` returns it.
"""

import re

from core.text.english import WordClass, words_of
from core.text.people import PEOPLE_GROUPS
from core.text.tokens import split_words

# The labels of text that the writer did not label.
NO_LABEL = "none"
SCENE_HEADING = "scene heading"
FRAMED = "after a camera term"
HEADING = "heading"
QUOTES = "quotes"
BESIDE_VISUAL = "beside a visual label"
# Numbers, camera terms, transitions and cues. It is the one label that cannot be made seen.
DIRECTION = "direction"

VISUAL = (
    "videos?|visuals?|vision|vis|action|pictures?|pix|images?|imagery|footage|[ab].?roll"
    "|description|prompt|show|(?:what )?(?:we |you )?see"
)
PLACE = (
    "on ?screen|screen|setting|set|location|place|interior|exterior|scene|frame|cutaway"
    "|background|(?:.* )?shots?"
)
SOUND = (
    r"v\.?o\.?|[mf]vo|v/o|voice[- ]?over|voice|narrator|narration|narr|anncr|announcer|say|sfx|fx"
    "|sounds?|audio|music|song|lyrics|jingle|dialogue|dialog|ambience|mnemonic|sot|sync"
    "|(?:what )?(?:we |you )?hear"
)
ON_SCREEN_TEXT = (
    "supers?|text|on.?screen (?:text|copy|title)|ost|overlay|gfx|graphics?|lower third|chyron"
    "|titles?|subtitles?|captions?|copy|tag ?line|strap ?line|end ?line|slogan|headline|legal"
    "|disclaimer"
)
_NOTES = (
    "client|brand|product$|length|duration|time|timing|timecode|notes?|cta|call to action|date"
    "|draft|credit|author|writer|written by|agency|transition|continued|camera|framing|angle|lens"
    "|shot (?:size|type)|movement|lighting|mood|tone|style|format|spot|project|job|hashtags?"
)
USUAL_COLUMNS = (
    "video visual visuals vision action picture description audio sound vo see say".split()
)
_SPOKEN = re.compile(
    r"^[\"“].*[\"”]$|[!?]$|\b(I|[Mm]y|[Mm]e|[Yy]our?|[Oo]ur|[Ll]et['’]s|[Ww]e['’](re|ll|ve))\b"
)
_OFF_SCREEN = re.compile(r"(?i)[(\[](v\.?/?o|voice.?over|o\.?[sc]|off|cont['’]?d)\b")
_PEOPLE = {word for group in ("sex and age", "family", "roles") for word in PEOPLE_GROUPS[group]}


def label_key(label: str) -> str:
    """Reduces a label for matching: to lower case, with single spaces for all punctuation."""
    return " ".join(re.findall(r"[^\W_]+", label.casefold().replace(".", ""))) or label


def is_visual(key: str) -> bool:
    """Returns whether it is a label of what is seen, or ends in one, as "Main action"."""
    ends_in_visual = re.search(rf"\b({VISUAL})( (direction|cue|content|concept)s?)?$", key)
    return bool(ends_in_visual) and not is_unseen(key)


def is_place(key: str) -> bool:
    """Returns whether it is a label of the setting or the shot, which are seen too."""
    return re.fullmatch(PLACE, key) is not None


def is_unseen(key: str) -> bool:
    """Returns whether it is a label of sound, on-screen text or notes."""
    return bool(re.match(rf"({SOUND}|{_NOTES}|{ON_SCREEN_TEXT})\b", key)) or key.endswith(" vo")


def is_seen(key: str) -> bool:
    """Returns whether text under this label is scored, unless the user says otherwise."""
    return key in (NO_LABEL, SCENE_HEADING, FRAMED) or is_visual(key) or is_place(key)


def is_spoken(text: str) -> bool:
    """Returns whether the text is in the first or second person, exclaims, asks, or is quoted."""
    return _SPOKEN.search(text) is not None


def is_speaker(name: str, text: str) -> bool:
    """Returns whether `name`, as typed before a colon or above `text`, is someone who says it.

    That is so for a person. Any other name must be in capitals, or its text must sound spoken.
    Speech starts with a capital, so before any other text the name must end in the person.
    """
    bare = re.sub(r"[(\[].*", "", name).strip()
    people = _PEOPLE, words_of(WordClass.PERSON), words_of(WordClass.NAME)
    words = split_words(bare)[-1:] if text[:1].islower() else split_words(bare)
    if _OFF_SCREEN.search(name) or any(word in some for word in words for some in people):
        return True
    is_numbered, describes = re.search(r" (\w|\d+)$", bare), re.match(r"(?i:an?|the) |[a-z]", text)
    return not is_numbered and (is_spoken(text) or (bare.isupper() and not describes))
