"""Finds outliers in a numeric column, such as codes for missing values and totals.

Such values would dominate a fit, so the readers of scores and of covariates raise a `UserError`
that asks what they mean. Nothing here removes or changes a value.
"""

import numpy as np

from core.arrays import Floats, Mask
from core.errors import Remedy, UserError, counted, name_some
from core.tables.choices import NONE, Choices, is_none, listed
from core.tables.table import Table, skipping_few

CODES = (9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9999, 99999)
NEGATIVE_CODES = (-1, -2, -7, -8, -9, *(-code for code in CODES))
# Other outliers lie this many times as far beyond the rest as the rest reach from their middle.
FAR = 10
MAX_OUTLIERS = 0.25
MIN_LEVELS = 4


def find_outliers(values: Floats) -> Mask:
    """Marks the values that lie far from the rest, and those that are likely codes for missing.

    A usual code, such as 99 or -9, needs only a small gap from the rest. One such as -1 needs none
    if it is the only negative value among five or more different ones. A long tail, as of view
    counts, is not marked.
    """
    known = np.sort(values[np.isfinite(values)])
    high = min(_first_code(known, CODES), _first_far(known))
    negated = -known[::-1]
    low = -min(_first_code(negated, [-code for code in NEGATIVE_CODES]), _first_far(negated))
    negatives = np.unique(known[known < 0])
    # In a column of 0 to 100 a -1 lies close to the rest, and still cannot be one of them.
    if len(np.unique(known)) > MIN_LEVELS and len(negatives) == 1:
        low = negatives[0] if negatives[0] in NEGATIVE_CODES else low
    return (values >= high) | (values <= low)


def check_no_outliers(table: Table, column: str, values: Floats, *remedies: Remedy) -> None:
    """Raises `UserError` if `find_outliers` marks any of a column's `values`.

    `remedies` are added to the error's own. The check is skipped if the user said that nothing is
    missing.
    """
    if any(map(is_none, listed(table.choices.missing))):
        return
    outliers = find_outliers(values)
    if not outliers.any():
        return
    shown = [f"{value:.15g}" for value in np.unique(values[outliers])]
    rows = table.cells.index[outliers].tolist()
    raise UserError(
        f"{table.name}, column '{column}', holds {name_some(shown)}, far from its other values, "
        f"in {counted(len(rows), 'row')}: {name_some(list(map(str, rows)))}.",
        Remedy(
            "If that means missing, say so", Choices.option("missing"), values=tuple(shown[:10])
        ),
        *skipping_few(table, rows, "If it is a total, leave out its row"),
        *remedies,
        Remedy(
            "If all is real, say that nothing is missing", Choices.option("missing"), values=(NONE,)
        ),
    )


def check_one_scale(scores: Floats, place: str) -> None:
    """Raises `UserError` if the scores seem to mix shares and percentages, such as 0.81 and 81.

    `place` names the scores in the message.
    """
    shares, others = scores[(scores > 0) & (scores <= 1)], scores[scores > 1]
    if not (shares < 1).any() or not len(others) or others.max() > 100:
        return
    # Scores of one long-tailed scale leave no such gap.
    if others.min() > 3 and 40 < np.median(others) / np.median(shares) < 250:
        raise UserError(
            f"{place} seems to be on two scales: {counted(len(shares), 'score')} such as "
            f"{shares[0]:g}, and {len(others):,} such as {others[0]:g}. Save them all as shares, "
            "or all as percentages.",
            Remedy("If it is one scale, give it", Choices.option("score_range"), "0 100"),
        )


def _first_code(known: Floats, codes: tuple[int, ...] | list[int]) -> float:
    """Returns the lowest of the codes at the top of sorted values, if a gap sets them apart."""
    levels = np.unique(known)
    first = len(levels)
    while first > 2 and levels[first - 1] in codes:
        first -= 1
    for at in range(first, len(levels)):
        rest = known[known < levels[at]]
        # In a thin tail wide gaps are usual.
        tail = rest[-1] - np.quantile(rest, 0.9)
        if levels[at] - rest[-1] > max(2 * tail, 1.5 * np.diff(levels[:at]).max()):
            return float(levels[at])
    return np.inf


def _first_far(known: Floats) -> float:
    """Finds the lowest of a few sorted values that lie far above the rest, also in logarithms."""
    levels, starts = np.unique(known, return_index=True)
    top, beyond = levels[:-1], levels[1:]
    middle = levels[np.arange(len(top)) // 2]
    with np.errstate(all="ignore"):
        is_tail = (middle > 0) & (beyond / top < (top / middle) ** 2)
    is_few = (starts[1:] >= (1 - MAX_OUTLIERS) * len(known)) & (
        np.arange(len(top)) >= MIN_LEVELS - 1
    )
    far = beyond[(beyond - top > FAR * (top - middle)) & ~is_tail & is_few]
    return float(far.min(initial=np.inf))
