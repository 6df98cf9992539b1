"""Explainers of models whose word contributions add up to the score, with each word's evidence."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import pandas as pd

from core.explain.batches import NO_SKILL_FLAG
from core.explain.evidence import Evidence, evidence_for
from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation, Word
from core.explain.origin import Origin
from core.explain.support import Support
from core.explain.term_lists import COLUMNS, as_means, mean_columns
from core.explain.word_card import WordCard, word_card
from core.models.contextual.model import ContextualModel
from core.models.words.word_model import WordModel

MAX_KEPT = 4096
# A word seems to be used differently if it falls this far short of its usual value, both in that
# value's standard deviations and as a share of a large contribution.
UNUSUAL_DEVIATIONS, UNUSUAL_STEPS = 1.5, 0.3


class WordExplainer(Explainer):
    """Explains with an exact model, and looks each word up in its table of terms."""

    model: WordModel

    @property
    def terms(self) -> pd.DataFrame:
        """The model's table of terms, with the evidence for each."""
        return self.model.terms

    @property
    def weight_meaning(self) -> str:
        """Says what a listed weight is."""
        return self.model.weight_meaning

    @cached_property
    def support(self) -> Support:
        return Support.of(self.terms)

    def card(self, explanation: VideoExplanation, position: int) -> WordCard:
        return word_card(explanation, position, self._evidence(explanation.words[position].term))

    @cached_property
    def _evidence(self) -> Callable[[str], Evidence | None]:
        """Looks a term up in the large table of terms, once."""
        return lru_cache(MAX_KEPT)(lambda term: next(iter(evidence_for(self.terms, [term])), None))

    def for_export(self, terms: pd.DataFrame) -> pd.DataFrame:
        """Prepares rows of `all_terms` for export, with a `note` if the model has no skill."""
        table = terms[COLUMNS]
        if name := self.origin.mean_name:
            means = as_means(terms)[["weight", "low", "high"]].set_axis(mean_columns(name), axis=1)
            table = pd.concat([table[["term"]], means, table.drop(columns="term")], axis=1)
        return table if self.facts[-1].has_skill else table.assign(note=NO_SKILL_FLAG)


class ContextualExplainer(WordExplainer):
    """Also notices a word that seems to be used in another sense than usual."""

    model: ContextualModel

    def used_differently(self, words: Sequence[Word]) -> frozenset[str]:
        """Returns the terms that add far less than they usually do, or have the other sign.

        Contributions shrink as a caption grows, so they are compared times its number of words.
        """
        counted = [word for word in words if word.contribution]
        size = max(len(counted), self.model.record.least_words)
        least = UNUSUAL_STEPS * self.model.scoring.step * self.model.record.typical_words

        def is_unusual(word: Word) -> bool:
            usual, spread = self._usual_values[word.term]
            shortfall = math.copysign(1, usual) * (usual - word.contribution * size)
            return shortfall > max(UNUSUAL_DEVIATIONS * spread, least)

        measured = (word for word in counted if word.term in self._usual_values)
        return frozenset(word.term for word in measured if is_unusual(word))

    @cached_property
    def _usual_values(self) -> dict[str, list[float]]:
        """For each term that many videos use, the mean of its values and their spread."""
        table = self.terms.set_index("term")[["usual_value", "value_spread"]].dropna()
        return dict(zip(table.index.tolist(), table.to_numpy().tolist(), strict=True))


def word_explainer(model: WordModel, origin: Origin) -> WordExplainer:
    """Returns the explainer that suits an exact model."""
    kind = ContextualExplainer if isinstance(model, ContextualModel) else WordExplainer
    return kind(model, origin)
