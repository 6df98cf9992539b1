"""What each part of the two lexicons is worth: out-of-fold Spearman with it, less without it."""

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
from core.arrays import Floats, Ints
from core.evaluation.correlation import spearman
from core.models.calibration import MAX_LEVELS
from core.models.validation import cross_validate
from core.models.videos import Videos
from core.models.words import distilled, lexicon, pairs
from core.models.words.regressor import WordRegressor
from core.models.words.term_weighting import AVERAGE, Damping, TermWeighting
from core.neural import student
from core.neural.encoder import SEMANTIC_ENCODERS, find_encoders
from core.store.cache import Cache
from core.text.scan import Syntax
from precompute.runs.corpus import Corpus

DATA = ["trecvid", "sentences", "memento10k"]
HEADER = ["Model", "Without", *DATA]
# A part that is worth less on every data set should go.
MIN_COST = 0.002
# Names in a module, each with the value that takes a part away.
Changes = list[tuple[Any, str, Any]]


def _no_floor(weighting: TermWeighting, *_: object) -> TermWeighting:
    return replace(weighting, damping=Damping(floor=1e-6))


def _no_rows(rows: Ints) -> Ints:
    return np.full(len(rows), -1)


NO_WITHHOLDING: Changes = [
    (lexicon, "AVERAGE", replace(AVERAGE, syntax=Syntax(negation=True))),
    (lexicon, "ALWAYS", frozenset()),
    (lexicon, "words_of", lambda _: frozenset()),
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
OF_DISTILLED: dict[str, Changes] = {
    "pair terms": [(distilled, "pairable", _no_rows), (pairs, "pairable", _no_rows)],
    "a common lemma's own factors": [(distilled, "OWN_FACTORS_FROM", np.inf)],
    "the penalty on pair terms": [(student, "PAIR_PENALTY", 0)],
    "dropout": [(student, "DROPOUT", 0)],
    "more weight on whole videos": [(distilled, "VIDEO_WEIGHT", 1)],
    "withholding words and names": NO_WITHHOLDING,
}


def cost_on(corpus: Corpus, is_distilled: bool) -> Callable[[Changes], Floats]:
    """Returns a function that measures the Spearman lost to a change, from all captions and one.

    Validation is nested, as in a build. The taught model is slow, so it keeps its first setting,
    which is the one that builds choose. Teachers are fitted once for each fold.
    """
    estimator = distilled.DistilledWordRegressor() if is_distilled else WordRegressor()
    encoders = find_encoders(SEMANTIC_ENCODERS) if is_distilled else []
    cv, whole = corpus.cross_validation(corpus.own.targets[0]), corpus.videos(encoders)
    settings, levels = (
        (estimator.settings[:1], []) if is_distilled else (estimator.settings, [*cv.levels])
    )
    taught: dict[object, tuple[Floats, Floats]] = {}
    teach = distilled._teachers_scores

    def measure(changes: Changes) -> Floats:
        """Cross-validates with these changes. Returns Spearman from all captions and from one."""

        def teach_once(X: Videos, scores: Floats, penalties: Floats) -> tuple[Floats, Floats]:
            key = scores.tobytes(), repr(penalties)
            if key not in taught:
                taught[key] = teach(X, scores, penalties)
            return taught[key]

        with ExitStack() as stack:
            for change in [(distilled, "_teachers_scores", teach_once), *changes]:
                stack.enter_context(patch.object(*change))
            # A caption set of its own, since it keeps the lexicon that was made for it.
            X = Corpus(corpus.cache, corpus.own).videos()
            X = Videos.of(X.caption_set, vectors=whole.vectors, shares=whole.shares)
            fit = cross_validate(estimator, X, cv, settings, levels)
            rows = cv.trainable
            by_level = [
                fit.predictions(rows, level)["score"][rows].to_numpy() for level in (MAX_LEVELS, 1)
            ]
        return np.array([spearman(cv.scores[rows], one, cv.folds[rows]) for one in by_level])

    complete = measure([])
    return lambda changes: complete - measure(changes)


def rows(stored: Cache, is_distilled: bool, parts: dict[str, Changes]) -> Iterator[list[str]]:
    """Yields a table row for each part, with the accuracy that is lost without it.

    Memento10k is slow, so it is tried only for a part that the other two data sets do not need. The
    taught model is tried there alone, since small data gets no pair terms.
    """
    cost = cache(
        lambda name: cost_on(Corpus(stored.root, stored.open(name).require_items()), is_distilled)
    )
    for part, changes in parts.items():
        costs = {} if is_distilled else {name: cost(name)(changes) for name in DATA[:2]}
        if all(pair.max() < MIN_COST for pair in costs.values()):
            costs["memento10k"] = cost("memento10k")(changes)
        cells = [
            " / ".join(dict.fromkeys(f"{one:+z.4f}" for one in costs.get(name, [])))
            for name in DATA
        ]
        print(part, *cells, sep="\t", flush=True)
        yield ["Taught" if is_distilled else "Untaught", part, *cells]


def main(folder: Path) -> None:
    stored = Cache.locate(folder)
    table = [*rows(stored, False, OF_LEXICON), *rows(stored, True, OF_DISTILLED)]
    write_table("results.md", "parts", HEADER, table)


if __name__ == "__main__":
    typer.run(main)
