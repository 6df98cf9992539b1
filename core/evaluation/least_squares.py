"""Ordinary least squares with cluster-robust errors, for covariates, contrasts and attributes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.covariates import as_numbers
from core.errors import name_some
from core.evaluation.correlation import margin
from core.evaluation.resampling import degrees_of_freedom, number_units
from core.limits import MIN_VIDEOS

# Columns cannot be told apart where a mix of them has under this share of one column's spread.
MIN_SPREAD = 0.01
# A column with less of such a mix than this is not part of it.
MIN_PART = 0.05
TOO_FEW = "Too few items have every column filled."


@dataclass(frozen=True)
class Coefficient:
    """What one unit of a column adds to the score, with a 95% interval.

    A category is compared with the average. Where there is no figure, `note` says why.
    """

    name: str
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    note: str = ""


def fit_least_squares(scores: Floats, design: Floats, units: Ints) -> tuple[Any, Any]:
    """Fits `scores` (items,) on `design` (items, columns), which must include the intercept.

    Returns statsmodels' results with classical errors, and with errors clustered by `units`. Use
    the larger error of the two, since clustered errors are too small when the clusters are few.
    """
    from statsmodels.regression.linear_model import OLS

    model = OLS(scores, design)
    return model.fit(), model.fit(cov_type="cluster", cov_kwds={"groups": units})


class Partialled:
    """Regression on one predictor with other columns held fixed, by Frisch-Waugh-Lovell.

    Its coefficient and errors are those of one OLS fit of all columns and an intercept.
    """

    def __init__(self, held_fixed: Floats) -> None:
        """`held_fixed` has shape (items, columns). Its columns may be redundant."""
        self._scales = np.maximum(held_fixed.std(axis=0), 1e-12)
        standardised = (held_fixed - held_fixed.mean(axis=0)) / self._scales
        variances, axes = np.linalg.eigh(standardised.T @ standardised)
        is_kept = variances > 1e-10 * len(held_fixed)
        self._to_basis = axes[:, is_kept] / np.sqrt(variances[is_kept])
        self._basis = standardised @ self._to_basis
        self.residual_degrees = len(held_fixed) - int(is_kept.sum()) - 2

    def residuals(self, values: Floats) -> Floats:
        """Returns what the fixed columns leave unexplained of `values`, of shape (items,)."""
        centred = values - values.mean()
        return np.asarray(centred - self._basis @ (self._basis.T @ centred))

    def coefficients(self, values: Floats) -> Floats:
        """Returns each fixed column's coefficient in the regression of `values` on them."""
        return np.asarray(self._to_basis @ (self._basis.T @ values) / self._scales)

    def slope(self, outcome: Floats, predictor: Floats, units: Ints) -> tuple[float, float]:
        """Returns the predictor's coefficient, and the larger of its two standard errors.

        Those are the classical error, and the one clustered by `units` (CR1).
        """
        y, x = self.residuals(outcome), self.residuals(predictor)
        slope = float(x @ y / (x @ x))
        errors = y - slope * x
        classical = errors @ errors / self.residual_degrees / (x @ x)
        by_unit = np.bincount(number_units(units), x * errors)
        correction = len(by_unit) / max(len(by_unit) - 1, 1) * (len(y) - 1) / self.residual_degrees
        clustered = correction * (by_unit @ by_unit) / (x @ x) ** 2
        return slope, float(np.sqrt(max(classical, clustered)))


def coefficients(
    columns: pd.DataFrame,
    scores: Floats,
    units: Ints,
    unexplained: Callable[[Floats], Floats] = lambda values: values,
) -> list[Coefficient]:
    """Estimates a coefficient for each numeric column and for each level of a categorical one.

    A coefficient that collinearity leaves unidentified gets a note instead of a figure.

    `columns` has shape (items, columns), with no empty cell. `scores` and `units`, each item's
    cluster, have shape (items,). `unexplained` partials other predictors out of an array of shape
    (items, n), as in the Frisch-Waugh-Lovell theorem.
    """
    if len(scores) < 2 * MIN_VIDEOS:
        return [Coefficient(name, note=TOO_FEW) for name in columns.columns]
    numbers = as_numbers(columns)
    values = numbers.to_numpy()
    names = np.array(numbers.columns)
    varies = values.std(axis=0) > 1e-12 * np.abs(values).max(axis=0)
    scales = np.where(varies, values.std(axis=0), np.inf)
    standardised = (values - values.mean(axis=0)) / scales
    _, singular_values, directions = np.linalg.svd(standardised, full_matrices=False)
    identified = directions[singular_values > MIN_SPREAD * np.sqrt(len(scores))]
    if len(scores) < len(identified) + 1 + MIN_VIDEOS or degrees_of_freedom(units) < 2:
        return [Coefficient(name, note=TOO_FEW) for name in names]

    residuals = unexplained(
        np.column_stack([scores / (scores.std() or 1), standardised @ identified.T])
    )
    fits = fit_least_squares(
        scores.std() * residuals[:, 0],
        np.column_stack([residuals[:, 1:], np.ones(len(residuals))]),
        units,
    )
    owners = np.repeat(columns.columns, [as_numbers(columns[[c]]).shape[1] for c in columns])
    found = []
    for column, name in enumerate(names):
        # The coefficient as a mix of those of the standardised columns.
        contrast = (np.arange(len(names)) == column).astype(float)
        holders = units
        if name not in columns:
            contrast -= (owners == owners[column]) * values.mean(axis=0)
            holders = units[values[:, column] > 0]
        contrast /= scales
        unknown = (
            np.abs(contrast - identified.T @ (identified @ contrast))
            > MIN_PART * np.abs(contrast).max()
        )
        if not varies[column]:
            found.append(Coefficient(name, note="It is the same for every item."))
        elif unknown.any():
            others = [owner for owner in dict.fromkeys(owners[unknown]) if owner != owners[column]]
            found.append(
                Coefficient(name, note=f"It cannot be told apart from {name_some(others)}.")
            )
        else:
            found.append(
                _estimate(
                    name, np.append(identified @ contrast, 0), fits, degrees_of_freedom(holders)
                )
            )
    return found


def _estimate(name: str, mix: Floats, fits: tuple[Any, Any], degrees: float) -> Coefficient:
    """Returns the linear combination `mix` of the parameters, with its 95% interval."""
    estimate = float(mix @ fits[0].params)
    error = max(float(mix @ fit.cov_params() @ mix) for fit in fits) ** 0.5
    half = margin(error, min(degrees, fits[0].df_resid))
    return Coefficient(name, estimate, estimate - half, estimate + half)
