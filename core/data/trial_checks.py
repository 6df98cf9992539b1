"""Works out what the columns of a table of trials mean, and raises `UserError` if it is unclear.

A trial is one showing of an item to a participant. A repeat is a trial that shows it again.
"""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.errors import Remedy, UserError, name_some
from core.tables import columns
from core.tables.cells import FLAGS, MISSING
from core.tables.choices import NONE, UNKNOWN, Choices, NoResponse, ResponseMeaning, is_none, listed
from core.tables.row_filter import parse_rule
from core.tables.table import Table
from core.text.tokens import split_list

REPEATS = FLAGS | {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "new": 0, "old": 1}
# An answer that is spelled like this can only mean "seen before".
SEEN_LABELS = ("old", "seen", "repeat")
# A column that tells kinds of row apart, such as a phase, has no more values than this.
MAX_KINDS = 6
# A column differs between an item's rows if the item has more values of it than this, on average.
VARYING = 1.2
# A larger share of additional answers, by one person to one item, is asked about.
MAX_REPEATED = 0.1
NAME_PARTICIPANTS = Remedy(
    f"If each row is a trial, name its participant, or say {UNKNOWN},",
    Choices.option("participant_column"),
)


def is_of_trials(table: Table) -> bool:
    """Returns whether the user said that its rows are trials."""
    chosen = table.choices.participant_column
    return bool(chosen) and not is_none(chosen)


def study_columns(table: Table) -> list[str]:
    """Returns the columns that the user chose for participants and repeats."""
    chosen = [table.choices.participant_column, (table.choices.repeat_column or "").split("=")[0]]
    return [column for name in chosen if name and (column := columns.find_column(table, name))]


def check_not_trials(table: Table, item_columns: list[str], taken: columns.Taken) -> None:
    """Raises `UserError` if the table looks like trials, and the user has not said whether it is.

    It does if items have two or more rows each on average, with scores that differ, or if a repeat
    column was chosen.
    """
    if table.choices.repeat_column and not is_none(table.choices.repeat_column):
        raise UserError("Repeats belong to a table of trials.", NAME_PARTICIPANTS)
    named = table.cells[(table.cells[item_columns] != "").any(axis=1)]
    recurring = named[named.duplicated(item_columns, keep=False)]
    items = recurring.groupby(item_columns, sort=False)
    count = named.groupby(item_columns).ngroups
    if table.choices.participant_column or items.ngroups < 3 or len(named) < 2 * count:
        return
    scores = columns.chosen_columns(table, table.choices.score_column)
    scores = scores or columns.named_for(table, "score") or columns.spare_columns(table, taken)
    if varying := [column for column in scores if items[column].nunique().mean() > VARYING]:
        raise UserError(
            f"{table.name} looks like trials: its {len(named):,} rows are of "
            f"{count:,} items, and '{varying[0]}' differs between an "
            "item's rows.",
            NAME_PARTICIPANTS,
            Remedy("If each row is an item, say none", Choices.option("participant_column")),
        )


def participants(table: Table) -> Ints | None:
    """Returns each row's participant, numbered from 0. None if the table does not name them."""
    chosen = table.choices.participant_column or UNKNOWN
    if chosen == UNKNOWN and not columns.find_column(table, chosen):
        return None
    return np.asarray(pd.factorize(table.cells[columns.require_column(table, chosen)])[0])


def marked_repeats(table: Table, responses: Floats) -> Mask | None:
    """Marks the trials that showed an item again. None if no column is chosen for that."""
    chosen = table.choices.repeat_column
    if not chosen or is_none(chosen):
        return None
    name, _, value = chosen.partition("=")
    column = columns.require_column(table, name)
    cells = table.cells[column].str.casefold()
    whole = value.strip().casefold()
    is_repeat = cells.isin([whole] if (cells == whole).any() else split_list(whole))
    if value and is_repeat.any():
        _check_the_rest_are_new(table, column, is_repeat.to_numpy(), responses)
        return np.asarray(is_repeat, bool)
    marks = cells.map(REPEATS | dict.fromkeys(MISSING, 0))
    if value or marks.isna().any():
        raise UserError(
            f"In {table.name}, column '{column}' holds {name_some(list(cells.unique()))}.",
            Remedy(
                "Say which value marks a repeat", Choices.option("repeat_column"), "COLUMN=VALUE"
            ),
        )
    return np.asarray(marks, bool)


def _check_the_rest_are_new(table: Table, column: str, is_repeat: Mask, responses: Floats) -> None:
    """Asks if the trials that are not repeats are of several kinds, unless the user chose them.

    One kind may be a vigilance repeat, whose hits would count as false alarms.
    """
    kept = [rule for rule in listed(table.choices.keep_rows) if not is_none(rule)]
    if any(columns.find_column(table, parse_rule(rule).column) == column for rule in kept):
        return
    cells = table.cells[column]
    values = cells.groupby(cells.str.casefold()).transform("first").to_numpy()
    means = pd.Series(responses[~is_repeat]).groupby(values[~is_repeat]).mean().dropna()
    if len(means) < 2:
        return
    # A repeat gets the highest response, so it is offered first.
    others = list(map(str, means.sort_values(ascending=False).index))
    keep = Choices.option("keep_rows")
    without_one = [
        Remedy(f"Leave out '{value}'", keep, values=(*kept, f"{column}!={value}"))
        for value in others[:MAX_KINDS]
    ]
    every_value = [f"{column}={value}" for value in dict.fromkeys(values)]
    raise UserError(
        f"In {table.name}, '{column}' has several values beside that for a repeat: "
        f"{name_some(others, MAX_KINDS)}. False alarms are counted on first showings only, so "
        "not on a vigilance repeat.",
        *without_one,
        Remedy("If all are first showings, keep them", keep, values=(*kept, *every_value)),
        Remedy("If some are repeats too, name them", Choices.option("repeat_column"), "COLUMN=A,B"),
    )


def check_one_kind_of_row(
    answered: Table, trials: pd.DataFrame, taken: list[str], people_are_known: bool
) -> None:
    """Raises `UserError` if an unused column may tell phases apart, or mark the repeats.

    `trials` has each row's `person` and `item`, and `repeat` if a column marks that.
    """
    choices = answered.choices
    is_open = not choices.repeat_column
    repeated = trials.duplicated().mean()
    is_pooled = people_are_known and repeated > MAX_REPEATED
    if not (is_open or (is_pooled and choices.keep_rows != (NONE,))):
        return
    spare = columns.spare_columns(answered, [*taken, *study_columns(answered)])
    kinds = {
        column: pd.factorize(answered.cells[column])[0]
        for column in spare
        if 1 < answered.cells[column].nunique() <= MAX_KINDS
    }
    splitting = [
        column
        for column, kind in kinds.items()
        if is_pooled and repeated - trials.assign(kind=kind).duplicated().mean() > MAX_REPEATED
    ]
    is_asked = is_open and people_are_known
    varying = [
        one for one in kinds if is_asked and one not in splitting and _varies(kinds[one], trials)
    ]
    if splitting:
        # A column with empty cells is more likely an answer than a kind of row.
        splitting.sort(key=lambda column: (answered.cells[column] == "").any())
        raise _which_rows(answered, splitting + varying, may_be_repeats=is_open)
    if varying:
        option = Choices.option("repeat_column")
        raise UserError(
            f"In {answered.name}, {name_some([f'{one!r}' for one in varying])} differs between an "
            "item's trials, so it may say which of them were repeats.",
            Remedy("If it does not, as a pressed key does not, say so", option, values=(NONE,)),
            Remedy("If it does, choose it", option),
        )


def _varies(kind: Ints, trials: pd.DataFrame) -> bool:
    """Returns whether `kind` varies within items, and is not just a trait of the participant."""
    by_item, by_person = (pd.Series(kind).groupby(trials[c]).nunique() for c in ("item", "person"))
    return bool(by_item.mean() > VARYING and by_person.max() > 1)


def _which_rows(table: Table, splitting: list[str], may_be_repeats: bool) -> UserError:
    """Returns the error that asks which kind of trial to keep, such as a phase."""
    column = splitting[0]
    keep = Choices.option("keep_rows")
    remedies = [
        Remedy(
            "Or another" if place else "Keep one kind",
            keep,
            values=(f"{column}={value}",),
        )
        for place, value in enumerate(filter(None, table.cells[column].unique()))
    ]
    if may_be_repeats:
        action = "If it says which trials were repeats, choose it, or say none if all were,"
        remedies.insert(0, Remedy(action, Choices.option("repeat_column")))
    else:
        remedies.append(Remedy("Or count them all", keep, values=(NONE,)))
    return UserError(
        f"In {table.name}, the rows with a response are of several kinds, which may be phases or "
        f"repeats: {name_some(splitting)}.",
        *remedies,
    )


def said_seen(table: Table, column: str, responses: Floats, repeats: Mask) -> Floats:
    """Returns 1 where the participant said "seen before", and 0 where they said "new".

    If a response of 1 means "correct", the responses to new items are flipped. It raises
    `UserError` if the meaning is unclear, if responses are not 0 or 1, or if the hit rate is no
    higher than the false-alarm rate.
    """
    given = pd.Series(responses).dropna()
    means = given.groupby(repeats[given.index]).mean()
    if len(means) < 2:
        raise UserError(
            f"In {table.name}, the answered trials are all repeats, or none of them is.",
            Remedy("Choose another column, or say none", Choices.option("repeat_column")),
        )
    if not given.isin([0, 1]).all():
        raise UserError(
            f"In {table.name}, hits and false alarms need '{column}' to be 0 or 1. For ratings, "
            "keep only the repeats, and say that there is no repeat column.",
            Remedy(
                "If it has two answers, name that for 'new' first",
                Choices.option("score_labels"),
                "A,B",
            ),
        )
    on_new, hits = means.tolist()
    alarms = {ResponseMeaning.SEEN: on_new, ResponseMeaning.CORRECT: 1 - on_new}
    meaning = _meaning(table, column, hits, alarms)
    if hits <= alarms[meaning]:
        raise _no_memory(table, column, hits, alarms, meaning)
    return (
        responses
        if meaning is ResponseMeaning.SEEN
        else np.where(repeats, responses, 1 - responses)
    )


def _meaning(
    table: Table, column: str, hits: float, alarms: dict[ResponseMeaning, float]
) -> ResponseMeaning:
    """Decides what a positive response means.

    It is what the user says, or else "seen" if it is spelled out or is the one reading that shows
    memory.
    """
    if table.choices.response_means:
        return table.choices.response_means
    is_spelled = "".join(split_list(table.choices.score_labels)[-1:]).casefold() in SEEN_LABELS
    is_spelled |= table.choices.no_response is NoResponse.NO
    if is_spelled or alarms[ResponseMeaning.SEEN] < hits <= alarms[ResponseMeaning.CORRECT]:
        return ResponseMeaning.SEEN
    raise UserError(
        f"In {table.name}, it is not clear what 1 means in '{column}'. With a hit rate of "
        f"{hits:.2f}, false alarms are {alarms[ResponseMeaning.SEEN]:.2f} if it means 'seen "
        f"before', and {alarms[ResponseMeaning.CORRECT]:.2f} if it means 'correct'.",
        *_ways_to_read(hits, alarms),
    )


def _no_memory(
    table: Table,
    column: str,
    hits: float,
    alarms: dict[ResponseMeaning, float],
    meaning: ResponseMeaning,
) -> UserError:
    return UserError(
        f"In {table.name}, if 1 in '{column}' means '{meaning}', people said 'seen before' to "
        f"{hits:.0%} of repeats and to {alarms[meaning]:.0%} of new items, which shows no memory.",
        *_ways_to_read(hits, alarms),
    )


def _ways_to_read(hits: float, alarms: dict[ResponseMeaning, float]) -> list[Remedy]:
    """Lists the meanings that show memory, and for answers that look reversed, two other causes."""
    option = Choices.option("response_means")
    ways = [
        Remedy(f"If it means '{meaning}', say so", option, values=(meaning.value,))
        for meaning, rate in alarms.items()
        if rate < hits
    ]
    if hits > alarms[ResponseMeaning.SEEN]:
        return ways
    return [
        *ways,
        Remedy(
            "If 1 means 'new', name the answer for 'new' first",
            Choices.option("score_labels"),
            "A,B",
        ),
        Remedy(
            "Or say which value marks a repeat", Choices.option("repeat_column"), "COLUMN=VALUE"
        ),
    ]
