"""Measures how much a build slows down when other processes keep the CPU busy."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.inputs import BenchmarkInputs
from benchmarks.measuring import Figure, memlens

BUSY = [sys.executable, "-c", "while True: pass"]


def sharing(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Measures how much busy processes slow a neural build.

    With one thread a core, a job's fair share of the machine is cores / (cores + others).
    """
    cores, alone = os.cpu_count() or 1, _first_fusion(inputs, others=0)
    yield Figure("`fusion-tv` on TRECVid, with its captions not yet encoded", alone, "s")
    for others in (1, 2):
        slowing, fair = _first_fusion(inputs, others) / alone, (cores + others) / cores
        yield Figure(f"beside {others} busy", slowing, "times as long", at_most=fair)


def _first_fusion(inputs: BenchmarkInputs, others: int) -> float:
    cache = inputs.scratch / f"sharing-{others}"
    shutil.copytree(inputs.cache.folder("trecvid"), cache / "datasets" / "trecvid")
    memlens(cache, "remove", "trecvid", "--run", "fusion-tv")
    with ExitStack() as stack:
        for _ in range(others):
            stack.callback(stack.enter_context(subprocess.Popen(BUSY)).kill)
        options = ["--name", "trecvid", "--target", "short", "--runs", "fusion-tv"]
        return memlens(cache, "build", *options).seconds
