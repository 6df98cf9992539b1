"""Ablation study of `lexicon`: how much out-of-fold Spearman is lost without each component."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import typer

from benchmarks.measuring import write_table
from core.arrays import Floats
from core.evaluation.correlation import spearman
from core.models.calibration import MAX_LEVELS
from core.models.validation import cross_validate
from core.models.words import lexicon
from core.models.words.regressor import LexiconRegressor
from core.models.words.term_weighting import Damping, TermWeighting
from core.store.cache import Cache
from core.text.scan import Syntax
from precompute.runs.corpus import Corpus

DATA = ["trecvid", "sentences", "memento10k"]
HEADER = ["Without", *DATA]
# A component that adds less than this on every data set should be removed.
MIN_COST = 0.002
# Module-level names, each with the value that disables a component.
Changes = list[tuple[Any, str, Any]]


def _no_floor(weighting: TermWeighting, *_: object) -> TermWeighting:
    return replace(weighting, damping=Damping(floor=1e-6))


NO_WITHHOLDING: Changes = [
    (lexicon, "syntax_for", lambda _: Syntax(negation=True)),
    (lexicon, "_never_read", lambda _: frozenset()),
]
OF_LEXICON: dict[str, Changes] = {
    "idf": [(lexicon, "smooth_idf", lambda videos_with, _: np.ones(len(videos_with)))],
    "the floor": [(lexicon, "damped", _no_floor)],
    "less salience for function words": [(lexicon, "FUNCTION_WORD_SALIENCE", 1)],
    "a lemma's frequency": [(lexicon, "FREQUENCY_SCALE", 0)],
    "its part of speech": [(lexicon, "KIND_SCALE", 0)],
    "a part that all English words share": [(lexicon, "COMMON_SCALE", 0)],
    "withholding words and names": NO_WITHHOLDING,
}


def cost_on(corpus: Corpus) -> Callable[[Changes], Floats]:
    """Returns a function that measures the Spearman lost to a change, from all captions and one.

    Validation is nested, as in a build.
    """
    estimator = LexiconRegressor()
    cv = corpus.cross_validation(corpus.own.targets[0])

    def measure(changes: Changes) -> Floats:
        with ExitStack() as stack:
            for change in changes:
                stack.enter_context(patch.object(*change))
            # A caption set of its own, since it keeps the lexicon that was made for it.
            X = Corpus(corpus.cache, corpus.own).videos()
            fit = cross_validate(estimator, X, cv, estimator.settings, cv.levels)
            rows = cv.trainable
            by_level = [
                fit.predictions(rows, level)["score"][rows].to_numpy() for level in (MAX_LEVELS, 1)
            ]
        return np.array([spearman(cv.scores[rows], one, cv.folds[rows]) for one in by_level])

    complete = measure([])
    return lambda changes: complete - measure(changes)


def rows(stored: Cache) -> Iterator[list[str]]:
    """Yields a table row for each component, with the accuracy that is lost without it.

    Memento10k is slow, so it is tried only for a component that the other two data sets do not
    need.
    """
    cost = cache(lambda name: cost_on(Corpus(stored.root, stored.open(name).require_items())))
    for part, changes in OF_LEXICON.items():
        costs = {name: cost(name)(changes) for name in DATA[:2]}
        if all(pair.max() < MIN_COST for pair in costs.values()):
            costs["memento10k"] = cost("memento10k")(changes)
        cells = [
            " / ".join(dict.fromkeys(f"{one:+z.4f}" for one in costs.get(name, [])))
            for name in DATA
        ]
        yield [part, *cells]


def main(folder: Path) -> None:
    write_table("results.md", "parts", HEADER, rows(Cache.locate(folder)))


if __name__ == "__main__":
    typer.run(main)
