"""Splits one line of a script into its labelled parts."""

import re

from core.storyboard.scripts import labels
from core.storyboard.scripts.camera import leading_camera_term, leading_transition
from core.storyboard.scripts.labels import BRACKETS, DIRECTION, FRAMED, NO_LABEL, SOUND, label_key
from core.storyboard.scripts.script import Part
from core.text.tokens import split_words

# Fewer describe nothing in brackets, as in (beat), or beside a quotation, as in "she says".
MIN_WORDS = 3
_NAME = r"[^\W\d_][\w.'’/&-]*(?: [\w.'’/&#-]+){0,3}?"
_LABELLED = re.compile(rf"({_NAME})\s*(?:[(\[][^)\]]*[)\]])?\s*:(?!\d)\s*(.*)")
# "NORA. Hello", "VO - Hello" and "(VO) Hello", but not "DR. OKAFOR waits".
_SET_APART = re.compile(
    rf"((?!MRS\b)[A-Z]{{3,}})\.\s+(\S.*[a-z].*)|((?i:{SOUND}|{labels.LETTERING}))\s+[–—-]\s+(.*)"
    rf"|[(\[]((?i:{SOUND}|videos?|visuals?))[)\]]\s*(.*)"
)
_ASIDE = re.compile(rf"\s*[(\[](?:{SOUND}|supers?)[: ][^)\]]+[)\]]", re.IGNORECASE)
_LATER_LABEL = re.compile(
    rf"\s+\|\s+|(?:(?<=[.!?\"”\])])\s+|\s+/\s+)(?=(?:[A-Z][A-Z. ]+|(?i:{SOUND}|{labels.LETTERING}"
    rf"|visuals?|video))(?: \([^)]*\))?:|\((?i:{SOUND})\))"
)
_BULLET = re.compile(r"^(?:[+–—-]\s+|\[[ x]\]\s+|[^\w\s!-~“‘♪¿¡…–—]+\s*)+")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]|\(([^()]*)\)")
_CUE = r"(MUSIC|SFX|SOUND|END OF) \w|THE END\b"
_SOUND_CUE = re.compile(rf"\b({SOUND}|laughter|applause|silence)\b", re.IGNORECASE)
_QUOTATION = re.compile(r"[\"“][^\"“”]*[,.!?…][\"”]")
_PLACE = re.compile(
    r"(?i:int\.?/ext|ext\.?/int|int|ext|est|i/e)\.\s*|(INT|EXT) "
    r"|(?=[A-Z][A-Z' ]+ [–—-] (?:DAY|NIGHT|MORNING|EVENING|DAWN|DUSK|LATER|CONTINUOUS)$)"
)
# After these, a heading's place or time of day has ended.
_PLACE_END = re.compile(r"(?<=[A-Z]{3})[.:]\s+|$")
_NOT_A_TIME = re.compile(r"(?i)(moments )?later|continuous|same( time)?|cont'?d")


def without_markup(line: str) -> str:
    """Returns the line less its emphasis, its bullet or emoji, and the space around it."""
    plain = re.sub(r"(?<!\w)[*_]+|[*_]+(?!\w)|\*\*", "", line.strip()).strip()
    return _BULLET.sub("", plain)


def split_place(line: str) -> tuple[Part | None, str]:
    """Returns the scene heading that starts the line, if one does, and the rest of the line."""
    prefix = _PLACE.match(line)
    if not prefix:
        return None, line
    place, *rest = _PLACE_END.split(line[prefix.end() :], maxsplit=1)
    return scene_heading(place, prefix[0] + place), "".join(rest)


def scene_heading(place: str, typed: str) -> Part:
    """Returns a heading such as "KITCHEN - NIGHT", which is scored as "Kitchen, night"."""
    pieces = re.split(r"\s+[–—-]+\s+", place.strip(" ."))
    kept = [piece for piece in pieces if not _NOT_A_TIME.fullmatch(piece)]
    return Part(labels.SCENE_HEADING, ", ".join(kept).capitalize(), typed)


def parts_of(line: str, under: str = NO_LABEL) -> list[Part]:
    """Splits a line that stands `under` a label, such as that of its column, into parts.

    A label that has no text after it gives a part with no text.
    """
    asides = [Part(DIRECTION, "", aside.strip()) for aside in _ASIDE.findall(line)]
    pieces = _LATER_LABEL.split(" ".join(_ASIDE.sub("", line).split()))
    return [part for piece in pieces if piece for part in _parts_of_piece(piece, under)] + asides


def _parts_of_piece(text: str, under: str) -> list[Part]:
    """Splits a piece of a line into labelled parts: what is seen, quotations and directions."""
    if not split_words(text) or text.startswith("♪") or _is_cue(text):
        return [Part(DIRECTION, "", text)] if text else []
    if text.startswith(">"):
        return [Part(labels.QUOTES, text.lstrip("> "), text)]
    if bracketed := _BRACKETED.fullmatch(text):
        return _in_brackets((bracketed[1] or bracketed[2] or "").strip(), text, under)
    key, labelled = _split_label(text)
    lead = "" if labels.is_unseen(key) else leading_transition(text) or leading_camera_term(text)
    if lead and not labels.is_visual(key):
        framed = _parts_of_piece(text[len(lead) :].strip(), FRAMED if under == NO_LABEL else under)
        return [Part(DIRECTION, "", lead.strip(" ,:.–—-")), *framed]
    if labels.is_visual(key):
        return _parts_of_piece(labelled, key if under == NO_LABEL else under) or [Part(key, "", "")]
    is_speech = text[: len(key)].isupper() and labels.is_speaker(key, [labelled])
    if key and (under == NO_LABEL or labels.is_unseen(key) or is_speech):
        return [Part(key, labelled, text)]
    place, rest = split_place(text)
    if place:
        return [Part(under, place.text, place.typed), *_parts_of_piece(rest, under)]
    quotes = [Part(labels.QUOTES, quote, quote) for quote in _QUOTATION.findall(text)]
    shown = " ".join(_QUOTATION.sub(" ", text).split())
    if quotes and len(split_words(shown)) < MIN_WORDS:  # All that is left is who speaks.
        return [Part(labels.QUOTES, text, text)]
    return [Part(under, shown, shown)] * bool(split_words(shown)) + quotes


def _split_label(text: str) -> tuple[str, str]:
    """Returns the key of the label that starts the text, or "", and what follows it."""
    found = _LABELLED.fullmatch(text) or _SET_APART.fullmatch(text)
    if not found:
        return "", text
    name, rest = (group for group in found.groups() if group is not None)
    return ("", text) if _PLACE.match(text) else (label_key(name), rest)


def _in_brackets(inner: str, typed: str, under: str) -> list[Part]:
    if _LABELLED.fullmatch(inner):
        return _parts_of_piece(inner, under)
    if _SOUND_CUE.search(inner) or len(inner.split()) < MIN_WORDS:
        return [Part(DIRECTION, "", typed)]
    return _parts_of_piece(inner, BRACKETS if under == NO_LABEL else under)


def _is_cue(text: str) -> bool:
    """Returns whether the text is a cue in capitals, such as MUSIC UP AND UNDER, or THE END."""
    return text.isupper() and ":" not in text and bool(re.match(_CUE, text))
