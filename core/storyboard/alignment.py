"""Aligns two sequences by the likeness of their items, and finds those that were moved."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats

Pair = tuple[int, int]
# A match counts if it reaches this share of the best match of one of its two items.
NEAR_BEST = 0.8


@dataclass(frozen=True)
class Alignment:
    """Pairs of places in the first and the second sequence.

    Attributes:
        in_order: The longest common subsequence, weighted by likeness.
        moved: Further items that both have, at other places.
    """

    in_order: list[Pair]
    moved: list[Pair]


def align(likeness: Floats) -> Alignment:
    """Aligns by `likeness`, of shape (first, second). It is 0 where two items are not the same."""
    if likeness.size:  # Two weak matches in order must not displace two strong ones out of order.
        rival = np.minimum(likeness.max(axis=1, keepdims=True), likeness.max(axis=0))
        likeness = np.where(likeness >= NEAR_BEST * rival, likeness, 0)
    best = np.zeros((likeness.shape[0] + 1, likeness.shape[1] + 1))
    for row, weights in enumerate(likeness):
        reached = np.maximum(best[row, 1:], best[row, :-1] + weights)
        best[row + 1, 1:] = np.maximum.accumulate(reached)
    in_order: list[Pair] = []
    row, column = likeness.shape
    while row and column:
        if best[row, column] == best[row, column - 1]:
            column -= 1
        elif best[row, column] == best[row - 1, column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            in_order.append((row, column))
    left, moved = likeness.copy(), list[Pair]()
    for row, column in in_order:
        left[row] = left[:, column] = 0
    while left.any():
        row, column = divmod(int(left.argmax()), left.shape[1])
        moved.append((row, column))
        left[row] = left[:, column] = 0
    return Alignment(in_order[::-1], sorted(moved))
