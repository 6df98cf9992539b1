"""Many tests at once, without crediting chance."""

import numpy as np

from core.arrays import Floats, Ints, Mask

FALSE_DISCOVERY_RATE = 0.05


def judge(estimates: Floats, errors: Floats, freedom: Ints) -> tuple[Floats, Mask]:
    """Half the width of each 95% interval, and which estimates survive Benjamini-Hochberg.

    Student's t with few degrees of freedom keeps an estimate on a handful of videos modest.
    """
    from scipy import stats

    if not len(estimates):
        return np.empty(0), np.empty(0, bool)
    ratios = np.divide(np.abs(estimates), errors, out=np.zeros(len(errors)), where=errors > 0)
    chances = stats.false_discovery_control(2 * stats.t.sf(ratios, freedom))
    levels, level_of = np.unique(freedom, return_inverse=True)
    return stats.t.ppf(0.975, levels)[level_of] * errors, chances <= FALSE_DISCOVERY_RATE
