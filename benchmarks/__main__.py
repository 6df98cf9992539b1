"""Reruns the benchmarks, and rewrites the tables of docs/performance.md."""

import tempfile
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.inputs import BenchmarkInputs
from benchmarks.measuring import write_table
from core.store.cache import Cache

# Imported late, so that one benchmark needs none of the others' packages.
MODULES = {
    "build": "build_speed",
    "scale": "build_speed",
    "trials": "build_speed",
    "sharing": "sharing",
    "media": "media_speed",
    "perplexity": "neural_speed",
    "network": "neural_speed",
    "scoring": "scoring_speed",
    "analysis": "analysis_speed",
    "pages": "pages",
    "typing": "pages",
}


def main(
    memento: Path, cache: Path, only: Annotated[list[str] | None, typer.Option()] = None
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        inputs = BenchmarkInputs(memento, Cache.locate(cache), Path(scratch))
        for name in only or MODULES:
            measure = getattr(import_module(f"benchmarks.{MODULES[name]}"), name)
            rows = [figure.cells() for figure in measure(inputs)]
            write_table("performance.md", name, ["", "Measured", "Target"], rows)


typer.run(main)
