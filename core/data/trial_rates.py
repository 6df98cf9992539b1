"""Hit rates, false alarms and d prime from tallies of trials, with split-half reliability."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from core.arrays import Floats, Ints, Mask

SPLITS = 25
# Smaller sets of items with shared participants are not treated as a study's stimulus lists.
MIN_LIST = 5


@dataclass(frozen=True)
class Tally:
    """Sums of responses and numbers of trials, each as (participants, items)."""

    sums: sparse.csr_array
    trials: sparse.csr_array

    @classmethod
    def of(cls, people: Ints, items: Ints, responses: Floats, counted: Mask) -> "Tally":
        shape = (people.max() + 1, items.max() + 1)
        places = (people[counted], items[counted])
        return cls(
            sparse.csr_array((responses[counted], places), shape),
            sparse.csr_array((np.ones(counted.sum()), places), shape),
        )

    def rate(self, people: Mask, correction: float = 0) -> Floats:
        """Returns each item's mean response among these people, or NaN if none of them saw it."""
        sums = people @ self.sums
        trials = people @ self.trials
        return np.asarray((sums + correction) / np.where(trials, trials + 2 * correction, np.nan))

    @property
    def viewers(self) -> Floats:
        return np.asarray((self.trials > 0).sum(axis=0), float)


def rates(tallies: list[Tally], people: Mask) -> dict[str, Floats]:
    """Returns each item's measures among `people`, by name. The mean response has the name "".

    With two `tallies`, of repeats and of first showings, that mean is the hit rate. The result then
    also has `false_alarms`, `corrected` (hits minus false alarms) and `d_prime`.
    """
    if len(tallies) == 1:
        return {"": tallies[0].rate(people)}
    hits, alarms = (tally.rate(people) for tally in tallies)
    # Half a response either way keeps rates of 0 and 1 finite: the log-linear rule.
    z_hits, z_alarms = (scipy.special.ndtri(tally.rate(people, 0.5)) for tally in tallies)
    return {
        "": hits,
        "false_alarms": alarms,
        "corrected": hits - alarms,
        "d_prime": z_hits - z_alarms,
    }


def reliability(tallies: list[Tally]) -> dict[str, float]:
    """Returns the mean correlation between random halves of the participants, with Spearman-Brown.

    Where separate groups saw separate lists, a group's bias moves all its items together in both
    halves. So halves are correlated within lists, and the variance between lists counts as noise.
    """
    rng = np.random.default_rng(0)
    count = tallies[0].sums.shape[0]
    if count < 2:
        return {}
    everyone = np.ones(count, bool)
    overall = pd.DataFrame(rates(tallies, everyone))
    by_tally = [_lists(tally) for tally in tallies]
    lists = {name: by_tally[name == "false_alarms"].of_items for name in overall.columns}
    groups = by_tally[0].of_people

    def within_lists(people: Mask) -> pd.DataFrame:
        figures = pd.DataFrame(rates(tallies, people))
        means = {name: figures[name].groupby(of).transform("mean") for name, of in lists.items()}
        return figures - pd.DataFrame(means)

    halves = []
    with np.errstate(all="ignore"):
        for _ in range(SPLITS):
            # Every other participant, in a random order by list, gives each half of each list.
            half = np.lexsort((rng.random(count), groups)).argsort() % 2 == 0
            halves.append(within_lists(half).corrwith(within_lists(~half)))
        share = within_lists(everyone).var() / overall.var()
    agreement = pd.DataFrame(halves).mean().clip(lower=0)
    found = (share * 2 * agreement / (1 + agreement)).dropna()
    return {str(name): float(value) for name, value in found.items()}


class _Lists(NamedTuple):
    of_people: Ints
    of_items: Ints


def _lists(tally: Tally) -> _Lists:
    """Numbers the connected components of who saw what. The small ones share the number -1."""
    from scipy.sparse.csgraph import connected_components

    people = tally.trials.shape[0]
    graph = sparse.block_array([[None, tally.trials], [tally.trials.T, None]])
    count, components = connected_components(graph, directed=False)
    is_list = np.bincount(components[people:], minlength=count) >= MIN_LIST
    numbers = np.where(is_list[components], components, -1)
    return _Lists(numbers[:people], numbers[people:])
