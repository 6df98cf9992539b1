"""Many tests at once, without crediting chance."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.evaluation.resampling import Noise, freedom

FALSE_DISCOVERY_RATE = 0.05


def margins_and_discoveries(
    estimates: Floats, errors: Floats, degrees: Floats
) -> tuple[Floats, Mask]:
    """Half the width of each 95% interval, and which estimates survive Benjamini-Hochberg.

    Student's t with few `degrees` of freedom keeps an estimate on a handful of units modest.
    """
    from scipy import stats

    if not len(estimates):
        return np.empty(0), np.empty(0, bool)
    ratios = np.divide(np.abs(estimates), errors, out=np.zeros(len(errors)), where=errors > 0)
    chances = stats.false_discovery_control(2 * stats.t.sf(ratios, degrees))
    levels, level_of = np.unique(degrees, return_inverse=True)
    return stats.t.ppf(0.975, levels)[level_of] * errors, chances <= FALSE_DISCOVERY_RATE


def subset_means(
    values: Floats, subsets: Iterable[Mask], units: Ints, against_rest: bool = False
) -> pd.DataFrame:
    """For each subset: `videos`, its mean as `estimate`, `low`, `high`, and whether it is `clear`
    of zero. With `against_rest`, the mean of the other items is subtracted."""
    noise = Noise(values - values.mean(), units)
    rows = []
    for inside in subsets:
        coefficients, degrees = inside / inside.sum(), freedom(units[inside])
        if against_rest:
            coefficients -= ~inside / (~inside).sum()
            degrees = min(degrees, freedom(units[~inside]))
        rows.append((inside.sum(), coefficients @ values, noise.error_of(coefficients), degrees))
    videos, estimates, errors, degrees_of = np.reshape(rows, (-1, 4)).T
    margins, clear = margins_and_discoveries(estimates, errors, degrees_of)
    return pd.DataFrame(
        {
            "videos": videos.astype(int),
            "estimate": estimates,
            "low": estimates - margins,
            "high": estimates + margins,
            "clear": clear,
        }
    )
