"""Computes caption perplexity for the paper's run, within a time budget. It can resume."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import VideoDataset
from core.errors import Remedy, UserError
from core.neural.checkpoint import Checkpoint
from core.planning.requests import BuildOptions
from core.progress import Progress
from core.store.texts import TextStore
from core.text.tokens import split_words
from precompute.stages.batches import fill_store

SEED = 2021
BATCH_CAPTIONS = 96


def measure_surprise(
    cache: Path, dataset: VideoDataset, model: Checkpoint, options: BuildOptions, progress: Progress
) -> pd.DataFrame:
    """Returns a row for each measured video, about its most surprising caption.

    The columns are the video's `row`, the `surprise` in nats, the index of that `caption`, and its
    number of `words`. Videos are taken in random order, train first, until the time budget or
    `max_videos` is reached. A video with a caption that is too long for the model is left out. It
    raises `UserError` if none was measured.
    """
    rng = np.random.default_rng(SEED)
    splits = (
        np.flatnonzero(dataset.in_split(split) & dataset.has_caption)
        for split in ("train", "dev", "test")
    )
    order = np.concatenate([rng.permutation(rows) for rows in splits])[: options.max_videos]
    texts = list(dict.fromkeys(caption for row in order for caption in dataset.captions[row]))
    store = TextStore(cache, "masked", model.key)
    done = store.get(texts)
    if missing := [text for text in texts if text not in done]:
        from core.neural.masked import load_masked_model

        minutes = load_masked_model(model).estimate_seconds(missing) / 60
        label = f"about {minutes:,.0f} min on this machine for {len(missing):,} captions left"
        batches = [
            missing[start : start + BATCH_CAPTIONS]
            for start in range(0, len(missing), BATCH_CAPTIONS)
        ]
        work = partial(log_probabilities, model)
        fill_store(store, work, batches, options.scheduler, progress, label, options.time_budget)
        done |= store.get(missing)

    rows = []
    # Only an unbroken stretch of the random order is a random sample.
    for row in order:
        captions = dataset.captions[row]
        if not all(caption in done for caption in captions):
            break
        sums = np.array([-done[caption].sum(dtype=float) for caption in captions])
        if np.isfinite(sums).all():
            rows.append((row, sums.max(), sums.argmax(), len(split_words(captions[sums.argmax()]))))
    if not rows:
        raise UserError(
            "No video was finished.",
            Remedy("Give the perplexity run more time", BuildOptions.option("time_budget")),
        )
    return pd.DataFrame(rows, columns=["row", "surprise", "caption", "words"])


def log_probabilities(model: Checkpoint, texts: list[str]) -> list[Floats]:
    """Returns each text's log probability by token, or NaN if it is too long for the model."""
    from core.neural.masked import load_masked_model

    masked = load_masked_model(model)
    readable = list(filter(masked.can_read, texts))
    found = dict(zip(readable, masked.token_log_probabilities(readable), strict=True))
    return [found.get(text, np.array([np.nan])) for text in texts]
