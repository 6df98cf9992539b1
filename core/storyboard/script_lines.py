"""One line of a script: which part of it is seen, and which is sound, speech or camera."""

import re
from collections.abc import Iterable
from functools import cache

from core.explain.attributes import attributes
from core.text.english import english_kinds
from core.text.people import PEOPLE_WORDS
from core.text.tokens import split_list, split_words

_VISUAL = "video|visuals?|vision|vis|action|picture|image|description|we see"
_SOUND = (
    r"v\.?o\.?|[mf]vo|v/o|voice[- ]?over|narrator|narration|anncr|announcer|sfx|fx|sounds?|audio"
    "|music|song|lyrics|jingle|dialogue|dialog|ambience|mnemonic"
)
_NOTES = (
    "client|title|brand|product|length|duration|notes?|cta|date|draft date|credit|author|agency"
)
_TRANSITION = (
    r"(we )?((smash|match|jump|hard|quick|cross)[- ]?)?(cut|dissolve|fade|wipe|transition|open)s?"
    r"( back| up)? (to black|to white|to|on|in on|in|out)"
)
_PLAIN_MOVE = re.compile(r"(cut|dissolve|fade)s? to|we ", re.IGNORECASE)
_SPOKEN = re.compile(r"^[\"“]|[!?]$|\b(i|i'm|my|you|your|you're|we|let's)\b", re.IGNORECASE)
# Camera terms that stand for no attribute.
_CAMERA = (
    "pov|ms|mls|ots|mid|medium|two|low angle|high angle|angle|reverse|pan|tilt|zoom in|zoom out"
    "|zoom|tracking|dolly|push in|pull back|pull out|montage|pack ?shot|end ?frame|end ?card"
    "|vfx|b-roll"
)
# These may also begin a plain sentence, as in "Wide eyes stare" or "Pan of eggs".
_JOINING = r"(?:\s*[:,.–—-]\s*|\s+(?:of|on|across|over|along|to|at)\s+|$)"
_LABEL = re.compile(r"([^\W\d_][\w .'/&-]{0,24}?)\s*(\([^)]*\))?\s*:(?!\d)\s*(.*)")
# Such as (SFX: pop). A bare (VO) marks the words that follow it.
_INLINE = re.compile(rf"[(\[](?:{_SOUND})[: ][^)\]]+[)\]]", re.IGNORECASE)


@cache
def _camera_terms() -> dict[str, str]:
    """Each term's attribute."""
    return {term: name for name, one in attributes().items() for term in split_list(one.camera)}


@cache
def _camera() -> re.Pattern[str]:
    terms = "|".join(map(re.escape, sorted(_camera_terms(), key=len, reverse=True)))
    adverbs = "(?:(?:slow|fast|extreme|very|tight|big) )?"
    return re.compile(rf"(?:({terms})|{adverbs}(?:{terms}|{_CAMERA}))( shot)?\b", re.IGNORECASE)


def camera_attributes(unscored: Iterable[str]) -> dict[str, list[str]]:
    """The attributes that a shot's camera terms stand for, each with its longest term as typed."""
    heads = " ".join(map(_leading_camera, unscored))
    return {
        _camera_terms()[term]: [found[0]]
        for term in sorted(_camera_terms(), key=len)
        if (found := re.search(rf"\b{term}\b", heads, re.IGNORECASE))
    }


def split_line(line: str) -> tuple[list[str], list[str]]:
    """The parts of a line that are seen, and those that are not."""
    seen, unscored = list[str](), _INLINE.findall(line)
    later_label = rf"(?<=[.!?\"”])\s+(?=(?:[A-Z][A-Z. ]+|(?i:{_SOUND}|super)):|\((?i:{_SOUND})\))"
    first, *later = re.split(later_label, _INLINE.sub(" ", line).strip())
    for part in [first, *later]:
        shown, aside = _split_part(part.strip())
        seen += filter(split_words, [shown])
        unscored += aside
    return seen, unscored


def opens_block(line: str) -> bool:
    """Whether it is a label with nothing after it, such as "VO:", so that its text follows."""
    label = _LABEL.fullmatch(line)
    is_other = re.fullmatch(f"{_VISUAL}|{_TRANSITION}", label[1], re.IGNORECASE) if label else None
    return bool(label and not label[3] and not is_other and not _is_framing(label[1]))


def is_speech(line: str) -> bool:
    """Whether it is labelled as speech, sound or a note."""
    return bool(re.match(rf"[(\[]?({_SOUND})\b", line, re.IGNORECASE)) and not split_line(line)[0]


def is_direction(line: str) -> bool:
    """Whether it is a camera term, a transition or a sound cue, and so no speaker's name."""
    is_cue = re.match(rf"({_TRANSITION}|sfx|music|sound)\b", line, re.IGNORECASE)
    return bool(is_cue or _leading_camera(line))


def _split_part(text: str) -> tuple[str, list[str]]:
    if bracketed := re.fullmatch(r"\[(.*)\]|\((.*)\)", text):
        inner = bracketed[1] or ""
        is_sound = re.search(rf"\b({_SOUND}|laughter|applause|silence)\b", inner, re.IGNORECASE)
        return _split_part(inner) if inner and not is_sound else ("", [text])
    move = re.match(rf"({_TRANSITION})\b[\s:.]*", text, re.IGNORECASE)
    # "Open on the table lies a book" is no transition, and "Cut to a book" is.
    if move and (
        move[1].isupper() or ":" in move[0] or move[0] == text or _PLAIN_MOVE.search(move[1])
    ):
        seen, unscored = _split_part(text[move.end() :])
        return seen, [move[0].strip(), *unscored]
    text = re.sub(r"(?i)^we see ", "", text)
    if term := _leading_camera(text):
        rest = text[len(term) :]
        # What a SUPER says is not what the shot shows.
        if ":" in term and _camera_terms().get(term.strip(": ").lower()) == "lettering":
            return "", [text]
        seen, unscored = _split_part(rest)
        return seen, [term.strip(" ,:.–—-"), *unscored]
    if label := _LABEL.fullmatch(text):
        if re.fullmatch(_VISUAL, label[1], re.IGNORECASE):
            return _split_part(label[3])
        if _is_speaker(label[1], label[2], label[3]):
            return "", [text]
    cue = re.match(rf"\(?({_SOUND})\b\)?( [–—-])?", text, re.IGNORECASE)
    is_cue = cue and (cue[1].isupper() or cue[2] or cue[0].endswith(")"))
    return ("", [text]) if is_cue or text.startswith("♪") else (text, [])


def _leading_camera(text: str) -> str:
    """The camera term that starts the text, with the mark or word that joins it to the rest."""
    if not (term := _camera().match(text)):
        return ""
    joining = re.match(_JOINING, text[term.end() :], re.IGNORECASE)
    is_marked = bool(joining and re.fullmatch(r"\s*[:–—]\s*|\s+-\s+|", joining[0]))
    is_technical = (
        term[0].isupper() or term[2] or re.search("(?i)close|motion|[- ]mo$|shot", term[0])
    )
    if not (is_marked or is_technical):
        return ""
    return text[: term.end() + (joining.end() if joining else 0)]


def _is_framing(name: str) -> bool:
    return bool(_leading_camera(name)) and _camera_terms().get(name.lower()) != "lettering"


def _is_speaker(name: str, aside: str | None, text: str) -> bool:
    """A label such as "Kitchen:" names a place, and what follows it is seen."""
    words = split_words(name)
    if re.match(rf"({_SOUND}|{_NOTES})\b", name, re.IGNORECASE) or name.isupper():
        return True
    is_person = any(word in PEOPLE_WORDS or word not in english_kinds() for word in words)
    return len(words) <= 2 and bool(aside or is_person or _SPOKEN.search(text))
