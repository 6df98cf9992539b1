"""The word tokenizer, for both fitting and display. Offsets point into the text as typed."""

import html
import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from core.text.wordlists import NEGATORS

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
    rf"</?(?:{_TAG_NAMES})(?:\s+[\w-]+=[^<>\n]*)?\s*/?>|&(?:[a-z]+|#\d{{1,7}}|#x[\da-f]{{1,6}});",
    re.IGNORECASE,
)
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u02bc`\u00b4", "'"))
_SOFT_HYPHEN = "\u00ad"
# Contractions as people type them in haste.
_WITHOUT_APOSTROPHE = {word.replace("'", ""): word for word in NEGATORS}
_NOT_SPELLING = regex.compile(r"(?<=\p{Latin})\p{Mn}+|[\u00ad\ufe0f\s]")


class Token(NamedTuple):
    word: str
    start: int
    end: int


@lru_cache(maxsize=200_000)
def normalise(word: str) -> str:
    """Returns the word in lower case, with no Latin accents and no final "'s".

    All kinds of apostrophe become one, and a negation gets its own back: "Isnt" is "isn't".
    """
    decomposed = unicodedata.normalize("NFKD", word.translate(_APOSTROPHES)).casefold()
    folded = unicodedata.normalize("NFC", _NOT_SPELLING.sub("", decomposed)).removesuffix("'s")
    return _WITHOUT_APOSTROPHE.get(folded, folded)


def without_html(text: str) -> str:
    """Returns the text without HTML tags and entities, at the same length, so that offsets hold."""
    if "<" not in text and "&" not in text:
        return text
    return _HTML.sub(_in_place_of_markup, text)


def _in_place_of_markup(markup: re.Match[str]) -> str:
    """Returns spaces, or the letter or apostrophe that an entity stands for.

    Soft hyphens make up the length, since they belong to a word and not to its spelling.
    """
    typed = markup[0]
    meant = html.unescape(typed)
    if len(meant) == 1 and meant.isalnum():
        return meant.ljust(len(typed), _SOFT_HYPHEN)
    if meant.translate(_APOSTROPHES) == "'":
        is_inside = markup.string[markup.end() : markup.end() + 1].isalnum()
        return "'".rjust(len(typed), _SOFT_HYPHEN if is_inside else " ")
    is_markup = typed.startswith("<") or len(meant) <= 1
    return " " * len(typed) if is_markup else typed


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Returns the text's words, normalised, with their offsets in it."""
    text = without_html(text)
    return [
        Token(normalise(match[0]), match.start() + offset, match.end() + offset)
        for match in _token_pattern(text).finditer(text)
    ]


def token_spans(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each token of `tokenize`."""
    text = without_html(text)
    return [match.span() for match in _token_pattern(text).finditer(text)]


def _token_pattern(text: str) -> Any:
    return _ASCII_TOKEN if text.isascii() else _TOKEN


def split_words(text: str) -> list[str]:
    """Returns the text's words, normalised."""
    text = without_html(text)
    return list(map(normalise, _token_pattern(text).findall(text)))


def words_and_marks(text: str) -> list[str]:
    """Returns the words as typed, and between them each punctuation mark that ends a clause."""
    text = without_html(text)
    return (_ASCII_WITH_MARKS if text.isascii() else _WITH_MARKS).findall(text)


def split_list(text: str | None) -> tuple[str, ...]:
    """Returns the parts of a typed list such as "dog, cat", each once."""
    return tuple(dict.fromkeys(filter(None, (part.strip() for part in (text or "").split(",")))))
