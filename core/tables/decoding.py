"""From a file's bytes to its text."""

from pathlib import Path

import chardet

from core.errors import Remedy, UserError

UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# How much each encoding's confidence counts. A few accents fit many code pages almost equally.
PRIORS = dict.fromkeys(UNICODE, 4.0) | {"cp1252": 1.8}
PRIORS |= dict.fromkeys("mac-roman cp1250 cp1251 cp1253 cp1254 cp1255 cp1256".split(), 1.0)
PRIORS |= dict.fromkeys("cp932 gb18030 cp949 big5".split(), 1.0)


def read_text(path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note that shows a line of it if its encoding is a guess."""
    content = path.read_bytes()
    used = encoding or _likeliest_encoding(content)
    try:
        text = content.decode(used).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise UserError(
            f"{path.name} cannot be read as {used} ({error}).",
            Remedy(
                "Save it as UTF-8, or name an encoding such as cp1252 or shift-jis", "--encoding"
            ),
        ) from error
    if "\0" in text:
        raise UserError(
            f"{path.name} is not text in {used}.", Remedy("Name its encoding", "--encoding")
        )
    if encoding or used in UNICODE:
        return text, []
    line = next((line for line in text.splitlines() if not line.isascii()), "")
    return text, [
        f"{path.name} is not Unicode, and was read as {used}: '{line[:100]}'. "
        "If that looks wrong, name its encoding (--encoding)."
    ]


def _likeliest_encoding(content: bytes) -> str:
    telling = b"\n".join(line for line in content.splitlines() if not line.isascii())
    guesses = chardet.detect_all(
        telling, ignore_threshold=True, include_encodings=PRIORS, compat_names=False
    )
    best = max(guesses, key=lambda one: one["confidence"] * PRIORS.get(one["encoding"] or "", 1))
    return best["encoding"] or "utf-8"
