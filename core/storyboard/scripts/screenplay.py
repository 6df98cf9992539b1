"""Reads a screenplay, in Fountain or Final Draft. Scene headings and action are seen."""

import re
from typing import Any

from screenplay_tools.fdx.parser import Parser as FinalDraftParser
from screenplay_tools.fountain.parser import Parser as FountainParser
from screenplay_tools.screenplay import ElementType

from core.errors import UserError
from core.files import unused_name
from core.storyboard.scripts.camera import leading_transition
from core.storyboard.scripts.labels import DIRECTION, SCENE_HEADING
from core.storyboard.scripts.lines import parts_of, scene_heading, split_place, without_markup
from core.storyboard.scripts.marks import starts_film
from core.storyboard.scripts.script import Part, Script, Segment

ACTION, DIALOGUE = "action", "dialogue"


def read_fountain(text: str, source: str, name: str) -> Script:
    """Reads a Fountain screenplay. Messages call it `source`, and an untitled film `name`."""
    parser = FountainParser()
    parser.add_text(text)
    return _script(parser.script, source, name)


def read_final_draft(xml: str, source: str, name: str) -> Script:
    """Reads a Final Draft screenplay. Messages call it `source`, and an untitled film `name`."""
    # The parser takes only a paragraph's first run of text, and a change of style starts another.
    joined = re.sub(r"</Text>\s*<Text\b[^>]*(?<!/)>", "", xml)
    try:
        return _script(FinalDraftParser().parse(joined), source, name)
    except ValueError as error:
        raise UserError(f"{source} is not a valid Final Draft file. Save it again.") from error


def _script(screenplay: Any, source: str, name: str) -> Script:
    """Turns a parsed screenplay into a script, in which action and scene headings are seen."""
    titles = [entry.text for entry in screenplay.titleEntries if entry.key.lower() == "title"]
    name = " ".join(without_markup(" ".join(titles)).split()) or name
    films = {name: [Segment()]}
    has_scenes = any(map(_is_scene_heading, screenplay.elements))
    for element in screenplay.elements:
        if element.type is ElementType.SECTION and starts_film(element.text):
            name = unused_name(element.text, films)
            films[name] = [Segment()]
        elif _is_scene_heading(element):
            heading = without_markup(element.text)
            place, rest = split_place(heading)
            place = place if place and not rest else scene_heading(heading, heading)
            films[name].append(Segment([place], is_numbered=True))
        elif element.type is ElementType.ACTION and not element.centered:
            for paragraph in re.split(r"\n\s*\n", element.text):
                films[name] += [] if has_scenes else [Segment()]
                for line in paragraph.splitlines():
                    films[name][-1].parts += parts_of(without_markup(line), ACTION)
        else:
            films[name][-1].parts.append(_unseen(element))
    labels = {part.label for film in films.values() for one in film for part in one.parts}
    return Script(source, films, {label: label in (ACTION, SCENE_HEADING) for label in labels})


def _is_scene_heading(element: Any) -> bool:
    """Returns whether the element is a scene heading. The parser also takes "FADE IN:" for one."""
    return element.type is ElementType.HEADING and not leading_transition(element.text)


def _unseen(element: Any) -> Part:
    if element.type is ElementType.DIALOGUE:
        speech = " ".join(element.text.split())
        return Part(DIALOGUE, speech, speech)
    typed = element.name if element.type is ElementType.CHARACTER else element.text
    return Part(DIRECTION, "", typed.strip())
