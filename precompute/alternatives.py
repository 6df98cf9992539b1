"""For each word, other things that a video could show in its place.

A good alternative means something related and fills the same slot in captions, yet is seldom
used for the same video. Words that describe the same videos are synonyms, or go together.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import simplemma
from sklearn.feature_extraction import DictVectorizer

from core.arrays import Floats, Mask
from core.limits import MIN_VIDEOS
from core.models.scaling import unit_rows
from core.text.counts import TermCounts
from core.text.people import APPEARANCE_WORDS, PEOPLE_WORDS
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

MOST = 8
CANDIDATE_VIDEOS = 12
# Limits on the cosine of word vectors, and on the share of a word's videos that use the other.
LEAST_RELATED, MOST_RELATED, MOST_SHARED_VIDEOS = 0.22, 0.72, 0.1
LEAST_SLOT_MATCH = 0.08
LEAST_ANCHOR = 0.45
# Words that say where, when or how many, or that only frame the shot, show nothing to swap.
NOT_THINGS = frozenset(
    """up down out off over under around through across along behind front back near next between
    toward towards against above below away together another other others each both all one no
    not something somewhere anything thing things object objects item items kind sort type way
    camera video clip shot view scene seen shown being appears seems like more most many several
    few multiple various different same before after during again only still even without how
    side top bottom left right forth past beside inside outside outdoors indoors very can""".split()
)


def find_alternatives(
    captions: Sequence[Sequence[str]], counts: TermCounts, words: list[str], vectors: Floats
) -> pd.DataFrame:
    """`counts` has one column for each of `words`, and `vectors` one unit row."""
    support = counts.videos_with(np.arange(len(captions)))
    about_people = _about_people(words, vectors)
    usable = np.array(
        [w.isalpha() and len(w) > 2 and w not in FUNCTION_WORDS | NOT_THINGS for w in words]
    )
    common = np.flatnonzero(usable & (support >= MIN_VIDEOS))
    names = [words[column] for column in common]
    related = vectors[common] @ vectors[common].T
    slots = _slot_vectors(captions, names)
    same_slot = slots @ slots.T
    used = (counts.by_video[:, common] > 0).astype(float)
    shared = (used.T @ used).toarray() / np.minimum.outer(support[common], support[common])
    forms, stems = np.array(list(map(_form, names))), np.array([_stem(name) for name in names])
    allowed = (
        (related > LEAST_RELATED)
        & (related < MOST_RELATED)
        & (shared < MOST_SHARED_VIDEOS)
        & (same_slot > LEAST_SLOT_MATCH)
        & (forms[:, None] == forms)
        & (stems[:, None] != stems)
        & (~about_people[common] & (support[common] >= CANDIDATE_VIDEOS))
    )
    merit = np.where(allowed, related + same_slot, -np.inf)

    rows = []
    for column in np.flatnonzero(usable & ~about_people):
        # A word that no video uses borrows from the nearest one of the same form that some do.
        nearness = np.where(forms == _form(words[column]), vectors[common] @ vectors[column], -1)
        anchor, stem = int(nearness.argmax()), _stem(words[column])
        if nearness[anchor] < LEAST_ANCHOR or about_people[common[anchor]]:
            continue
        chosen: list[int] = []
        for other in np.argsort(-merit[anchor])[: 3 * MOST]:
            distinct = stems[other] != stem and nearness[other] < MOST_RELATED
            if (
                allowed[anchor, other]
                and distinct
                and not (related[other, chosen] > MOST_RELATED).any()
            ):
                chosen.append(other)
        if chosen:
            rows.append((words[column], " ".join(names[other] for other in chosen[:MOST])))
    return pd.DataFrame(sorted(rows), columns=["word", "alternatives"])


def _about_people(words: list[str], vectors: Floats) -> Mask:
    """The listed words, and words that lie close to them: no list names every such word."""
    listed = np.array([word in PEOPLE_WORDS for word in words])
    nearest = np.sort(vectors @ vectors[listed].T, axis=1)[:, -2:].mean(axis=1)
    return np.asarray(listed | (nearest > 0.42) | np.isin(words, list(APPEARANCE_WORDS)))


def _slot_vectors(captions: Sequence[Sequence[str]], names: list[str]) -> Floats:
    """Each word's left and right neighbours, as positive pointwise mutual information."""
    neighbours: dict[str, Counter[str]] = {name: Counter() for name in names}
    for caption in (caption for video in captions for caption in video):
        padded = ["", *split_words(caption), ""]
        for left, word, right in zip(padded, padded[1:], padded[2:], strict=False):
            if word in neighbours:
                neighbours[word].update([f"{left}<", f">{right}"])
    table = DictVectorizer(sparse=False).fit_transform(neighbours.values())
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return unit_rows(np.log(np.maximum(table / expected, 1)) * np.log1p(table))


def _form(word: str) -> str:
    inflected = simplemma.lemmatize(word, "en").lower() != word
    endings = ("ing", "ly", "ed", "s") if inflected else ("ing", "ly")
    return next(
        (ending for ending in endings if word.endswith(ending) and len(word) > len(ending) + 2), ""
    )


def _stem(word: str) -> str:
    return str(simplemma.lemmatize(word, "en")).lower()[:4]
