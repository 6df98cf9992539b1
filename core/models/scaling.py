"""Centres and scales blocks of features, such as text and video vectors, to set variances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats


def unit_rows(vectors: Floats) -> Floats:
    """Returns each row scaled to length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


@dataclass(frozen=True)
class BlockScaler:
    """Centres each block and gives it a set share of a total variance of 1."""

    centre: Floats
    gain: Floats

    @classmethod
    def fit(cls, blocks: Sequence[Floats], shares: Sequence[float] | None = None) -> "BlockScaler":
        """Measures the training blocks. By default their shares are equal."""
        gains = [
            np.full(block.shape[1], np.sqrt(share / (block.var(axis=0).sum() or 1)), np.float32)
            for block, share in zip(blocks, shares or [1 / len(blocks)] * len(blocks), strict=True)
        ]
        return cls(np.concatenate([block.mean(axis=0) for block in blocks]), np.concatenate(gains))

    def transform(self, blocks: Sequence[Floats]) -> Floats:
        """Joins the blocks, centred and scaled."""
        return ((np.hstack(blocks) - self.centre) * self.gain).astype(np.float32, copy=False)
