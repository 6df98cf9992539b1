"""Recognises nouns for foods, animals, plants and objects, by WordNet's lists."""

from collections.abc import Sequence

from core.text.english import WordClass, lemma_of, words_of

LONGEST_COMPOUND = 3


def is_thing(word: str, kind: WordClass = WordClass.THING) -> bool:
    """Returns whether a word, in the singular or the plural, is on this list of nouns."""
    return any(form in words_of(kind) for form in _singulars(word))


def compound_end(words: Sequence[str], start: int) -> int:
    """Returns where the longest compound that begins at `start` ends, or `start` if none does.

    "French fries" and "Golden Retriever" are compounds, and so is a breed such as "Dalmatian".
    """
    compounds = words_of(WordClass.COMPOUND)
    for end in range(min(start + LONGEST_COMPOUND, len(words)), start, -1):
        *first, last = words[start:end]
        if any("_".join([*first, form]) in compounds for form in _singulars(last)):
            return end
    return start


def _singulars(word: str) -> tuple[str, ...]:
    if not word.endswith("s"):
        return (word,)
    return word, lemma_of(word), word.removesuffix("s")
