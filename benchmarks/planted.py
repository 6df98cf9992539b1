"""True effects among null words, in real captions: are they found, and is the evidence true?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.measuring import build_dataset, scratch_cache
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.folds import with_folds
from core.models.words.term_weighting import AVERAGE
from core.store.cache import Cache
from core.store.run_records import StoredRun
from core.text.counts import count_terms, lemma_uses
from core.text.english import lemmas_of
from core.text.withheld_lists import MAY_BE_WITHHELD

HEADER = ["Captions", "Run", "Planted words that are stable", "False among stable lemmas"]
KINDS: dict[str, dict[str, object]] = {
    "`explainable`": {"runs": "explainable"},
    "`lexicon`": {"runs": "lexicon"},
}
SIZES, SEEDS, WORDS = (500, 2000), 10, 5
# A planted word is in at least this many captions.
MIN_USES = 10
# In standard deviations of the noise. A true lead below NO_LEAD counts as none.
EFFECT, NO_LEAD = 1.5, 0.1


class Trial(NamedTuple):
    dataset: Dataset
    planted: dict[str, float]
    signal: Floats
    """The scores without their noise."""


def plant(source: Dataset, size: int, seed: int) -> Trial:
    """Takes one caption each of `size` videos, and scores it by noise plus planted effects."""
    rng = np.random.default_rng(seed)
    videos = source.videos.iloc[np.sort(rng.choice(len(source.ids), size, replace=False))]
    captions = [video[:1] for video in videos["captions"]]
    counts = count_terms(captions, AVERAGE.syntax)
    words = np.array(counts.terms)[~counts.is_phrase & ~counts.is_function_word].tolist()
    lemmas = pd.Index(sorted(set(lemmas_of(words)) - MAY_BE_WITHHELD))
    uses = lemma_uses(counts, lemmas)
    chosen = rng.choice(np.flatnonzero(uses.sum(axis=0) >= MIN_USES), WORDS, replace=False)
    effects = EFFECT * rng.choice([-1, 1], WORDS)
    signal = uses[:, chosen] @ effects
    scores = signal + rng.normal(size=size)
    videos = videos.assign(captions=captions, score=scores, split="train").reset_index(drop=True)
    dataset = replace(source, videos=videos, ranges={"score": (scores.min(), scores.max())})
    planted = dict(zip(lemmas[chosen], effects.tolist(), strict=True))
    return Trial(with_folds(dataset, "the planted data"), planted, signal)


def count_stable(run: StoredRun, trial: Trial) -> tuple[int, int, int]:
    """Counts the stable lemmas: the planted ones, all, and those with a false lead.

    A lead is false if that in the scores without their noise has the other sign, or is none.
    """
    stable = run.terms[run.terms["stable"]]
    leads = stable.groupby(np.array(lemmas_of(stable["term"].tolist()), str))["lead"].first()
    uses = lemma_uses(count_terms(trial.dataset.captions), leads.index).toarray() > 0
    true = np.array([trial.signal[used].mean() - trial.signal[~used].mean() for used in uses.T])
    found = sum(leads.get(lemma, 0) * effect > 0 for lemma, effect in trial.planted.items())
    return found, len(leads), int(np.sum(np.sign(leads.to_numpy()) * true < NO_LEAD))


def rows(cache: Cache) -> Iterator[list[str]]:
    """Yields the planted words found on TRECVid's captions, for each size and kind of run."""
    source = cache.open("trecvid").require_items().dataset
    for size in SIZES:
        trials = [plant(source, size, seed) for seed in range(SEEDS)]
        for kind, options in KINDS.items():
            counts = []
            for trial in trials:
                with scratch_cache(cache) as scratch:
                    build_dataset(scratch, "planted", trial.dataset, **options)
                    counts.append(count_stable(scratch.open("planted").runs[0], trial))
            found, stable, false = np.sum(counts, axis=0)
            row = [f"{size:,}", kind, f"{found} of {WORDS * SEEDS}", f"{false} of {stable}"]
            print(*row, sep="\t", flush=True)
            yield row
