"""`LinearWordModel`, a word model with one fixed weight a term, such as `lexicon`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.models.calibration import FULL
from core.models.text_model import Attribution, Scoring
from core.models.words.pairs import PairTerms, Tokens
from core.models.words.term_weighting import Damping, Form, TermWeighting
from core.models.words.word_model import WordModel
from core.text.counts import CaptionRows
from core.text.scan import Scan, Syntax


@dataclass(frozen=True)
class WordArithmetic:
    """How a table of weights gives scores. The dicts have a key for each fold, and `FULL`.

    Attributes:
        typical_divisor: If given, a listed weight is the term's effect on a typical caption: its
            fitted weight, times its salience, over this. Otherwise it is the fitted weight.
    """

    form: Form
    intercepts: dict[str, float]
    dampings: dict[str, Damping]
    typical_divisor: float | None

    @property
    def weight_meaning(self) -> str:
        """What a listed weight is, since it differs from what a word adds to any one caption."""
        if self.typical_divisor:
            return "A weight is what the word adds to the predicted score of a typical caption."
        if self.form.divisor == "length":
            return (
                "A weight multiplies the word's TF-IDF value, so a caption's predicted score gets "
                "only a share of it."
            )
        counted = "however often it occurs" if self.form.once else "for each time that it occurs"
        return f"A weight is what the model adds for the word before calibration, {counted}."

    def listing_factors(self, salience: Floats) -> Floats:
        """Returns what each fitted weight is multiplied by to give the listed one."""
        return salience / self.typical_divisor if self.typical_divisor else np.ones(len(salience))


class LinearWordModel(WordModel):
    """Terms, weights and calibration. It needs no cache.

    `terms` has a row a term: `term`, `weight`, `idf` (its salience), `videos`, those three again
    for each fold as `weight_0` and so on, and the evidence for each weight.
    """

    def __init__(
        self,
        terms: pd.DataFrame,
        arithmetic: WordArithmetic,
        scoring: Scoring,
        fold: int | None = None,
        pairs: PairTerms | None = None,
    ) -> None:
        """With `fold`, this is the model that never saw that fold."""
        part, suffix = (FULL, "") if fold is None else (str(fold), f"_{fold}")
        weighted = terms[terms[f"weight{suffix}"].notna()]
        names = weighted["term"].tolist()
        videos = weighted[f"videos{suffix}"].fillna(0).tolist()
        super().__init__(scoring, dict(zip(names, videos, strict=True)), part)
        self.terms, self.arithmetic, self.pairs = terms, arithmetic, pairs
        self.weight_meaning = arithmetic.weight_meaning
        self.intercept = arithmetic.intercepts[part]
        self.columns = {term: column for column, term in enumerate(names)}
        salience = weighted[f"idf{suffix}"].to_numpy(float)
        is_phrase = np.array([" " in term for term in names], bool)
        self.has_phrases = bool(is_phrase.any())
        self.weighting = TermWeighting(
            arithmetic.form, salience, is_phrase, arithmetic.dampings[part]
        )
        factors = arithmetic.listing_factors(salience)
        self.weights: Floats = weighted[f"weight{suffix}"].to_numpy(float) / factors

    @property
    def syntax(self) -> Syntax:
        return self.arithmetic.form.syntax

    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Splits each video's calibrated score exactly into a baseline and token contributions."""
        rows = CaptionRows.of(videos)
        video = rows.video[scanned.caption]
        values, alone, of_phrases = self._single_terms(scanned, rows.video)
        from_interactions = np.zeros(len(alone))
        from_interactions[scanned.first] += of_phrases / 2
        from_interactions[scanned.second] += of_phrases / 2
        if self.pairs:
            places = np.flatnonzero(values)
            from_interactions[places] += self.pairs.halves(
                Tokens.of(scanned, places, values[places])
            )

        captions = rows.per_video if self.arithmetic.form.per_caption else 1
        totals = np.bincount(video, alone + from_interactions, len(videos)) / captions
        scores, baselines, factors = self.calibrated(totals, levels, self.intercept)
        factors = (factors / captions)[video]
        return Attribution(
            scores,
            baselines,
            of_tokens=factors * (alone + from_interactions),
            of_phrases=factors[scanned.first] * of_phrases,
        )

    def _single_terms(self, scanned: Scan, video_of_caption: Ints) -> tuple[Floats, Floats, Floats]:
        """Returns each token's value, that times its weight, and the same product for each phrase.

        They are as before calibration, and before a video's captions are averaged.
        """
        captions, terms = scanned.occurrences()
        texts = captions if self.arithmetic.form.per_caption else video_of_caption[captions]
        # Spelling out the phrases is slow, and a model with pair terms has none.
        wanted = scanned.terms if self.has_phrases else scanned.words
        columns = np.full(len(scanned.words) + len(scanned.phrase_codes), -1)
        columns[: len(wanted)] = [self.columns.get(term, -1) for term in wanted]
        columns = columns[terms]
        known = columns >= 0
        values, products = np.zeros((2, len(columns)))
        values[known] = self.weighting.use_values(texts[known], columns[known])
        products[known] = values[known] * self.weights[columns[known]]

        words = len(columns) - len(scanned.phrase)
        token_values, token_products = np.zeros((2, len(scanned.term)))
        token_values[scanned.counted] = values[:words]
        token_products[scanned.counted] = products[:words]
        return token_values, token_products, products[words:]
