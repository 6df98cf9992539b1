"""Tests whether two captions describe one scene, by the cosine of their whitened word vectors.

The Compare view uses it to warn that a gap between two scores may be only wording.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints
from core.limits import MIN_VIDEOS
from core.text.english import english_words, lemma_vectors
from core.text.tokens import split_words
from core.text.wordlists import GRAMMAR_WORDS

# This share of pairs from two videos passes the check. New captions stay below 2%.
FALSE_PAIRS = 0.015
SAMPLE = 2000
# Directions in which many captions differ, such as man or woman, are shrunk by this power.
WHITENING, SHRINKAGE = 0.3, 0.05
ZIPF_CEILING = 8


@dataclass(frozen=True)
class SceneCheck:
    """Tells whether two captions describe one scene, by a threshold on their cosine.

    Attributes:
        words: How many training videos use each common word. They say what is usual in a caption.
    """

    words: dict[str, int]
    threshold: float = 1.0

    def reads_alike(self, first: str, second: str) -> bool:
        """Returns whether two captions are more alike than nearly all pairs from two videos."""
        one, other = self.vectors([first, second])
        return bool(one @ other > self.threshold)

    def vectors(self, captions: Sequence[str]) -> Floats:
        """Returns a unit vector for each caption, in which rare words count for more."""
        centre, transform = self._space
        known = _content_words()
        found = [
            [known[w] for w in sorted(set(split_words(text))) if w in known] for text in captions
        ]
        rows, weights = np.array(list(chain.from_iterable(found)), np.float32).reshape(-1, 2).T
        starts = np.cumsum([0, *map(len, found)])
        uses = sparse.csr_array(
            (weights, rows.astype(int), starts), (len(captions), len(lemma_vectors()))
        )
        sums = uses @ lemma_vectors() - np.outer(uses.sum(axis=1), centre.astype(np.float32))
        vectors = sums @ transform
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1), 1e-9)[:, None])

    @cached_property
    def _space(self) -> tuple[Floats, Floats]:
        vectors = lemma_vectors()[[_content_words()[word][0] for word in self.words]]
        counts = list(self.words.values())
        spreads, axes = np.linalg.eigh(np.cov(vectors.T, fweights=counts))
        scales = (spreads + SHRINKAGE * spreads.mean()) ** -WHITENING
        return np.average(vectors, 0, counts), (axes * scales).astype(np.float32)


def fit_scene_check(videos: Sequence[Sequence[str]], units: Ints) -> SceneCheck | None:
    """Fits the check on training videos. None if they are too few, or not in English."""
    uses = Counter(word for video in videos for word in set(split_words(" ".join(video))))
    words = {w: n for w, n in sorted(uses.items()) if n >= MIN_VIDEOS and w in _content_words()}
    if (
        len(words) < 2
        or 2 * sum(uses[word] for word in uses if word in english_words().index) < uses.total()
    ):
        return None
    _, firsts = np.unique(units, return_index=True)
    sample = np.random.default_rng(0).permutation(firsts)[:SAMPLE]
    vectors = SceneCheck(words).vectors([videos[row][0] for row in sample])
    similarity = (vectors @ vectors.T)[np.triu_indices(len(sample), 1)]
    return SceneCheck(words, float(np.quantile(similarity, 1 - FALSE_PAIRS)))


@cache
def _content_words() -> dict[str, tuple[int, float]]:
    """Returns each word's row among the vectors, and its weight."""
    words = english_words().drop(index=list(GRAMMAR_WORDS), errors="ignore")
    weights = (ZIPF_CEILING - words["zipf"]).tolist()
    return dict(zip(words.index, zip(words["row"].tolist(), weights, strict=True), strict=True))
