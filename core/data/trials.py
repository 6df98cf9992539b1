"""Aggregates a study with one row a trial into a table with one row an item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.responses import read_responses, screen_participants
from core.data.targets import Scores
from core.data.trial_checks import check_one_kind_of_row, marked_repeats, participants, said_seen
from core.data.trial_rates import Tally, rates, reliability
from core.errors import Remedy, UserError
from core.tables import columns
from core.tables.choices import UNKNOWN, Choices
from core.tables.table import Table


def of_known_items(table: Table, id_column: str | None, text_columns: list[str]) -> Table:
    """Leaves out the rows of no item, such as instructions, and fills in captions given once."""
    if id_column:
        table = _without(table, table.cells[id_column] == "", "with no id")
    tidied = {column: _single_spaced(table.cells[column]) for column in text_columns}
    table = replace(table, cells=table.cells.assign(**tidied))
    has_text = (table.cells[text_columns] != "").any(axis=1)
    if not text_columns or has_text.all():
        return table
    if id_column:
        texts = table.cells[text_columns].where(has_text, axis=0).groupby(table.cells[id_column])
        filled = table.cells[text_columns].where(has_text, texts.transform("first"), axis=0)
        table = replace(
            table, cells=table.cells.assign(**{c: filled[c].fillna("") for c in text_columns})
        )
    return _without(table, (table.cells[text_columns] == "").all(axis=1), "with no caption")


def _single_spaced(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Makes each run of white space in the cells one space.

    A caption may name an item, so its kind of spaces must not make it another.
    """
    return cells.map({cell: " ".join(cell.split()) for cell in cells.unique()}).astype(object)


def _without(table: Table, is_left_out: "pd.Series[bool]", why: str) -> Table:
    if is_left_out.all():
        raise UserError(f"{table.name} has only rows {why}. Check that it is the right file.")
    return table.without(table.cells.index[is_left_out].tolist(), why)


def scores_of_trials(
    table: Table, targets: dict[str, str], item_columns: list[str], kept_columns: list[str]
) -> Scores:
    """Aggregates each item's trials into its mean response, with viewers and reliability.

    If a column marks repeats, that mean is the hit rate, and false alarms, corrected hit rate and d
    prime are added as targets. Unanswered trials do not count, nor do participants above the user's
    limit for false alarms.

    `item_columns` identify an item. The new table has a row for each variant of `kept_columns`. It
    loses the other columns that vary within an item, and gains `viewers`.
    """
    items = table.cells.groupby(item_columns, sort=False).ngroup().to_numpy()
    if 2 * items.max() >= len(items):
        raise UserError(
            f"In {table.name}, most values of '{', '.join(item_columns)}' occur in one trial only.",
            Remedy(
                "Choose the column that names the item, or say none", Choices.option("id_column")
            ),
        )
    named = participants(table)
    people = np.arange(len(items)) if named is None else named
    responses = {target: read_responses(table, column) for target, column in targets.items()}
    is_answered = pd.DataFrame(responses).notna().any(axis=1).to_numpy()
    repeats = marked_repeats(table, next(iter(responses.values())))
    trials = pd.DataFrame({"person": people, "item": items})
    trials = trials if repeats is None else trials.assign(repeat=repeats)
    check_one_kind_of_row(
        replace(table, cells=table.cells if is_answered.all() else table.cells[is_answered]),
        trials[is_answered].reset_index(drop=True),
        [*targets.values(), *kept_columns],
        people_are_known=named is not None,
    )
    if repeats is not None:
        responses = {t: said_seen(table, targets[t], responses[t], repeats) for t in targets}
    is_kept, screening = screen_participants(table, next(iter(responses.values())), named, repeats)
    values, viewers, reliabilities = {}, {}, {}
    for target in targets:
        tallies = _tallies(np.where(is_kept, responses[target], np.nan), trials)
        is_binary = np.isin(pd.Series(responses[target]).dropna(), (0, 1)).all()
        agreement = reliability(tallies)
        for rate, by_item in rates(tallies, np.ones(people.max() + 1, bool)).items():
            name = f"{target}_{rate}".strip("_") if len(targets) > 1 else rate or target
            values[name] = by_item[items]
            if rate in agreement:
                reliabilities[name] = agreement[rate]
            if rate in ("", "false_alarms") and is_binary:
                viewers[name] = tallies[bool(rate)].viewers[items]
        seen_by = tallies[0].viewers[items]

    is_first = ~table.cells.duplicated(kept_columns).to_numpy()
    # What differs between an item's trials, such as a response time, does not describe the item.
    varies = table.cells.groupby(items).nunique().max() > 1
    cells = table.cells.loc[is_first, ~varies | table.cells.columns.isin(kept_columns)]
    if "viewers" not in cells:
        cells = cells.assign(viewers=[f"{count:.0f}" for count in seen_by[is_first]])
    unanswered = table.cells.index[~is_answered].tolist()
    notes = table.without(unanswered, "with no response").notes
    counts = is_answered & is_kept
    of_people = "" if named is None else f" of {len(np.unique(people[counts])):,} participants"
    note = (
        f"Summed up {counts.sum():,} trials{of_people} for "
        f"{items.max() + 1:,} items, known by '{', '.join(item_columns)}'."
    )
    return Scores(
        replace(table, cells=cells, notes=[*notes, *screening, note]),
        {name: column[is_first] for name, column in values.items()},
        list(targets.values()),
        {name: column[is_first] for name, column in viewers.items()},
        reliabilities,
        _participant_hashes(table, people, [*item_columns, *targets.values()]),
    )


def _tallies(responses: Floats, trials: pd.DataFrame) -> list[Tally]:
    """Tallies the responses to repeats, and then those to first showings if there are any."""
    people = trials["person"].to_numpy()
    items = trials["item"].to_numpy()
    answered = np.isfinite(responses)
    if "repeat" not in trials:
        return [Tally.of(people, items, responses, answered)]
    repeats = trials["repeat"].to_numpy()
    return [Tally.of(people, items, responses, answered & kind) for kind in (repeats, ~repeats)]


def _participant_hashes(table: Table, people: Ints, answer_columns: list[str]) -> list[str]:
    """Returns a hash of each participant's trials.

    They tell a study that has gained participants from another study of the same items.
    """
    if not columns.find_column(table, table.choices.participant_column or UNKNOWN):
        return []
    of_trials = pd.util.hash_pandas_object(table.cells[answer_columns], index=False)
    # The sum wraps around, and does not depend on the order of the rows.
    return sorted(f"{total:x}" for total in of_trials.groupby(people).sum())
