"""Turns the options of `core.options` into command-line flags, and declares shared flags."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Option

from core import options
from core.options import Kind

Command = TypeVar("Command", bound=Callable[..., None])
_TYPES: dict[Kind, Any] = {
    Kind.TEXT: str,
    Kind.NAMES: list[str],
    Kind.FLAG: bool,
    Kind.YES_OR_NO: bool,
    Kind.INTEGER: int,
    Kind.NUMBER: float,
    Kind.RANGE: tuple[float, float],
    Kind.PATH: Path,
    Kind.NAMED_FILES: list[str],
}


def takes(*declared: options.Option) -> Callable[[Command], Command]:
    """Gives a command these options. It receives their values, by name, in its `**given`."""

    def with_options(command: Command) -> Command:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        parameters = [*own, *map(_parameter, declared)]
        vars(command)["__signature__"] = signature.replace(parameters=parameters)
        return command

    return with_options


def _parameter(declared: options.Option) -> inspect.Parameter:
    kind: Any = _TYPES.get(declared.kind) or Literal[declared.suggestions]
    flag, description = declared.flag, declared.help
    if declared.kind is Kind.YES_OR_NO:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    if declared.comma_separated:
        kind = str
    elif kind == list[str]:
        description += " Repeatable."
    return inspect.Parameter(
        declared.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, Option(flag, help=description, min=declared.minimum)],
    )


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


CacheOption = Annotated[Path | None, Option(options.CACHE.flag, help=options.CACHE.help)]
DatasetOption = Annotated[
    str | None, Option("--dataset", help="Default: the last built, else the starter.")
]
RunOption = Annotated[str | None, Option("--run", help="Default: the best exact word model.")]
TargetOption = Annotated[str | None, Option("--target", help="Such as short, long or score.")]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False)]
ReplaceOption = Annotated[bool, Option(options.REPLACE.flag, help=options.REPLACE.help)]
