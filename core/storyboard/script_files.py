"""Scripts as people hand them over: text, Fountain, or a table of video and audio columns."""

import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from core.errors import Remedy, UserError, name_some
from core.limits import check_file
from core.storyboard.script import Lines, split_script
from core.tables import columns
from core.tables.choices import Choices
from core.tables.decoding import read_text
from core.tables.headers import name_key
from core.tables.reader import SUFFIXES, read_table
from core.tables.table import Table

TEXT_SUFFIXES = (".txt", ".fountain", ".spmd", ".md")
SCRIPT_SUFFIXES = tuple(dict.fromkeys([*TEXT_SUFFIXES, *SUFFIXES]))
MAX_SCRIPT_MB = 1
_VIDEO = re.compile(
    r"(video|visuals?|vision|picture|action|(shot|scene)?description|whatwesee|caption).*"
)
_IDEA = re.compile(r"(idea|concept|script|board|film|spot|ad|advert|route|version)(name|title)?")
_SHOT = re.compile(r"(shot|scene|frame|panel)(no|number)?|no")
_LETTERING = re.compile(r"supers?|onscreentext|textonscreen|gfx|graphics")
_CAMERA = re.compile(r"camera|framing|angle|shot(type|size)")

Scripts = dict[str, list[Lines]]


def read_script(path: Path, choices: Choices = Choices()) -> Scripts:
    """The shots of each script in a file, by name. Only a table holds several."""
    if path.suffix.lower() not in SCRIPT_SUFFIXES:
        raise UserError(
            f"{path.name} is not a script. Save it as one of: {', '.join(SCRIPT_SUFFIXES)}."
        )
    check_file(path, MAX_SCRIPT_MB)
    if path.suffix.lower() in TEXT_SUFFIXES:
        found = scripts_in_text(read_text(path, choices.encoding)[0], path.stem)
    else:
        found = _scripts_in_table(read_table(path, choices), path.stem)
    if not found:
        raise UserError(f"{path.name} holds no shot.")
    return found


def scripts_in_text(text: str, name: str) -> Scripts:
    """Pasted text may be a table too, with tabs or Markdown's bars."""
    lines = [line for line in text.splitlines() if line.strip(" |:-")]
    rows = [[cell.strip() for cell in re.split(r"\t|\|", line.strip(" |"))] for line in lines]
    if len(rows) > 1 and len(rows[0]) > 1 and any(_VIDEO.fullmatch(name_key(c)) for c in rows[0]):
        body = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
        return _scripts_in_table(read_table(pd.DataFrame(body, columns=rows[0])), name)
    shots = split_script("\n".join(text.splitlines()))
    return {name: shots} if shots else {}


def _scripts_in_table(table: Table, name: str) -> Scripts:
    """A row is a shot. One with nothing to see, or with the number of the last, belongs to that."""

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [column for column in table.columns if pattern.fullmatch(name_key(column))]

    video = columns.chosen_columns(table, table.choices.text_column)
    if (
        not video
        and len(video := [c for c in named(_VIDEO) if not columns.is_numeric(table, c)]) != 1
    ):
        raise UserError(
            f"In {table.name}, it is not clear which column says what is seen: "
            f"{name_some(video or table.columns, 30)}. Only that one should be named Video.",
            Remedy("Or choose it", Choices.option("text_column")),
        )
    idea, number = named(_IDEA)[:1], named(_SHOT)[:1]
    others = [
        c
        for c in table.columns
        if c not in video + idea + number and not columns.is_numeric(table, c)
    ]
    labels = dict.fromkeys(others, "{}: ") | dict.fromkeys(named(_LETTERING), "SUPER: ")
    labels |= dict.fromkeys(named(_CAMERA), "")
    scripts: Scripts = defaultdict(list)
    last = None
    for row in table.cells.to_dict("records"):
        name = next((row[column] for column in idea if row[column]), name)
        parts = split_script("\n".join(row[column] for column in video))
        seen = [line for part in parts for line in part.seen]
        place = [name, *(row[column] for column in number)]
        if not scripts[name] or (seen and (place != last or not all(place[1:]) or not number)):
            scripts[name].append(Lines())
        last = place
        scripts[name][-1].seen += seen
        scripts[name][-1].unscored += [line for part in parts for line in part.unscored]
        scripts[name][-1].unscored += [
            ("" if re.match(r"[A-Z. ]+:", row[c]) else labels[c].format(c)) + row[c]
            for c in others
            if row[c]
        ]
    return dict(scripts)
