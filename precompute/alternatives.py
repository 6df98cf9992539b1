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

from core.arrays import Floats, Ints, Mask
from core.limits import MIN_VIDEOS
from core.models.scaling import unit_rows
from core.text.counts import TermCounts
from core.text.people import APPEARANCE_WORDS, PEOPLE_WORDS
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

MOST = 8
CANDIDATE_VIDEOS = 12
# Limits on the cosine of word vectors, and on the share of a word's videos that use the other.
LEAST_RELATED, MOST_RELATED, MOST_SHARED_VIDEOS = 0.18, 0.72, 0.08
LEAST_SLOT_MATCH = 0.05
ANCHORS = 4
PEOPLE_NEIGHBOURS = 5
# Words that say where, when or how many, or that only frame the shot, show nothing to swap.
NOT_THINGS = frozenset(
    """up down out off over under around through across along behind front back near
    next between toward towards against above below away together another other others
    each both all one no not something somewhere anything thing things object objects
    item items kind sort type way camera video clip shot view scene seen shown being
    appears seems like more most many several few multiple various different same before
    after during again only still even without how side top bottom left right forth past
    beside inside outside outdoors indoors very can""".split()
)
# A category is no alternative to one of its members.
CATEGORIES = frozenset(
    """animal animals creature pet pets vehicle vehicles sport sports clothes clothing
    outfit outfits attire color colorful multicolored food meal instrument instruments
    device contraption structure area areas place venue ground surface landscape scenery
    terrain environment nature event activity act performer performers musician
    musicians material product aircraft moving""".split()
)


def find_alternatives(
    captions: Sequence[Sequence[str]], counts: TermCounts, vectors: Floats
) -> pd.DataFrame:
    """`counts` has words only, and `vectors` one unit row for each."""
    words, support = counts.terms, counts.videos_with(np.arange(len(captions)))
    skipped = FUNCTION_WORDS | NOT_THINGS
    usable = np.array([len(word) > 2 and word not in skipped for word in words])
    common = np.flatnonzero(usable & (support >= MIN_VIDEOS))
    names = [words[column] for column in common]
    nearness = vectors @ vectors[common].T
    about_people = _about_people(words, common, nearness)
    slots = _slot_vectors(captions, names)
    same_slot = slots @ slots.T
    used = (counts.by_video[:, common] > 0).astype(float)
    shared = (used.T @ used).toarray() / np.minimum.outer(support[common], support[common])
    # Frequent words, such as colours, meet in videos by chance.
    shared -= 2 * np.maximum.outer(support[common], support[common]) / len(captions)
    forms, stems = np.array(list(map(_form, names))), np.array(list(map(_stem, names)))
    offered = ~about_people[common] & (support[common] >= CANDIDATE_VIDEOS)
    offered &= ~np.isin(names, list(CATEGORIES))

    rows = []
    for column in np.flatnonzero(usable & ~about_people):
        related, same_form = nearness[column], forms == _form(words[column])
        # Rare and unseen words borrow their slot from the nearest words of the same form.
        anchors = np.argsort(-np.where(same_form, related, -1))[:ANCHORS]
        fit = np.average(same_slot[anchors], axis=0, weights=related[anchors] ** 4 + 1e-9)
        allowed = (
            offered
            & same_form
            & (stems != _stem(words[column]))
            & (related > LEAST_RELATED)
            & (related < MOST_RELATED)
            & (fit > LEAST_SLOT_MATCH)
            & (shared[anchors[0]] < MOST_SHARED_VIDEOS)
        )
        chosen: list[int] = []
        for other in sorted(np.flatnonzero(allowed), key=(-related - 1.5 * fit).__getitem__)[
            : 3 * MOST
        ]:
            if not (nearness[common[other], chosen] > MOST_RELATED).any():
                chosen.append(int(other))
        if chosen:
            rows.append((words[column], " ".join(names[other] for other in chosen[:MOST])))
    return pd.DataFrame(sorted(rows), columns=["word", "alternatives"])


def _about_people(words: list[str], common: Ints, nearness: Floats) -> Mask:
    """The listed words, and words that lie among them: no list names every such word."""
    listed = np.isin(words, list(PEOPLE_WORDS))
    neighbours = listed[common][np.argsort(-nearness, axis=1)[:, :PEOPLE_NEIGHBOURS]]
    among = neighbours[:, 0] | (neighbours.sum(axis=1) >= 2)
    return np.asarray(listed | among | np.isin(words, list(APPEARANCE_WORDS)))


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
