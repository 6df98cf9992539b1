"""Tests each term's mean difference: the mean score of its videos minus that of the others.

`core.models.words.weights` adds the results to a word model's table of terms, in which the column
of mean differences is called `lead`.
"""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Sparse
from core.evaluation.multiple_testing import t_tests
from core.evaluation.resampling import ClusterRobustErrors, unit_members
from core.limits import MIN_VIDEOS

# An error is never less than the pooled variance gives, so it is better estimated than from a
# term's few videos alone. As in a moderated t-test, that is worth some degrees of freedom.
POOLED_DEGREES = 10


def measure_mean_differences(uses: Sparse, scores: Floats, units: Ints) -> pd.DataFrame:
    """Tests each term's mean difference by a moderated t-test with cluster-robust errors.

    `uses` is (videos, terms), with 1 where the video has the term, and `units` has each video's
    cluster. The result is indexed by the columns of `uses`. It omits a term that fewer than four
    videos have, or that all have.

    `lead` is the difference, with an unadjusted 95% interval from `lead_low` to `lead_high`.
    `lead_is_clear` says that it is significant after the Benjamini-Hochberg adjustment, with at
    least four clusters on each side. `mean_with` and `mean_margin` are the mean of the term's own
    videos and its 95% margin.
    """
    videos_with = uses.sum(axis=0)
    measurable = np.flatnonzero((videos_with >= MIN_VIDEOS) & (videos_with < len(scores)))
    uses, videos_with = uses[:, measurable], videos_with[measurable]
    members = unit_members(units)
    by_unit = members @ uses
    units_with = (by_unit > 0).sum(axis=0)
    wholly_with = (by_unit * (1 / members.sum(axis=1))[:, None] > 1 - 1e-9).sum(axis=0)
    fewest_units = np.minimum(units_with, members.shape[0] - wholly_with)
    degrees = fewest_units - 1 + POOLED_DEGREES

    totals = scores @ uses
    mean_with = totals / videos_with
    differences = mean_with - (scores.sum() - totals) / (len(scores) - videos_with)
    robust = ClusterRobustErrors(scores - scores.mean(), units)
    margins, is_discovery = t_tests(differences, robust.errors_of_differences(uses), degrees)
    mean_margins, _ = t_tests(mean_with, robust.errors_of(uses) / videos_with, degrees)
    columns = {
        "lead": differences,
        "lead_low": differences - margins,
        "lead_high": differences + margins,
        "lead_is_clear": is_discovery & (fewest_units >= MIN_VIDEOS),
        "mean_with": mean_with,
        "mean_margin": mean_margins,
    }
    return pd.DataFrame(columns, measurable)
