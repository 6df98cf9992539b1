"""The one tokenizer, for fitting and for display. Offsets point into the text as typed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from core.text.wordlists import FUNCTION_WORDS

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


def tokenize(text: str, offset: int = 0) -> list[Token]:
    return [
        Token(normalise(match[0]), match.start() + offset, match.end() + offset)
        for match in (_ASCII_TOKEN if text.isascii() else _TOKEN).finditer(text)
    ]


def split_words(text: str) -> list[str]:
    return list(map(normalise, (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)))


def find_phrases(words: Sequence[str]) -> list[tuple[str, int, int]]:
    """Pairs of consecutive content words of one caption, each with its two positions."""
    content = [index for index, word in enumerate(words) if word not in FUNCTION_WORDS]
    return [(f"{words[a]} {words[b]}", a, b) for a, b in pairwise(content)]


def caption_terms(caption: str) -> list[str]:
    words = split_words(caption)
    return words + [phrase for phrase, _, _ in find_phrases(words)]
