"""True effects among null words, in real captions: how many stable terms are false?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.measuring import build_dataset, scratch_cache
from core.data.dataset import Dataset
from core.data.own_table import with_folds
from core.neural.encoder import SEMANTIC_ENCODERS
from core.store.cache import Cache
from core.store.run_records import StoredRun
from core.text.counts import count_terms

HEADER = ["Captions", "Run", "False among stable terms", "Planted words that are stable"]
KINDS: dict[str, dict[str, object]] = {
    "`explainable`": {"runs": "explainable"},
    "`lexicon`": {"runs": "lexicon"},
    "`lexicon`, taught": {"runs": "lexicon", "text_model": SEMANTIC_ENCODERS},
}
SEEDS = {"trecvid": 4, "memento10k": 2}
WORDS, LEAST_VIDEOS = 40, 25
# In standard deviations of the noise.
SIZES = (0.4, 1.2)


def plant(dataset: Dataset, seed: int, words: int = WORDS) -> tuple[Dataset, dict[str, float]]:
    """All videos as train, scored by noise plus the effects of some words. Also returns those."""
    rng, counts = np.random.default_rng(seed), count_terms(dataset.captions)
    is_common = counts.videos_with(np.arange(len(dataset.ids))) >= LEAST_VIDEOS
    pool = np.flatnonzero(is_common & ~counts.is_phrase & ~counts.is_function_word)
    columns = rng.choice(pool, words, replace=False)
    effects = rng.choice([-1, 1], words) * rng.uniform(*SIZES, words)
    scores = (counts.by_video[:, columns] > 0) @ effects + rng.normal(size=len(dataset.ids))
    videos = dataset.videos.assign(score=scores, split="train")
    planted = replace(dataset, videos=videos, ranges={"score": (scores.min(), scores.max())})
    truth = {counts.terms[column]: effect for column, effect in zip(columns, effects, strict=True)}
    return with_folds(planted, "the planted data"), truth


def count_stable(run: StoredRun, truth: dict[str, float]) -> tuple[int, int]:
    """The true and the false. Another form of a planted word, or a phrase with it, is false."""
    stable = run.terms[run.terms["stable"]]
    true = int(np.sum(stable["term"].map(truth) * stable["weight"] > 0))
    return true, len(stable) - true


def rows(cache: Cache) -> Iterator[list[str]]:
    """For those data sets of `SEEDS` that the cache holds."""
    for name in [name for name in SEEDS if name in cache.names()]:
        trials = [
            plant(cache.open(name).require_items().dataset, seed) for seed in range(SEEDS[name])
        ]
        for kind, options in KINDS.items():
            counts = []
            for dataset, truth in trials:
                with scratch_cache(cache) as scratch:
                    build_dataset(scratch, "planted", dataset, **options)
                    counts.append(count_stable(scratch.open("planted").runs[0], truth))
            true, false = np.sum(counts, axis=0)
            row = [name, kind, f"{false} of {true + false}", f"{true} of {WORDS * len(trials)}"]
            print(*row, sep="\t", flush=True)
            yield row
