"""What a user may say about a table, where the reader would otherwise decide or ask."""

from dataclasses import dataclass

# As the id or group column: there is no such column, whatever the names suggest.
NONE = "none"


@dataclass(frozen=True)
class Choices:
    """A column is given by name or by number, from 1. None leaves a choice to the reader."""

    text_column: str | None = None
    score_column: str | None = None
    id_column: str | None = None
    group_column: str | None = None
    score_range: tuple[float, float] | None = None
    sheet: str | None = None
    scores_sheet: str | None = None
    encoding: str | None = None
    header: bool | None = None

    @property
    def column_names(self) -> list[str]:
        """The columns that were chosen by name. They help to find the header."""
        chosen = (self.text_column, self.score_column, self.id_column, self.group_column)
        return [name for name in chosen if name and not name.isdecimal() and not is_none(name)]


def is_none(chosen: str | None) -> bool:
    """Whether the user said that there is no such column."""
    return chosen is not None and chosen.casefold() == NONE
