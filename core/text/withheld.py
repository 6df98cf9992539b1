"""Decides which words about race, religion, looks and the like the word models must ignore.

Such a word is "withheld": read as if it were not there. It still counts where it describes a food,
an animal, a plant or an object.
"""

from collections.abc import Sequence
from functools import cache

from core.text.english import WordClass, english_kinds, lemma_of, words_of
from core.text.people import PEOPLE_GROUPS, PEOPLE_WORDS
from core.text.things import compound_end, is_thing
from core.text.withheld_lists import (
    BY_DEFAULT,
    MAY_BE_WITHHELD,
    MAY_DESCRIBE_A_THING,
    OF_A_PERSON,
    PAIRS,
    SIZES,
    with_plurals,
)
from core.text.wordlists import DETERMINERS, GRAMMAR_WORDS

# To describe one of these is to describe a person's looks.
_FEATURES = frozenset("skin skinned complexion complected hair haired eyes eyed beard".split())
_CHILDREN = with_plurals("child children kid boy girl baby babies toddler infant")
# Before an animal, these say its age or sex.
_OF_ANIMALS_TOO = frozenset("baby adult female male mother newborn infant".split())
_ANIMAL_VERBS = frozenset(
    "pets ducks flies fishes bats bugs bears rams bucks hogs swallows".split()
)
# WordNet lacks these, or has them first as things. If in doubt, they are people.
_OFTEN_PEOPLE = with_plurals(
    """folk rapper dj model fan boxer skater skateboarder snowboarder surfer biker rider runner
    racer wrestler sprinter diver gamer vlogger blogger youtuber influencer streamer barista cop
    celebrity host anchor coach extra pitcher catcher keeper goalie striker winger cleaner server
    shopper jogger hiker climber busker presenter teen junior client customer"""
)
_LINKS = frozenset("is are was were looks look seems who that very quite so".split())
# How many additional adjectives may stand between a word and the person that it describes.
_REACH = 4
# No word further away than this affects whether a word is withheld.
WINDOW = _REACH + 5


@cache
def _people() -> frozenset[str]:
    listed = [word for group in ("sex and age", "family", "roles") for word in PEOPLE_GROUPS[group]]
    return words_of(WordClass.PERSON).union(listed, _OFTEN_PEOPLE, ["he", "she"]) - OF_A_PERSON


def is_withheld(words: Sequence[str], at: int) -> bool:
    """Returns whether `words[at]` categorises people.

    `words` are a caption's words and punctuation marks.
    """
    word = words[at]
    before = tuple(words[max(at - 2, 0) : at])
    after = words[at + 1 : at + 2]
    if (*before[-1:], word) in PAIRS or word in BY_DEFAULT:
        return not describes_a_thing(words, at)
    if (word, *after) in PAIRS:
        return not describes_a_thing(words, at + 1)
    if word == "color":  # As in "a woman of color".
        return before[1:] == ("of",) and before[0] in _people()
    if word not in OF_A_PERSON or _is_in_compound(words, at):
        return False
    described = _noun_after(words, at) or _subject_before(words, at)
    if word in SIZES and described in _CHILDREN:
        return False
    # In "a black police officer", the person is the last of several nouns.
    nouns = [] if described in _CHILDREN else _nouns_described(words, at)
    return _is_person_or_feature(described) or any(noun in _people() for noun in nouns[-1:])


def describes_a_thing(words: Sequence[str], at: int) -> bool:
    """Returns whether the adjective at `at` surely describes a food, animal, plant or object.

    If in doubt it returns False, so that no person is categorised.
    """
    if _is_in_compound(words, at):
        return True
    if words[at] in BY_DEFAULT and words[at] not in MAY_DESCRIBE_A_THING:
        return False
    subject = _subject_before(words, at)
    if _is_person_or_feature(subject):
        return False
    if nouns := _nouns_described(words, at):
        has_person = any(_is_person_or_feature(noun) or noun in PEOPLE_WORDS for noun in nouns)
        return not has_person and (is_thing(nouns[0]) or is_thing(nouns[-1]))
    # In "the man in the hat is Asian", the noun before the verb is not its subject.
    return is_thing(subject) and _opens_clause(words, max(_places(words[:at], subject)))


def categorises_people(term: str) -> bool:
    """Returns whether a word or phrase holds a withheld word, as "asian" and "white man" do."""
    words = term.split()
    return any(is_withheld(words, at) for at, word in enumerate(words) if word in MAY_BE_WITHHELD)


def _is_person_or_feature(word: str) -> bool:
    return word in _people() or word in BY_DEFAULT or word in _FEATURES


def _places(words: Sequence[str], word: str) -> list[int]:
    return [place for place, other in enumerate(words) if other == word]


def _is_in_compound(words: Sequence[str], at: int) -> bool:
    """Returns whether a word is part of a compound such as "French fries", with no person after."""
    spans = ((start, compound_end(words, start)) for start in range(max(at - 1, 0), at + 1))
    ends = [end for start, end in spans if end > max(at, start + 1)]
    return any(_people().isdisjoint(words[end : end + 1]) for end in ends)


def _nouns_described(words: Sequence[str], at: int) -> list[str]:
    """Returns the run of nouns after the adjective at `at`, such as "street food"."""
    # "Mexican" is a noun too, so in "the Mexican drinks coffee" the next word is a verb.
    opener = _word_before_modifiers(words, at)
    may_be_subject = opener in DETERMINERS or opener in ("", ".", ",", "and", "while", "as")
    is_singular = opener in ("a", "an", "one")
    nouns: list[str] = []
    for place in range(at + 1, min(at + WINDOW - 1, len(words))):
        word, next_word = words[place], "".join(words[place + 1 : place + 2])
        kind = english_kinds().get(word) or "noun"
        is_inflected = lemma_of(word) != word
        is_participle = word.endswith("ed") and opener not in DETERMINERS  # "Thai fried rice"
        if not nouns and (is_participle or _qualifies(words, place)):
            continue
        agrees = may_be_subject and (is_inflected or not is_singular)
        is_verb = kind == "verb" and (agrees or bool(nouns) or not is_thing(word))
        is_verb |= is_inflected and is_singular and word.endswith("s")
        is_noun = kind in ("noun", "verb") and word.isalpha() and word not in GRAMMAR_WORDS
        has_object = is_inflected and next_word in DETERMINERS  # "A black dog guards a door"
        if has_object or (word not in _people() and (is_verb or not is_noun)):
            break
        nouns.append(word)
    return nouns


def _qualifies(words: Sequence[str], at: int) -> bool:
    """Returns whether a word only leads on to a noun, as an adjective or an "and" before one does.

    So does "baby" in "baby goat", though not in "the baby pets a dog".
    """
    word, next_word = words[at], "".join(words[at + 1 : at + 2])
    if word in ("and", ","):
        return _is_modifier(next_word)
    if word in _OF_ANIMALS_TOO:
        has_object = not DETERMINERS.isdisjoint(words[at + 2 : at + 3])
        is_verb = has_object or (next_word.endswith("s") and next_word in _ANIMAL_VERBS)
        return is_thing(next_word, WordClass.ANIMAL) and not is_verb
    return _is_modifier(word) and (word in MAY_DESCRIBE_A_THING or not _is_person_or_feature(word))


def _word_before_modifiers(words: Sequence[str], at: int) -> str:
    """Returns the word before the adjectives that lead up to `at`, or "" if there is none."""
    return next((word for word in reversed(words[:at]) if not _is_modifier(word)), "")


def _opens_clause(words: Sequence[str], noun: int) -> bool:
    """Returns whether only adjectives and a determiner stand before this noun in its sentence."""
    before = [word for word in words[:noun] if not (_is_modifier(word) or word in DETERMINERS)]
    return before[-1:] in ([], ["."])


def _noun_after(words: Sequence[str], at: int) -> str:
    """Returns the noun that the adjective at `at` stands before, or "" if there is none."""
    for place in range(at + 1, min(at + 2 + _REACH, len(words))):
        word = words[place]
        if word in BY_DEFAULT and not describes_a_thing(words, place):
            return word
        if not _qualifies(words, place):
            is_noun = _is_person_or_feature(word) or english_kinds().get(word) == "noun"
            return word if is_noun else ""
    return ""


def _is_modifier(word: str) -> bool:
    is_listed = word in OF_A_PERSON or word in BY_DEFAULT or word in PEOPLE_GROUPS["age"]
    return is_listed or english_kinds().get(word) == "adjective"


def _subject_before(words: Sequence[str], at: int) -> str:
    """Returns the subject in "the man is very tall", or "" if the adjective has none."""
    linked = False
    for word in reversed(words[max(at - 1 - _REACH, 0) : at]):
        if word in _LINKS:
            linked = True
        elif linked or not (word in ("and", ",") or _is_modifier(word)):
            return word if linked else ""
    return ""
