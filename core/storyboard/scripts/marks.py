"""What starts a shot or a film in a script's text: a number, a time or a heading."""

import re
from typing import NamedTuple

_NUMBER_WORDS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_CLOCK = r"\d{0,2}(?::\d\d){1,3}(?:\.\d+)?"
_SECONDS = r"(?:s|secs?|seconds?|\")"
_TIME = (
    rf"[(\[]?(?:(?:{_CLOCK}|\d{{1,3}}s?)\s?(?:[–—-]|to)\s?(?:{_CLOCK}|\d{{1,3}}\s?{_SECONDS})"
    rf"|{_CLOCK})(?!\w|\s?[ap]\.?m)[)\]]?"
)
_KINDS = {
    "shot": r"(?:shot|frame|panel|slide|clip|step|beat):?\s*#?"
    rf"(?:[\d.]*\d[a-z]?|{_NUMBER_WORDS})\b",
    "scene": rf"(?:scene|sc\.?|act|part|sequence)\s*#?(?:\d+[a-z]?|{_NUMBER_WORDS}|[ivx]+)\b"
    r"|(?-i:PAGE \w+|CHORUS|COLD OPEN|INTRO|OUTRO):?$|[^\W\d]+ #?\d{1,3}:?$",
    "time": _TIME,
    "decimal": r"\d{1,3}\.\d{1,2}[a-z]?(?=[.:)]?\s)",
    "letter": r"(?-i:\(?[a-zA-Z]\)|[IVX]{1,5}[.)])(?=\s)",
    "timed": rf"[^\W\d][\w ]{{0,24}}(?=[(\[]){_TIME}(?=\s*[:–—-]\s*\S)",
    "number": r"#\d+\b|\(?\d{1,3}[a-z]?(?=[.):](?:\s|$)|\s+[–—-]\s|\s\s|\t|\s+(?:INT|EXT)\b|$)",
}
_JOINING = r"[\s.):|–—-]*"
_MARK = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()) + ")"
    rf"{_JOINING}(?:(?:{_TIME}|\(\d+\s?{_SECONDS}\)){_JOINING})?",
    re.IGNORECASE,
)
_TRAILING_TIME = re.compile(rf"\s*(?=[(\[])(?:{_TIME}|\(\d+\s?{_SECONDS}\)):?$|\s{{2,}}\d+[A-Z]?$")
_FILM = re.compile(
    r"(?i:idea|concept|version|route|option|script|film|spot|ad|advert|edit|treatment|variant)"
    rf"\s*#?(?:\d+|[A-Z]|(?i:{_NUMBER_WORDS}))(?:\s*[:.(\"“–—-].{{0,80}})?"
)
_TITLE = re.compile(r"title\s*:\s*(.+)", re.IGNORECASE)
_MARKDOWN_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*")


class Mark(NamedTuple):
    kind: str
    """Empty if the line starts no shot. Marks of two kinds in a row start one shot together."""
    rest: str


def split_mark(line: str) -> Mark:
    """Returns the number or time that starts a line, and the rest of it."""
    inner = line[1:-1] if re.fullmatch(r"\[[^\[\]]*\]", line) else line
    if found := _MARK.match(inner):
        return Mark(found.lastgroup or "", _TRAILING_TIME.sub("", inner[found.end() :]).strip())
    untimed = _TRAILING_TIME.sub("", line)
    is_timed_title = untimed != line and line.endswith((")", "]", ":")) and ":" not in untimed
    return Mark("timed title", untimed) if is_timed_title else Mark("", line)


def split_heading(line: str) -> tuple[int, str]:
    """Returns the level of a Markdown heading, or 0, and its text."""
    found = _MARKDOWN_HEADING.fullmatch(line)
    return (len(found[1]), found[2]) if found else (0, line)


def starts_film(text: str) -> bool:
    """Returns whether it is a heading such as "Idea 2: The Mountain"."""
    return _FILM.fullmatch(text) is not None


def title_in(text: str) -> str:
    """Returns what follows "Title:", or ""."""
    found = _TITLE.fullmatch(text)
    return re.sub(r'["“”]', "", found[1]).strip() if found else ""
