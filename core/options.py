"""Options, each declared once as a field of a typed record.

The command line (`memlens/options.py`), the Python API and the dashboard's forms
(`dashboard/forms.py`) are all generated from these declarations.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast, get_args, get_type_hints

import msgspec

Record = TypeVar("Record")
Names = str | tuple[str, ...] | None
Range = tuple[float, float]
NamedFiles = dict[str, tuple[Path, ...]]


class Kind(StrEnum):
    """The form of an option's value. It follows from the field's type."""

    TEXT = "text"
    NAMES = "names"
    CHOICE = "choice"
    FLAG = "flag"
    YES_OR_NO = "yes or no"
    INTEGER = "integer"
    NUMBER = "number"
    RANGE = "range"
    PATH = "path"
    NAMED_FILES = "named files"


_KINDS: dict[object, Kind] = {
    str | None: Kind.TEXT,
    Names: Kind.NAMES,
    tuple[str, ...] | None: Kind.NAMES,
    bool: Kind.FLAG,
    bool | None: Kind.YES_OR_NO,
    int | None: Kind.INTEGER,
    float | None: Kind.NUMBER,
    Range | None: Kind.RANGE,
    Path | None: Kind.PATH,
    NamedFiles | None: Kind.NAMED_FILES,
}


class Section(StrEnum):
    """A collapsed section of a form. The value is its title."""

    READING = "How the file is read"
    STUDY = "Several targets, viewers, trials and splits"


@dataclass(frozen=True)
class Option:
    """What the front ends need to know of one option.

    Attributes:
        label: The name of its control. Empty if only the command line has it.
        flag: By default made from the field's name.
        suggestions: Values that a form offers. For yes or no, or a range, the wording of each half.
        example: Shown in an empty control.
        takes_any_text: Whether a form lets the user type a value that it does not offer.
        names_columns: Whether a form offers the table's columns.
        names_sheet: Whether a form offers the workbook's sheets.
        comma_separated: Whether several values are typed as `A,B`. Otherwise the option is
            repeated.
        per_file: Whether a stored answer is dropped when the file changes, as a row number must.
        name: The field's name, which is filled in automatically.
        kind: The kind of value, which is filled in from the field's type.
    """

    label: str
    help: str
    flag: str = ""
    section: Section | None = None
    suggestions: tuple[str, ...] = ()
    example: str = ""
    takes_any_text: bool = False
    names_columns: bool = False
    names_sheet: bool = False
    comma_separated: bool = False
    per_file: bool = False
    minimum: float | None = None
    name: str = ""
    kind: Kind = Kind.TEXT


def option(label: str, description: str, default: object = None, **details: Any) -> Any:
    """Declares a field of an `Options` record. `details` are additional fields of `Option`."""
    return field(default=default, metadata={Option: Option(label, description, **details)})


@dataclass(frozen=True)
class Options:
    """The base of a record of options. A field that is None was not mentioned."""

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Returns its options, by field name."""
        return _declarations(cast(Hashable, cls))

    @classmethod
    def option(cls, name: str) -> Option:
        """Returns the declaration of one field."""
        return cls.declared()[name]

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Makes the record from loosely typed values. Names of other records are ignored.

        Raises ValueError if a value has the wrong form.
        """
        values = {
            name: _tidied(declared, given[name])
            for name, declared in cls.declared().items()
            if given.get(name) is not None
        }
        return from_builtins(values, cls)

    @property
    def mentioned(self) -> dict[str, Any]:
        """The fields that have a value."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def updated(self, changes: Self) -> Self:
        """Returns a copy with the values that `changes` mentions."""
        return replace(self, **changes.mentioned)

    def without(self, names: Collection[str]) -> Self:
        """Returns a copy in which these options are not mentioned."""
        return replace(self, **dict.fromkeys(self.declared().keys() & set(names)))


@cache
def _declarations(record: Any) -> dict[str, Option]:
    hints = get_type_hints(record)
    declarations = {}
    for one in fields(record):
        declared, hint = one.metadata[Option], hints[one.name]
        if hint in _KINDS:
            declared = replace(declared, kind=_KINDS[hint])
        else:
            choices = tuple(member.value for member in get_args(hint)[0])
            declared = replace(declared, kind=Kind.CHOICE, suggestions=choices)
        flag = declared.flag or "--" + one.name.replace("_", "-")
        declarations[one.name] = replace(declared, name=one.name, flag=flag)
    return declarations


def _tidied(declared: Option, value: Any) -> object:
    """Turns loosely typed input, such as one number for a list of codes, into plain values."""
    match declared.kind:
        case Kind.TEXT:
            return ",".join(map(str, _one_or_many(value))) or None
        case Kind.NAMES if declared.comma_separated and isinstance(value, str):
            return [part.strip() for part in value.split(",") if part.strip()] or None
        case Kind.NAMES:
            return [str(one) for one in _one_or_many(value) if one != ""] or None
        case Kind.RANGE:
            return [float(end) for end in _one_or_many(value)]
        case Kind.PATH:
            return _absolute(value)
        case Kind.NAMED_FILES:
            return _named_files(declared, value) or None
    return value


def _one_or_many(value: Any) -> list[Any]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if is_many else [value]


def _absolute(path: str | Path) -> str:
    return str(Path(path).expanduser().absolute())


def _named_files(declared: Option, value: Any) -> dict[str, list[str]]:
    """Returns the files of each name, from a mapping or from texts of the form NAME=FILE."""
    if isinstance(value, Mapping):
        return {name: list(map(_absolute, _one_or_many(files))) for name, files in value.items()}
    named: dict[str, list[str]] = {}
    for pair in _one_or_many(value):
        name, _, file = str(pair).partition("=")
        if not name or not file:
            raise ValueError(f"{declared.flag} {pair} is not of the form NAME=FILE")
        named.setdefault(name, []).append(_absolute(file))
    return named


def to_builtins(record: object) -> Any:
    """Returns a record, which may hold paths, as values that JSON can store."""
    return msgspec.to_builtins(record, enc_hook=str)


def from_builtins(values: object, kind: type[Record]) -> Record:
    """Makes a record from what `to_builtins` returned. Raises ValueError if it does not fit."""
    return msgspec.convert(values, kind, dec_hook=lambda _, path: Path(path))


# Options that many commands have, and that remedies name.
CACHE = Option("", "The cache. Default: MEMLENS_CACHE, else the nearest ./cache.", "--cache")
OUT = Option("", "The file to write.", "--out")
REPLACE = Option("Replace", "Replace what is there.", "--replace", name="replace", kind=Kind.FLAG)
NAME = Option("Name", "The data set's name. Default: from the path.", "--name", name="name")
FORCE = Option("", "Also delete imports, which cannot be built again.", "--force", kind=Kind.FLAG)
