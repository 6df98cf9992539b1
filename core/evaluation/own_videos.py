"""Whether a term's own videos bear out its weight.

A penalised weight also borrows from similar words, and from the words that come with it. So it may
stand clear of noise though the videos that use the term are ordinary.
"""

import numpy as np

from core.arrays import Floats, Ints, Mask, Sparse
from core.evaluation.resampling import Noise


def own_effects(
    uses: Sparse, is_phrase: Mask, scores: Floats, units: Ints
) -> tuple[Floats, Floats]:
    """Each term's least-squares effect on `scores`, and its standard error.

    `uses` is (videos, terms), with 1 where the video has the term. A word is measured with the
    other words held fixed, and a phrase with all other terms, its own words among them.
    """
    effects, errors = _least_squares(uses, scores, units)
    words = np.flatnonzero(~is_phrase)
    effects[words], errors[words] = _least_squares(uses[:, words], scores, units)
    return effects, errors


def _least_squares(uses: Sparse, scores: Floats, units: Ints) -> tuple[Floats, Floats]:
    """Terms that always come together share their effect evenly."""
    videos, terms = uses.shape
    shares, centred = uses.mean(axis=0), scores - scores.mean()
    gram = (uses.T @ uses).toarray() - videos * np.outer(shares, shares)
    inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True)
    effects = inverse @ (uses.T @ centred)
    if videos <= terms + 1:
        return effects, np.full(terms, np.inf)
    residuals = centred - (uses @ effects - shares @ effects)
    noise = Noise(residuals * np.sqrt(videos / (videos - terms - 1)), units)
    return effects, np.array([noise.error_of(uses @ row - shares @ row) for row in inverse])
