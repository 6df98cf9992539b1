"""`WordModel`, the base of the models whose baseline and contributions add up to the score."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.models.text_model import TextModel

# The column of terms that marks a word for people which this data uses for things.
OF_THINGS = "of_things"


class WordModel(TextModel):
    """An exact model, with a weight for each word.

    Attributes:
        terms: A row a term: `term`, `weight`, `videos`, each fold's weight as `weight_0` and so
            on, and the evidence for the weight.
        weight_meaning: Says what a listed weight is.
    """

    exact = True
    terms: pd.DataFrame
    weight_meaning: str

    def calibrated(
        self, totals: Floats, levels: Ints, intercept: float = 0
    ) -> tuple[Floats, Floats, Floats]:
        """Returns each video's score and baseline, and the factor for its words' raw values.

        `totals` has each video's sum of raw values. Past the target's range, all of a video's
        contributions shrink by one factor.
        """
        by_level = np.array([(one.offset, one.scale) for one in self.calibrations], float)
        offsets, scales = by_level[levels].T
        baselines = offsets + scales * intercept
        low, high = self.calibrations[0].limits
        scores, baselines = np.clip([baselines + scales * totals, baselines], low, high)
        return scores, baselines, np.divide(scores - baselines, totals, scales, where=totals != 0)
