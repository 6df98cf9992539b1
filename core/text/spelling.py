"""Spelling correction by edit distance 1 (Damerau-Levenshtein)."""

from collections.abc import Mapping
from string import ascii_lowercase

from core.text.english import WordClass, english_kinds, lemmas_of, words_of

# In a word this short, almost any edit gives another word, so only a swap counts.
SHORTEST_MISSPELLING = 3
# The search takes time with the square of the length.
LONGEST_MISSPELLING = 30
# All forms of a lemma have one count of uses. An inflected form gets this share of it, unless it
# has exactly the letters that were typed.
INFLECTED_SHARE = 0.25


def one_edit_away(word: str) -> list[str]:
    """Returns every string with one letter swapped, added, left out or changed, in that order."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = [left + right[1:2] + right[:1] + right[2:] for left, right in cuts]
    edits += [left + new + right for left, right in cuts for new in ascii_lowercase]
    edits += [left + right[1:] for left, right in cuts]
    edits += [left + new + right[1:] for left, right in cuts for new in ascii_lowercase]
    return [edit for edit in edits if edit != word]


def is_real_word(word: str) -> bool:
    """Returns whether it is an English word or a well-known name, perhaps with an "s" added."""
    lists = english_kinds(), words_of(WordClass.RARE), words_of(WordClass.NAME)
    return any(word in words for words in lists) or word.removesuffix("s") in english_kinds()


def correction(word: str, uses: Mapping[str, int]) -> str | None:
    """Returns the most likely word of `uses` that is one edit away from `word`.

    Returns None if there is none, or if `word` is a real word, is too short or too long to judge,
    or has anything but ASCII letters.
    """
    is_plain = (
        word.isascii()
        and word.isalpha()
        and SHORTEST_MISSPELLING <= len(word) <= LONGEST_MISSPELLING
    )
    if not is_plain or is_real_word(word):
        return None
    candidates = [edit for edit in one_edit_away(word) if edit in uses]
    if len(word) == SHORTEST_MISSPELLING:
        candidates = [edit for edit in candidates if sorted(edit) == sorted(word)]

    odds = {}
    for candidate, lemma in zip(candidates, lemmas_of(candidates), strict=True):
        is_as_likely = candidate == lemma or sorted(candidate) == sorted(word)
        odds[candidate] = (1 + uses[candidate]) * (1 if is_as_likely else INFLECTED_SHARE)
    return max(odds, key=odds.__getitem__, default=None)
