"""Measures the time and peak memory of builds, at real size and at ten times that."""

from collections.abc import Iterator

import numpy as np

from benchmarks.inputs import BenchmarkInputs, simulated
from benchmarks.measuring import Figure, memlens, python

_KERNEL = """
import sys, numpy as np
from core.models.kernel import fit_kernel
videos, rng = int(sys.argv[1]), np.random.default_rng(0)
points = rng.standard_normal((videos, 896), np.float32)
fit_kernel([points], [1], rng.random(videos), np.ones(1))
"""
_TRIALS = """
import sys, pathlib
from core.data.sources import read_dataset
from core.tables.choices import Choices
study = Choices(participant_column="person", repeat_column="repeat")
read_dataset(pathlib.Path(sys.argv[1]), None, study)
"""


def build(inputs: BenchmarkInputs) -> Iterator[Figure]:
    first, again = (memlens(inputs.scratch / "cache", "build", inputs.memento) for _ in range(2))
    yield Figure("Default Memento10k build", first.seconds, "s", at_most=15)
    yield Figure("its peak memory", first.gigabytes, "GB", at_most=1.5)
    yield Figure("The same build again", again.seconds, "s", at_most=5)
    sentences = inputs.cache.open("sentences").require_items().dataset
    table = inputs.scratch / "sentences.csv"
    sentences.videos.explode("captions")[["captions", "score"]].to_csv(table, index=False)
    cost = memlens(inputs.scratch / "cache", "build", table)
    yield Figure("Default build of the 2,500 sentences", cost.seconds, "s", at_most=20)


def scale(inputs: BenchmarkInputs) -> Iterator[Figure]:
    small, large = map(inputs.build_simulated, (10_000, 100_000))
    yield Figure("Default build, 10,000 videos", small.seconds, "s")
    yield Figure("Default build, 100,000 videos", large.seconds, "s")
    yield Figure("growth in time", large.seconds / small.seconds, "times", at_most=12)
    yield Figure("Peak memory, 100,000 videos", large.gigabytes, "GB", at_most=6)
    yield Figure("growth in memory", large.gigabytes / small.gigabytes, "times", at_most=12)
    for videos in (10_000, 40_000):
        yield Figure(
            f"One `semantic` fit, {videos:,} videos", python("-c", _KERNEL, videos).gigabytes, "GB"
        )


def trials(inputs: BenchmarkInputs) -> Iterator[Figure]:
    rng, count = np.random.default_rng(0), 2_000_000
    items = simulated(5_000).drop_duplicates("id")
    rows = items.iloc[rng.integers(len(items), size=count)]
    repeat = rng.integers(2, size=count)
    said = rng.random(count) < np.where(repeat, rows["score"], 0.1)
    table = rows[["id", "caption"]].assign(
        person=rng.integers(4_000, size=count), repeat=repeat, response=said.astype(int)
    )
    table.to_csv(path := inputs.scratch / "trials.csv", index=False)
    cost = python("-c", _TRIALS, path)
    yield Figure("Reading 2,000,000 trials of 5,000 items", cost.seconds, "s", at_most=30)
    yield Figure("its peak memory", cost.gigabytes, "GB", at_most=2)
