"""Makes the lists of nouns for people, of proper names and of rare real words in core/text.

`make english` runs it. It uses no data set and no scores.
"""

import gzip
from collections.abc import Iterable
from pathlib import Path

import typer
import wordfreq

from core.errors import UserError
from core.text.english import WordClass, english_words
from core.text.spelling import one_edit_away
from core.text.tokens import normalise
from core.text.wordlists import GRAMMAR_WORDS
from tools.wordnet import PERSON_FIELD, THING_FIELDS, WordNet

MIN_TAGGED = 5
CANDIDATES = 150_000
# On the Zipf scale: log10 of the uses in a billion words.
MIN_NAME_ZIPF, MIN_WORD_ZIPF = 2.5, 2.0
# A string that no dictionary has is a slip if a neighbour is this much more frequent.
SLIP_RATIO_ZIPF = 1.8


def make_word_classes(
    wordnet: Path = Path("/usr/share/wordnet"),
    dictionary: Path = Path("/usr/share/dict/american-english-huge"),
) -> None:
    """Rewrites the three lists. `dictionary` is a SCOWL list, which spells names with capitals."""
    if not dictionary.is_file():
        raise UserError(f"There is no {dictionary}. On Debian: apt-get install wamerican-huge")
    entries = [entry for entry in dictionary.read_text("utf-8").split() if entry.isalpha()]
    _write(WordClass.PERSON, _nouns_for_people(WordNet(wordnet)))
    _write(WordClass.NAME, _proper_names(entries))
    _write(WordClass.RARE, _rare_words(set(map(normalise, entries))))


def _nouns_for_people(lexicon: WordNet) -> list[str]:
    """Returns the words that are usually nouns, and whose commonest sense is a person."""
    nouns = english_words().query("kind == 'noun'")["lemma"]
    return [str(word) for word, lemma in nouns.items() if _is_person(lemma, lexicon)]


def _is_person(lemma: str, lexicon: WordNet) -> bool:
    fields = [sense.field for sense in lexicon.senses_of.get(("noun", lemma), [])]
    # With few tagged uses the order of senses means little: "whale" and "trailer" start as people.
    is_ordered = lexicon.uses["noun", lemma] >= MIN_TAGGED
    return fields[:1] == [PERSON_FIELD] and (is_ordered or set(fields).isdisjoint(THING_FIELDS))


def _proper_names(entries: list[str]) -> list[str]:
    """Returns the frequent words that are always spelled with a capital. An acronym is no name."""
    capitalised = {
        normalise(entry) for entry in entries if not (entry.islower() or entry.isupper())
    }
    common = {normalise(entry) for entry in entries if entry.islower()} | GRAMMAR_WORDS
    acronyms = {normalise(entry) for entry in entries if entry.isupper()}
    names = capitalised - common - acronyms - {f"{acronym}s" for acronym in acronyms}
    return [name for name in names if len(name) > 2 and _zipf(name) >= MIN_NAME_ZIPF]


def _rare_words(dictionary: set[str]) -> list[str]:
    """Lists the real words that have no vector, and so could be taken for slips."""
    known = set(english_words().index)
    frequent = [word for word in wordfreq.top_n_list("en", CANDIDATES) if word.isalpha()]
    rare = []
    for word in (dictionary | set(frequent)) - known:
        if neighbours := known.intersection(one_edit_away(word)):
            lead = max(map(_zipf, neighbours)) - _zipf(word)
            if word in dictionary or (_zipf(word) >= MIN_WORD_ZIPF and lead < SLIP_RATIO_ZIPF):
                rare.append(word)
    return rare


def _zipf(word: str) -> float:
    return wordfreq.zipf_frequency(word, "en")


def _write(word_class: WordClass, words: Iterable[str]) -> None:
    text = "\n".join(sorted(words))
    word_class.file.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    typer.run(make_word_classes)
