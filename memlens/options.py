"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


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
TargetOption = Annotated[str | None, Option("--target", help="short, short_norm, long or score.")]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False)]
TextColumn = Annotated[
    str | None, Option("--text-column", help="The column of captions, by name or number.")
]
ScoreColumn = Annotated[
    str | None, Option("--score-column", help="The column of scores, by name or number.")
]
IdColumn = Annotated[
    str | None, Option("--id-column", help="The column of ids, by name or number, or none.")
]
Sheet = Annotated[str | None, Option("--sheet", help="A workbook's sheet, by name or number.")]
Encoding = Annotated[str | None, Option("--encoding", help="Such as cp1252 or shift-jis.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the table has a row of names.")
]
CaptionModel = Annotated[
    str | None,
    Option(
        "--caption-model", help="Captions keyframes. Default: MEMLENS_CAPTION_MODEL, else SmolVLM."
    ),
]
