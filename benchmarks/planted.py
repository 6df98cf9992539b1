"""Plants word effects in real captions, and measures the power and the false discovery rate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.measuring import build_dataset, scratch_cache
from core.arrays import Floats
from core.data.dataset import VideoDataset
from core.data.folds import with_folds
from core.models.words.term_weighting import AVERAGE
from core.store.cache import Cache
from core.store.run_records import StoredRun
from core.text.counts import count_terms, lemma_uses
from core.text.english import lemmas_of
from core.text.withheld_lists import MAY_BE_WITHHELD

HEADER = ["Design", "Videos", "Run", "Planted words that are stable", "False among stable lemmas"]
KINDS: dict[str, dict[str, object]] = {
    "`explainable`": {"runs": "explainable"},
    "`lexicon`": {"runs": "lexicon"},
}
# `POOLED_DEGREES` was chosen on the seeds 0 to 9, so those are not reported.
SEEDS = range(1000, 1010)
# In standard deviations of the noise. A true difference below this counts as none.
NEGLIGIBLE_DIFFERENCE = 0.1


class Design(NamedTuple):
    """How a trial is made.

    Attributes:
        label: Its name in the table.
        videos: How many are drawn, or None for all.
        captions: How many of each video's captions are kept, or None for all.
        words: How many words get an effect.
        min_videos: A planted word describes at least this many videos.
        effects: The least and the greatest effect, in standard deviations of the noise.
    """

    label: str
    videos: int | None
    captions: int | None
    words: int
    min_videos: int
    effects: tuple[float, float]


DESIGNS = [
    Design("5 words, 1.5 SD", 500, 1, 5, 10, (1.5, 1.5)),
    Design("5 words, 1.5 SD", 2000, 1, 5, 10, (1.5, 1.5)),
    Design("40 words, 0.4 to 1.2 SD", None, None, 40, 25, (0.4, 1.2)),
]


class Trial(NamedTuple):
    """One simulated data set, with word effects that are known.

    Attributes:
        signal: The scores without their noise.
    """

    dataset: VideoDataset
    planted: dict[str, float]
    signal: Floats


def plant(source: VideoDataset, design: Design, seed: int) -> Trial:
    """Takes real captions, and scores their videos by noise plus planted effects."""
    size = design.videos or len(source.ids)
    rng = np.random.default_rng(seed)
    videos = source.videos.iloc[np.sort(rng.choice(len(source.ids), size, replace=False))]
    captions = [video[: design.captions] for video in videos["captions"]]
    counts = count_terms(captions, AVERAGE.syntax)
    words = np.array(counts.terms)[~counts.is_phrase & ~counts.is_function_word].tolist()
    lemmas = pd.Index(sorted(set(lemmas_of(words)) - MAY_BE_WITHHELD))
    uses = lemma_uses(counts, lemmas)
    chosen = rng.choice(
        np.flatnonzero(uses.sum(axis=0) >= design.min_videos), design.words, replace=False
    )
    effects = rng.choice([-1, 1], design.words) * rng.uniform(*design.effects, design.words)
    signal = uses[:, chosen] @ effects
    scores = signal + rng.normal(size=size)
    videos = videos.assign(captions=captions, score=scores, split="train").reset_index(drop=True)
    dataset = replace(source, videos=videos, ranges={"score": (scores.min(), scores.max())})
    planted = dict(zip(lemmas[chosen], effects.tolist(), strict=True))
    return Trial(with_folds(dataset, "the planted data"), planted, signal)


def count_stable(run: StoredRun, trial: Trial) -> tuple[int, int, int]:
    """Counts the stable lemmas: the planted ones, all, and those with a false mean difference.

    A mean difference is false if the one in the noise-free scores has the other sign, or is
    negligible.
    """
    stable = run.terms[run.terms["stable"]]
    differences = stable.groupby(np.array(lemmas_of(stable["term"].tolist()), str))["lead"].first()
    uses = lemma_uses(count_terms(trial.dataset.captions), differences.index).toarray() > 0
    true = np.array([trial.signal[used].mean() - trial.signal[~used].mean() for used in uses.T])
    found = sum(differences.get(lemma, 0) * effect > 0 for lemma, effect in trial.planted.items())
    return (
        found,
        len(differences),
        int(np.sum(np.sign(differences.to_numpy()) * true < NEGLIGIBLE_DIFFERENCE)),
    )


def rows(cache: Cache) -> Iterator[list[str]]:
    """Yields the planted words found on TRECVid's captions, for each design and kind of run."""
    source = cache.open("trecvid").require_items().dataset
    for design in DESIGNS:
        trials = [plant(source, design, seed) for seed in SEEDS]
        for kind, options in KINDS.items():
            counts = []
            for trial in trials:
                with scratch_cache(cache) as scratch:
                    build_dataset(scratch, "planted", trial.dataset, **options)
                    counts.append(count_stable(scratch.open("planted").runs[0], trial))
            found, stable, false = np.sum(counts, axis=0)
            row = [design.label, f"{len(trials[0].signal):,}", kind]
            row += [f"{found} of {design.words * len(SEEDS)}", f"{false} of {stable}"]
            print(*row, sep="\t", flush=True)
            yield row
