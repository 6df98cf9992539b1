"""`WordModel`, the base of the models whose baseline and contributions add up to the score."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.explain.evidence import Evidence, evidence_for
from core.explain.explanation import Explanation
from core.explain.support import Support
from core.explain.term_lists import COLUMNS, as_means, mean_columns
from core.explain.word_card import WordCard, word_card
from core.models.text_model import NO_SKILL_FLAG, TextModel

MAX_KEPT = 4096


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
        return word_card(explanation, position, self._evidence(explanation.words[position].term))

    @cached_property
    def _evidence(self) -> Callable[[str], Evidence | None]:
        """Looks a term up in the large table of terms, once."""
        return lru_cache(MAX_KEPT)(lambda term: next(iter(evidence_for(self.terms, [term])), None))

    def calibrated(
        self, totals: Floats, levels: Ints, intercept: float = 0
    ) -> tuple[Floats, Floats, Floats]:
        """Returns each video's score and baseline, and the factor for its words' raw parts.

        `totals` has each video's sum of raw parts. Past the target's range, all of a video's
        contributions shrink by one factor.
        """
        by_level = np.array([(one.offset, one.scale) for one in self.calibrations], float)
        offsets, scales = by_level[levels].T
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
