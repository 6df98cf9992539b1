"""Reads a script that is neither a screenplay nor a table. docs/data.md states its rules."""

from collections.abc import Sequence
from dataclasses import replace

from core.storyboard.scripts import labels
from core.storyboard.scripts.defaults import Defaults, defaults_of
from core.storyboard.scripts.labels import (
    FIXED,
    NO_LABEL,
    SCENE_HEADING,
    TITLE,
)
from core.storyboard.scripts.script import Part, Segment
from core.storyboard.scripts.text_lines import Line, label_lines, unwrapped


def read_text_film(lines: Sequence[str]) -> tuple[list[Segment], Defaults]:
    """Returns one film's segments, and whether each of their labels is seen."""
    joined, is_wrapped = unwrapped(lines)
    read = label_lines(joined)
    defaults = defaults_of([part for line in read for part in line.parts])
    if any(line.mark for line in read):
        segments = _by_marks(read, defaults)
    else:
        segments = _by_lines(read, by_paragraph=is_wrapped)
    return segments, defaults | _doubts_in_unseen_shots(segments, defaults)


def _by_marks(lines: list[Line], defaults: Defaults) -> list[Segment]:
    """Splits the lines into segments at their numbers, times and headings.

    A mark starts a shot. With nothing to see since a mark of another kind, they share one.
    """
    segments = [Segment()]
    kinds = set[str]()
    place = list[Part]()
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
            is_listed = line.mark in ("number", "decimal", "letter") and has_text
            segments[-1].is_numbered |= is_listed or line.mark in ("scene", "shot")
        segments[-1].parts += line.parts
    return [segments[0], *(_with_title_as_text(one, defaults) for one in segments[1:])]


def _describing(segment: Segment, defaults: Defaults) -> list[Part]:
    """Returns the parts that may say what is seen, beside a heading."""
    parts = [part for part in segment.parts if part.text and part.label != SCENE_HEADING]
    return [part for part in parts if defaults[part.label] is not False]


def _with_title_as_text(segment: Segment, defaults: Defaults) -> Segment:
    """Returns the segment, with its title as its description if it needs one.

    A shot that has only a title is described by it, unless the script labels what is seen.
    """
    if _describing(segment, defaults) or defaults[NO_LABEL] is False:
        return segment

    def relabelled(part: Part) -> Part:
        is_beside_mark = part.label == TITLE and part.text == part.typed
        return replace(part, label=NO_LABEL) if is_beside_mark else part

    return replace(segment, parts=list(map(relabelled, segment.parts)))


def _by_lines(lines: list[Line], by_paragraph: bool) -> list[Segment]:
    """Splits unmarked lines into segments: one a line, or one a paragraph if they were wrapped."""
    segments: list[Segment] = []
    by_paragraph &= any(line.starts_paragraph for line in lines[1:])
    for line in lines:
        if line.starts_paragraph or not by_paragraph:
            segments.append(Segment())
        segments[-1].parts += line.parts
    return segments


def _doubts_in_unseen_shots(segments: list[Segment], defaults: Defaults) -> Defaults:
    """Returns the labels to ask about in shots that have nothing to see.

    Where a numbered shot lacks the script's visual label, another may stand for it.
    """
    if not any(map(labels.is_visual, defaults)):
        return {}
    lacking = [one for one in segments if one.is_numbered and not _describing(one, defaults)]
    parts = [part for segment in lacking for part in segment.parts if part.label not in FIXED]
    return {
        part.label: None
        for part in parts
        if not (labels.is_unseen(part.label) or labels.is_spoken(part.text))
    }
