"""Detects scene attributes in captions: things that a film-maker controls, such as a crowd.

`attributes.toml` lists them. A listed word proposes an attribute. A logistic regression on the
caption's summed word vectors then checks the word's sense, so that "two boxers train" shows no
vehicle.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints, Mask
from core.explain.explanation import Word
from core.text.counts import CaptionRows
from core.text.english import english_rows, lemma_of, vectors_at
from core.text.scan import Scan, Syntax, scan
from core.text.tokens import Token, split_list, tokenize
from core.text.wordlists import FUNCTION_WORDS

FILE = Path(__file__).with_name("attributes.toml")
SENSES_FILE = Path(__file__).with_name("senses.npz")
SYNTAX = Syntax(negation=True, withholding=True)


@dataclass(frozen=True)
class Attribute:
    """One attribute, as a table of `attributes.toml`. That file documents the fields."""

    label: str
    videos: str
    has: str
    words: str
    camera: str = ""


class Mention(NamedTuple):
    """A word or phrase of a scan that names an attribute."""

    attribute: str
    caption: int
    first_token: int
    last_token: int

    @property
    def is_phrase(self) -> bool:
        return self.first_token != self.last_token


@cache
def attributes() -> dict[str, Attribute]:
    """Returns the attributes by name, in the file's order."""
    return {name: Attribute(**one) for name, one in tomllib.loads(FILE.read_text("utf-8")).items()}


def listed_mentions(scanned: Scan) -> list[Mention]:
    """Returns every use of a listed word or phrase.

    A compound, such as "hot dog", hides its own words.
    """
    listed = _attributes_by_term()
    mentions = []
    is_listed = np.array([term in listed for term in scanned.terms], bool)
    phrases = is_listed[scanned.phrase]
    compounds = scanned.first[phrases & (scanned.second == scanned.first + 1)]
    tokens = np.flatnonzero(is_listed[scanned.term] & scanned.counted)
    tokens = tokens[~np.isin(tokens, [compounds, compounds + 1])]
    terms = np.concatenate([scanned.term[tokens], scanned.phrase[phrases]])
    firsts = np.concatenate([tokens, scanned.first[phrases]])
    lasts = np.concatenate([tokens, scanned.second[phrases]])
    uses = np.column_stack([terms, scanned.caption[firsts], firsts, lasts])
    for term, caption, first, last in uses.tolist():
        mentions += [Mention(name, caption, first, last) for name in listed[scanned.terms[term]]]
    return mentions


def find_mentions(scanned: Scan) -> list[Mention]:
    """Returns the listed mentions whose meaning the rest of the caption confirms.

    A phrase needs no confirmation.
    """
    mentions = listed_mentions(scanned)
    if not mentions:
        return []
    weights, thresholds = _sense_check()
    passes = sum_over_words(scanned, vectors_of_words(scanned) @ weights) > thresholds
    column = {name: place for place, name in enumerate(attributes())}
    return [one for one in mentions if one.is_phrase or passes[one.caption, column[one.attribute]]]


def quote_mentions(
    mentions: Iterable[Mention], text: str, tokens: Sequence[Word | Token], first_token: int = 0
) -> dict[str, list[str]]:
    """Returns, for each attribute, the words of `text` that name it, each once and in their order.

    `tokens` are those of `text`, and `first_token` is the number that the scan gave the first.
    """
    quoted: dict[str, list[str]] = defaultdict(list)
    for one in sorted(mentions, key=lambda one: (one.first_token, -one.last_token)):
        first = tokens[one.first_token - first_token]
        last = tokens[one.last_token - first_token]
        words = text[first.start : last.end]
        if not any(words.casefold() in earlier.casefold() for earlier in quoted[one.attribute]):
            quoted[one.attribute].append(words)
    return dict(quoted)


def attributes_in(text: str) -> dict[str, list[str]]:
    """Returns the attributes of one text, each with the words that name it."""
    return quote_mentions(find_mentions(scan([text], SYNTAX)), text, tokenize(text))


def attributes_defined_by(queries: Iterable[str]) -> set[str]:
    """Returns the attributes that list any of these words or phrases, in any inflection."""
    asked = set[str]()
    for query in queries:
        scanned = scan([query])
        by_spelling = {mention.attribute for mention in listed_mentions(scanned)}
        lemma = " ".join(map(lemma_of, scanned.words))
        asked |= by_spelling | _attributes_by_lemma().get(lemma, set())
    return asked


@cache
def _attributes_by_lemma() -> dict[str, set[str]]:
    listed = defaultdict(set)
    for term, names in _attributes_by_term().items():
        listed[" ".join(map(lemma_of, term.split()))].update(names)
    return dict(listed)


def vectors_of_words(scanned: Scan) -> Floats:
    """Returns vectors (words, dimensions), with zeros for function words and unknown words."""
    rows = english_rows()
    return vectors_at(
        np.array([-1 if w in FUNCTION_WORDS else rows.get(w, -1) for w in scanned.words])
    )


def sum_over_words(scanned: Scan, of_words: Floats) -> Floats:
    """Sums (words, columns) into (captions, columns), over each caption's words that count."""
    captions = scanned.caption[scanned.counted]
    starts: Ints = np.searchsorted(captions, np.arange(scanned.caption[-1] + 2))
    ones = np.ones(len(captions), of_words.dtype)
    uses = sparse.csr_array(
        (ones, scanned.term[scanned.counted], starts), (len(starts) - 1, len(of_words))
    )
    return np.asarray(uses @ of_words)


def find_attributes(videos: Sequence[Sequence[str]]) -> Mask:
    """Returns whether any caption of a video describes an attribute, as (videos, attributes)."""
    scanned = scan([caption for video in videos for caption in video], SYNTAX)
    return attributes_of_scan(scanned, CaptionRows.of(videos))


def attributes_of_scan(scanned: Scan, rows: CaptionRows) -> Mask:
    """Finds what `find_attributes` does, in captions that are already scanned with `SYNTAX`."""
    column = {name: place for place, name in enumerate(attributes())}
    present = np.zeros((len(rows.per_video), len(column)), bool)
    for mention in find_mentions(scanned):
        present[rows.video[mention.caption], column[mention.attribute]] = True
    return present


@cache
def _attributes_by_term() -> dict[str, list[str]]:
    listed = defaultdict(list)
    for name, attribute in attributes().items():
        for term in split_list(attribute.words):
            listed[term].append(name)
    return dict(listed)


@cache
def _sense_check() -> tuple[Floats, Floats]:
    """Loads the weights (dimensions, attributes), and the sum that each attribute must exceed."""
    with np.load(SENSES_FILE) as stored:
        columns = [stored["attributes"].tolist().index(name) for name in attributes()]
        return stored["weights"][:, columns], stored["thresholds"][columns]
