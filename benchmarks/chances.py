"""Checks the calibration of "chance of being the weakest or strongest shot".

It uses random storyboards of dev videos, with one caption each.
"""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats
from core.queries.loading import load_explainer
from core.store.built import BuiltDataset

HEADER = ["Claim", "Stated chance", "Times stated", "Mean stated", "Happened"]
BOARDS = 20_000
CLAIMS = {"Weakest of six": (6, -1), "Strongest of six": (6, 1), "Stronger of two": (2, 1)}
# A probability bin with fewer cases than this is merged into the one below it.
FEWEST = 200


def rows(built: BuiltDataset) -> Iterator[list[str]]:
    model, dataset = load_explainer(built, built.model()), built.require_items().dataset
    dev = np.flatnonzero(dataset.in_split("dev"))
    scores = model.model.predict([dataset.captions[row][0] for row in dev])
    human, rng = dataset.scores("short")[dev], np.random.default_rng(0)
    for claim, (size, sign) in CLAIMS.items():
        boards = np.array([rng.choice(len(dev), size, replace=False) for _ in range(BOARDS)])
        stated = np.array(
            [model.model.calibrations[0].chances_of_end(s, sign) for s in scores[boards]]
        )
        outcomes = sign * human[boards]
        at_end = outcomes == outcomes.max(axis=1, keepdims=True)
        happened = at_end / at_end.sum(axis=1, keepdims=True)  # Videos that tie share the place.
        shown = stated >= (0.5 if size == 2 else 0)
        for band in _bands(stated[shown], happened[shown]):
            yield [claim, *band]


def _bands(stated: Floats, happened: Floats) -> Iterator[list[str]]:
    tenths = (stated * 10).astype(int)
    last = np.flatnonzero(np.bincount(tenths) >= FEWEST).max()
    for tenth in range(tenths.min(), last + 1):
        band = np.minimum(tenths, last) == tenth
        label = f"{10 * tenth}% or more" if tenth == last else f"{10 * tenth} to {10 * tenth + 10}%"
        yield [
            label,
            f"{band.sum():,}",
            f"{stated[band].mean():.1%}",
            f"{happened[band].mean():.1%}",
        ]
