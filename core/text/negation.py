"""Finds the scope of a negation: the words that a "no", "not" or "without" applies to."""

from collections.abc import Iterable, Iterator

from core.text.english import english_kinds
from core.text.wordlists import GRAMMAR_WORDS

# These may stand between the negation and its word: "not a single dog", "without any shoes".
_BRIDGES = frozenset(
    """a an the any his her its their my your our be been being have has had even very too much
    many more single longer yet""".split()
)
_MODIFIERS = ("adjective", "adverb")


def negated_by(following: Iterable[str]) -> Iterator[int]:
    """Yields the positions in `following` that a negation covers: one noun phrase, or one verb.

    `following` is the words and marks after the negator. "Or" continues the scope, as in "no cars
    or people", and so does a verb's object.
    """
    kinds = english_kinds()
    last = None
    for position, word in enumerate(following):
        kind = kinds.get(word) or "noun"
        if word in _BRIDGES and last in (None, "verb"):
            continue
        if word in ("or", "nor") and last:
            last = None
            continue
        ends = not word[:1].isalnum() or word in GRAMMAR_WORDS
        # After its noun the phrase goes on only in a compound, such as "fire truck".
        if ends or (last == "noun" and kind != "noun"):
            return
        yield position
        last = "noun" if kind == "verb" and last in (*_MODIFIERS, "verb") else kind
