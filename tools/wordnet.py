"""Reads Princeton WordNet 3.0 from the database files that Debian's wordnet-base installs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from core.errors import UserError

FILES = {"noun": "noun", "verb": "verb", "adjective": "adj", "adverb": "adv"}
# WordNet's fields for animals, artifacts, food and plants.
THING_FIELDS = (5, 6, 13, 20)
ANIMAL_FIELD, PERSON_FIELD = 5, 18
_KIND_OF_DIGIT = {"1": "noun", "2": "verb", "3": "adjective", "4": "adverb", "5": "adjective"}
# Regular inflection, as the ending of the form and the ending of its lemma.
_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adjective": "",
    "adverb": "",
}


@dataclass(frozen=True)
class Sense:
    """A set of synonyms.

    Attributes:
        field: The number of its lexicographer file, such as 5 for animals.
        offset: Its position in its file, by which other senses point to it.
        hypernyms: The offsets of the senses that it is a kind of.
        is_name: Whether it is one particular thing, such as the Eiffel Tower, or a trade name.
    """

    field: int
    words: tuple[str, ...]
    offset: str = ""
    hypernyms: tuple[str, ...] = ()
    is_name: bool = False


class WordNet:
    def __init__(self, folder: Path) -> None:
        if not (folder / "data.noun").is_file():
            raise UserError(f"{folder} holds no WordNet. On Debian: apt-get install wordnet-base")
        # For each kind and lemma, the most common sense first.
        self.senses_of: dict[tuple[str, str], list[Sense]] = {}
        self.irregular: dict[tuple[str, str], list[str]] = defaultdict(list)
        for kind, suffix in FILES.items():
            parsed = map(_parse_sense, _entries(folder / f"data.{suffix}"))
            senses = {sense.offset: sense for sense in parsed}
            for lemma, _, count, *rest in _lines(folder / f"index.{suffix}"):
                self.senses_of[kind, lemma] = [senses[at] for at in rest[-int(count) :]]
            for form, *lemmas in _lines(folder / f"{suffix}.exc"):
                self.irregular[kind, form] += lemmas
        # How often a hand-tagged corpus uses each kind and lemma.
        self.uses: Counter[tuple[str, str]] = Counter()
        # The same for each lemma and field.
        self.uses_in_field: Counter[tuple[str, int]] = Counter()
        for key, _, count in _lines(folder / "cntlist.rev"):
            lemma, _, code = key.partition("%")
            self.uses[_KIND_OF_DIGIT[code[0]], lemma] += int(count)
            self.uses_in_field[lemma, int(code[2:4])] += int(count)

    def lemmas(self, kind: str, word: str) -> list[str]:
        """Returns the words of this kind that `word` may be an inflection of."""
        endings = (pair.split(":") for pair in _ENDINGS[kind].split())
        regular = [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]
        found = [*self.irregular.get((kind, word), []), *regular]
        return [lemma for lemma in found if (kind, lemma) in self.senses_of and lemma != word]


def example_sentences(folder: Path) -> list[str]:
    """Returns the examples of use, of three words or more, that the glosses quote."""
    entries = (entry for suffix in FILES.values() for entry in _entries(folder / f"data.{suffix}"))
    quoted = (text for entry in entries for text in re.findall(r'"([^"]+)"', entry))
    return [text for text in quoted if len(text.split()) >= 3]


def _entries(file: Path) -> Iterator[str]:
    # The licence heads each file, in indented lines.
    return (line for line in file.read_text("latin-1").splitlines() if not line.startswith(" "))


def _lines(file: Path) -> Iterator[list[str]]:
    return map(str.split, _entries(file))


def _parse_sense(entry: str) -> Sense:
    data, _, gloss = entry.partition("|")
    fields = data.split()
    words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
    return Sense(
        field=int(fields[1]),
        words=tuple(word.partition("(")[0] for word in words),
        offset=fields[0],
        hypernyms=tuple(target for pointer, target in pairwise(fields) if pointer == "@"),
        is_name="@i" in fields or "trademark" in gloss or "trade name" in gloss,
    )
