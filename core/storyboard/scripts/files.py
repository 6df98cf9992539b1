"""Chooses the reader for a script's file or pasted text, and checks its limits."""

import re
from pathlib import Path

import pandas as pd

from core.errors import UserError
from core.limits import check_file, check_size
from core.storyboard.scripts.lines import without_markup
from core.storyboard.scripts.screenplay import read_final_draft, read_fountain
from core.storyboard.scripts.script import Part, Script, ScriptChoices, direction
from core.storyboard.scripts.table import read_script_table
from core.storyboard.scripts.text import read_text_script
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
MAX_SCRIPT_MB, MAX_WORD_MB, MAX_SHOTS = 1, 50, 2_000


def read_script(path: Path, choices: ScriptChoices = ScriptChoices()) -> Script:
    """Reads a script in any format of `SCRIPT_SUFFIXES`.

    It raises `UserError` for subtitles, another format, too large a file or too many shots.
    """
    suffix = path.suffix.lower()
    if suffix not in SCRIPT_SUFFIXES:
        advice = f"is not a script. Save it as one of: {', '.join(SCRIPT_SUFFIXES)}."
        raise UserError(f"{path.name} {REFUSED.get(suffix, advice)}")
    check_file(path, MAX_WORD_MB if suffix == ".docx" else MAX_SCRIPT_MB)
    if suffix == ".docx":
        from core.storyboard.scripts.word import word_as_markdown

        text = word_as_markdown(path)
        check_size(path.name, len(text.encode()), MAX_SCRIPT_MB)
        script = script_in_text(text, path.name, path.stem, choices)
    elif suffix in SCREENPLAYS:
        script = SCREENPLAYS[suffix](read_text(path, choices.encoding)[0], path.name, path.stem)
    elif suffix in TEXT_SUFFIXES:
        script = script_in_text(read_text(path, choices.encoding)[0], path.name, path.stem, choices)
    else:
        script = read_script_table(read_table(path, choices), path.stem)
    if (shots := sum(map(len, script.films.values()))) > MAX_SHOTS:
        raise UserError(
            f"{path.name} has up to {shots:,} shots; the limit is {MAX_SHOTS:,}. Split it, or "
            "score it as a file of captions."
        )
    return script


def script_in_text(
    text: str, source: str, name: str, choices: ScriptChoices = ScriptChoices()
) -> Script:
    """Reads a script from text. Messages call it `source`, and its film `name`.

    If the text holds a table of shots, the lines around it are unscored. Subtitles raise
    `UserError`.
    """
    if re.search(r"\d\d[,.]\d{3} --> \d", text):
        raise UserError(f"{source} {_SUBTITLES}")
    lines = text.splitlines()
    if blocks := find_tables(lines):
        return _of_tables(blocks, source, name, choices)
    return read_text_script(lines, source, name)


def _of_tables(blocks: list[Rows | str], source: str, name: str, choices: ScriptChoices) -> Script:
    """Makes a shot of each row. The lines around the tables are unscored."""
    script = Script(source, {}, {})
    above: list[Part] = []
    for block in blocks:
        if isinstance(block, str):
            above.append(direction(without_markup(block)))
            continue
        width = max(map(len, block))
        header, *body = ([*row, *[""] * (width - len(row))] for row in block)
        names = list(map(without_markup, header))
        frame = pd.DataFrame([row for row in body if row != header], columns=names)
        table = read_script_table(read_table(frame, choices), name)
        script.defaults |= table.defaults
        for film, segments in table.films.items():
            segments[0].parts[:0], above = above, []
            script.films.setdefault(film, []).extend(segments)
    list(script.films.values())[-1][-1].parts += above
    return script
