"""Finds proper names by their capitals. Screenplay capitals and Title Case do not count."""

from collections.abc import Sequence

from core.text.english import WordClass, words_of
from core.text.people import PEOPLE_GROUPS
from core.text.things import compound_end
from core.text.wordlists import GRAMMAR_WORDS

# A sentence that starts with one of these does not start with a name, though a name follows.
_OPENERS = GRAMMAR_WORDS.union(
    PEOPLE_GROUPS["age"], "two three four five six seven eight nine ten several meet".split()
) - {"will", "may"}


def has_name_capitals(typed: str) -> bool:
    """Returns True for "Nike" and "iPhone", and False for "dog", "DOG" and "T"."""
    letters = typed.partition("'")[0].partition("\u2019")[0]
    return not (letters.isupper() or letters == letters.lower())


def find_names(typed: Sequence[str], words: Sequence[str]) -> list[int]:
    """Returns the positions of the names among one sentence's words, as typed and as normalised.

    A kind of thing is not a name, even with capitals: "Golden Retriever", "Brussels sprouts".
    """
    kinds = {at for start in range(len(words)) for at in range(start, compound_end(words, start))}
    return [at for at in _capitalised_as_names(typed, words) if at not in kinds]


def _capitalised_as_names(typed: Sequence[str], words: Sequence[str]) -> list[int]:
    always = [at for at, word in enumerate(words) if word in words_of(WordClass.NAME)]
    content = [at for at, word in enumerate(words) if word not in GRAMMAR_WORDS]
    if not any(typed[at].islower() for at in content):
        return always
    names = {at for at in content if at and has_name_capitals(typed[at])}.union(always)
    if _starts_with_name(typed, words, names):
        names.add(0)
    return sorted(names)


def _starts_with_name(typed: Sequence[str], words: Sequence[str], names: set[int]) -> bool:
    """Returns whether a sentence's first word is a name.

    The first word has a capital anyway, so it needs another sign.
    """
    if not has_name_capitals(typed[0]) or words[0] in _OPENERS or words[0].endswith("ing"):
        return False
    has_inner_capital = not typed[0][1:].islower()
    is_possessive = typed[0].endswith(("'s", "\u2019s"))
    joins_a_name = 1 in names or (2 in names and words[1] == "and")
    return has_inner_capital or is_possessive or joins_a_name
