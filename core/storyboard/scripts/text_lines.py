"""Gives each line of a script's text its mark and labels, by the lines around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.storyboard.scripts import labels
from core.storyboard.scripts.labels import (
    AFTER_DASH,
    BEFORE_DASH,
    BRACKETS,
    CLOSING,
    FIXED,
    NO_LABEL,
    OPENING,
    TITLE,
)
from core.storyboard.scripts.lines import parts_of, split_place, without_markup
from core.storyboard.scripts.marks import split_heading, split_mark
from core.storyboard.scripts.script import Part

MAX_TITLE_WORDS, MAX_NAME_WORDS = 6, 4
# A shorter line was not wrapped by an editor.
MIN_WRAPPED = 35
SENTENCE_ENDS = tuple('.!?…"”)]')
_DASH = re.compile(r"\s(?:[–—-]+|/+|[=-]>|→)\s")
# What a speaker is told in brackets is short, or in lower case.
_DESCRIPTION_IN_BRACKETS = re.compile(r"[(\[][A-Z]\S*( \S+){3}")


@dataclass(frozen=True)
class Line:
    mark: str
    """The kind of number, time or heading that starts it, if any."""
    parts: list[Part]
    starts_paragraph: bool


def label_lines(lines: Sequence[str]) -> list[Line]:
    """Returns each line that is not empty, with its mark and its labelled parts."""
    read = _with_opening(list(_under_labels(lines)))
    return _split_at_dashes(_with_closing(read))


def unwrapped(lines: Sequence[str]) -> tuple[list[str], bool]:
    """Joins each sentence that runs over a line's end. Also says whether any did."""
    joined: list[str] = []
    for previous, line in pairwise(["", *map(str.strip, lines)]):
        may_wrap = len(previous) >= MIN_WRAPPED or ": " in previous
        is_open = may_wrap and not previous.endswith(SENTENCE_ENDS)
        if is_open and re.match(r"[a-z][^:]*$", line) and not joined[-1][0].islower():
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined, len(joined) < len(lines)


def _under_labels(lines: Sequence[str]) -> Iterator[Line]:
    """Yields the lines, each split into parts under the label that holds for it.

    A label with no text of its own, and a visual one, also hold for the lines under them.
    """
    filled = [
        (without_markup(line), not previous)
        for previous, line in pairwise(["", *lines])
        if without_markup(line)
    ]
    has_paragraphs = any(starts for _, starts in filled[1:])
    under, awaits_text = NO_LABEL, False
    for (line, starts_paragraph), (following, _) in pairwise([*filled, ("", True)]):
        mark, parts = _marked(line, following)
        is_bare = bool(parts) and not parts[-1].text and parts[-1].label != labels.DIRECTION
        is_own = any(part.label not in (NO_LABEL, BRACKETS, *FIXED) for part in parts)
        if mark or is_own or (starts_paragraph and not awaits_text):
            under = NO_LABEL
        if under != NO_LABEL:
            is_visual = labels.is_visual(under)
            parts = parts_of(line, under) if is_visual else [Part(under, line, line)]
        yield Line(mark, parts, starts_paragraph)
        if is_bare or (is_own and labels.is_visual(parts[-1].label) and line[-1] != "]"):
            under, awaits_text = parts[-1].label, is_bare
        elif not line.startswith("("):
            # With no empty lines to end it, a speech is one line long.
            under = under if has_paragraphs or labels.is_visual(under) else NO_LABEL
            awaits_text = False


def _marked(line: str, following: str) -> tuple[str, list[Part]]:
    """Returns the kind of mark that starts the line, and the line's parts."""
    level, text = split_heading(line)
    mark, rest = split_mark(text)
    key = labels.label_key(re.sub(r"\(.*\)", "", rest))
    if labels.is_usual(key) and (level or rest.isupper() or rest.istitle()):
        return mark, [Part(key, "", "")]
    place, rest = split_place(rest)
    if place:
        return mark or "place", [place, *parts_of(rest)]
    mark = mark or (f"heading {level}" if level else "")
    parts = parts_of(rest)
    is_plain = [part.label for part in parts] == [NO_LABEL]
    if mark and (is_plain or level) and _is_title(rest, is_heading=level > 0, mark=mark):
        return mark, [Part(TITLE, rest, rest)]
    if is_plain and not mark and _is_cue(line, following):
        if _DESCRIPTION_IN_BRACKETS.match(following):
            return "section", [Part(TITLE, "", line)]
        return "", [Part(key, "", line)]
    return mark, parts


def _is_title(text: str, is_heading: bool, mark: str) -> bool:
    """Returns whether the words beside a mark name the shot, as in "Scene 2: The Chase"."""
    is_short = 0 < len(text.split()) <= MAX_TITLE_WORDS and not text.endswith(".")
    is_set_apart = text.isupper() or text.istitle() or mark in ("scene", "timed title")
    return is_short and (is_heading or is_set_apart)


def _is_cue(line: str, following: str) -> bool:
    """Returns whether it is a name in capitals above the lines that it labels."""
    name = re.sub(r"\s*\(.*\)$|^Ma?c(?=[A-Z])", "", line)
    is_name = name.isupper() and len(name.split()) <= MAX_NAME_WORDS and name[-1].isalnum()
    if not (is_name and following) or following[0].islower() or following.isupper():
        return False
    mark, parts = _marked(following, "")
    return not mark and all(part.label in (NO_LABEL, BRACKETS, *FIXED) for part in parts)


def _with_opening(lines: list[Line]) -> list[Line]:
    """Relabels what stands above the first shot: as a title, or an opening if it is prose."""
    starts = [at for at, line in enumerate(lines) if line.mark]
    if not starts:
        starts = [at for at, line in enumerate(lines) if at and line.starts_paragraph][:1]
        later = [part.text for line in lines[starts[0] :] for part in line.parts] if starts else []
        if not any(text.endswith(".") for text in later):
            return lines
    above = [part for line in lines[: starts[0]] for part in line.parts]
    is_prose = any(p.label in (NO_LABEL, labels.FRAMED) and p.text.endswith(".") for p in above)
    if is_prose and not any(line.mark for line in lines):
        return lines
    return _relabelled(lines[: starts[0]], OPENING if is_prose else TITLE) + lines[starts[0] :]


def _with_closing(lines: list[Line]) -> list[Line]:
    """Relabels a last paragraph that has no mark and no sentence, below shots that have both."""
    start = max((at for at, line in enumerate(lines) if line.starts_paragraph), default=0)
    body, last = lines[:start], lines[start:]

    def has_sentence(some: list[Line]) -> bool:
        return any(part.text.endswith(".") for line in some for part in line.parts)

    is_apart = any(line.mark for line in body) and not any(line.mark for line in last)
    if not is_apart or has_sentence(last) or not has_sentence(body):
        return lines
    return body + _relabelled(last, CLOSING)


def _relabelled(lines: list[Line], label: str) -> list[Line]:
    """Returns the lines, with this label for their parts that have none."""

    def named(part: Part) -> Part:
        return replace(part, label=label) if part.label == NO_LABEL else part

    return [replace(line, parts=list(map(named, line.parts))) for line in lines]


def _split_at_dashes(lines: list[Line]) -> list[Line]:
    """Gives what follows a dash a label of its own.

    Where most plain lines have a dash, what follows it may be a column of sound or notes.
    """
    plain = [part for line in lines for part in line.parts if part.label == NO_LABEL]
    dashed = sum(bool(_DASH.search(part.text)) for part in plain)
    if dashed < max(2, len(plain) / 2):
        return lines

    def split(part: Part) -> list[Part]:
        if part.label != NO_LABEL or not _DASH.search(part.text):
            return [part]
        before, after = _DASH.split(part.text, maxsplit=1)
        return [Part(BEFORE_DASH, before, before), Part(AFTER_DASH, after, after)]

    return [
        replace(line, parts=[new for part in line.parts for new in split(part)]) for line in lines
    ]
