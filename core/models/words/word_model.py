"""`WordModel`, the base of the models whose baseline and contributions add up to the score."""

from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.explain.evidence import evidence_for
from core.explain.explanation import Explanation
from core.explain.support import Support
from core.explain.term_lists import COLUMNS, as_means, mean_columns
from core.explain.word_card import WordCard, word_card
from core.models.text_model import NO_SKILL_FLAG, TextModel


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

    @cached_property
    def support(self) -> Support:
        return Support.of(self.terms)

    def card(self, explanation: Explanation, position: int) -> WordCard:
        found = evidence_for(self.terms, [explanation.words[position].term])
        return word_card(explanation, position, found[0] if found else None)

    def calibrated(
        self, totals: Floats, levels: Ints, intercept: float = 0
    ) -> tuple[Floats, Floats, Floats]:
        """Returns each video's score and baseline, and the factor for its words' raw parts.

        `totals` has each video's sum of raw parts. Past the target's range, all of a video's
        contributions shrink by one factor.
        """
        offsets, scales = np.array([(one.offset, one.scale) for one in self.calibrations])[levels].T
        baselines = offsets + scales * intercept
        low, high = self.calibrations[0].limits
        scores, baselines = np.clip([baselines + scales * totals, baselines], low, high)
        return scores, baselines, np.divide(scores - baselines, totals, scales, where=totals != 0)

    def for_export(self, terms: pd.DataFrame) -> pd.DataFrame:
        """Prepares rows of `all_terms` for export, with a `note` if the model has no skill."""
        table = terms[COLUMNS]
        if name := self.origin.mean_name:
            means = as_means(terms)[["weight", "low", "high"]].set_axis(mean_columns(name), axis=1)
            table = pd.concat([table[["term"]], means, table.drop(columns="term")], axis=1)
        return table if self.facts[-1].has_skill else table.assign(note=NO_SKILL_FLAG)
