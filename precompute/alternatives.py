"""For each word, other things of its kind that a video could show in its place.

WordNet says which senses are of one kind. Word vectors say which sense a word usually has, and
keep only neighbours that people would think of.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.text.people import APPEARANCE_WORDS, PEOPLE_WORDS
from core.text.wordlists import GRAMMAR_WORDS
from precompute.wordnet import Sense, SenseKey, WordNet

MOST = 12
LEAST_ZIPF = 3.4
# WordNet's fields for what a camera can show: animals, artifacts, food, natural objects, plants,
# and so on for nouns; motion for verbs.
SHOWN_FIELDS = {"noun": {4, 5, 6, 13, 15, 17, 19, 20, 27, 28}, "verb": {38}}
# Of acts, places, phenomena and times, only these kinds can be seen.
NARROWED_FIELDS = {4, 15, 19, 28}
SHOWN_KINDS = "sport athletic_game tract weather atmospheric_phenomenon time_of_day season".split()
COLOURS = "red orange yellow green blue purple pink grey".split()
SENSES = 4
# Two senses are of one kind if they meet within this many steps up, in a class this small.
STEPS, LARGEST_CLASS = 2, 450
# Limits on the cosine of two words' vectors. Past the upper one they are much the same thing.
LEAST_RELATED = {"noun": 0.37, "verb": 0.4}
MOST_RELATED = {"noun": 0.7, "verb": 0.52}


def find_alternatives(words: pd.DataFrame, vectors: Floats, lexicon: WordNet) -> pd.DataFrame:
    """One row for each word and part of speech. Its alternatives are inflected as it is."""
    barred = GRAMMAR_WORDS | PEOPLE_WORDS | APPEARANCE_WORDS
    usable = words[~words.index.isin(barred) & (words.index.str.len() > 2)]
    vector_of = dict(zip(usable.index, vectors[usable["row"]], strict=True))
    rows = [(word, "adjective", " ".join(c for c in COLOURS if c != word)) for word in COLOURS]
    for kind in SHOWN_FIELDS:
        lemmas = [w for w in usable.index if (kind, w) in lexicon.senses_of and w not in COLOURS]
        common = (usable["zipf"] >= LEAST_ZIPF) & (usable["kind"] == kind)
        offered = set(usable.index[common & (usable["lemma"] == usable.index)])
        offered = {word for word in offered if _reads_one_way(word, lexicon)}
        # A word with no other form, such as "livestock" or "laundry", is a heap of things.
        offered &= set(words["lemma"][words["lemma"] != words.index])
        kinds = _Kinds(lexicon, kind, lemmas, vector_of)
        neighbours = kinds.neighbours(
            offered - kinds.categories(10 ** usable["zipf"][list(offered)])
        )
        for inflected in _inflections(kind, usable.index.tolist(), neighbours, lexicon).values():
            for lemma, form in inflected.items():
                others = [inflected[other] for other in neighbours[lemma] if other in inflected]
                if others:
                    rows.append((form, kind, " ".join(others[:MOST])))
    table = pd.DataFrame(rows, columns=["word", "kind", "alternatives"])
    # A form such as "rose" counts as the inflection, which comes later, only for verbs.
    return table.drop_duplicates(["word", "kind"], keep="last").sort_values(["word", "kind"])


def _reads_one_way(word: str, lexicon: WordNet) -> bool:
    """False for "landing" and "uphill", which read as other parts of speech."""
    is_inflected = any(lexicon.lemmas(kind, word) for kind in SHOWN_FIELDS)
    return not is_inflected and ("adverb", word) not in lexicon.senses_of


class _Kinds:
    """WordNet's tree of kinds, for one part of speech."""

    def __init__(
        self, lexicon: WordNet, kind: str, lemmas: list[str], vector_of: dict[str, Floats]
    ) -> None:
        self.lexicon, self.kind, self.vector_of = lexicon, kind, vector_of
        self.ancestors = cache(self._ancestors)
        self.sizes: dict[SenseKey, int] = defaultdict(int)
        for key in lexicon.senses:
            for ancestor in self.ancestors(key) if key[0] == kind else ():
                self.sizes[ancestor] += 1
        self.shown_kinds = {
            sense.key for name in SHOWN_KINDS for sense in lexicon.senses_of["noun", name]
        }
        self.senses = {lemma: self._usual_sense(lemma) for lemma in lemmas}

    def neighbours(self, offered: set[str]) -> dict[str, list[str]]:
        """For each lemma that can be shown, the `offered` ones of its kind, nearest first."""
        shown = {lemma: sense for lemma, sense in self.senses.items() if self._is_shown(sense)}
        members = defaultdict(list)
        for lemma, sense in shown.items():
            for key in self._classes(sense) if lemma in offered else ():
                members[key].append(lemma)
        found = {}
        for lemma, sense in shown.items():
            kin = {other for key in self._classes(sense) for other in members[key]}
            related = {other: self._relatedness(lemma, other) for other in sorted(kin)}
            fitting = [
                other
                for other, cosine in related.items()
                if LEAST_RELATED[self.kind] <= cosine <= MOST_RELATED[self.kind]
                and self._differ(lemma, other)
            ]
            found[lemma] = sorted(fitting, key=related.__getitem__, reverse=True)
        return found

    def categories(self, uses: "pd.Series[float]") -> set[str]:
        """Words such as "seat", whose kinds are named about as often. They are no one thing."""
        uses_of_kinds: dict[SenseKey, float] = defaultdict(float)
        for lemma, count in zip(uses.index, uses, strict=True):
            for key in self.ancestors(self.senses[lemma].key) if lemma in self.senses else ():
                uses_of_kinds[key] += count
        return {
            lemma
            for lemma in uses.index.intersection(list(self.senses))
            for sense in (self.senses[lemma], self.lexicon.senses_of[self.kind, lemma][0])
            if uses_of_kinds[sense.key] > uses[lemma] / 2
        }

    def _ancestors(self, key: SenseKey) -> frozenset[SenseKey]:
        parents = self.lexicon.senses[key].links.get("@", [])
        return frozenset(parents).union(*map(self.ancestors, parents))

    def _climb(self, sense: Sense, steps: int) -> Iterator[Sense]:
        for key in sense.links.get("@", []) if steps else ():
            yield self.lexicon.senses[key]
            yield from self._climb(self.lexicon.senses[key], steps - 1)

    def _classes(self, sense: Sense) -> set[SenseKey]:
        # Animals and plants are sorted by science, in many more steps than people use.
        steps = 3 * STEPS if sense.field in (5, 20) else STEPS
        largest = 3 * LARGEST_CLASS if sense.field in (5, 20) else LARGEST_CLASS
        parents = set(sense.links.get("@", []))
        above = {kind.key for kind in self._climb(sense, steps) if self.sizes[kind.key] <= largest}
        return above | parents

    def _usual_sense(self, lemma: str) -> Sense:
        """The sense whose relatives lie nearest to the word's vector, with a lead for the first."""

        def fit(rank: int, sense: Sense) -> float:
            near = [sense, *self._climb(sense, 2)]
            below = [key for relative in near[:2] for key in relative.links.get("~", [])]
            names = {
                w
                for relative in [*near, *map(self.lexicon.senses.__getitem__, below)]
                for w in relative.words
            }
            cosines = sorted(
                self._relatedness(lemma, w) for w in names - {lemma} if w in self.vector_of
            )
            return sum(cosines[-3:]) / 3 - 0.04 * rank + 0.04 * self._is_shown(sense)

        senses = self.lexicon.senses_of[self.kind, lemma][:SENSES]
        return senses[int(np.argmax([fit(rank, sense) for rank, sense in enumerate(senses)]))]

    def _is_shown(self, sense: Sense) -> bool:
        if sense.field in NARROWED_FIELDS:
            return not self.shown_kinds.isdisjoint(self.ancestors(sense.key))
        return sense.field in SHOWN_FIELDS[self.kind]

    def _relatedness(self, first: str, second: str) -> float:
        return float(self.vector_of[first] @ self.vector_of[second])

    def _differ(self, first: str, second: str) -> bool:
        """Another thing: no synonym, no wider or narrower word, and a verb of the same pattern."""
        one, other = self.senses[first], self.senses[second]
        ours, theirs = (
            self.lexicon.senses_of[self.kind, word][:SENSES] for word in (first, second)
        )
        own_keys, their_keys = {sense.key for sense in ours}, {sense.key for sense in theirs}
        return (
            own_keys.isdisjoint(their_keys | self.ancestors(other.key))
            and their_keys.isdisjoint(self.ancestors(one.key))
            and first not in second
            and second not in first
            and one.field == other.field
            and (self.kind == "noun" or not one.frames.isdisjoint(other.frames))
        )


def _inflections(
    kind: str, words: list[str], lemmas: dict[str, list[str]], lexicon: WordNet
) -> dict[str, dict[str, str]]:
    """For each ending, each lemma's most frequent form with it."""
    forms: dict[str, dict[str, str]] = {"": {lemma: lemma for lemma in lemmas}}
    endings = ("s", "ing", "ed") if kind == "verb" else ("s",)
    for word in words:
        ending = next((suffix for suffix in endings if word.endswith(suffix)), None)
        readings = lexicon.lemmas(kind, word)
        lemma = max(readings, key=lambda reading: lexicon.uses[kind, reading], default="")
        if ending and lemma in lemmas:
            forms.setdefault(ending, {}).setdefault(lemma, word)
    return forms
