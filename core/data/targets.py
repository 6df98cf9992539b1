"""Reads a table's target columns (its human scores), and the number of viewers behind each."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import SHARES_SCORE
from core.data.outliers import check_no_outliers
from core.data.summary_rows import ask_about, find_summary_rows
from core.errors import Remedy, UserError, name_some
from core.tables import columns
from core.tables.cells import FLAGS, filled_sample, is_code, is_number, mostly
from core.tables.choices import Choices, is_none, listed
from core.tables.table import FEW_CELLS, Table
from core.tables.values import read_numbers
from core.text.tokens import split_list, split_words

VIDEOMEM_TARGETS = {"short": "short-term_memorability", "long": "long-term_memorability"}
# A target is a column of `Dataset.videos`, so it cannot have one of these names.
RESERVED = "id captions split fold group unit url action file content captioned_by".split()
RESERVED.append(SHARES_SCORE)
OUTCOMES = frozenset({"hit", "miss", "false alarm", "fa", "correct rejection", "cr"})


_STEP = re.compile(r"(-?\d{1,2})(?:\W+[^\W\d]{3}.*)?")


@dataclass(frozen=True)
class Scores:
    """The values of a table's targets, with their viewers and reliability where those are known.

    Attributes:
        table: The rows that are items.
        values: For each of those rows, by target.
        columns: Where they were read.
        viewers: For each target that is a hit rate, how many people it rests on.
        participants: For trials, a hash of each participant's answers.
    """

    table: Table
    values: dict[str, Floats]
    columns: list[str]
    viewers: dict[str, Floats] = field(default_factory=dict)
    reliability: dict[str, float] = field(default_factory=dict)
    participants: list[str] = field(default_factory=list)


def target_columns(table: Table, taken: columns.Taken) -> dict[str, str]:
    """Returns the column that holds each target, by the target's name.

    If the user chose no column and the table has those of the VideoMem data set, they are the
    targets `short` and `long`. Otherwise a single target is called `score`, and several are named
    after their columns, with `score_` before a name that is reserved. `taken` lists the columns
    that have another role. It raises `UserError` if it is not clear which column holds the scores.
    """
    published = {
        target: column
        for target, name in VIDEOMEM_TARGETS.items()
        if (column := columns.find_column(table, name))
    }
    if published and not table.choices.score_column:
        return published
    chosen = columns.score_columns(table, table.choices.score_column, taken)
    if len(chosen) == 1:
        return {"score": chosen[0]}
    targets: dict[str, str] = {}
    for column in chosen:
        name = re.sub(r"[/\x00-\x1f]+", "_", column)  # A slash parts the names in a manifest.
        while name in RESERVED or name in targets or name.startswith("annotations_"):
            name = f"score_{name}"
        targets[name] = column
    return targets


def scores_of_items(table: Table, targets: dict[str, str], label_columns: list[str]) -> Scores:
    """Reads and checks the scores of a table whose rows are items, and not single trials.

    Rows that clearly sum up the others, such as one with "Total" in one of `label_columns`, are
    dropped from the returned table. A score with zero viewers becomes NaN. Viewer counts are
    returned only for targets that can be hit rates. It raises `UserError` for rows that may be
    summaries, and for scores that fail `check_scores`.
    """
    first = read_scores(table, next(iter(targets.values())))
    summaries, doubtful = find_summary_rows(table, label_columns, first)
    table = table.without(summaries, "as a summary of the others")
    values = {target: read_scores(table, column) for target, column in targets.items()}
    counted_by = {
        target: _read_counts(table, column)
        for target, column in _viewers_columns(table, targets).items()
    }
    for target, counts in counted_by.items():
        values[target][counts == 0] = np.nan  # Nobody saw it, whatever its cell says.
    ask_about(table, doubtful)
    for target, column in targets.items():
        check_scores(table, column, values[target])
    viewers = {}
    notes = list(table.notes)
    for target, counts in counted_by.items():
        if _is_rate(table, targets[target], values[target], counts):
            viewers[target] = counts
        else:
            notes.append(
                f"'{targets[target]}' has no noise ceiling, which needs shares from 0 to 1 or "
                "percentages. If it holds percentages, give the score range 0 to 100."
            )
    return Scores(replace(table, notes=notes), values, list(targets.values()), viewers)


def read_scores(table: Table, column: str) -> Floats:
    """Returns a column of scores as numbers, with NaN where one is missing.

    The user's score labels count up from 0 in the order given, and yes and no are 1 and 0. It
    raises `UserError` for other words, and for an empty column.
    """
    labels = [label.casefold() for label in split_list(table.choices.score_labels)]
    sample = list(dict.fromkeys(filled_sample(table.cells[column])))
    is_worded = bool(sample) and not mostly(_has_figure, sample)
    if labels and (is_worded or {cell.casefold() for cell in sample} <= set(labels)):
        return read_numbers(table, column, {label: rank for rank, label in enumerate(labels)})
    if is_worded and len(sample) > 2 and {" ".join(split_words(one)) for one in sample} <= OUTCOMES:
        raise UserError(
            f"In {table.name}, column '{column}' holds outcomes: {name_some(sample)}. Save them as "
            "two columns: `repeat`, with 1 for a hit or a miss and else 0, and `response`, with 1 "
            "for a hit or a false alarm and else 0. Then choose those as the repeat column and the "
            "score column."
        )
    if is_worded:
        raise UserError(
            f"In {table.name}, column '{column}' holds words: {name_some(sample)}.",
            Remedy(
                "If they are scores, list them from lowest to highest",
                Choices.option("score_labels"),
                "A,B",
            ),
            Remedy("Or choose another column", Choices.option("score_column")),
        )
    if not sample:
        raise UserError(
            f"In {table.name}, every cell of '{column}' is empty. If it holds formulas, open the "
            "workbook in a spreadsheet and save it, so that their results are stored.",
            Remedy("Or choose another column", Choices.option("score_column")),
        )
    _check_not_labelled(table, column, sample)
    return read_numbers(table, column, FLAGS)


def _has_figure(cell: str) -> bool:
    return is_code(cell) or re.match(r"\W*\d", cell) is not None


def _check_not_labelled(table: Table, column: str, sample: list[str]) -> None:
    """Asks about a rating scale some of whose steps have words, such as "5 - Extremely"."""
    steps = {cell: _STEP.fullmatch(cell) for cell in sample}
    numbers = {cell: int(step[1]) for cell, step in steps.items() if step}
    is_scale = len(set(numbers.values())) == len(sample) and not all(map(is_number, sample))
    if is_scale and "," not in "".join(sample):
        by_number = {number: cell for cell, number in numbers.items()}
        labels = [by_number.get(n, str(n)) for n in range(min(by_number), max(by_number) + 1)]
        raise UserError(
            f"In {table.name}, column '{column}' is a scale with words: {name_some(labels)}.",
            Remedy("List its steps", Choices.option("score_labels"), values=(",".join(labels),)),
        )


def check_scores(table: Table, column: str, values: Floats) -> None:
    """Raises `UserError` if any of `values` lies outside the score range that the user gave.

    With no range, it raises for what `find_outliers` marks, unless the user said that nothing is
    missing. It never changes a score.
    """
    if table.choices.score_range is None:
        scale = Remedy(
            "If it is a real score, give the scale", Choices.option("score_range"), "LOW HIGH"
        )
        check_no_outliers(table, column, values, scale)
        return
    low, high = table.choices.score_range
    outside = np.unique(values[(values < low) | (values > high)])
    if len(outside):
        shown = [f"{value:.15g}" for value in outside]
        missing = Remedy(
            "If that means missing, say so", Choices.option("missing"), values=tuple(shown)
        )
        raise UserError(
            f"{table.name}, column '{column}', has scores outside {low:g} to {high:g}: "
            f"{name_some(shown)}.",
            *([missing] if len(outside) <= FEW_CELLS else []),
            Remedy("If they are real, widen the scale", Choices.option("score_range"), "LOW HIGH"),
        )


def _viewers_columns(table: Table, targets: dict[str, str]) -> dict[str, str]:
    """Returns the column of viewer counts for each target that has one.

    One column serves every target. Several go with the targets in order.
    """
    chosen = [
        columns.require_column(table, name)
        for name in listed(table.choices.viewers_column)
        if not is_none(name)
    ]
    if not chosen:
        named = {t: columns.find_column(table, f"nb_{t}-term_annotations") for t in targets}
        return {target: column for target, column in named.items() if column}
    if len(chosen) not in (1, len(targets)):
        raise UserError(
            f"There are {len(chosen)} columns of viewers for {len(targets)} of scores.",
            Remedy("Give one for all, or one for each", Choices.option("viewers_column")),
        )
    return dict(zip(targets, chosen * len(targets), strict=False))


def _read_counts(table: Table, column: str) -> Floats:
    """Reads a column of viewer counts, and refuses any that is negative or not whole."""
    # A code such as 99 is a usual number of viewers, so the scores' codes do not hold here.
    codes = tuple(code for code in listed(table.choices.missing) if not code.isdecimal())
    counts = read_numbers(replace(table, choices=replace(table.choices, missing=codes)), column)
    wrong = pd.Series(counts, table.cells.index)[(counts < 0) | (counts % 1 > 0)]
    if len(wrong):
        raise UserError(
            f"{table.name}, row {wrong.index[0]}, column '{column}': {wrong.iloc[0]:g} is not a "
            "number of people.",
            Remedy(
                "If it means missing, say so",
                Choices.option("missing"),
                values=(f"{wrong.iloc[0]:g}",),
            ),
            Remedy("Or choose another column", Choices.option("viewers_column")),
        )
    return counts


def _is_rate(table: Table, column: str, values: Floats, viewers: Floats) -> bool:
    """Returns whether the scores can be hit rates.

    Ratings, and counts of hits, have no binomial noise that their viewers could give.
    """
    low = np.nanmin(values)
    high = np.nanmax(values)
    is_said = table.choices.score_range == (0, 100) or "%" in filled_sample(table.cells[column])[0]
    is_no_count = ((values % 1 > 0) | (values > viewers)).any()
    return bool(
        low >= 0 and (high <= 1 or (high <= 100 and (is_said or (high > 10 and is_no_count))))
    )
