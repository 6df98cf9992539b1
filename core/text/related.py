"""Finds a data set's words of similar meaning to a query's, by their word vectors."""

from collections.abc import Sequence

import numpy as np

from core.limits import MIN_VIDEOS
from core.text.english import english_words, lemma_vectors
from core.text.index import VideoIndex
from core.text.tokens import split_words
from core.text.withheld import categorises_people
from core.text.wordlists import GRAMMAR_WORDS

MIN_SIMILARITY = 0.25


def related_words(words: Sequence[str], index: VideoIndex, most: int = 10) -> list[str]:
    """Returns up to `most` words of `index` that are near `words` in meaning, the nearest first.

    It leaves out other forms of `words`, words that fewer than `MIN_VIDEOS` videos use, and words
    that categorise people by race, religion and the like.
    """
    english = english_words()
    given = english[english.index.isin(set(split_words(" ".join(words))) - GRAMMAR_WORDS)]
    if given.empty:
        return []
    common = np.array(index.terms, object)[np.diff(index.values.indptr) >= MIN_VIDEOS]
    used = english[english.index.isin(common) & ~english.index.isin(GRAMMAR_WORDS)]
    used = used[~used["lemma"].isin(given["lemma"])].drop_duplicates("lemma")
    vectors = lemma_vectors()
    similarity = vectors[used["row"]] @ vectors[given["row"]].T
    # Near one of the words, and not far from the others.
    ranked = used.assign(near=(similarity.max(axis=1) + similarity.mean(axis=1)) / 2)
    nearest = ranked[ranked["near"] >= MIN_SIMILARITY].nlargest(3 * most, "near").index
    return [word for word in nearest if not categorises_people(word)][:most]
