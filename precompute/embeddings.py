"""Text vectors, computed once for each text and model."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.progress import Progress
from core.store.texts import TextStore
from core.text.vectors import encode_texts
from precompute.batches import fill_store

BATCH = 1024


def embed(
    cache: Path, model: str, texts: Sequence[str], scheduler: str | None, progress: Progress
) -> Floats:
    store = TextStore(cache, "vectors", model)
    found = store.get(texts)
    # Texts of one length need no padding.
    missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
    if missing:
        batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]
        label = f"encoding {len(missing):,} texts with {model}"
        fill_store(store, partial(encode_texts, model), batches, scheduler, progress, label)
        found |= store.get(missing)
    return np.stack([found[text] for text in texts])
