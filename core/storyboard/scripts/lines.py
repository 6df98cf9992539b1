"""Splits one line of a script into its labelled parts.

Speech, sound cues, quotations and camera terms are set apart from the text that describes the
picture. A scene heading is reworded as a plain place and time, so that it can be scored.
"""

import re
from dataclasses import replace

from core.storyboard.scripts import labels
from core.storyboard.scripts.camera import leading_camera_term, leading_transition
from core.storyboard.scripts.labels import FRAMED, NO_LABEL, ON_SCREEN_TEXT, SOUND, label_key
from core.storyboard.scripts.script import Part, direction
from core.text.tokens import split_words

# Beside a quotation, fewer words only say who speaks.
MIN_WORDS = 3
_LISTED = rf"(?i:{SOUND}|{ON_SCREEN_TEXT}|visuals?|video)"
_NAME = r"[^\W\d_][\w.'’/&-]*(?: [\w.'’/&#-]+){0,3}?(?:\s*[(\[][^)\]]*[)\]])?"
# "Nora (softly): Hello", "NORA. Hello", "VO - Hello" and "(VO) Hello"
_LABELLED = re.compile(
    rf"({_NAME})\s*:(?!\d)\s*|((?!MRS)[A-Z]{{3,}})\.\s+(?=.*[a-z])|({_LISTED})\s+[–—-]\s+"
    rf"|[(\[]({_LISTED})[)\]]:?\s*"
)
# A further label may follow the end of a sentence, a bar or a slash.
_BEFORE_LABEL = re.compile(
    rf"\s+\|\s+|(?:(?<=[.!?\"”\])])\s+|\s+/\s+)"
    rf"(?=(?:[A-Z][A-Z. ]+|{_LISTED})(?: \([^)]*\))?:|\({_LISTED}\))"
)
# Struck text, and brackets that hold a word for sound.
_ASIDE = re.compile(
    rf"(~~.*?~~|[(\[](?!{_LISTED}[)\]]\s*\w)(?=[^)\]]*\b(?i:{SOUND}|supers?|laughter|applause)\b)"
    rf"[^)\]]*[)\]](?!\s*:))"
)
_SOUND_SIGNS = "♪♫🎵🎶🔊🗣🎙"
_QUOTATION = re.compile(rf"([\"“][^\"“”]*[,.!?…][\"”]|^[\"“].*[\"”]$|^[>~{_SOUND_SIGNS}].*)")
_BULLET = re.compile(rf"^(?:[+–—-]\s+|\[[ x]\]\s+|[^\w\s!-~“‘{_SOUND_SIGNS}¿¡…–—]+\s*)+")
_SCENE_HEADING = re.compile(
    r"(?:(?i:int\.?/ext|ext\.?/int|int|ext|est|i/e)\.\s*|(?:INT|EXT) "
    r"|(?=[A-Z][A-Z' ]+ [–—-] (?:DAY|NIGHT|MORNING|EVENING|DAWN|DUSK|LATER|CONTINUOUS)$))"
    r"(.*?)(?:(?<=[A-Z]{3})[.:]\s+|\s+\d+[A-Z]?$|$)"
)
_NOT_A_TIME = re.compile(r"(?i)(moments )?later|continuous|same( time)?|cont'?d")


def without_markup(line: str) -> str:
    """Returns the line less its emphasis, its bullet or emoji, and extra spaces."""
    plain = re.sub(r"(?<!\w)[*_]+|[*_]+(?!\w)", "", line)
    return _BULLET.sub("", " ".join(plain.split()))


def is_scene_heading(line: str) -> bool:
    """Returns whether the line starts like "INT. KITCHEN - NIGHT"."""
    return _SCENE_HEADING.match(line) is not None


def scene_heading(typed: str, label: str = labels.SCENE_HEADING) -> Part:
    """Returns a heading such as "INT. KITCHEN - NIGHT", which is scored as "Kitchen, night"."""
    found = _SCENE_HEADING.fullmatch(typed)
    pieces = re.split(r"\s+[–—-]+\s+", (found[1] if found else typed).strip(" ."))
    kept = [piece for piece in pieces if not _NOT_A_TIME.fullmatch(piece)]
    typed = typed.strip()
    return Part(label, ", ".join(kept).capitalize(), typed, prefix=typed, is_heading=True)


def parts_of(line: str, under: str = NO_LABEL) -> list[Part]:
    """Splits a line that stands `under` a label, such as that of its column, into parts.

    Struck text and sound cues in brackets become unscored parts, which come last.
    """
    pieces = _BEFORE_LABEL.split(" ".join(_ASIDE.sub("", line).split()))
    parts = [part for piece in pieces for part in _parts_of_piece(piece, under)]
    return parts + [direction(aside.strip("~ ")) for aside in _ASIDE.findall(line)]


def _parts_of_piece(text: str, under: str) -> list[Part]:
    """Takes any heading, label or camera term off the start of the text, and then reads on."""
    if not split_words(text):
        return []
    if heading := _SCENE_HEADING.match(text):
        place = scene_heading(heading[0], labels.SCENE_HEADING if under == NO_LABEL else under)
        return [place, *_parts_of_piece(text[heading.end() :], under)]
    label = _LABELLED.match(text)
    name, rest = (label[label.lastindex or 0], text[label.end() :]) if label else ("", text)
    key = label_key(re.sub(r"[(\[].*", "", name))
    camera = leading_transition(text) or leading_camera_term(text)
    if labels.is_unseen(key):
        return [Part(key, rest, text)]
    if camera and not labels.is_visual(key):
        framed = _parts_of_piece(
            text[len(camera) :].strip(), FRAMED if under == NO_LABEL else under
        )
        return [direction(camera.strip(" ,:.–—-")), *framed]
    if label and (labels.is_visual(key) or labels.is_place(key)):
        key = key if under == NO_LABEL else under
        return [Part(key, "", label[0].strip(), label[0].strip()), *_parts_of_piece(rest, key)]
    if label and labels.is_speaker(name, rest):
        return [Part(key, rest, text)]
    if inner := re.fullmatch(r"\[([^\[\]]*)\]|\(([^()]*)\)", text):
        parts = _parts_of_piece(inner[inner.lastindex or 0].strip(), under)
        return [replace(part, is_aside=text[0] == "(") for part in parts]
    if text.isupper() and re.match(rf"(?i)({SOUND}|the end|continued)\b", text):
        return [direction(text)]
    quotes = [Part(labels.QUOTES, quote, quote) for quote in _QUOTATION.findall(text)]
    shown = " ".join(_QUOTATION.sub(" ", text).split())
    if quotes and len(split_words(shown)) < MIN_WORDS:
        return [Part(labels.QUOTES, text, text)]
    return [Part(under, shown, shown, is_aside=bool(quotes)), *quotes]
