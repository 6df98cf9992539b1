"""Helpers that measure time and memory, and write result tables into the docs."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from core.data.dataset import VideoDataset
from core.planning.requests import BuildRequest
from core.store.cache import Cache
from precompute.build import build

DOCS = Path(__file__).parent.parent / "docs"
# A process starts with its parent's peak memory, so a small one runs in between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Figure(NamedTuple):
    what: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None

    def cells(self) -> list[str]:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return [self.what, f"{value} {self.unit}".strip(), self._target()]

    def _target(self) -> str:
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:g}", self.value <= self.at_most
        elif self.at_least is not None:
            target, met = f"≥ {self.at_least:g}", self.value >= self.at_least
        else:
            return ""
        return target if met else f"{target} **missed**"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def python(*arguments: object) -> Cost:
    """Runs Python in a fresh process, and returns its wall time and peak memory, on Linux."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    took, kibibytes = subprocess.check_output(line, text=True).split()
    return Cost(float(took), int(kibibytes) * 1024 / 1e9)


def memlens(cache: Path, *arguments: object) -> Cost:
    return python("-m", "memlens", *arguments, "--cache", cache)


@contextmanager
def scratch_cache(cache: Cache) -> Iterator[Cache]:
    """Yields an empty cache that shares the embeddings of `cache`."""
    (cache.root / "texts").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "texts").symlink_to(cache.root / "texts")
        yield Cache(Path(folder))


def write_table(page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Replaces the lines between `<!-- name -->` and `<!-- end -->` in a page of the docs."""
    table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
    print(table)
    before, start, rest = (DOCS / page).read_text("utf-8").partition(f"<!-- {name} -->\n")
    (DOCS / page).write_text(before + start + table + rest[rest.index("<!-- end -->") :], "utf-8")


def build_dataset(
    cache: Cache, name: str, data: pd.DataFrame | VideoDataset, **options: Any
) -> None:
    """Builds from a table or a data set in memory, replacing any of that name."""
    request = BuildRequest.parse(name, options | {"replace": True})
    build(cache, request, in_memory={"data": data})
