"""Times word contrasts and the fitting of a surrogate word model, on Memento10k."""

import shutil
from collections.abc import Iterator
from statistics import median

import memlens
from benchmarks.inputs import BenchmarkInputs
from benchmarks.measuring import Figure, seconds
from core.store.manifest import SURROGATES


def analysis(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Times contrasts and the fitting of a surrogate word model, on Memento10k."""
    cache = inputs.scratch / "analysis"
    shutil.copytree(
        inputs.cache.folder("memento10k"),
        cache / "datasets" / "memento10k",
        ignore=shutil.ignore_patterns(SURROGATES),
    )
    data = memlens.dataset("memento10k", cache=cache)

    def contrast() -> None:
        data.contrast("man,woman,person,people", "mountain,lake,forest,sky", "length")

    yield Figure("The first contrast, which loads the data", seconds(contrast), "s")
    yield Figure("Each further one", median(seconds(contrast) for _ in range(5)), "s", at_most=0.5)

    def with_attributes() -> None:
        memlens.dataset("memento10k", cache=cache).contrast("baby,toddler", adjust="attributes")

    each = median(seconds(with_attributes) for _ in range(5))
    yield Figure("One with all attributes, on data that is opened anew", each, "s", at_most=1)
    first, again = (seconds(lambda: data.model("authors-i3d")) for _ in range(2))
    yield Figure("`authors-i3d` in words", first, "s", at_most=30)
    yield Figure("the same again", again, "s")
