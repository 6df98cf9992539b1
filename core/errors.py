"""`UserError` and its subclasses: a cause and remedies, shown to the user with no traceback.

Where a docstring says that code "asks" the user or "refuses" an input, it raises a `UserError`.
Nothing prompts: the user runs the command again with an option that a remedy names.

The module also has the checks for optional installs, and the helpers that format lists and counts
in messages.
"""

import shlex
from dataclasses import dataclass
from importlib.util import find_spec

from core.options import Option

EXTRA_MODULES = {
    "neural": ("torch", "transformers", "sentence_transformers", "sentencepiece", "onnx"),
    "cluster": ("distributed",),
}


@dataclass(frozen=True)
class Remedy:
    """What to do with one option.

    Each front end finishes the sentence with its own name for the option.

    Attributes:
        action: Such as "Choose a column".
        example: How the option might go on, on the command line.
        values: The exact values to give, where they are known. They replace `example`.
    """

    action: str
    option: Option
    example: str = ""
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        flag = self.option.flag
        typed = " ".join(f"{flag} {shlex.quote(value)}" for value in self.values)
        return f"{self.action} with {typed or f'{flag} {self.example}'.rstrip()}."


class UserError(ValueError):
    """Something the user can fix. As text, it names the options as the command line does."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def __str__(self) -> str:
        return " ".join([self.cause, *map(str, self.remedies)])


class UnfittableError(UserError):
    """One run cannot be fitted on this data, though others may be."""


class NoSuchPartError(UserError):
    """A table lacks the column or sheet that was chosen."""


class UnreadableMediaError(UserError):
    """One clip or picture is broken or past a limit, though others may be fine."""


class DamagedCacheError(UserError):
    """A file in the cache cannot be read."""


def from_os_error(error: OSError) -> UserError:
    """Turns a failure of the file system into an error for the user."""
    return UserError(f"{error}. Check the path, its permissions and the free space.")


def has_extra(extra: str) -> bool:
    """Returns whether the optional install of this name is there."""
    return all(find_spec(module) for module in EXTRA_MODULES[extra])


def require_extra(extra: str, feature: str) -> None:
    """Refuses `feature` if the optional install that it needs is missing."""
    if not has_extra(extra):
        raise UserError(how_to_add(extra, feature))


def how_to_add(extra: str, feature: str) -> str:
    """Returns a sentence on how to install what `feature` needs."""
    return (
        f"{feature} needs the '{extra}' extra. "
        f'In the memlens checkout, run: pip install ".[{extra}]"'
    )


def name_some(items: list[str], most: int = 5) -> str:
    """Lists the first few items for a message, and counts the rest."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def counted(count: int, noun: str) -> str:
    """Returns a number with its noun, such as "1 row" or "2,500 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
