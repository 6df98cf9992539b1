"""Tells descriptions of what is seen from other text, such as slogans and speech.

It is a logistic regression on a text's word vectors and on the grammar of its words. It sees no
scores. `tools/make_scene_classifier.py` fits it.
"""

from functools import cache

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.text.english import FOLDER, english_kinds, english_rows, lemma_of
from core.text.scan import Scan
from core.text.wordlists import GRAMMAR_WORDS

FILE = FOLDER / "scene_classifier.npz"
_FORMS = [
    f"{kind}:{ending}"
    for kind in ("noun", "verb", "adjective", "adverb", "")
    for ending in ("", "ing", "s", "other")
]
# A grammar word is its own tag. Any other word's tag is its part of speech and its inflection.
TAGS = [*sorted(GRAMMAR_WORDS), *_FORMS]
_TAG_COLUMNS = {tag: column for column, tag in enumerate(TAGS)}


def margins(scanned: Scan, captions: int) -> Floats:
    """Returns each scanned caption's log-odds less the threshold. Below zero it is not a scene."""
    of_lemmas, of_tags, intercept = _weights()
    words, tags = features(scanned, captions)
    rows = vector_rows(scanned)
    return np.asarray(words @ np.where(rows >= 0, of_lemmas[rows], 0) + tags @ of_tags + intercept)


def features(scanned: Scan, captions: int) -> tuple[Sparse, Sparse]:
    """Returns the captions' content words and their tags. Withheld words are not read.

    The first result has the counts of words as (captions, words), divided by the root of each
    caption's total. The second is (captions, 2 * tags): which tags a caption has, and which its
    first word has.
    """
    term, caption = scanned.term[scanned.is_read], scanned.caption[scanned.is_read]
    is_content = vector_rows(scanned)[term] >= 0
    of_content = caption[is_content]
    shares = np.bincount(of_content)[of_content] ** -0.5
    words = sparse.csr_array(
        (shares, (of_content, term[is_content])), (captions, len(scanned.words))
    )
    tag = np.array([_TAG_COLUMNS[_tag(_spelled_out(word))] for word in scanned.words], int)[term]
    is_first = np.diff(caption, prepend=-1) != 0
    rows = np.concatenate([caption, caption[is_first]])
    columns = np.concatenate([tag, len(TAGS) + tag[is_first]])
    tags = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (captions, 2 * len(TAGS)))
    return words, tags.sign()


def _spelled_out(word: str) -> str:
    """Reads any numeral as "two", since the training captions spell their numbers out."""
    return "two" if word.isdigit() else word


def vector_rows(scanned: Scan) -> Ints:
    """Returns each scanned word's row among the word vectors, or -1 if it is not a content word."""
    rows = english_rows()
    words = map(_spelled_out, scanned.words)
    return np.array([-1 if word in GRAMMAR_WORDS else rows.get(word, -1) for word in words], int)


def _tag(word: str) -> str:
    if word in GRAMMAR_WORDS:
        return word
    ending = next((ending for ending in ("ing", "s") if word.endswith(ending)), "other")
    return f"{english_kinds().get(word, '')}:{ending if lemma_of(word) != word else ''}"


@cache
def _weights() -> tuple[Floats, Floats, float]:
    """Loads each lemma's vector times the coefficients, the tags' weights, and the intercept."""
    with np.load(FILE) as stored:
        return stored["lemmas"].astype(float), stored["tags"], float(stored["intercept"])
