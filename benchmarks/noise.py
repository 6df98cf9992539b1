"""Measures false positives on random scores, and power on planted word effects, for the docs."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from benchmarks import coverage, planted
from benchmarks.measuring import build_dataset, write_table
from core.data.sources import read_dataset
from core.planning.requests import FetchRequest
from core.progress import silent
from core.store.cache import Cache
from core.store.run_records import StoredRun
from precompute.fetch import fetch

RUNS = ("lexicon", "explainable")
ROWS, COPIES = 200, 4
# Constants were chosen on the seeds from 0, so those are not reported.
FIRST_SEED = 1000
# A fifth of the items hold a planted word, so 200 would be too few for any method to find it.
PLANTED_ITEMS = 500
WORDS = [
    "shy tall wet sleepy noisy golden muddy tiny clumsy proud".split(),
    "clown pilot otter farmer robot pigeon nurse camel diver poodle sailor goat".split(),
    "lifts drops paints chases guards washes throws repairs".split(),
    "barrel trumpet pumpkin ladder candle helmet basket mirror blanket anchor".split(),
    "harbour meadow cellar stadium desert bakery tunnel garden".split(),
]
PLANTED = {"clown": 1.5, "tunnel": -1.5}
Design = Callable[[np.random.Generator, float], pd.DataFrame]


def _items(rng: np.random.Generator, count: int, effect: float) -> pd.DataFrame:
    """Simulates `count` captions, scored by noise plus the planted words' effects.

    `effect` scales the planted effects, which are in standard deviations of the noise.
    """
    words = np.column_stack([rng.choice(choices, count) for choices in WORDS])
    effects = sum(size * (words == word).any(axis=1) for word, size in PLANTED.items())
    captions = ["A {} {} {} a {} in the {}".format(*row) for row in words]
    return pd.DataFrame({"caption": captions, "score": rng.normal(size=count) + effect * effects})


def _independent(rng: np.random.Generator, effect: float) -> pd.DataFrame:
    return _items(rng, PLANTED_ITEMS if effect else ROWS, effect)


def _copies(
    rng: np.random.Generator, effect: float, edit: Callable[[str, int], str]
) -> pd.DataFrame:
    items = _items(rng, PLANTED_ITEMS if effect else ROWS // COPIES, effect)
    rows = [
        (edit(caption, copy), score + rng.normal(0, 0.2), f"g{group}")
        for group, (caption, score) in enumerate(items.itertuples(index=False, name=None))
        for copy in range(COPIES)
    ]
    return pd.DataFrame(rows, columns=["caption", "score", "group"])


def _groups(rng: np.random.Generator, effect: float) -> pd.DataFrame:
    """Simulates items that come in groups.

    Members differ in three words, so only the group column ties them.
    """
    return _copies(rng, effect, lambda text, _: f"{text} {' '.join(rng.choice(FILLERS, 3))}")


def _near_duplicates(rng: np.random.Generator, effect: float) -> pd.DataFrame:
    articles = ("A", "The", "One", "Another")
    return _copies(rng, effect, lambda text, copy: articles[copy] + text[1:]).drop(columns="group")


def _ratings(rng: np.random.Generator, effect: float) -> pd.DataFrame:
    items = _items(rng, PLANTED_ITEMS if effect else ROWS, effect)
    return items.assign(score=np.clip(np.round(3.4 + items["score"]), 1, 5))


def _hits(rng: np.random.Generator, effect: float) -> pd.DataFrame:
    items = _items(rng, PLANTED_ITEMS if effect else ROWS, effect)
    return items.assign(score=(items["score"] > rng.uniform(-1, 1)).astype(int))


FILLERS = "today again slowly twice outside alone quietly early late gladly".split()
DESIGNS: dict[str, Design] = {
    "Independent rows": _independent,
    "Groups": _groups,
    "Near-duplicates": _near_duplicates,
    "Scores of 1 to 5": _ratings,
    "Scores of 0 and 1": _hits,
}


def _builds(
    design: Design, effect: float, seeds: int
) -> Iterator[dict[str, tuple[float, float, float, set[str]]]]:
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        with tempfile.TemporaryDirectory() as folder:
            cache, table = Cache(Path(folder) / "cache"), Path(folder) / "table.csv"
            design(np.random.default_rng(seed), effect).to_csv(table, index=False)
            build_dataset(cache, "trial", read_dataset(table), runs=RUNS)
            yield {run.name: _findings(run) for run in cache.open("trial").runs}


def _findings(run: StoredRun) -> tuple[float, float, float, set[str]]:
    oof = run.metrics["oof"]
    stable = set(run.terms["term"][run.terms["stable"]])
    return oof.spearman or 0, oof.ci_low or 0, oof.ci_high or 0, stable


def _rows(seeds: int, planted_seeds: int) -> Iterator[list[str]]:
    """Yields a table row for each design and run, on noise and on planted words."""
    for name, design in DESIGNS.items():
        on_noise = list(_builds(design, 0, seeds))
        on_planted = list(_builds(design, 1, planted_seeds))
        for run in RUNS:
            spearmans, lows, highs, stable = zip(*(one[run] for one in on_noise), strict=True)
            _, planted_lows, _, found = zip(*(one[run] for one in on_planted), strict=True)
            words_found = sum(len(terms & PLANTED.keys()) for terms in found)
            row = [
                name,
                f"`{run}`",
                f"{np.mean(spearmans):+.3f}",
                f"{np.sum((np.array(lows) > 0) | (np.array(highs) < 0))} of {seeds}",
                f"{sum(map(bool, stable))} of {seeds}",
                f"{sum(low > 0 for low in planted_lows)} of {planted_seeds}",
                f"{words_found} of {len(PLANTED) * planted_seeds}",
            ]
            print(*row, sep="\t", flush=True)
            yield row


def main(cache: Path, seeds: int = 40, planted_seeds: int = 5) -> None:
    header = ["Design", "Run", "Noise: mean Spearman", "Interval off zero", "Any stable term"]
    header += ["Planted: interval above zero", "Planted words stable"]
    write_table("results.md", "noise", header, _rows(seeds, planted_seeds))
    stored = Cache.locate(cache)
    write_table("results.md", "coefficients", coverage.HEADER, coverage.rows(stored))
    if "trecvid" not in stored.names():
        fetch(stored, FetchRequest("trecvid"), silent)
    write_table("results.md", "planted", planted.HEADER, planted.rows(stored))


if __name__ == "__main__":
    typer.run(main)
