"""Makes the word lists of core/text: nouns for people and for things, names, and rare real words.

`make english` runs it. It uses no data set and no scores.
"""

import gzip
from collections.abc import Iterable
from pathlib import Path

import typer
import wordfreq

from core.errors import UserError
from core.text.english import WordClass, english_words
from core.text.people import PEOPLE_GROUPS
from core.text.spelling import one_edit_away
from core.text.tokens import normalise, split_words
from core.text.wordlists import GRAMMAR_WORDS
from tools.wordnet import ANIMAL_FIELD, PERSON_FIELD, THING_FIELDS, WordNet

MIN_TAGGED = 5
# A noun is a thing if this share of its tagged uses are, and no more than that share are people.
MIN_THING_SHARE, MAX_PERSON_SHARE = 0.25, 0.2
# WordNet files the most general nouns under a field of their own.
GENERAL_THINGS = ("animal", "food", "plant", "object")
CANDIDATES = 150_000
# On the Zipf scale: log10 of the uses in a billion words.
MIN_NAME_ZIPF, MIN_WORD_ZIPF = 2.5, 2.0
# A string that no dictionary has is a typo if a neighbour is this much more frequent.
TYPO_RATIO_ZIPF = 1.8


def make_word_classes(
    wordnet: Path = Path("/usr/share/wordnet"),
    dictionary: Path = Path("/usr/share/dict/american-english-huge"),
) -> None:
    """Rewrites the lists. `dictionary` is a SCOWL list, which spells names with capitals."""
    if not dictionary.is_file():
        raise UserError(f"There is no {dictionary}. On Debian: apt-get install wamerican-huge")
    entries = [entry for entry in dictionary.read_text("utf-8").split() if entry.isalpha()]
    lexicon = WordNet(wordnet)
    _write(WordClass.PERSON, _nouns_for_people(lexicon))
    _write(WordClass.THING, _nouns_for_things(lexicon, THING_FIELDS) | set(GENERAL_THINGS))
    _write(WordClass.ANIMAL, _nouns_for_things(lexicon, (ANIMAL_FIELD,)))
    _write(WordClass.COMPOUND, _compounds(lexicon) | _dog_breeds(lexicon))
    _write(WordClass.NAME, _proper_names(entries))
    _write(WordClass.RARE, _rare_words(set(map(normalise, entries))))


def _nouns_for_people(lexicon: WordNet) -> list[str]:
    """Returns the words that are usually nouns, and whose most common sense is a person."""
    nouns = english_words().query("kind == 'noun'")["lemma"]
    return [str(word) for word, lemma in nouns.items() if _is_person(lemma, lexicon)]


def _is_person(lemma: str, lexicon: WordNet) -> bool:
    fields = [sense.field for sense in lexicon.senses_of.get(("noun", lemma), [])]
    # With few tagged uses the order of senses means little: "whale" and "trailer" start as people.
    is_ordered = lexicon.uses["noun", lemma] >= MIN_TAGGED
    return fields[:1] == [PERSON_FIELD] and (is_ordered or set(fields).isdisjoint(THING_FIELDS))


def _nouns_for_things(lexicon: WordNet, fields: tuple[int, ...]) -> set[str]:
    """Returns the nouns, as lemmas, that often mean something in these fields and rarely people."""
    nouns = (lemma for kind, lemma in lexicon.senses_of if kind == "noun" and lemma.isalpha())
    return {lemma for lemma in nouns if _is_thing(lemma, lexicon, fields)}


def _is_thing(lemma: str, lexicon: WordNet, fields: tuple[int, ...]) -> bool:
    senses = [sense.field for sense in lexicon.senses_of["noun", lemma] if not sense.is_name]
    if set(senses).isdisjoint(fields):
        return False
    if (uses := lexicon.uses["noun", lemma]) >= MIN_TAGGED:
        as_thing = sum(lexicon.uses_in_field[lemma, field] for field in fields)
        as_person = lexicon.uses_in_field[lemma, PERSON_FIELD]
        return as_thing >= MIN_THING_SHARE * uses and as_person <= MAX_PERSON_SHARE * uses
    # "Dancer" and "skater" are first of all people. "Taco" and "shrimp" are people only in slang.
    return not (PERSON_FIELD in senses and lemma.endswith(("er", "or", "man", "ian")))


def _compounds(lexicon: WordNet) -> set[str]:
    """Returns the nouns of two or three words that mean a kind of thing, and never a person.

    Their words are joined by underscores. One that ends in a noun for people must be an animal, as
    "German shepherd" is, since plants and tools have such nicknames too.
    """
    people, known = set(_nouns_for_people(lexicon)), english_words().index
    compounds = set()
    for (kind, lemma), senses in lexicon.senses_of.items():
        words = split_words(lemma)
        if kind != "noun" or len(words) not in (2, 3) or words[-1] not in known:
            continue
        if words[-1] in PEOPLE_GROUPS["body"]:  # "Long legs" is a bird too.
            continue
        allowed = (ANIMAL_FIELD,) if words[-1] in people else THING_FIELDS
        is_thing = any(sense.field in allowed and not sense.is_name for sense in senses)
        if is_thing and all(sense.field != PERSON_FIELD for sense in senses):
            compounds.add("_".join(words))
    return compounds


def _dog_breeds(lexicon: WordNet) -> set[str]:
    """Returns the breeds whose name is one word, which people write with a capital."""
    senses = {
        sense for (kind, _), of in lexicon.senses_of.items() if kind == "noun" for sense in of
    }
    breeds, level = set(), {lexicon.senses_of["noun", "dog"][0]}
    while level:
        parents = {sense.offset for sense in level}
        level = {sense for sense in senses if not parents.isdisjoint(sense.hypernyms)}
        breeds |= {normalise(word) for sense in level for word in sense.words if word.isalpha()}
    return breeds | {"labrador"}


def _proper_names(entries: list[str]) -> list[str]:
    """Returns the frequent words that are always spelled with a capital.

    An acronym is not a name.
    """
    capitalised = {
        normalise(entry) for entry in entries if not (entry.islower() or entry.isupper())
    }
    common = {normalise(entry) for entry in entries if entry.islower()} | GRAMMAR_WORDS
    acronyms = {normalise(entry) for entry in entries if entry.isupper()}
    names = capitalised - common - acronyms - {f"{acronym}s" for acronym in acronyms}
    return [name for name in names if len(name) > 2 and _zipf(name) >= MIN_NAME_ZIPF]


def _rare_words(dictionary: set[str]) -> list[str]:
    """Lists the real words that have no vector, and so could be taken for typos."""
    known = set(english_words().index)
    frequent = [word for word in wordfreq.top_n_list("en", CANDIDATES) if word.isalpha()]
    rare = []
    for word in (dictionary | set(frequent)) - known:
        if neighbours := known.intersection(one_edit_away(word)):
            zipf_gap = max(map(_zipf, neighbours)) - _zipf(word)
            if word in dictionary or (_zipf(word) >= MIN_WORD_ZIPF and zipf_gap < TYPO_RATIO_ZIPF):
                rare.append(word)
    return rare


def _zipf(word: str) -> float:
    return wordfreq.zipf_frequency(word, "en")


def _write(word_class: WordClass, words: Iterable[str]) -> None:
    text = "\n".join(sorted(words))
    word_class.file.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    typer.run(make_word_classes)
