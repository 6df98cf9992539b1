"""Scoring by table look-up. The baseline and the contributions add up to the score."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from core.explain.explanation import Phrase
from core.explain.scorer import FULL, Scorer
from core.models.calibration import Calibration
from core.models.recipe import Recipe
from core.store.built import BuiltDataset
from core.store.runs import StoredRun
from core.text.tokens import Token, find_phrases


class AdditiveScorer(Scorer):
    exact = True

    def __init__(self, built: BuiltDataset, run: StoredRun, fold: int | None = None) -> None:
        """With `fold`, this is the model that never saw that fold."""
        part = FULL if fold is None else str(fold)
        suffix = "" if fold is None else f"_{fold}"
        table = run.terms[run.terms[f"weight{suffix}"].notna()]
        terms, idf = table["term"].tolist(), table[f"idf{suffix}"].astype(float)
        videos = table[f"videos{suffix}"].fillna(0).tolist()
        super().__init__(built, run, dict(zip(terms, videos, strict=True)), part)
        self.recipe = Recipe(**run.facts["recipe"])
        self.intercept: float = run.facts["intercepts"][part]
        self.idf: dict[str, float] = dict(zip(terms, idf.tolist(), strict=True))
        # The paper's weights multiply a TF-IDF value. The lexicon's already include the idf.
        self.gain: float | None = run.facts["reference_norm"]
        self.weights: dict[str, float] = dict(
            zip(terms, table[f"weight{suffix}"].tolist(), strict=True)
        )

    @cached_property
    def errors(self) -> dict[str, float]:
        """The standard error of each weight of the full model."""
        return dict(
            zip(self.run.terms["term"].tolist(), self.run.terms["error"].tolist(), strict=True)
        )

    def factors(self, terms: Sequence[str]) -> dict[str, float]:
        """What each known term's weight is multiplied by, for each of its occurrences."""
        idf = self.idf
        known = [term for term in terms if term in idf]
        amounts = dict.fromkeys(known, 1.0)
        repeats: dict[str, int] = Counter(known) if len(amounts) < len(known) else {}
        for term, count in repeats.items():
            amounts[term] = 1 + math.log(count) if self.recipe.per_caption else count
        norm = 1.0
        if self.recipe.normalised:
            norm = math.hypot(*[amount * idf[term] for term, amount in amounts.items()])
        return {
            term: amount / repeats.get(term, 1) * (self.gain or idf[term]) / norm
            for term, amount in amounts.items()
        }

    def attribute(
        self, captions: Sequence[str], tokens: list[list[Token]], calibration: Calibration
    ) -> tuple[float, float, list[float], list[Phrase]]:
        words = [[token.word for token in caption] for caption in tokens]
        pairs = [find_phrases(caption) for caption in words]
        terms = [
            own + [phrase for phrase, _, _ in found]
            for own, found in zip(words, pairs, strict=True)
        ]
        if self.recipe.per_caption:
            factors, scale = list(map(self.factors, terms)), calibration.scale / len(terms)
        else:
            joined = self.factors([term for caption in terms for term in caption])
            factors, scale = [joined] * len(terms), calibration.scale
        contributions: list[float] = []
        phrases = []
        for own, found, factor in zip(words, pairs, factors, strict=True):
            values = [scale * factor[w] * self.weights[w] if w in factor else 0.0 for w in own]
            for phrase, first, second in found:
                if phrase in factor:
                    phrases.append(Phrase(phrase, scale * factor[phrase] * self.weights[phrase]))
                    values[first] += phrases[-1].contribution / 2
                    values[second] += phrases[-1].contribution / 2
            contributions += values

        low, high = calibration.limits
        baseline = calibration.offset + calibration.scale * self.intercept
        total = math.fsum(contributions)
        score = min(max(baseline + total, low), high)
        if score == baseline + total:
            return score, baseline, contributions, phrases
        baseline = min(max(baseline, low), high)
        shrink = (score - baseline) / total if total else 0.0
        shrunk_phrases = [Phrase(term, value * shrink) for term, value in phrases]
        return score, baseline, [value * shrink for value in contributions], shrunk_phrases
