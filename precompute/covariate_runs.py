"""The runs that predict from the user's own columns."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.covariates import as_numbers, covariates
from core.errors import UserError, counted
from core.evaluation.least_squares import coefficients
from core.models.covariate_ridge import CovariateLearner
from core.models.lexicon import LexiconLearner
from core.models.validation import Problem, Setting
from core.models.weighing import AVERAGE
from core.store.run_records import RunRecord
from precompute.fitting import fit
from precompute.outcome import Outcome
from precompute.recipe import Needs, Run, Workshop


@dataclass(frozen=True, kw_only=True)
class CovariateRun(Run):
    with_words: bool
    crosses_datasets = False

    def check(self, shop: Workshop) -> None:
        super().check(shop)
        if not shop.options.covariates:
            raise UserError(f"{self.name} needs columns. Name them: --covariates A,B")
        _columns(shop)

    def needs(self, shop: Workshop, target: str) -> Needs:
        return Needs(slots=["others"], models=list(_columns(shop).columns))

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        columns = _columns(shop)
        numbers = as_numbers(columns)
        lexicon = LexiconLearner(shop.corpus.counts(AVERAGE.syntax)) if self.with_words else None
        learner = CovariateLearner(numbers.to_numpy(), numbers.columns.isin(columns), lexicon)
        fitted = fit(learner, shop, record)
        complete = columns.notna().all(axis=1).to_numpy()
        problem = fitted.final_problem
        rows = np.flatnonzero(problem.trainable & complete)
        given = columns.iloc[rows], problem.scores[rows], problem.units[rows]
        if lexicon:
            setting = fitted.final.full.setting
            found = coefficients(*given, partial(_beyond_words, lexicon, setting, problem, rows))
        else:
            found = coefficients(*given)
        notes = list(record.notes)
        if left_out := int(np.sum(problem.trainable & ~complete)):
            notes.append(
                f"Its coefficients leave out {counted(left_out, 'item')} with an empty cell."
            )
        return fitted.outcome.recording(coefficients=found, notes=notes)


def _beyond_words(
    lexicon: LexiconLearner, setting: Setting, problem: Problem, rows: Ints, values: Floats
) -> Floats:
    """What words do not predict of each column, out of fold: double machine learning.

    Taken from the score alone, shrunken words would leave part of their effect to the columns.
    """
    left: Floats = values - values.mean(axis=0)
    for fold in np.unique(problem.folds[rows]):
        unseen = problem.folds[rows] == fold
        words = lexicon.fit_columns(rows[~unseen], values[~unseen], [setting] * values.shape[1])
        left[unseen] -= words.predict(rows[unseen])
    return left


def _columns(shop: Workshop) -> pd.DataFrame:
    return covariates(shop.corpus.own.dataset, shop.options.covariates)
