"""What a user may say about a table: an answer to each question that the reader can ask."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import Remedy, UserError

# As an answer: there is no such column, row or code.
NONE = "none"
Names = str | tuple[str, ...] | None


@dataclass(frozen=True)
class Choices:
    """A column is given by name or by number, from 1. None leaves a choice to the reader."""

    text_column: Names = None
    score_column: Names = None
    id_column: str | None = None
    group_column: str | None = None
    split_column: str | None = None
    viewers_column: Names = None
    participant_column: str | None = None
    repeat_column: str | None = None
    score_labels: str | None = None
    score_range: tuple[float, float] | None = None
    sheet: str | None = None
    scores_sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    missing: Names = None
    header: bool | None = None
    skip_rows: Names = None

    @property
    def column_names(self) -> list[str]:
        """The columns that were chosen by name. They help to find the header."""
        chosen = [n for key, names in vars(self).items() if "column" in key for n in listed(names)]
        return [name for name in chosen if not name.isdecimal() and not is_none(name)]

    def skipped_rows(self, part: str) -> list[range] | None:
        """The rows to leave out of one table, or None if the user has not said."""
        answers = [answer.rpartition(":") for answer in listed(self.skip_rows)]
        spans = [span for whose, _, rows in answers if whose == part for span in rows.split(",")]
        found = [re.fullmatch(r"\s*(\d+)(?:-(\d+))?\s*", s) for s in spans if not is_none(s)]
        if not all(found):
            raise UserError(f"'{','.join(spans)}' does not name rows.", skipping(part, [2, 3]))
        return [range(int(m[1]), int(m[2] or m[1]) + 1) for m in found if m] if spans else None


def skipping(part: str, rows: Sequence[int], action: str = "Leave out such rows") -> Remedy:
    """The answer that leaves `rows` out of one table. With no rows, it keeps them all."""
    answer = ",".join(map(str, rows)) or NONE
    return Remedy(action, "--skip-rows", f"{part}:{answer}" if part else answer)


def listed(names: Names) -> list[str]:
    """The one or several values of a choice."""
    return [names] if isinstance(names, str) else list(names or ())


def is_none(chosen: str | None) -> bool:
    """Whether the user said that there is no such thing."""
    return chosen is not None and chosen.strip().casefold() == NONE
