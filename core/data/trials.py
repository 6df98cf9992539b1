"""A study with one row a trial: each item's rates, and how well its participants agree."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from core.arrays import Floats, Ints, Mask
from core.data.targets import Scores, check_scores, read_scores
from core.errors import Remedy, UserError, name_some
from core.tables import columns
from core.tables.cells import FLAGS, MISSING
from core.tables.choices import UNKNOWN, Choices, is_none
from core.tables.headers import name_key
from core.tables.table import Table

PARTICIPANT_NAMES = ("participant", "subj", "worker", "respondent", "observer", "rater", "pid")
# A column of this name says whether the answer was right, and not whether it was "seen before".
ACCURACY_NAMES = ("correct", "iscorrect", "accuracy", "acc")
REPEATS = FLAGS | {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "new": 0, "old": 1}
SPLITS = 25
MOST_RATINGS = 11
NAME_PARTICIPANTS = Remedy(
    f"If each row is a trial, name its participant, or say {UNKNOWN},",
    Choices.option("participant_column"),
)


@dataclass(frozen=True)
class _Tally:
    """Sums of responses and numbers of trials, each as (participants, items)."""

    sums: sparse.csr_array
    trials: sparse.csr_array

    @classmethod
    def of(cls, people: Ints, items: Ints, responses: Floats, counted: Mask) -> "_Tally":
        shape, places = (people.max() + 1, items.max() + 1), (people[counted], items[counted])
        return cls(
            sparse.csr_array((responses[counted], places), shape),
            sparse.csr_array((np.ones(counted.sum()), places), shape),
        )

    def rate(self, people: Mask, correction: float = 0) -> Floats:
        """Each item's mean response among these people, or NaN if none of them saw it."""
        sums, trials = people @ self.sums, people @ self.trials
        return np.asarray((sums + correction) / np.where(trials, trials + 2 * correction, np.nan))

    @property
    def viewers(self) -> Floats:
        return np.asarray((self.trials > 0).sum(axis=0), float)


def is_of_trials(table: Table) -> bool:
    """Whether the user said that its rows are trials."""
    chosen = table.choices.participant_column
    return bool(chosen) and not is_none(chosen)


def study_columns(table: Table) -> list[str]:
    """The columns that the user chose for participants and repeats."""
    chosen = [table.choices.participant_column, (table.choices.repeat_column or "").split("=")[0]]
    return [column for name in chosen if name and (column := columns.find_column(table, name))]


def check_not_trials(table: Table, item_columns: list[str], taken: columns.Taken) -> None:
    """Asks if most items fill several rows, with a participant or with differing responses."""
    if table.choices.repeat_column and not is_none(table.choices.repeat_column):
        raise UserError("Repeats belong to a table of trials.", NAME_PARTICIPANTS)
    items = table.cells.groupby(item_columns, sort=False)
    if table.choices.participant_column or items.ngroups < 3 or items.size().median() < 2:
        return
    spare = columns.spare_columns(table, taken)
    scores = columns.chosen_columns(table, table.choices.score_column)
    responses = [
        column
        for column in scores or columns.named_for(table, "score") or spare
        if table.cells[column].nunique() <= MOST_RATINGS
    ]
    people = [column for column in spare if name_key(column).startswith(PARTICIPANT_NAMES)]
    if varying := [c for c in people + responses if items[c].nunique().mean() > 1.2]:
        raise UserError(
            f"{table.name} looks like trials: its {len(table.cells):,} rows are of "
            f"{items.ngroups:,} items, and '{varying[0]}' differs between an item's rows.",
            NAME_PARTICIPANTS,
            Remedy("If each row is an item, say none", Choices.option("participant_column")),
        )


def scores_of_trials(
    table: Table, targets: dict[str, str], item_columns: list[str], kept_columns: list[str]
) -> Scores:
    """Sums up each item's trials. The new table has a row for each variant of `kept_columns`."""
    items = table.cells.groupby(item_columns, sort=False).ngroup().to_numpy()
    if 2 * items.max() >= len(items):
        raise UserError(
            f"In {table.name}, most values of '{', '.join(item_columns)}' stand in one trial only.",
            Remedy(
                "Choose the column that names the item, or say none", Choices.option("id_column")
            ),
        )
    people, repeats = (
        _participants(table),
        _repeats(table, items, [*targets.values(), *kept_columns]),
    )
    values, viewers, reliability = {}, {}, {}
    for target, column in targets.items():
        responses = _responses(table, column, repeats)
        answered = np.isfinite(responses)
        shown = [answered] if repeats is None else [answered & repeats, answered & ~repeats]
        tallies = [_Tally.of(people, items, responses, counted) for counted in shown]
        rates = _rates(tallies, np.ones(people.max() + 1, bool))
        for rate, agreement in _reliability(tallies).items():
            name = f"{target}_{rate}".strip("_") if len(targets) > 1 else rate or target
            if rate and not pd.Series(rates[rate]).std():
                continue  # Nobody raised a false alarm, which leaves nothing to predict.
            values[name] = rates[rate][items]
            reliability[name] = agreement
            if rate in ("", "false_alarms") and np.isin(responses[answered], (0, 1)).all():
                viewers[name] = tallies[bool(rate)].viewers[items]
        seen_by = tallies[0].viewers[items]

    is_first = ~table.cells.duplicated(kept_columns).to_numpy()
    # What differs between an item's trials, such as a response time, does not describe the item.
    varies = table.cells.groupby(items).nunique().max() > 1
    cells = table.cells.loc[is_first, ~varies | table.cells.columns.isin(kept_columns)]
    if "viewers" not in cells:
        cells = cells.assign(viewers=[f"{count:.0f}" for count in seen_by[is_first]])
    reliability = {name: value for name, value in reliability.items() if np.isfinite(value)}
    note = (
        f"Summed up {len(items):,} trials of {people.max() + 1:,} participants for "
        f"{items.max() + 1:,} items, known by '{', '.join(item_columns)}'."
    )
    return Scores(
        replace(table, cells=cells, notes=[*table.notes, note]),
        {name: column[is_first] for name, column in values.items()},
        list(targets.values()),
        {name: column[is_first] for name, column in viewers.items()},
        reliability,
        _participant_hashes(table, people, [*item_columns, *targets.values()]),
    )


def _participant_hashes(table: Table, people: Ints, answer_columns: list[str]) -> list[str]:
    """They tell a study that has gained participants from another study of the same items."""
    if not columns.find_column(table, table.choices.participant_column or UNKNOWN):
        return []
    of_trials = pd.util.hash_pandas_object(table.cells[answer_columns], index=False)
    # The sum wraps around, and does not depend on the order of the rows.
    return sorted(f"{total:x}" for total in of_trials.groupby(people).sum())


def _participants(table: Table) -> Ints:
    chosen = table.choices.participant_column or UNKNOWN
    if chosen == UNKNOWN and not columns.find_column(table, chosen):
        return np.arange(len(table.cells))
    return np.asarray(pd.factorize(table.cells[columns.require_column(table, chosen)])[0])


def _repeats(table: Table, items: Ints, taken: list[str]) -> Mask | None:
    """Marks the trials that showed an item again. None if every trial did."""
    if not (chosen := table.choices.repeat_column):
        # Without it, first showings would be counted as misses.
        two_valued = [
            column
            for column in columns.spare_columns(table, [*taken, *study_columns(table)])
            if table.cells[column].nunique() <= 4
            and table.cells[column].groupby(items).nunique().mean() > 1.2
            and table.cells[column].groupby(_participants(table)).nunique().max() > 1
        ]
        if two_valued:
            raise UserError(
                f"In {table.name}, a column may say which trials were repeats: "
                f"{name_some(two_valued)}.",
                Remedy(
                    "Choose it, or say none if every trial was a repeat,",
                    Choices.option("repeat_column"),
                ),
            )
    if not chosen or is_none(chosen):
        return None
    name, _, value = chosen.partition("=")
    cells = table.cells[column := columns.require_column(table, name)].str.casefold()
    if value and (is_repeat := cells == value.strip().casefold()).any():
        return np.asarray(is_repeat, bool)
    if value or (marks := cells.map(REPEATS | dict.fromkeys(MISSING, 0))).isna().any():
        raise UserError(
            f"In {table.name}, column '{column}' holds {name_some(list(cells.unique()))}.",
            Remedy(
                "Say which value marks a repeat", Choices.option("repeat_column"), "COLUMN=VALUE"
            ),
        )
    return np.asarray(marks, bool)


def _responses(table: Table, column: str, repeats: Mask | None) -> Floats:
    """With `repeats`, 1 where the participant said "seen before"."""
    responses = read_scores(table, column)
    check_scores(table, column, responses)
    if repeats is None:
        return responses
    if name_key(column) in ACCURACY_NAMES:
        responses = np.where(repeats, responses, 1 - responses)
    said = pd.Series(responses).dropna()
    means = said.groupby(repeats[said.index]).mean()
    if len(means) < 2:
        raise UserError(
            f"In {table.name}, the answered trials are all repeats, or none of them is.",
            Remedy("Choose another column, or say none", Choices.option("repeat_column")),
        )
    if not said.isin([0, 1]).all() or means.iloc[0] > means.iloc[1] + 0.1:
        raise UserError(
            f"In {table.name}, '{column}' should be 1 for 'seen before' and 0 for 'new', and it "
            f"averages {means.iloc[1]:.2f} on repeats and {means.iloc[0]:.2f} on other trials.",
            Remedy(
                "Name the answer for 'new' and then that for 'seen'",
                Choices.option("score_labels"),
                "A,B",
            ),
            Remedy(
                "Or say which value marks a repeat", Choices.option("repeat_column"), "COLUMN=VALUE"
            ),
        )
    return responses


def _rates(tallies: list[_Tally], people: Mask) -> dict[str, Floats]:
    """The hit rate, under "", and with a tally of first showings what else follows from both."""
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


def _reliability(tallies: list[_Tally]) -> dict[str, float]:
    """The mean correlation between random halves of the participants, with Spearman-Brown."""
    rng, count, halves = np.random.default_rng(0), tallies[0].sums.shape[0], []
    for _ in range(SPLITS):
        half = rng.permutation(count) < count // 2
        one, other = (pd.DataFrame(_rates(tallies, people)) for people in (half, ~half))
        with np.errstate(all="ignore"):
            halves.append(one.corrwith(other) if count > 1 else one.mean() * np.nan)
    agreement = pd.DataFrame(halves).mean().clip(lower=0)
    return {str(name): 2 * value / (1 + value) for name, value in agreement.items()}
