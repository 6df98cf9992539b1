"""Embeds captions, computing only the vectors that the cache lacks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.neural.encoder import Encoder
from core.progress import Progress
from core.store.texts import TextStore
from precompute.stages.batches import fill_store

BATCH = 1024


def embed(
    cache: Path, encoder: Encoder, texts: Sequence[str], scheduler: str | None, progress: Progress
) -> Floats:
    """Returns each text's vector. Only those that the cache lacks are computed."""
    store = TextStore(cache, "vectors", encoder.key)
    found = store.get(texts)
    # Texts of one length need no padding.
    missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
    if missing:
        batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]
        label = f"encoding {len(missing):,} texts with {encoder.name}"
        fill_store(store, encoder.encode, batches, scheduler, progress, label)
        found |= store.get(missing)
    return np.stack([found[text] for text in texts])
