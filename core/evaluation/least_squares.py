"""Least squares on the user's columns, with errors by unit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.covariates import as_numbers
from core.errors import name_some
from core.evaluation.correlation import margin
from core.evaluation.resampling import freedom
from core.limits import MIN_VIDEOS

# Columns cannot be told apart where a mix of them has under this share of one column's spread.
LEAST_SPREAD = 0.01
# A column with less of such a mix than this is not part of it.
LEAST_PART = 0.05
TOO_FEW = "Too few items have every column filled."


@dataclass(frozen=True)
class Coefficient:
    """What one unit of a column adds to the score, with a 95% interval. A category is set
    against the average. Where there is no figure, `note` says why."""

    name: str
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    note: str = ""


def fit_least_squares(scores: Floats, design: Floats, units: Ints) -> tuple[Any, Any]:
    """statsmodels' results with plain errors, and with errors by unit. Use the larger of the two:
    a few units that happen to agree would make their own look small."""
    from statsmodels.regression.linear_model import OLS

    model = OLS(scores, design)
    return model.fit(), model.fit(cov_type="cluster", cov_kwds={"groups": units})


def coefficients(
    columns: pd.DataFrame,
    scores: Floats,
    units: Ints,
    unexplained: Callable[[Floats], Floats] = lambda values: values,
) -> list[Coefficient]:
    """One for each number and each category of `columns`, which has no empty cell.

    To hold something else fixed, `unexplained` takes what that predicts out of each column of its
    argument.
    """
    if len(scores) < 2 * MIN_VIDEOS:
        return [Coefficient(name, note=TOO_FEW) for name in columns.columns]
    numbers = as_numbers(columns)
    values, names = numbers.to_numpy(), np.array(numbers.columns)
    varies = values.std(axis=0) > 1e-12 * np.abs(values).max(axis=0)
    scales = np.where(varies, values.std(axis=0), np.inf)
    standardised = (values - values.mean(axis=0)) / scales
    _, spreads, mixes = np.linalg.svd(standardised, full_matrices=False)
    clear = mixes[spreads > LEAST_SPREAD * np.sqrt(len(scores))]
    if len(scores) < len(clear) + 1 + MIN_VIDEOS or freedom(units) < 2:
        return [Coefficient(name, note=TOO_FEW) for name in names]

    left = unexplained(np.column_stack([scores / (scores.std() or 1), standardised @ clear.T]))
    fits = fit_least_squares(
        scores.std() * left[:, 0], np.column_stack([left[:, 1:], np.ones(len(left))]), units
    )
    owners = np.repeat(columns.columns, [as_numbers(columns[[c]]).shape[1] for c in columns])
    found = []
    for column, name in enumerate(names):
        # The coefficient as a mix of those of the standardised columns.
        wanted = (np.arange(len(names)) == column).astype(float)
        holders = units
        if name not in columns:
            wanted -= (owners == owners[column]) * values.mean(axis=0)
            holders = units[values[:, column] > 0]
        wanted /= scales
        unknown = np.abs(wanted - clear.T @ (clear @ wanted)) > LEAST_PART * np.abs(wanted).max()
        if not varies[column]:
            found.append(Coefficient(name, note="It is the same for every item."))
        elif unknown.any():
            others = [owner for owner in dict.fromkeys(owners[unknown]) if owner != owners[column]]
            found.append(
                Coefficient(name, note=f"It cannot be told apart from {name_some(others)}.")
            )
        else:
            found.append(_estimate(name, np.append(clear @ wanted, 0), fits, freedom(holders)))
    return found


def _estimate(name: str, mix: Floats, fits: tuple[Any, Any], degrees: float) -> Coefficient:
    estimate = float(mix @ fits[0].params)
    error = max(float(mix @ fit.cov_params() @ mix) for fit in fits) ** 0.5
    half = margin(error, min(degrees, fits[0].df_resid))
    return Coefficient(name, estimate, estimate - half, estimate + half)
