"""Options that several commands share."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from core.tables.choices import Choices


def choices_among(arguments: Mapping[str, Any]) -> Choices:
    """The options for reading a table, from all of a function's arguments."""
    given = {field.name: arguments.get(field.name) for field in fields(Choices)}
    for name, value in given.items():
        if value is not None and name not in ("header", "score_range"):
            is_several = isinstance(value, Iterable) and not isinstance(value, str)
            given[name] = (tuple(map(str, value)) if is_several else str(value)) or None
    return Choices(**given)


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


CacheOption = Annotated[
    Path | None, Option("--cache", help="The cache. Default: MEMLENS_CACHE, else ./cache.")
]
DatasetOption = Annotated[
    str | None, Option("--dataset", help="Default: the last built, else the starter.")
]
RunOption = Annotated[str | None, Option("--run", help="Default: the best exact word model.")]
TargetOption = Annotated[str | None, Option("--target", help="Such as short, long or score.")]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False)]
TextColumns = Annotated[
    list[str] | None,
    Option("--text-column", help="A column of captions, by name or number. Repeatable."),
]
IdColumn = Annotated[
    str | None, Option("--id-column", help="The column of ids, by name or number, or none.")
]
Sheet = Annotated[str | None, Option("--sheet", help="A workbook's sheet, by name or number.")]
Encoding = Annotated[str | None, Option("--encoding", help="Such as cp1252 or shift-jis.")]
Separator = Annotated[
    str | None, Option("--separator", help="comma, semicolon, tab, space, none, or a character.")
]
Decimal = Annotated[str | None, Option("--decimal", help="The decimal mark: point or comma.")]
Missing = Annotated[
    list[str] | None, Option("--missing", help="A code for a missing value, or none. Repeatable.")
]
SkipRows = Annotated[
    list[str] | None,
    Option("--skip-rows", help="Rows to leave out: 1-3,40, or dev:2 for a further table, or none."),
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the table has a row of names.")
]
CaptionModel = Annotated[
    str | None,
    Option("--caption-model", help="Captions keyframes, in the place of the words seen."),
]
