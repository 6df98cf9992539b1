"""Measures the coverage of covariates' 95% confidence intervals, on simulated tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measuring import build_dataset, scratch_cache
from core.store.cache import Cache
from precompute.catalogue import OF_COLUMNS

HEADER = ["Run", "Words in the score", "Coefficient", "Truth inside the 95% interval"]
ROWS, TABLES = 80, 100
TRUTH = {"x": 0.04, "twin": 0.0}
SUBJECTS = "clown pilot otter farmer robot pigeon nurse camel".split()
OBJECTS = "barrel trumpet pumpkin ladder candle helmet basket mirror blanket anchor".split()
PLACES = "harbour meadow cellar stadium desert bakery tunnel garden".split()


def table(seed: int, word_effect: float = 0.0) -> pd.DataFrame:
    """Simulates captions and scores, with two columns of which only `x` has an effect.

    `x` and `twin` correlate at 0.95. Both are higher where the caption has a clown.
    """
    rng = np.random.default_rng(seed)
    words = np.column_stack([rng.choice(pool, ROWS) for pool in (SUBJECTS, OBJECTS, PLACES)])
    has_clown = words[:, 0] == "clown"
    x = rng.normal(size=ROWS) + has_clown
    twin = x + rng.normal(0, 0.35, ROWS)
    score = 0.5 + TRUTH["x"] * x + word_effect * has_clown + rng.normal(0, 0.06, ROWS)
    captions = ["A {} with a {} in the {}".format(*row) for row in words]
    return pd.DataFrame({"caption": captions, "score": score, "x": x, "twin": twin})


def rows(cache: Cache) -> Iterator[list[str]]:
    for run, word_effect in zip([run.name for run in OF_COLUMNS], (0.0, 0.1), strict=True):
        held = dict.fromkeys(TRUTH, 0)
        for seed in range(TABLES):
            with scratch_cache(cache) as scratch:
                data = table(seed, word_effect)
                build_dataset(scratch, "trial", data, runs=run, covariates=list(TRUTH))
                for one in scratch.open("trial").run(run).coefficients:
                    assert one.ci_low is not None and one.ci_high is not None
                    held[one.name] += one.ci_low <= TRUTH[one.name] <= one.ci_high
        for name, count in held.items():
            yield [f"`{run}`", "yes" if word_effect else "no", f"`{name}`", f"{count} of {TABLES}"]
