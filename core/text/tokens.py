"""The one tokenizer, for fitting and for display. Offsets point into the text as typed."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import regex

# Scripts written without spaces give one token a character, so their words appear as phrases.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"(?:[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][\p{{M}}\u00ad]*)+"
_TOKEN = regex.compile(
    rf"{_LETTERS}(?:['\u2019\u2018`\u00b4]{_LETTERS})*"
    rf"|(?=[{_UNSPACED}\p{{Extended_Pictographic}}\p{{Regional_Indicator}}])\X",
    regex.VERSION1,
)
# The same rule for ASCII text, three times as fast.
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+(?:['`][A-Za-z0-9]+)*")
STOPS = ".!?;\n\u2026\u3002\uff01\uff1f\u061f\u0964"
PAUSES = ",:()\u2013\u2014\u3001\uff0c"
_WITH_MARKS = regex.compile(f"{_TOKEN.pattern}|[{STOPS}{PAUSES}]", regex.VERSION1)
_ASCII_WITH_MARKS = re.compile(f"{_ASCII_TOKEN.pattern}|[{STOPS}{PAUSES}]")
# Only HTML's own tags, so that <dog> and "a < b > c" keep their words.
_TAG_NAMES = (
    "a|b|i|u|s|p|br|hr|em|strong|span|div|font|img|h[1-6]|ul|ol|li|table|tr|td|center|big|small"
    "|sub|sup|mark|label|button"
)
_HTML = re.compile(
    rf"</?(?:{_TAG_NAMES})(?:\s+[\w-]+=[^<>\n]*)?\s*/?>|&(?:nbsp|amp|quot|lt|gt|#\d+);",
    re.IGNORECASE,
)
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u02bc`\u00b4", "'"))
_NOT_SPELLING = regex.compile(r"(?<=\p{Latin})\p{Mn}+|[\u00ad\ufe0f\s]")


class Token(NamedTuple):
    word: str
    start: int
    end: int


@lru_cache(maxsize=200_000)
def normalise(word: str) -> str:
    """Folds case, Latin accents, kinds of apostrophe and the possessive."""
    decomposed = unicodedata.normalize("NFKD", word.translate(_APOSTROPHES)).casefold()
    return unicodedata.normalize("NFC", _NOT_SPELLING.sub("", decomposed)).removesuffix("'s")


def without_html(text: str) -> str:
    """Returns the text with spaces in the place of HTML tags and entities, so that offsets hold."""
    if "<" not in text and "&" not in text:
        return text
    return _HTML.sub(lambda markup: " " * len(markup[0]), text)


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Returns the text's words, normalised, with their offsets in it."""
    return [
        Token(normalise(match[0]), match.start() + offset, match.end() + offset)
        for match in _token_pattern(text).finditer(without_html(text))
    ]


def token_spans(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each token of `tokenize`."""
    return [match.span() for match in _token_pattern(text).finditer(without_html(text))]


def _token_pattern(text: str) -> Any:
    return _ASCII_TOKEN if text.isascii() else _TOKEN


def split_words(text: str) -> list[str]:
    """Returns the text's words, normalised."""
    return list(map(normalise, _token_pattern(text).findall(without_html(text))))


def words_and_marks(text: str) -> list[str]:
    """Returns the words as typed, and between them each punctuation mark that ends a clause."""
    return (_ASCII_WITH_MARKS if text.isascii() else _WITH_MARKS).findall(without_html(text))


def split_list(text: str | None) -> tuple[str, ...]:
    """Returns the parts of a typed list such as "dog, cat", each once."""
    return tuple(dict.fromkeys(filter(None, (part.strip() for part in (text or "").split(",")))))
