"""Reads a script that is neither a screenplay nor a table. docs/data.md states its rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.storyboard.scripts import labels
from core.storyboard.scripts.labels import BRACKETS, NO_LABEL, OPENING, SCENE_HEADING, TITLE
from core.storyboard.scripts.lines import parts_of, split_place, without_markup
from core.storyboard.scripts.marks import split_heading, split_mark
from core.storyboard.scripts.script import Part, Segment

MOST_TITLE_WORDS, MOST_NAME_WORDS = 6, 4
# A shorter line was not wrapped by an editor.
LEAST_WRAPPED = 35
SENTENCE_ENDS = tuple('.!?…"”)]')
_FIXED = {labels.DIRECTION: False, labels.QUOTES: False, TITLE: False, labels.FRAMED: True}

Defaults = dict[str, bool | None]


@dataclass(frozen=True)
class _Line:
    mark: str
    """The kind of number, time or heading that starts it, if any."""
    parts: list[Part]
    starts_paragraph: bool


def read_text_film(lines: Sequence[str]) -> tuple[list[Segment], Defaults]:
    """One film's segments, and whether each of their labels is seen."""
    joined, is_wrapped = _unwrapped(lines)
    read = _with_opening(list(_labelled(joined)))
    defaults = _defaults([part for line in read for part in line.parts])
    if any(line.mark for line in read):
        segments = _by_marks(read, defaults)
    else:
        segments = _by_lines(read, by_paragraph=is_wrapped)
    return segments, defaults | _doubts_in_unseen_shots(segments, defaults)


def _unwrapped(lines: Sequence[str]) -> tuple[list[str], bool]:
    """Joins each sentence that runs over a line's end. Also says whether any did."""
    joined: list[str] = []
    for previous, line in pairwise(["", *map(str.strip, lines)]):
        is_open = len(previous) >= LEAST_WRAPPED and not previous.endswith(SENTENCE_ENDS)
        if is_open and line[:1].islower() and not joined[-1][0].islower():
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined, len(joined) < len(lines)


def _labelled(lines: list[str]) -> Iterator[_Line]:
    """Each line that is not empty, with its mark and its parts."""
    filled = [
        (without_markup(line), not previous)
        for line, previous in zip(lines, ["", *lines], strict=False)
        if without_markup(line)
    ]
    has_paragraphs = any(starts for _, starts in filled[1:])
    under, awaits_text = NO_LABEL, False
    for (line, starts_paragraph), (following, _) in zip(
        filled, [*filled[1:], ("", True)], strict=False
    ):
        mark, parts = _marked(line, following)
        is_bare = bool(parts) and not parts[-1].text and parts[-1].label != labels.DIRECTION
        is_own = any(part.label not in (NO_LABEL, BRACKETS, *_FIXED) for part in parts)
        if mark or is_own or (starts_paragraph and not awaits_text):
            under = NO_LABEL
        if under != NO_LABEL:
            is_visual = labels.is_visual(under)
            parts = parts_of(line, under) if is_visual else [Part(under, line, line)]
        yield _Line(mark, parts, starts_paragraph)
        if is_bare or (is_own and labels.is_visual(parts[-1].label) and line[-1] != "]"):
            under, awaits_text = parts[-1].label, is_bare
        elif not line.startswith("("):
            # With no empty lines to end it, a speech is one line long.
            under = under if has_paragraphs or labels.is_visual(under) else NO_LABEL
            awaits_text = False


def _marked(line: str, following: str) -> tuple[str, list[Part]]:
    """The kind of mark that starts the line, and the line's parts."""
    level, text = split_heading(line)
    mark, rest = split_mark(text)
    key = labels.label_key(re.sub(r"\(.*\)", "", rest))
    is_usual_label = labels.is_visual(key) or re.fullmatch(
        f"{labels.SOUND}|{labels.LETTERING}", key
    )
    if is_usual_label and (level or rest.isupper() or rest.istitle()):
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
        return "", [Part(key, "", line)]
    return mark, parts


def _is_title(text: str, is_heading: bool, mark: str) -> bool:
    """Whether the words beside a mark name the shot, as in "Scene 2: The Chase"."""
    is_short = 0 < len(text.split()) <= MOST_TITLE_WORDS and not text.endswith(".")
    is_set_apart = text.isupper() or text.istitle() or mark in ("scene", "timed title")
    return is_short and (is_heading or is_set_apart)


def _is_cue(line: str, following: str) -> bool:
    """Whether it is a name in capitals above the lines that it labels."""
    name = re.sub(r"\s*\(.*\)$|^Ma?c(?=[A-Z])", "", line)
    is_name = name.isupper() and len(name.split()) <= MOST_NAME_WORDS and name[-1].isalnum()
    if not (is_name and following) or following[0].islower() or following.isupper():
        return False
    mark, parts = _marked(following, "")
    return not mark and all(part.label in (NO_LABEL, BRACKETS, *_FIXED) for part in parts)


def _with_opening(lines: list[_Line]) -> list[_Line]:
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

    def relabelled(part: Part) -> Part:
        return (
            replace(part, label=OPENING if is_prose else TITLE) if part.label == NO_LABEL else part
        )

    opening = [
        replace(line, parts=list(map(relabelled, line.parts))) for line in lines[: starts[0]]
    ]
    return opening + lines[starts[0] :]


def _defaults(parts: list[Part]) -> Defaults:
    """Whether each label is seen, by its name and by the other labels of the script."""
    texts: dict[str, list[str]] = defaultdict(list, {NO_LABEL: []})
    for part in parts:
        texts[part.label] += [part.text] * bool(part.text)
    has_visual = any(map(labels.is_visual, texts))
    defaults: Defaults = {}
    for label, lines in texts.items():
        if label in _FIXED:
            defaults[label] = _FIXED[label]
        elif labels.is_visual(label) or labels.is_unseen(label):
            defaults[label] = labels.is_visual(label)
        elif has_visual:
            defaults[label] = None if labels.may_be_visual(label) or label == BRACKETS else False
        elif label in (SCENE_HEADING, BRACKETS, NO_LABEL):
            defaults[label] = True
        else:
            defaults[label] = (
                False if label != OPENING and labels.is_speaker(label, lines) else None
            )
    plain, bracketed = texts.get(NO_LABEL), texts.get(BRACKETS)
    if plain and not has_visual:
        is_spoken = any(map(labels.is_spoken, plain))
        if bracketed:
            defaults |= {NO_LABEL: False} if is_spoken else {NO_LABEL: None, BRACKETS: None}
        elif is_spoken:
            defaults[NO_LABEL] = None
    return defaults


def _by_marks(lines: list[_Line], defaults: Defaults) -> list[Segment]:
    """A mark starts a shot. With nothing to see since a mark of another kind, they share one."""
    segments, kinds, place = [Segment()], set[str](), list[Part]()
    for line in lines:
        if line.mark:
            is_empty = not _describing(segments[-1], defaults) and line.mark not in kinds
            if not (kinds and is_empty):
                segments.append(Segment())
                kinds = set()
            if line.mark == "place" or any(part.label == SCENE_HEADING for part in line.parts):
                # A heading on a line of its own also holds for the numbered shots under it.
                is_alone = line.mark == "place" and not kinds
                place = line.parts[:1] if is_alone else []
                segments[-1].parts = [p for p in segments[-1].parts if p.label != SCENE_HEADING]
            elif not kinds:
                segments[-1].parts += place
            kinds.add(line.mark)
            has_text = any(part.text for part in line.parts)  # A number alone may be a page's.
            is_listed = line.mark in ("number", "decimal") and has_text
            segments[-1].is_numbered |= is_listed or line.mark in ("scene", "shot")
        segments[-1].parts += line.parts
    return [segments[0], *(_with_title_as_text(one, defaults) for one in segments[1:])]


def _describing(segment: Segment, defaults: Defaults) -> list[Part]:
    """The parts that may say what is seen, beside a heading."""
    parts = [part for part in segment.parts if part.text and part.label != SCENE_HEADING]
    return [part for part in parts if defaults[part.label] is not False]


def _with_title_as_text(segment: Segment, defaults: Defaults) -> Segment:
    """A shot that has only a title is described by it, unless the script labels what is seen."""
    if _describing(segment, defaults) or defaults[NO_LABEL] is False:
        return segment

    def relabelled(part: Part) -> Part:
        is_beside_mark = part.label == TITLE and part.text == part.typed
        return replace(part, label=NO_LABEL) if is_beside_mark else part

    return replace(segment, parts=list(map(relabelled, segment.parts)))


def _by_lines(lines: list[_Line], by_paragraph: bool) -> list[Segment]:
    """With no marks, each line starts a shot; or each paragraph, if its lines were wrapped."""
    segments: list[Segment] = []
    by_paragraph &= any(line.starts_paragraph for line in lines[1:])
    for line in lines:
        if line.starts_paragraph or not by_paragraph:
            segments.append(Segment())
        segments[-1].parts += line.parts
    return segments


def _doubts_in_unseen_shots(segments: list[Segment], defaults: Defaults) -> Defaults:
    """Where a numbered shot lacks the script's visual label, another may stand for it."""
    if not any(map(labels.is_visual, defaults)):
        return {}
    lacking = [one for one in segments if one.is_numbered and not _describing(one, defaults)]
    parts = [part for segment in lacking for part in segment.parts if part.label not in _FIXED]
    return {
        part.label: None
        for part in parts
        if not (labels.is_unseen(part.label) or labels.is_spoken(part.text))
    }
