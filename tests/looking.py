"""Stand-ins for the two models that look at pictures."""

import numpy as np

from core.storyboard.words_seen import dictionary


def vector_of(*words):
    """That of a picture which shows these words."""
    known = dictionary()
    rows = list(map(known.words.index, words))
    return (
        known.centre + known.vectors[rows].sum(axis=0) / 8 + known.directions[rows].sum(axis=0) / 3
    )


def vector_by_colour(picture):
    """Red is a pizza, green a mountain and blue a crowd."""
    colour = (np.asarray(picture).mean(axis=(0, 1)) / 255) ** 3
    shown = np.array([vector_of(word) for word in ("pizza", "mountain", "crowd")])
    return colour @ (shown - dictionary().centre) + dictionary().centre
