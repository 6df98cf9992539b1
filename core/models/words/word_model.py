"""Scoring by table look-up. The baseline and the contributions add up to the score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.explain.term_lists import COLUMNS, as_means, mean_columns
from core.models.calibration import FULL
from core.models.text_model import NO_SKILL, Attribution, Origin, Scoring, TextModel
from core.models.words.term_weighting import Damping, Form, TermWeighting
from core.text.scan import Scan, Syntax


@dataclass(frozen=True)
class WordArithmetic:
    """How a table of weights gives scores. The dicts have a key for each fold, and `FULL`."""

    form: Form
    intercepts: dict[str, float]
    dampings: dict[str, Damping]
    typical_divisor: float | None
    """If given, a listed weight is the term's effect on a typical caption: its fitted weight,
    times its salience, over this. Otherwise it is the fitted weight."""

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
        """What each fitted weight is multiplied by to give the listed one."""
        return salience / self.typical_divisor if self.typical_divisor else np.ones(len(salience))


class WordModel(TextModel):
    """Terms, weights and calibration. It needs no cache.

    `terms` has a row a term: `term`, `weight`, `idf` (its salience), `videos`, those three again
    for each fold as `weight_0` and so on, and the evidence for each weight.
    """

    exact = True

    def __init__(
        self,
        terms: pd.DataFrame,
        arithmetic: WordArithmetic,
        scoring: Scoring,
        origin: Origin,
        fold: int | None = None,
    ) -> None:
        """With `fold`, this is the model that never saw that fold."""
        part, suffix = (FULL, "") if fold is None else (str(fold), f"_{fold}")
        weighted = terms[terms[f"weight{suffix}"].notna()]
        names, videos = weighted["term"].tolist(), weighted[f"videos{suffix}"].fillna(0).tolist()
        super().__init__(origin, scoring, dict(zip(names, videos, strict=True)), part)
        self.terms, self.arithmetic = terms, arithmetic
        self.intercept = arithmetic.intercepts[part]
        self.columns = {term: column for column, term in enumerate(names)}
        salience = weighted[f"idf{suffix}"].to_numpy(float)
        is_phrase = np.array([" " in term for term in names], bool)
        self.weighting = TermWeighting(
            arithmetic.form, salience, is_phrase, arithmetic.dampings[part]
        )
        factors = arithmetic.listing_factors(salience)
        self.weights: Floats = weighted[f"weight{suffix}"].to_numpy(float) / factors

    @property
    def syntax(self) -> Syntax:
        return self.arithmetic.form.syntax

    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        video, columns, values = self._occurrences(videos, scanned)
        known = columns >= 0
        offsets, scales = np.array([(one.offset, one.scale) for one in self.calibrations])[levels].T
        shares = np.zeros(len(columns))
        shares[known] = scales[video[known]] * values[known] * self.weights[columns[known]]

        baselines = offsets + scales * self.intercept
        totals = np.bincount(video, shares, len(videos))
        low, high = self.calibrations[0].limits
        scores, baselines = np.clip([baselines + totals, baselines], low, high)
        # Past the range, all of a video's contributions shrink by one factor. Otherwise it is 1.
        factors = np.divide(scores - baselines, totals, np.ones(len(videos)), where=totals != 0)
        shares *= factors[video]

        of_words, of_phrases = np.split(shares, [len(shares) - len(scanned.phrase)])
        of_tokens = np.zeros(len(scanned.term))
        of_tokens[~scanned.negated] = of_words
        of_tokens[scanned.first] += of_phrases / 2
        of_tokens[scanned.second] += of_phrases / 2
        return Attribution(scores, baselines, of_tokens, of_phrases)

    def for_export(self, terms: pd.DataFrame) -> pd.DataFrame:
        """These rows of `all_terms` as they leave memlens, with a `note` if there is no skill."""
        table = terms[COLUMNS]
        if name := self.origin.mean_name:
            means = as_means(terms)[["weight", "low", "high"]].set_axis(mean_columns(name), axis=1)
            table = pd.concat([table[["term"]], means, table.drop(columns="term")], axis=1)
        return table if self.facts[-1].has_skill else table.assign(note=NO_SKILL)

    def _occurrences(self, videos: list[list[str]], scanned: Scan) -> tuple[Ints, Ints, Floats]:
        """For each use of a term: its video, its column or -1, and its share of the value."""
        sizes = np.array(list(map(len, videos)))
        captions, terms = scanned.occurrences()
        video = np.repeat(np.arange(len(videos)), sizes)[captions]
        columns = np.array([self.columns.get(term, -1) for term in scanned.terms], int)[terms]
        known = columns >= 0
        per_caption = self.arithmetic.form.per_caption
        width = len(self.weights)
        keys = (captions if per_caption else video)[known] * width + columns[known]
        cells, cell, counts = np.unique(keys, return_inverse=True, return_counts=True)
        of_cells = self.weighting.cell_values(cells // width, cells % width, counts.astype(float))
        values = np.zeros(len(columns))
        values[known] = (of_cells / counts)[cell]
        return video, columns, values / sizes[video] if per_caption else values
