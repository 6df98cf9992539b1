"""Decodes a text file's bytes, for the readers of tables and of scripts."""

from pathlib import Path

import chardet

from core.errors import Remedy, UserError
from core.tables.choices import ENCODINGS, Choices

# With less confidence than this, the library's guess at an unusual code page is a question.
MIN_CONFIDENCE = 0.08
_NAME_IT = Remedy("Name its encoding, such as cp1252 or mac-roman,", Choices.option("encoding"))


def read_text(path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """Returns the text, and a note that shows a line of it if its encoding is a guess.

    It raises `UserError` if the file cannot be decoded, or if the guess is too uncertain.
    """
    content = path.read_bytes()
    guess = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    )
    used = encoding or guess["encoding"] or "text"
    try:
        text = content.decode(used).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise UserError(f"{path.name} cannot be read as {used}.", _NAME_IT) from error
    if encoding or used.startswith("utf") or text.isascii():
        return text, []
    line = next(line for line in text.split("\n") if not line.isascii()).strip()[:100]
    reading = f"{path.name} is not Unicode. As {used}, a line of it reads '{line}'."
    if used != "cp1252" and guess["confidence"] < MIN_CONFIDENCE:
        raise UserError(reading, _NAME_IT)
    return text, [f"{reading} If that looks wrong, name its encoding."]
