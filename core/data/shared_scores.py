"""Finds rows that share a score by construction, such as several captions of one video.

If such rows were in different folds, a model would be tested on scores that it has learned. This is
detected from the data, and not from column names. There are three signs:

1. Rows with one value in some column nearly always have one score.
2. Rows that are adjacent, or a fixed distance apart, have one score far more often than chance, in
   a table that is not sorted by it.
3. Rows with one score have far more words in common than rows whose scores are only close.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.data.dataset import VideoDataset
from core.tables.cells import MISSING

NO_SET = -1
# Each sign must be this unlikely by chance.
SIGNIFICANCE = 1e-5
# With fewer values a column is a category, or a label for the score, and not a video id.
MIN_SETS = 8
# Cohen's kappa, of agreement in score. Two captions a video give neighbouring rows 0.5.
KAPPA_IN_COLUMN, KAPPA_OF_NEIGHBOURS = 0.75, 0.4
# On a fine scale few rows need agree to be far above chance.
TIMES_CHANCE = 4
# In a sorted table, at least this share of the changes in score go one way.
SORTED_SHARE = 0.75
# The most captions a video in a stacked table.
MAX_STACKED = 50
# On a coarser scale, rows with one score have words in common because the words predict it.
MIN_LEVELS = 12
CLOSE_LEVELS, SHUFFLES = 3, 20
MIN_WORD_RATIO, MIN_WORD_Z = 1.15, 5


class SharedScores(NamedTuple):
    """Sets of rows that share a score by construction.

    Attributes:
        sets: For each row a number that its set shares, or `NO_SET`.
        sign: It completes "Rows that ... share a score".
    """

    sets: Ints
    sign: str


def by_column_or_place(dataset: VideoDataset, target: str) -> list[SharedScores]:
    """Finds rows that share a score by a column's value or, failing that, by their position.

    These are the first two signs in the module's docstring.
    """
    scores = dataset.scores(target)
    columns = pd.concat([dataset.videos[["file", "url", "action"]], dataset.others], axis=1)
    found = [_by_column(str(name), cells, scores) for name, cells in columns.items()]
    return [one for one in found if one] or list(
        filter(None, [_by_place(scores) or _by_period(scores)])
    )


def by_words(scores: Floats, uses: Sparse, units: Ints) -> SharedScores | None:
    """Tests whether rows with equal scores have more words in common than rows with close ones.

    If so, all rows with one score form a set, and otherwise it returns None. It is a permutation
    test within blocks of close scores.

    `scores` has shape (rows,), with NaN where there is none. `uses` is (rows, words), with 1 where
    a row has a content word. `units` is each row's unit so far. One row represents each unit, since
    its rows stay together.
    """
    scored = np.flatnonzero(np.isfinite(scores))
    rows = scored[np.unique(units[scored], return_index=True)[1]]
    levels, level = np.unique(scores[rows], return_inverse=True)
    if not MIN_LEVELS <= len(levels) < len(rows):
        return None
    rows, level = rows[np.argsort(level, kind="stable")], np.sort(level)
    words = uses[rows]
    rng = np.random.default_rng(0)
    shuffled = [
        _words_in_common(words, level[np.lexsort((rng.random(len(rows)), level // CLOSE_LEVELS))])
        for _ in range(SHUFFLES)
    ]
    real, usual = _words_in_common(words, level), float(np.mean(shuffled))
    # A few chance pairs must not count as clear where the shuffles happen to agree.
    error = max(float(np.std(shuffled)), 0.5)
    if real < MIN_WORD_RATIO * usual or real - usual < MIN_WORD_Z * error:
        return None
    return SharedScores(pd.factorize(scores)[0], "read like descriptions of one video")


def describe(found: Sequence[SharedScores]) -> str:
    """Returns the note that tells the user which rows were joined."""
    return (
        f"Rows that {' or '.join(dict.fromkeys(one.sign for one in found))} share a score far more "
        "often than chance, so they are kept in one fold and count as one in intervals. If they "
        "are captions of one video, a column `id` that names the video makes them one item."
    )


def _by_column(name: str, cells: "pd.Series[str]", scores: Floats) -> SharedScores | None:
    values = cells.str.casefold()
    sets = pd.factorize(values.mask(values.isin(MISSING)))[0]
    # Shuffled, since in a table sorted by score the neighbours in any set would agree.
    rows = np.random.default_rng(0).permutation(
        np.flatnonzero((sets != NO_SET) & np.isfinite(scores))
    )
    rows = rows[np.argsort(sets[rows], kind="stable")]
    is_pair = np.diff(sets[rows]) == 0
    if len(np.unique(sets[rows])) < MIN_SETS or not is_pair.any():
        return None
    agreement = _ScoreAgreement.of(np.diff(scores[rows])[is_pair] == 0, scores)
    if not agreement.is_significant or agreement.kappa < KAPPA_IN_COLUMN:
        return None
    # A column such as the number of hits only restates the score.
    numbers = pd.to_numeric(cells.str.rstrip("%"), errors="coerce")
    if numbers.nunique() > 1 and abs(numbers.corr(pd.Series(scores), "spearman")) > 0.95:
        return None
    return SharedScores(sets, f"have one value in '{name}'")


def _by_place(scores: Floats) -> SharedScores | None:
    rows = np.flatnonzero(np.isfinite(scores))
    steps = np.diff(scores[rows])
    changes = steps[steps != 0]
    if len(changes) < MIN_SETS or max(np.mean(changes > 0), np.mean(changes < 0)) >= SORTED_SHARE:
        return None
    agreement = _ScoreAgreement.of(steps == 0, scores)
    is_far = agreement.kappa >= KAPPA_OF_NEIGHBOURS or agreement.times_chance >= TIMES_CHANCE
    if not (agreement.is_significant and is_far):
        return None
    sets = np.full(len(scores), NO_SET)
    sets[rows] = np.cumsum([0, *(steps != 0)])
    return SharedScores(sets, "stand together")


def _by_period(scores: Floats) -> SharedScores | None:
    """Finds a stacked table, which lists every video's first caption, then every second one."""
    rows = np.flatnonzero(np.isfinite(scores))
    values = scores[rows]
    for captions in range(MAX_STACKED, 1, -1):
        period, rest = divmod(len(values), captions)
        if rest or period < MIN_SETS or not np.ptp(values[:period]):
            continue
        agreement = _ScoreAgreement.of(values[period:] == values[:-period], scores)
        if agreement.is_significant and agreement.kappa == 1:
            sets = np.full(len(scores), NO_SET)
            sets[rows] = np.arange(len(rows)) % period
            return SharedScores(sets, f"stand {period:,} rows apart")
    return None


class _ScoreAgreement(NamedTuple):
    """How often some pairs of rows have one score, compared with how often any two rows do."""

    kappa: float
    times_chance: float
    is_significant: bool

    @classmethod
    def of(cls, agrees: Sequence[bool] | np.ndarray, scores: Floats) -> "_ScoreAgreement":
        counts = np.unique(scores[np.isfinite(scores)], return_counts=True)[1]
        chance = float(counts @ counts / counts.sum() ** 2)
        share = float(np.mean(agrees))
        p = scipy.special.bdtrc(int(np.sum(agrees)) - 1, len(agrees), chance)
        return cls((share - chance) / (1 - chance or 1), share / chance, bool(p < SIGNIFICANCE))


def _words_in_common(words: Sparse, level: Ints) -> float:
    """Counts the pairs of rows with one score and a word in common. Rare words count for more."""
    of_levels = sparse.csr_array((np.ones(len(level)), (level, np.arange(len(level))))) @ words
    pairs = of_levels.data * (of_levels.data - 1) / 2
    rows_with = np.bincount(words.indices, minlength=words.shape[1])
    return float(pairs @ (1 / (rows_with[of_levels.indices] - 1).clip(1)))
