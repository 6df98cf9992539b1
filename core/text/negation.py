"""Finds the scope of a negation: the words that a "no", "not" or "without" applies to."""

from collections.abc import Iterator, Sequence

from core.text.english import english_kinds, lemma_of
from core.text.wordlists import DETERMINERS, GRAMMAR_WORDS

# These may stand between the negation and its word: "not a single dog", "without any shoes".
_BRIDGES = (DETERMINERS - {"this", "that"}).union(
    "any be been being have has had even very too much many more single longer yet".split()
)
_MODIFIERS = ("adjective", "adverb")
# What follows these is shown anyway, as in "can't stop laughing".
_IMPLICATIVE_VERBS = frozenset("stop quit cease help resist avoid fail hesitate contain".split())
# These negate a noun phrase. The others negate a verb or a predicate.
_OF_NOUNS = ("no", "without")
# The most words that one negation covers. It keeps the work linear in a very long caption.
MAX_SCOPE = 30
_OR = ("or", "nor")
MAX_ITEM_WORDS = 2


def negated_by(negator: str, following: Sequence[str]) -> Iterator[int]:
    """Yields the positions in `following` that a negation covers: one noun phrase, or one verb.

    `following` is the words and marks after the negator. "Or" continues the scope, as in "no cars
    or people" and "no cars, dogs or people", and so does a verb's object.
    """
    kinds = english_kinds()
    last = None
    expects_noun = negator in _OF_NOUNS
    for position, word in enumerate(following):
        kind = kinds.get(word) or "noun"
        if negator == "nobody" and word in ("is", "was") and not last:
            continue
        if word in _BRIDGES and last in (None, "verb"):
            expects_noun |= word in DETERMINERS
            continue
        if word == "," and last and _is_in_list(following[position + 1 :]):
            # Before "or", the comma only separates, and "or" itself starts the next item.
            last = last if following[position + 1] in _OR else None
            continue
        if word in _OR and last:
            last = None
            continue
        ends = not word[:1].isalnum() or word in GRAMMAR_WORDS
        # After its noun the phrase goes on only in a compound, such as "fire truck".
        if ends or (last == "noun" and kind != "noun"):
            return
        is_complete = last == "noun" or (last and not expects_noun)
        if is_complete and _is_main_verb(word, last, following[position + 1 :]):
            return
        yield position
        if lemma_of(word) in _IMPLICATIVE_VERBS and not last and negator != "no":
            return
        is_noun = kind == "verb" and (last == "verb" or (last in _MODIFIERS and expects_noun))
        last = "noun" if is_noun else kind


def _is_in_list(rest: Sequence[str]) -> bool:
    """Returns whether the words after a comma are short items of a list that ends in "or"."""
    end = next((place for place, word in enumerate(rest) if word in _OR), None)
    if end is None:
        return False
    items = " ".join(rest[:end]).split(",")
    is_short = all(len(item.split()) <= MAX_ITEM_WORDS for item in items)
    return is_short and GRAMMAR_WORDS.isdisjoint(rest[:end]) and "." not in rest[:end]


def _is_main_verb(word: str, last: str | None, rest: Sequence[str]) -> bool:
    """Returns whether the sentence goes on with its own verb, as in "who is not happy throws a".

    `last` is the part of speech of the word before, and `rest` is the words after.
    """
    is_inflected = lemma_of(word) != word and not word.endswith("ing")
    if is_inflected and rest[:1] and rest[0] in DETERMINERS:
        return True
    is_verb = english_kinds().get(word) == "verb"
    # After a verb, "drinks" may be its object or the next verb. Only a verb has an object itself.
    has_object = bool(rest) and rest[0].isalpha() and rest[0] not in GRAMMAR_WORDS
    return is_verb and (last == "adjective" or (word.endswith("s") and has_object))
