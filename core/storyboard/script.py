"""From a script's text to its shots. A heading or a number starts one; with none, a line does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from core.storyboard.script_lines import is_direction, is_speech, opens_block, split_line
from core.storyboard.shot import Shot

_SPAN = r"[(\[]?\d{0,2}:?\d{1,2}s?\s?[–—-]\s?(\d{0,2}:\d\d|\d{1,2}s)[)\]]?"  # Such as 0:03-0:06
_NUMBER = re.compile(
    r"((scene|shot|frame|panel|slide|sc\.?)\s*#?\d+[a-z]?\b|#\d+\b"
    rf"|{_SPAN}|\d{{1,3}}[a-z]?(?=[.):](\s|$)|\s+[–—-]\s|\s+(INT|EXT)\b))"
    rf"[\s.):–—-]*({_SPAN}[\s:–—-]*)?",
    re.IGNORECASE,
)
_HEADING = re.compile(r"((?i:int\.?/ext|ext\.?/int|int|ext|est|i/e)\.|INT |EXT |\.(?=[A-Z]))\s*")
# After these, a heading's place or time of day has ended.
_HEADING_END = re.compile(r"(?<=[A-Z]{3})[.:]\s+|$")
_NOT_A_TIME = re.compile(r"(?i)(moments )?later|continuous|same( time)?|cont'?d")
MOST_NAME_WORDS = 3


@dataclass
class Lines:
    """One shot of a script."""

    seen: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)

    def shot(self) -> Shot:
        """All that is seen is one description."""
        ends = ("." * (line[-1] not in ".!?…,;") for line in self.seen[:-1])
        text = " ".join([*map("".join, zip(self.seen, ends, strict=False)), *self.seen[-1:]])
        return Shot((text,) if text else (), unscored=tuple(self.unscored))


@dataclass(frozen=True)
class _Line:
    kind: Literal["number", "heading", "text"]
    seen: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)


def split_script(text: str) -> list[Lines]:
    """Its shots. What stands before the first of them, such as a title, is unscored."""
    lines = list(_lines(text))
    has_marks = any(line.kind != "text" for line in lines)
    shots, before, place = list[Lines](), list[str](), list[str]()
    has_own_text, last_mark = False, ""
    for line in lines:
        # A number and a heading with nothing seen between them start one shot together.
        starts = line.kind != "text" and (has_own_text or last_mark in ("", line.kind))
        if line.kind == "heading":
            # A heading of its own also holds for the numbered shots under it.
            place = line.seen if starts else []
        if starts:
            shots.append(Lines(list(place)))
            has_own_text = False
        elif line.kind == "heading":
            shots[-1].seen = list(line.seen)
        elif line.seen and not has_marks:
            shots.append(Lines())
        last_mark = last_mark if line.kind == "text" else line.kind
        if not shots:
            before += [*line.seen, *line.unscored]
        elif line.kind == "text":
            shots[-1].seen += line.seen
            shots[-1].unscored += line.unscored
            has_own_text |= bool(line.seen)
    shots = shots or [Lines()] * bool(before)
    for first in shots[:1]:
        first.unscored[:0] = before
    return shots


def _lines(text: str) -> Iterator[_Line]:
    plain = re.sub(r"/\*.*?\*/|\[\[.*?\]\]", "", text, flags=re.DOTALL)  # Fountain's notes
    paragraphs = [part.splitlines() for part in re.split(r"\n\s*\n", plain.strip())]
    # With no empty lines to end it, a speech is one line long.
    longest_speech = len(plain) if len(paragraphs) > 1 else 1
    # Where what is seen stands in brackets, a speech goes on until the next of them.
    is_bracketed = any(split_line(line)[0] for line in re.findall(r"(?m)^\[.*\]$", plain))
    for paragraph in paragraphs:
        speech_left, lines = 0, list(filter(None, map(_without_markup, paragraph)))
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            marks, rest = _marks(line)
            seen, unscored = split_line(rest)
            is_plain = not marks and seen == [line]
            if speech_left and (is_plain or line.startswith("(")):
                speech_left, seen, unscored = speech_left - is_plain, [], [line]
            elif opens_block(rest) or (
                not marks and _is_name(line) and not _is_name(following) and following
            ):
                speech_left, seen, unscored = longest_speech, [], [rest]
            elif is_speech(line) and is_bracketed:
                speech_left = len(lines)
            else:
                is_wrapped = following[:1].islower() and line[-1] not in '.!?…"”)]'
                speech_left = int(is_speech(line) and is_wrapped)
            yield from marks
            yield _Line("text", seen, unscored)


def _without_markup(line: str) -> str:
    """Emphasis, bullets, and the marks by which Fountain forces a transition or a speaker."""
    line = re.sub(r"(?<!\w)[*_]+|[*_]+(?!\w)|\s#\w+#$", "", line.strip()).strip()
    if re.match(r"[>~=]|#+\s(?!(?i:scene|shot))", line):
        return f"({line.strip('<>~=# ')})"
    return line[1:].upper() if line.startswith("@") else re.sub(r"^(!|[•-]\s+|#+\s+)", "", line)


def _marks(line: str) -> tuple[list[_Line], str]:
    """The shot number and the scene heading that start a line, and the rest of it."""
    marks = []
    if number := _NUMBER.match(line):
        marks, line = [_Line("number")], line[number.end() :]
    if heading := _HEADING.match(line):
        place, *rest = _HEADING_END.split(line[heading.end() :], maxsplit=1)
        parts = [
            p for p in re.split(r"\s+[–—-]+\s+", place.rstrip(".")) if not _NOT_A_TIME.fullmatch(p)
        ]
        marks.append(_Line("heading", list(filter(None, [", ".join(parts).capitalize()]))))
        line = "".join(rest)
    return marks, line


def _is_name(line: str) -> bool:
    """A speaker's name stands alone in capitals, perhaps with (V.O.) after it."""
    name = re.sub(r"\s*\(.*\)|\s*\^$", "", line)
    is_short = len(name.split()) <= MOST_NAME_WORDS and name[-1:].isalnum()
    return name.isupper() and is_short and ":" not in name and not is_direction(name)
