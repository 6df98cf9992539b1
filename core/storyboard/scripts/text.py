"""Reads a script that is neither a screenplay nor a table.

1. A scene heading, a number or a time starts a shot. With none of those, each line does, or each
   paragraph if its lines wrap.
2. A label of sound, on-screen text or notes, or a speaker, makes its line unscored. On a line by
   itself, it does so for the lines below it.
3. In a shot with a visual label, lines with no label are unscored.
4. Everything else is taken to describe the picture, and is scored.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.storyboard.scripts import labels
from core.storyboard.scripts.labels import DIRECTION, HEADING, NO_LABEL, label_key
from core.storyboard.scripts.lines import is_scene_heading, parts_of, without_markup
from core.storyboard.scripts.script import Part, Script, Segment, direction

# A shorter line was not wrapped by an editor.
MIN_WRAPPED = 35
MAX_NAME_WORDS = 4
_CLOCK = r"\d{0,2}(?::\d\d){1,3}(?:\.\d+)?"
_SECONDS = r"\d{1,3}\s?(?:s|secs?|seconds?)"
_TIME = (
    rf"[(\[]?(?:(?:{_CLOCK}|\d{{1,3}}s?)\s?(?:[–—-]|to)\s?(?:{_CLOCK}|{_SECONDS})|{_CLOCK})"
    r"(?!\w|\s?[ap]\.?m)[)\]]?"
)
_NUMBER = r"\s*#?(?:[\d.]*\d[a-z]?|one|two|three|four|five|six|seven|eight|nine|ten)\b"
_MARK = re.compile(
    rf"(?i)\[?(?:(?P<shot>(?:shot|frame|panel|slide|clip):?{_NUMBER})|(?P<scene>scene{_NUMBER})"
    rf"|(?P<time>{_TIME}|[a-z][a-z ]{{0,24}}(?=\(){_TIME}(?=\s*(?::|$)))"
    r"|(?P<number>#\d+\b|\d+\.\d+(?=[.:)]?\s)|\(?[a-z](?=\)\s)"
    r"|\(?\d+[a-z]?(?=[.):](?:\s|$)|\s[–—-]\s|\s(?:INT|EXT|CONTINUED)\b|$)))"
    rf"[\s.):|–—-]*(?:(?:{_TIME}|\({_SECONDS}\))[\s.):|–—-]*)?\]?"
)


@dataclass(frozen=True)
class _Line:
    """A line that is not empty.

    Attributes:
        mark: The kind of number, time or heading that starts it, if any.
        parts: Its labelled parts.
        starts_paragraph: Whether an empty line stands above it.
    """

    mark: str
    parts: list[Part]
    starts_paragraph: bool


def read_text_script(typed: Sequence[str], source: str, name: str) -> Script:
    """Reads one film from lines of text. Messages call it `source`."""
    plain = [without_markup(line) for line in typed]
    joined = _unwrapped(plain)
    lines = list(_labelled(joined))
    marks = [line.mark for line in lines if line.mark]
    has_marks = bool(marks) and marks != [HEADING]
    by_paragraph = len(joined) < len(plain) and any(one.starts_paragraph for one in lines[1:])
    segments = [_by_visual_label(one) for one in _segments(lines, has_marks, by_paragraph)]
    script = Script.of({name: segments}, source)
    unlabelled = [[Part(NO_LABEL, line, line)] for line in plain if line]
    return replace(script, is_plain_list=[one.parts for one in segments] == unlabelled)


def _unwrapped(lines: Sequence[str]) -> list[str]:
    """Joins each sentence that runs over the end of a line."""
    joined: list[str] = []
    for previous, line in pairwise(["", *lines]):
        may_wrap = len(previous) >= MIN_WRAPPED or ": " in previous
        is_open = may_wrap and not previous.endswith(tuple('.!?…"”)]'))
        if is_open and re.match(r"[a-z][^:]*$", line) and not joined[-1][0].islower():
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def _labelled(lines: Sequence[str]) -> Iterator[_Line]:
    """Yields the lines. A label with no text, or a visual one, also holds for those below it."""
    filled = [(line, not previous) for previous, line in pairwise(["", *lines]) if line]
    has_paragraphs = any(starts for _, starts in filled[1:])
    under, awaits_text = NO_LABEL, False
    for (line, starts_paragraph), (following, _) in pairwise([*filled, ("", True)]):
        mark, parts = _marked(line, following)
        own = [one for one in parts if one.label not in (NO_LABEL, DIRECTION, labels.QUOTES)]
        if mark or own or (starts_paragraph and not awaits_text):
            under = NO_LABEL
        if under != NO_LABEL:
            parts = parts_of(line, under) if labels.is_seen(under) else [Part(under, line, line)]
        yield _Line(mark, parts, starts_paragraph)
        if own and (not own[-1].text or (labels.is_visual(own[-1].label) and line[-1] != "]")):
            under, awaits_text = own[-1].label, not own[-1].text
        elif not line.startswith("("):
            # With no empty lines to end it, a speech is one line long.
            under = under if has_paragraphs or labels.is_seen(under) else NO_LABEL
            awaits_text = False


def _marked(line: str, following: str) -> tuple[str, list[Part]]:
    """Returns the kind of mark that starts the line, and the line's parts."""
    text = re.sub(r"^#{1,6}\s+", "", line)
    if _is_label_alone(text, following):
        return "", [Part(label_key(re.sub(r"\(.*", "", text)), "", text, prefix=text)]
    if mark := _MARK.match(text):
        return mark.lastgroup or "", [direction(mark[0].strip()), *parts_of(text[mark.end() :])]
    if is_scene_heading(text):
        return "place", parts_of(text)
    return (HEADING, [Part(HEADING, text, text)]) if text != line else ("", parts_of(text))


def _is_label_alone(text: str, following: str) -> bool:
    """Returns whether the line is only a listed label, or a speaker's name in capitals."""
    name = re.sub(r"\s*\(.*\)$|^Mc", "", text)
    listed = f"(?i)({labels.VISUAL}|{labels.SOUND}|{labels.ON_SCREEN_TEXT}):?"
    if re.fullmatch(listed, name):
        return True
    if not (name.isupper() and name[-1].isalnum() and len(name.split()) <= MAX_NAME_WORDS):
        return False
    if _MARK.match(text) or parts_of(name) != [Part(NO_LABEL, name, name)]:
        return False
    is_sentence = following and not (following.isupper() or following[0].islower())
    return bool(is_sentence) and not _MARK.match(following) and labels.is_speaker(text, following)


def _segments(lines: list[_Line], has_marks: bool, by_paragraph: bool) -> list[Segment]:
    """Splits the lines into shots. Marks of different kinds in a row start one shot together."""
    segments: list[Segment] = []
    kinds = set[str]()
    for above, line in pairwise([_Line("", [], True), *lines]):
        if has_marks and line.mark:
            is_full = bool(kinds) and above.mark != "scene" and _describes(segments[-1])
            is_new = not kinds or line.mark in kinds or is_full
            kinds = {line.mark} if is_new else kinds | {line.mark}
        else:
            is_new = not kinds and (line.starts_paragraph or not by_paragraph)
        if is_new:
            segments.append(Segment())
        segments[-1].parts += line.parts
        segments[-1].is_numbered |= line.mark in ("shot", "scene")
    return segments


def _describes(segment: Segment) -> bool:
    """Returns whether something is seen in it, other than a scene heading."""
    return any(labels.is_seen(p.label) and p.text and not p.is_heading for p in segment.parts)


def _by_visual_label(segment: Segment) -> Segment:
    """Makes a shot's lines with no label unscored, if it has a visual label."""
    if not any(labels.is_visual(part.label) and part.text for part in segment.parts):
        return segment
    parts = [
        replace(part, label=labels.BESIDE_VISUAL) if part.label == NO_LABEL else part
        for part in segment.parts
    ]
    return replace(segment, parts=parts)
