"""Reads one table of a user's data set into items, for `own_table` to join with the others."""

from dataclasses import dataclass, replace

from core.data import trial_checks, trials
from core.data.collecting import first_items
from core.data.summary_rows import without_bare_summaries
from core.data.targets import Scores, scores_of_items, target_columns
from core.errors import Remedy, UserError
from core.tables import columns
from core.tables.cells import MISSING
from core.tables.choices import NONE, Choices, is_none, listed
from core.tables.table import Table

DETAILS = ("group", "split", "url", "action", "file")


@dataclass(frozen=True)
class ItemTable:
    """A table with each row's item id, its caption columns, and its scores if it has any.

    Attributes:
        details: The column of each role of `DETAILS` that it has.
    """

    table: Table
    id_column: str | None
    ids: list[str]
    text_columns: list[str]
    details: dict[str, str]
    scores: Scores | None

    def detail(self, role: str) -> list[str]:
        """Returns each row's group, split and so on, or "" if it has none."""
        if role == "split" and self.table.part in ("dev", "test"):
            return [self.table.part] * len(self.ids)
        if role not in self.details:
            return [""] * len(self.ids)
        cells = first_items(self.table, self.details[role])
        return ["" if cell.casefold() in MISSING else cell for cell in cells]

    @property
    def used_columns(self) -> list[str | None]:
        scored = self.scores.columns if self.scores else []
        return [self.id_column, *self.text_columns, *self.details.values(), *scored]


def read_item_table(
    table: Table, *, captions: bool, scores: bool, joined: bool, first_id: int = 1
) -> ItemTable:
    """Finds the columns, and reads the scores. With no ids, rows count from `first_id`.

    `captions` and `scores` say which of them to look for, and `joined` that the table will be
    joined to another by id. The returned table may have fewer rows: summary rows such as Total are
    dropped, and a table of trials is aggregated by item.
    """
    choices = table.choices
    details = _detail_columns(table)
    taken: list[str | None] = [*details.values(), *trial_checks.study_columns(table)]
    chosen = [*listed(choices.viewers_column), *listed(choices.score_column)]
    taken += [columns.find_column(table, name) for name in chosen]
    of_trials = scores and trial_checks.is_of_trials(table)
    if scores and not of_trials and (named := columns.named_for(table, "text")):
        # A column such as "Worker ID" would otherwise trigger the wrong question first.
        trial_checks.check_not_trials(table, named[:1], taken)
    id_column = columns.id_column(table, choices.id_column, joined, taken)
    texts = (
        columns.text_columns(table, choices.text_column, [*taken, id_column]) if captions else []
    )
    taken += [id_column, *texts]
    labels = [*filter(None, [id_column]), *texts]
    read = None
    if of_trials:
        kept = [*labels, *details.values()]
        targets = target_columns(table, taken)
        table = trials.of_known_items(table, id_column, texts)
        read = trials.scores_of_trials(table, targets, labels[:1] if id_column else texts, kept)
    elif scores:
        trial_checks.check_not_trials(table, texts or labels, taken)
        table = without_bare_summaries(table, texts) if texts else table
        read = scores_of_items(table, target_columns(table, taken), labels)
    table = read.table if read else table
    if "group" in details:
        _check_groups_are_filled(table, details["group"])
    numbered = map(str, range(first_id, first_id + len(table.cells)))
    ids = table.texts(id_column) if id_column else list(numbered)
    return ItemTable(table, id_column, ids, texts, details, read)


def read_like(main: ItemTable, table: Table, first_id: int) -> ItemTable:
    """Returns a dev or test table, with the columns of the `main` one. Test scores are not read."""
    choices = replace(
        table.choices, text_column=tuple(main.text_columns), id_column=main.id_column or NONE
    )
    # Even with a separate table of scores, a dev table may still bring its own.
    chosen = [columns.find_column(table, name) for name in listed(choices.score_column)]
    scores = table.part == "dev" and any([main.scores, *chosen, *columns.named_for(table, "score")])
    if main.scores and list(main.scores.values)[:1] != ["short"]:
        choices = replace(choices, score_column=tuple(main.scores.columns))
    if table.has_header != main.table.has_header:
        raise UserError(
            f"Only one of {main.table.name} and {table.name} has a header, so their columns cannot "
            "be matched. Give both the same columns."
        )
    return read_item_table(
        replace(table, choices=choices),
        captions=True,
        scores=scores,
        joined=False,
        first_id=first_id,
    )


def _detail_columns(table: Table) -> dict[str, str]:
    """Returns the column of each role in `DETAILS`, such as the group, that the table has.

    A chosen column only has to be in one of a data set's tables.
    """
    chosen = {"group": table.choices.group_column, "split": table.choices.split_column}
    found = {
        role: columns.find_column(table, name)
        if (name := chosen.get(role)) and not is_none(name)
        else columns.optional_column(table, role, name)
        for role in DETAILS
    }
    return {role: column for role, column in found.items() if column}


def _check_groups_are_filled(table: Table, column: str) -> None:
    """Asks if each group is named once, above empty cells, as a spreadsheet's outline shows it."""
    cells = table.cells[column]
    named = cells[cells != ""]
    if cells.iloc[0] and 1 < len(named) <= len(cells) / 2 and named.is_unique:
        raise UserError(
            f"In {table.name}, each value of '{column}' is in one row only, above empty cells, "
            "so no group holds two items. If a value holds for the rows under it, fill it down and "
            "save the file again.",
            Remedy(
                "If there are no groups, say so", Choices.option("group_column"), values=(NONE,)
            ),
        )
