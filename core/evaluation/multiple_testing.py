"""t-tests under Benjamini-Hochberg control of the false discovery rate.

They are used wherever many words, topics, slices or attributes are tested at once.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.evaluation.resampling import ClusterRobustErrors, degrees_of_freedom

FALSE_DISCOVERY_RATE = 0.05


def t_tests(estimates: Floats, errors: Floats, degrees: Floats) -> tuple[Floats, Mask]:
    """Tests each estimate against zero with a two-sided t-test.

    `estimates` has shape (tests,). `errors` are their standard errors, and `degrees` their degrees
    of freedom. Returns the unadjusted half-width of each 95% interval, and which tests are
    significant after the Benjamini-Hochberg adjustment.
    """
    from scipy import stats

    if not len(estimates):
        return np.empty(0), np.empty(0, bool)
    t_values = np.divide(np.abs(estimates), errors, out=np.zeros(len(errors)), where=errors > 0)
    adjusted_p_values = stats.false_discovery_control(2 * stats.t.sf(t_values, degrees))
    levels, level_of = np.unique(degrees, return_inverse=True)
    return stats.t.ppf(0.975, levels)[level_of] * errors, adjusted_p_values <= FALSE_DISCOVERY_RATE


def subset_means(
    values: Floats, subsets: Iterable[Mask], units: Ints, against_rest: bool = False
) -> pd.DataFrame:
    """Estimates the mean of each subset, with cluster-robust errors.

    `values`, each mask of `subsets`, and the clusters `units` have shape (items,). With
    `against_rest`, the mean of the items outside the subset is subtracted.

    Returns a row for each subset: `videos`, `estimate`, its 95% interval from `low` to `high`, and
    `clear`, which says whether it is significant at the false discovery rate.
    """
    robust = ClusterRobustErrors(values - values.mean(), units)
    rows = []
    for inside in subsets:
        coefficients = inside / inside.sum()
        degrees = degrees_of_freedom(units[inside])
        if against_rest:
            coefficients -= ~inside / (~inside).sum()
            degrees = min(degrees, degrees_of_freedom(units[~inside]))
        rows.append((inside.sum(), coefficients @ values, robust.error_of(coefficients), degrees))
    videos, estimates, errors, degrees_of = np.reshape(rows, (-1, 4)).T
    margins, clear = t_tests(estimates, errors, degrees_of)
    return pd.DataFrame(
        {
            "videos": videos.astype(int),
            "estimate": estimates,
            "low": estimates - margins,
            "high": estimates + margins,
            "clear": clear,
        }
    )
