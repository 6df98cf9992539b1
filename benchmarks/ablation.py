"""What each part of the two lexicons is worth: out-of-fold Spearman with it, less without it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import typer

from benchmarks.measuring import write_table
from core.arrays import Floats
from core.evaluation.correlation import spearman
from core.models.calibration import MOST_LEVELS
from core.models.paths import Setting
from core.models.validation import SMALL, cross_validate
from core.models.videos import Videos
from core.models.words import distilled
from core.models.words.regressor import WordRegressor
from core.neural.encoder import SEMANTIC_ENCODERS, find_encoders
from core.store.cache import Cache
from precompute.runs.corpus import Corpus

DATA = ("memento10k", "trecvid", "sentences")
HEADER = ["Model", "Without", "memento10k", "memento10k, one caption", "trecvid", "sentences"]
# Each part, and the names in a module that take it away.
Changes = list[tuple[Any, str, Any]]
SHARED: dict[str, Changes] = {}
OF_LEXICON: dict[str, Changes] = {}
OF_DISTILLED: dict[str, Changes] = {}


def figures(corpus: Corpus, is_distilled: bool) -> Callable[[Changes], Floats]:
    """A measure of the model with some changes: Spearman from all captions, and from one.

    Validation is nested, as in a build. Only the large taught model keeps its first setting, which
    is the one that builds choose, since it is slow. Teachers are fitted once for each fold.
    """
    estimator = distilled.DistilledWordRegressor() if is_distilled else WordRegressor()
    encoders = find_encoders(SEMANTIC_ENCODERS) if is_distilled else []
    problem, whole = corpus.problem(corpus.own.targets[0]), corpus.videos(encoders)
    is_slow = is_distilled and problem.trainable.sum() > SMALL
    settings, levels = (
        (estimator.settings[:1], []) if is_slow else (estimator.settings, [*problem.levels])
    )
    taught: dict[object, Floats] = {}
    teach = distilled._targets

    def measure(changes: Changes) -> Floats:
        def teach_once(X: Videos, scores: Floats, settings: list[Setting]) -> Floats:
            key = (
                scores.tobytes(),
                repr(settings),
                *(value for name, value in vars(distilled).items() if name.startswith("CAPTION_")),
            )
            if key not in taught:
                taught[key] = teach(X, scores, settings)
            return taught[key]

        with ExitStack() as stack:
            for change in [(distilled, "_targets", teach_once), *changes]:
                stack.enter_context(patch.object(*change))
            # A caption set of its own, since it keeps the lexicon that was made for it.
            X = Corpus(corpus.cache, corpus.own).videos()
            X = Videos.of(X.caption_set, vectors=whole.vectors, shares=whole.shares)
            fit = cross_validate(estimator, X, problem, settings, levels)
            rows = problem.trainable
            by_level = [
                fit.predictions(rows, level)["score"][rows].to_numpy() for level in (MOST_LEVELS, 1)
            ]
        return np.array(
            [spearman(problem.scores[rows], one, problem.folds[rows]) for one in by_level]
        )

    return measure


def rows(cache: Cache, is_distilled: bool, parts: dict[str, Changes]) -> Iterator[list[str]]:
    measures = [figures(Corpus(cache.root, cache.open(name)), is_distilled) for name in DATA]
    whole = [measure([]) for measure in measures]
    print(np.round(whole, 4), flush=True)
    for part, changes in parts.items():
        memento, trecvid, sentences = np.subtract(whole, [measure(changes) for measure in measures])
        costs = [f"{cost:+z.4f}" for cost in (*memento, trecvid[0], sentences[0])]
        print(part, *costs, sep="\t", flush=True)
        yield ["`lexicon`, taught" if is_distilled else "`lexicon`", part, *costs]


def main(cache: Path) -> None:
    stored = Cache.locate(cache)
    table = [*rows(stored, False, SHARED | OF_LEXICON), *rows(stored, True, SHARED | OF_DISTILLED)]
    write_table("results.md", "parts", HEADER, table)


if __name__ == "__main__":
    typer.run(main)
