"""Regresses human scores on scene attributes, such as a crowd. Advice quotes the coefficients."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.evaluation.least_squares import fit_least_squares
from core.evaluation.multiple_testing import FALSE_DISCOVERY_RATE, t_tests
from core.evaluation.resampling import degrees_of_freedom
from core.limits import MIN_VIDEOS

COLUMNS = ["attribute", "videos", "difference", "ci_low", "ci_high", "stable", "raw_difference"]


def attribute_effects(names: list[str], present: Mask, scores: Floats, units: Ints) -> pd.DataFrame:
    """Fits one least-squares model of all attributes, and lists the highest coefficient first.

    `present` has shape (videos, names). `scores` and `units`, each video's cluster, have shape
    (videos,). `difference` is an attribute's coefficient with the others held fixed, and has an
    unadjusted 95% interval. `raw_difference` holds nothing fixed.

    An attribute is `stable` if its coefficient is significant at a false discovery rate of 5%
    (Benjamini-Hochberg), and the F-test of the whole model has p < 0.05. No refitting is involved.

    Attributes enter in the order of `names`. One is dropped, and gets no row, if fewer than four
    clusters have it or lack it, if it is collinear with earlier ones, or if the clusters would no
    longer outnumber the model's parameters by more than four. The table is empty if none is left,
    or if all scores are equal.
    """
    design = np.ones((len(scores), 1))
    kept = list[int]()
    for place, has in enumerate(present.T):
        wider = np.column_stack([design, has])
        is_common = min(len(np.unique(units[side])) for side in (has, ~has)) >= MIN_VIDEOS
        has_room = len(np.unique(units)) > wider.shape[1] + MIN_VIDEOS
        if is_common and has_room and np.linalg.matrix_rank(wider.T @ wider) == wider.shape[1]:
            design, kept = wider, [*kept, place]
    if not kept or not np.ptp(scores):
        return pd.DataFrame(columns=COLUMNS).astype({"stable": bool})
    plain, by_unit = fit_least_squares(scores, design, units)
    differences = plain.params[1:]
    errors = np.maximum(plain.bse, by_unit.bse)[1:]
    degrees = [
        min(degrees_of_freedom(units[has]), degrees_of_freedom(units[~has]))
        for has in present.T[kept]
    ]
    margins, clear = t_tests(differences, errors, np.minimum(degrees, plain.df_resid))
    # Attributes that together explain nothing cannot be significant individually.
    stable = clear & (plain.f_pvalue < FALSE_DISCOVERY_RATE)
    columns = [np.array(names)[kept], present[:, kept].sum(axis=0), differences]
    columns += [differences - margins, differences + margins, stable]
    columns.append(raw_differences(present[:, kept], scores))
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    return table.sort_values("difference", ascending=False, ignore_index=True)


def raw_differences(present: Mask, scores: Floats) -> Floats:
    """Returns each attribute's unadjusted difference in mean score. 0 if all or none have it."""
    counts = present.sum(axis=0)
    pairs = np.maximum(counts * (len(scores) - counts), 1)
    return np.asarray((len(scores) * (scores @ present) - counts * scores.sum()) / pairs)
