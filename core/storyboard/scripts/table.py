"""Reads a script that is a table. A row is a shot, and each column is a label.

The columns that describe the picture are scored, and the others are kept as unscored text. A table
whose shots are its columns is transposed first.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from core.storyboard.scripts import labels
from core.storyboard.scripts.labels import label_key
from core.storyboard.scripts.lines import parts_of, without_markup
from core.storyboard.scripts.script import Part, Script, Segment, direction
from core.tables import columns
from core.tables.cells import is_code, mean_words, mostly
from core.tables.table import Table

_FILM = re.compile(r"(idea|concept|script|board|film|spot|ad|advert|route|version)( name| title)?")
_CAMERA = re.compile(r"camera|framing|angle|shot (type|size)")
MAX_NAME_WORDS = 4


def read_script_table(table: Table, name: str) -> Script:
    """Reads a shot from each row. The film is `name`, unless a column names several."""
    table = _upright(table)
    film_column = next(filter(lambda column: _names_films(table, column), table.columns), None)
    numbering = [column for column in table.columns if _is_numbering(table, column)]
    worded = [column for column in table.columns if column not in (film_column, *numbering)]
    defaults = _defaults(table, worded)
    films: dict[str, list[Segment]] = {}
    above = [direction(line) for line in (*table.title, " | ".join(table.columns))]
    for row in table.cells.to_dict("records"):
        name = (row[film_column] if film_column else "") or name
        if name not in films and film_column:
            above.append(direction(name))
        parts, above = above, []
        for column in table.columns:
            if column in worded:
                parts += _cell_parts(row[column], column, defaults[label_key(column)] is not False)
            elif column != film_column:
                parts.append(direction(row[column]))
        is_numbered = any(row[column] for column in table.columns[:1] if column in numbering)
        films.setdefault(name, []).append(Segment(parts, is_numbered))
    inner = {part.label: False for film in films.values() for row in film for part in row.parts}
    return Script(table.name, films, inner | defaults)


def _upright(table: Table) -> Table:
    """Turns a table whose shots are columns, and whose rows are called Visual, Audio and so on."""
    first, *others = table.columns
    keys = [label_key(cell) for cell in [first, *table.texts(first)] if len(cell.split()) <= 3]
    if not (others and any(map(labels.is_visual, keys)) and any(map(labels.is_unseen, keys))):
        return table
    rows = {first: others} | {name: cells for name, *cells in table.cells.to_numpy().tolist()}
    return replace(table, cells=pd.DataFrame(rows)) if len(rows) > len(table.cells) else table


def _names_films(table: Table, column: str) -> bool:
    """Returns whether the column names each row's film.

    A column called Script more often holds what is said.
    """
    cells = table.cells[column]
    key = label_key(column)
    repeats = cells.nunique() < len(cells) and not cells.str.endswith((".", "!", "?")).any()
    is_short = mean_words(cells) <= MAX_NAME_WORDS
    return bool(_FILM.fullmatch(key)) and is_short and (key != "script" or repeats)


def _is_numbering(table: Table, column: str) -> bool:
    """Returns whether the column holds the numbers or letters of shots, or their times."""

    def is_number_or_time(cell: str) -> bool:
        words = set(re.findall(r"[^\W\d]{3,}", cell))  # One may stand there, as in "Scene 2".
        return len(cell) == 1 or (len(words) < 2 and is_code(re.sub(r"[\s–—]", "", cell)))

    return mostly(is_number_or_time, table.cells[column])


def _defaults(table: Table, worded: list[str]) -> dict[str, bool | None]:
    """Returns whether each column is seen, or None where that is in doubt.

    The chosen columns are seen, or those with a visual name. With neither, one that is left.
    """
    chosen = columns.chosen_columns(table, table.choices.text_column)
    seen = chosen or [column for column in worded if labels.is_visual(label_key(column))]
    if seen:
        return {label_key(column): column in seen for column in worded}
    keys = list(map(label_key, worded))
    left = [key for key in keys if not labels.is_unseen(key) or key.startswith("caption")]
    is_clear = len(left) == 1 and (
        labels.is_place(left[0]) or len(keys) == 1 or "caption" in left[0]
    )
    return {key: (is_clear or None) if key in left else False for key in keys}


def _cell_parts(cell: str, column: str, may_be_seen: bool) -> Iterator[Part]:
    key = label_key(column)
    for line in filter(None, map(without_markup, re.split(r"\n|<br\s*/?>", cell))):
        if may_be_seen:
            number = re.match(r"\d+[.)]\s+", line)
            yield from [direction(number[0].strip())] if number else []
            yield from parts_of(line[number.end() if number else 0 :], key)
        elif _CAMERA.fullmatch(key):
            yield direction(line)
        else:
            # SUPER is the camera term that gives a shot the attribute of on-screen text.
            name = "SUPER" if re.match(rf"({labels.ON_SCREEN_TEXT})\b", key) else column
            yield Part(key, line, line if re.match(r"[A-Z. ]+:", line) else f"{name}: {line}")
