"""Chooses the reader for a script's file or pasted text, and parts the text into films."""

import re
from pathlib import Path

import pandas as pd

from core.errors import UserError
from core.files import unused_name
from core.limits import check_file
from core.storyboard.scripts import marks
from core.storyboard.scripts.lines import without_markup
from core.storyboard.scripts.screenplay import read_final_draft, read_fountain
from core.storyboard.scripts.script import Script, ScriptChoices
from core.storyboard.scripts.table import read_script_table
from core.storyboard.scripts.text import read_text_film
from core.storyboard.scripts.text_tables import Rows, find_tables
from core.tables.decoding import read_text
from core.tables.reader import SUFFIXES, read_table

_SUBTITLES = "holds subtitles, which are speech and do not say what is seen. Describe each shot."
_EXPORT = "cannot be read as it is. Export it as text, Word (.docx), Fountain or Final Draft."
REFUSED = {".srt": _SUBTITLES, ".vtt": _SUBTITLES}
REFUSED |= dict.fromkeys((".pdf", ".doc", ".rtf", ".odt", ".pages"), _EXPORT)
SCREENPLAYS = {".fountain": read_fountain, ".spmd": read_fountain, ".fdx": read_final_draft}
TEXT_SUFFIXES = (".txt", ".md")
SCRIPT_SUFFIXES = tuple(dict.fromkeys([*TEXT_SUFFIXES, *SCREENPLAYS, ".docx", *SUFFIXES]))
MAX_SCRIPT_MB, MAX_WORD_MB = 2, 50


def read_script(path: Path, choices: ScriptChoices = ScriptChoices()) -> Script:
    """Reads any format of `SCRIPT_SUFFIXES`."""
    suffix = path.suffix.lower()
    if suffix not in SCRIPT_SUFFIXES:
        advice = f"is not a script. Save it as one of: {', '.join(SCRIPT_SUFFIXES)}."
        raise UserError(f"{path.name} {REFUSED.get(suffix, advice)}")
    check_file(path, MAX_WORD_MB if suffix == ".docx" else MAX_SCRIPT_MB)
    if suffix == ".docx":
        from core.storyboard.scripts.word import word_as_markdown

        return script_in_text(word_as_markdown(path), path.name, path.stem, choices)
    if suffix not in (*TEXT_SUFFIXES, *SCREENPLAYS):
        return read_script_table(read_table(path, choices), path.stem)
    text, _ = read_text(path, choices.encoding)
    if suffix in SCREENPLAYS:
        return SCREENPLAYS[suffix](text, path.name, path.stem)
    return script_in_text(text, path.name, path.stem, choices)


def script_in_text(
    text: str, source: str, name: str, choices: ScriptChoices = ScriptChoices()
) -> Script:
    """Reads a script from text. Messages call it `source`, and an untitled film `name`."""
    if re.search(r"\d\d[,.]\d{3} --> \d", text):
        raise UserError(f"{source} {_SUBTITLES}")
    script = Script(source, {}, {})
    text = re.sub(r"(?m)^(\S.*)\r?\n={3,}\s*$", r"# \1", text)  # Markdown's other form of heading
    for title, lines in _films(text.splitlines(), name):
        if tables := find_tables(lines):
            found = [_of_rows(rows, title, choices) for rows in tables]
        else:
            segments, defaults = read_text_film(lines)
            found = [Script(source, {title: segments}, defaults)]
        for one in found:
            _extend(script, one)
    return script


def _extend(script: Script, more: Script) -> None:
    """Adds further shots. A label that is seen in one film and unseen in another is in doubt."""
    earlier = script.examples()
    for label in more.examples():
        is_disputed = label in earlier and script.defaults[label] != more.defaults[label]
        script.defaults[label] = None if is_disputed else more.defaults[label]
    for film, segments in more.films.items():
        script.films.setdefault(film, []).extend(segments)


def _of_rows(rows: Rows, name: str, choices: ScriptChoices) -> Script:
    width = max(map(len, rows))
    header, *body = ([*row, *[""] * (width - len(row))] for row in rows)
    names = list(map(without_markup, header))
    frame = pd.DataFrame([row for row in body if row != header], columns=names)
    return read_script_table(read_table(frame, choices), name)


def _films(lines: list[str], name: str) -> list[tuple[str, list[str]]]:
    """Returns each film's name and lines. What stands above the first of several is no film."""
    headings = [marks.split_heading(without_markup(line)) for line in lines]
    titles = {
        at: marks.title_in(text) for at, (_, text) in enumerate(headings) if marks.title_in(text)
    }
    starts = {at: text for at, (_, text) in enumerate(headings) if marks.starts_film(text)}
    is_shot = [bool(marks.split_mark(text).kind) for _, text in headings]
    if not starts and len(titles) > 1 and not any(is_shot[: min(titles)]):
        starts = titles
    if not starts:
        return [_titled(lines, headings, name)]
    films: dict[str, list[str]] = {}
    for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=True):
        films[unused_name(starts[start].rstrip(":. "), films)] = lines[start + 1 : end]
    return list(films.items())


def _titled(lines: list[str], headings: list[tuple[int, str]], name: str) -> tuple[str, list[str]]:
    """Returns a film's name, and its lines without the title.

    A lone film is named by "Title:" above its first shot, or by its one top heading.
    """
    filled = [at for at, (_, text) in enumerate(headings) if text]
    for at in filled:
        level, text = headings[at]
        if marks.split_mark(text).kind:
            break
        is_top = level and at == filled[0] and [one for one, _ in headings].count(level) == 1
        if title := marks.title_in(text) or (text if is_top else ""):
            return title, lines[:at] + lines[at + 1 :]
    return name, lines
