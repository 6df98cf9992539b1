"""The runs that predict from the user's own columns."""

from dataclasses import dataclass

import pandas as pd

from core.data.covariates import as_numbers, covariates
from core.errors import UserError
from core.models.covariate_ridge import CovariateLearner
from core.models.lexicon import LexiconLearner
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
        coefficients = learner.coefficients(
            list(numbers.columns), fitted.final.full, fitted.final_problem, fitted.held_out
        )
        return fitted.outcome.recording(coefficients=coefficients)


def _columns(shop: Workshop) -> pd.DataFrame:
    return covariates(shop.corpus.own.dataset, shop.options.covariates)
