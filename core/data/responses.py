"""Reads the responses of a study with one row a trial, and screens its participants.

It raises `UserError` where the user must say what an empty or unexpected response means.
"""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.data.outliers import MIN_LEVELS
from core.data.targets import check_scores, read_scores
from core.errors import Remedy, UserError, counted, name_some
from core.tables import columns
from core.tables.cells import FLAGS, MISSING, is_number
from core.tables.choices import NONE, Choices, NoResponse, is_none, listed
from core.tables.table import Table

# Where one answer is this share of all answers, the other may be to press nothing.
ONE_KEY_SHARE = 0.95
MIN_EMPTY_SHARE = 0.05
# Someone who presses at random has this false-alarm rate.
HIGH_FALSE_ALARMS = 0.5


def read_responses(table: Table, column: str) -> Floats:
    """Returns each trial's response as a number, or NaN for a trial to leave out."""
    cells = table.cells[column].str.casefold()
    is_coded = cells.isin(table.choices.missing_codes)
    labels = [label.strip().casefold() for label in (table.choices.score_labels or "").split(",")]
    is_empty = cells.isin(MISSING.difference(filter(None, labels)))
    answers = cells[~is_empty & ~is_coded].value_counts()
    meaning = table.choices.no_response
    if meaning is None and len(answers) and is_empty.mean() >= MIN_EMPTY_SHARE:
        _check_empty_is_no_answer(table, column, answers, int(is_empty.sum()))
    if meaning is NoResponse.NO and len(answers) == 1 and not _says_no(answers.index[0]):
        return np.where(is_coded & ~is_empty, np.nan, ~is_empty).astype(float)
    responses = read_scores(table, column)
    check_scores(table, column, responses)
    responses = np.where(is_empty, 0, responses) if meaning is NoResponse.NO else responses
    _check_no_third_answer(table, column, responses)
    return responses


def screen_participants(
    table: Table, said_seen: Floats, people: Ints | None, repeats: Mask | None
) -> tuple[Mask, list[str]]:
    """Returns a mask of the trials to keep, and notes on participants with many false alarms.

    A false alarm is the answer "seen before" to a new item. All trials of a participant whose rate
    is above the user's `max_false_alarms` are left out. With no such limit, every trial is kept.
    """
    limit, option = table.choices.max_false_alarms, Choices.option("max_false_alarms")
    if people is None or repeats is None:
        if limit is not None:
            lacking = "participant_column" if people is None else "repeat_column"
            raise UserError(
                "A participant's false alarms need columns for participants and for repeats.",
                Remedy("Name the one that is missing", Choices.option(lacking)),
            )
        return np.ones(len(said_seen), bool), []
    rates = pd.Series(said_seen[~repeats]).groupby(people[~repeats]).mean()
    left_out = rates[rates > (1 if limit is None else limit)]
    if (limit or 0) > 1 or len(left_out) == len(rates):
        raise UserError(
            f"The participants' false-alarm rates run from {rates.min():.2f} to {rates.max():.2f}.",
            Remedy("Give a limit from 0 to 1 that keeps some of them", option, "0.5"),
        )
    names = table.cells[columns.require_column(table, table.choices.participant_column or "")]
    name_of = names.groupby(people).first()

    def listed_rates(some: "pd.Series[float]") -> str:
        each = [f"{name_of[one]} ({rate:.0%})" for one, rate in zip(some.index, some, strict=True)]
        return f"{counted(len(some), 'participant')}: {name_some(each, 20)}"

    notes = []
    if len(left_out):
        notes.append(f"Left out for false alarms above {limit:g}, {listed_rates(left_out)}.")
    if len(high := rates.drop(left_out.index).loc[lambda kept: kept >= HIGH_FALSE_ALARMS]):
        notes.append(
            f"False alarms are {HIGH_FALSE_ALARMS:.0%} or more for {listed_rates(high)}. They are "
            f"kept. To leave them out, give a limit such as {option.flag} 0.49."
        )
    return ~np.isin(people, left_out.index), notes


def _says_no(answer: str) -> bool:
    return FLAGS.get(answer) == 0 or (is_number(answer) and not answer.strip("0.,"))


def _check_empty_is_no_answer(
    table: Table, column: str, answers: "pd.Series[int]", empty: int
) -> None:
    """Asks if there is nearly only one answer, as when people press a key for a repeat."""
    if answers.iloc[0] < ONE_KEY_SHARE * answers.sum():
        return
    option = Choices.option("no_response")
    raise UserError(
        f"In {table.name}, '{column}' holds '{answers.index[0]}' in {answers.iloc[0]:,} trials, "
        f"and no response in {empty:,}.",
        Remedy("If pressing nothing means 'not seen', say so", option, values=(NoResponse.NO,)),
        Remedy("If those trials are to be left out, say so", option, values=(NoResponse.SKIP,)),
    )


def _check_no_third_answer(table: Table, column: str, responses: Floats) -> None:
    """Asks about a value beside two answers, such as -1 for a trial that timed out."""
    choices = table.choices
    if choices.score_range or choices.score_labels or any(map(is_none, listed(choices.missing))):
        return
    counts = pd.Series(responses).value_counts()
    values = sorted(counts.index.tolist())
    if not 2 < len(values) <= MIN_LEVELS or values[-1] - values[0] < 2:
        return
    is_scale = values[0] >= 0 and values[-1] - values[0] == len(values) - 1 and values != [0, 1, 2]
    if is_scale:
        return
    unexpected = [one for one in values if one not in (0, 1)]
    shown = [
        f"{one:g}"
        for one in (unexpected if len(unexpected) == len(values) - 2 else counts.index[2:])
    ]
    trials = counted(int(np.isin(responses, list(map(float, shown))).sum()), "trial")
    codes = (*listed(choices.missing), *shown)
    raise UserError(
        f"In {table.name}, '{column}' holds {name_some(shown)} in {trials}, beside two other "
        "answers.",
        Remedy("If that means no answer, say so", Choices.option("missing"), values=codes),
        Remedy(
            "If all are steps of one scale, say that nothing is missing",
            Choices.option("missing"),
            values=(NONE,),
        ),
    )
