"""Reads a screenplay in Fountain or Final Draft format, and makes a shot of each scene.

Scene headings, action and shot descriptions are scored. Dialogue and all else is kept as unscored
text. Before the first scene heading, each paragraph of action is a shot.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any
from xml.etree import ElementTree

from screenplain import types
from screenplain.parsers import fountain

from core.errors import UserError
from core.storyboard.scripts.labels import SCENE_HEADING, label_key
from core.storyboard.scripts.lines import parts_of, scene_heading, without_markup
from core.storyboard.scripts.script import Part, Script, Segment, direction

ACTION, DIALOGUE = "action", "dialogue"
SEEN_TYPES = (SCENE_HEADING, ACTION, "shot")
# A paragraph's type, and its text.
Paragraph = tuple[str, str]
# Text that is commented out, notes and synopses. The parser would drop them.
_COMMENT = re.compile(r"/\*[\s\S]*?\*/|\[\[[\s\S]*?\]\]|^=(?!=).*\n?", re.MULTILINE)


def read_fountain(text: str, source: str, name: str) -> Script:
    """Reads a Fountain screenplay. Messages call it `source`, and a film with no title `name`."""
    text = "\n".join(text.splitlines())
    lines = _COMMENT.sub("", text).split("\n")
    screenplay = fountain.parse_lines(lines)
    title_page = takewhile(bool, lines) if screenplay.title_page else ()
    above = [("", line) for line in [*title_page, *_COMMENT.findall(text)]]
    body = [paragraph for element in screenplay for paragraph in _paragraphs(element)]
    title = without_markup(" ".join(screenplay.title_page.get("Title", [])))
    return _script([*above, *body], source, title or name)


def _paragraphs(element: Any) -> Iterator[Paragraph]:
    """Yields what one of screenplain's elements holds."""
    match element:
        case types.Slug():
            yield SCENE_HEADING, str(element.line)
            yield "", str(element.scene_number or "")
        case types.Action():
            yield "" if element.centered else ACTION, "\n".join(map(str, element.lines))
        case types.Dialog():
            yield "", str(element.character)
            yield DIALOGUE, " ".join(str(line) for _, line in element.blocks)
        case types.DualDialog():
            yield from _paragraphs(element.left)
            yield from _paragraphs(element.right)
        case types.Transition():
            yield "", str(element.line)
        case types.Section():
            yield "", str(element.text)


def read_final_draft(xml: str, source: str, name: str) -> Script:
    """Reads a Final Draft screenplay. Messages call it `source`, and its film `name`."""
    try:
        root = ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        raise UserError(f"{source} is not a valid Final Draft file. Save it again.") from error

    def text_of(paragraph: ElementTree.Element) -> str:
        return "".join(run.text or "" for run in paragraph.findall("Text"))

    paragraphs = [("", text_of(one)) for one in root.findall("TitlePage/Content//Paragraph")]
    for outer in root.findall("Content/Paragraph"):
        paragraphs.append((label_key(outer.get("Type", "general")), text_of(outer)))
        # Notes and dual dialogue lie inside a paragraph.
        paragraphs += [("", text_of(inner)) for inner in outer.findall(".//Paragraph")]
    return _script(paragraphs, source, name)


def _script(paragraphs: Iterable[Paragraph], source: str, name: str) -> Script:
    """Makes a shot of each scene. Before the first scene, each paragraph of action is one."""
    segments = [Segment()]
    for kind, text in paragraphs:
        line = " ".join(text.split())
        if kind == SCENE_HEADING and line:
            segments.append(Segment([scene_heading(line)], is_numbered=True))
        elif kind in SEEN_TYPES:
            segments += [] if segments[-1].is_numbered else [Segment()]
            for one in text.splitlines():
                segments[-1].parts += parts_of(without_markup(one), kind)
        else:
            segments[-1].parts.append(Part(kind, line, line) if kind else direction(line))
    return Script.of({name: segments}, source)
