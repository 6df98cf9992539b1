"""`Choices`: the options that say how to read a table, one for each question that can be asked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from core.errors import Remedy, UserError
from core.options import Names, Option, Options, Range, Section, option

# As an answer: there is no such column, row or code.
NONE = "none"
# As the participant column: the table does not say who answered, so each trial is its own viewer.
UNKNOWN = "unknown"
# What spreadsheets save.
ENCODINGS = "utf-8 utf-8-sig utf-16 cp1252 mac-roman cp1250 cp1251 cp1253 cp1254 cp1255".split()
ENCODINGS += "cp1256 cp932 gb18030 cp949 big5".split()
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", NONE: "\0"}
DECIMALS = {"point": ".", "comma": ","}


class ResponseMeaning(StrEnum):
    SEEN = "seen"
    CORRECT = "correct"


class NoResponse(StrEnum):
    NO = "no"
    SKIP = "skip"


@dataclass(frozen=True)
class Choices(Options):
    """How to read a table. A column is a name, or a number from 1. None leaves it to the reader."""

    text_column: Names = option(
        "Caption column", "A column of captions, by name or number.", names_columns=True
    )
    score_column: Names = option(
        "Score column", "A column of scores. Each is one target.", names_columns=True
    )
    id_column: str | None = option(
        "Id column", "The column of ids, or none.", names_columns=True, suggestions=(NONE,)
    )
    group_column: str | None = option(
        "Group column",
        "Items of one group share a fold; or none.",
        names_columns=True,
        suggestions=(NONE,),
    )
    split_column: str | None = option(
        "Split column",
        "It holds train, dev or test; or none.",
        section=Section.STUDY,
        names_columns=True,
        suggestions=(NONE,),
    )
    viewers_column: Names = option(
        "Viewers column",
        "How many people a hit rate rests on. One column, or one a target.",
        section=Section.STUDY,
        names_columns=True,
    )
    participant_column: str | None = option(
        "Participant column",
        "Rows are trials of these people; or unknown, or none.",
        section=Section.STUDY,
        names_columns=True,
        suggestions=(UNKNOWN, NONE),
    )
    repeat_column: str | None = option(
        "Repeat column",
        "1 where a trial was a repeat; or COLUMN=VALUE[,VALUE], or none.",
        section=Section.STUDY,
        names_columns=True,
        suggestions=(NONE,),
        takes_any_text=True,
    )
    response_means: ResponseMeaning | None = option(
        "A response of 1 means",
        "Whether 1 says 'seen before', or that the answer was correct.",
        section=Section.STUDY,
    )
    no_response: NoResponse | None = option(
        "No response means",
        "Whether an empty cell or None is the answer 'not seen', or a trial to leave out.",
        section=Section.STUDY,
    )
    max_false_alarms: float | None = option(
        "Most false alarms of a participant",
        "Leaves out the participants whose false-alarm rate is above this, such as 0.5.",
        section=Section.STUDY,
        minimum=0,
    )
    score_labels: str | None = option(
        "Score labels",
        "A,B: scores that are words, from lowest to highest.",
        section=Section.STUDY,
        example="low, high",
    )
    score_range: Range | None = option(
        "Lowest and highest possible score",
        "The scale's lowest and highest score.",
        section=Section.STUDY,
        suggestions=("Lowest possible score", "Highest possible score"),
    )
    sheet: str | None = option(
        "Sheet", "A workbook's sheet, by name or number.", section=Section.READING, names_sheet=True
    )
    scores_sheet: str | None = option(
        "Sheet of scores", "The sheet that holds the scores.", names_sheet=True
    )
    header: bool | None = option(
        "Header",
        "Whether the table has a row of names.",
        section=Section.READING,
        suggestions=("has a header", "has no header"),
    )
    encoding: str | None = option(
        "Encoding",
        "Such as cp1252 or shift-jis.",
        section=Section.READING,
        suggestions=tuple(ENCODINGS),
        takes_any_text=True,
        per_file=True,
    )
    separator: str | None = option(
        "Separator",
        "comma, semicolon, tab, space, none, or a character.",
        section=Section.READING,
        suggestions=tuple(SEPARATORS),
        takes_any_text=True,
        per_file=True,
    )
    decimal: str | None = option(
        "Decimal mark",
        "The decimal mark: point or comma.",
        section=Section.READING,
        suggestions=tuple(DECIMALS),
        per_file=True,
    )
    missing: Names = option(
        "Missing codes",
        "A code for a missing value, or none.",
        section=Section.READING,
        suggestions=(NONE, "-99", "-1"),
        takes_any_text=True,
    )
    skip_rows: Names = option(
        "Rows to leave out",
        "Rows to leave out: 1-3,40, or dev:2 for a further table, or none.",
        section=Section.READING,
        suggestions=(NONE,),
        takes_any_text=True,
        per_file=True,
    )
    keep_rows: Names = option(
        "Rows to keep",
        "COLUMN=VALUE: read only such rows. Values of one column are alternatives. "
        "COLUMN!=VALUE leaves such rows out.",
        example="such as phase=test",
        section=Section.READING,
        takes_any_text=True,
    )

    @classmethod
    def for_any_table(cls) -> list[Option]:
        """Returns the options that every command takes which reads a table."""
        return [one for one in cls.declared().values() if one.section is Section.READING]

    @classmethod
    def for_measurements(cls) -> list[Option]:
        """Returns the options for a table of scored items that a model is checked against."""
        left_out = ("split_column", "scores_sheet")
        return [one for name, one in cls.declared().items() if name not in left_out]

    @property
    def column_names(self) -> list[str]:
        """The columns that were chosen by name. They help to find the header."""
        options = [one for one in self.declared().values() if one.names_columns]
        chosen = [name for one in options for name in listed(getattr(self, one.name))]
        return [name for name in chosen if not name.isdecimal() and not is_none(name)]

    @property
    def missing_codes(self) -> set[str]:
        """The user's codes for a missing value, in lower case. "none" says that there are none."""
        return {code.casefold() for code in listed(self.missing) if not is_none(code)}

    def skipped_rows(self, part: str) -> list[range] | None:
        """Returns the rows to leave out of one table, or None if the user has not said."""
        answers = [answer.rpartition(":") for answer in listed(self.skip_rows)]
        spans = [span for whose, _, rows in answers if whose == part for span in rows.split(",")]
        found = [re.fullmatch(r"\s*(\d+)(?:-(\d+))?\s*", s) for s in spans if not is_none(s)]
        if not all(found):
            raise UserError(f"'{','.join(spans)}' does not name rows.", skipping(part, [2, 3]))
        return [range(int(m[1]), int(m[2] or m[1]) + 1) for m in found if m] if spans else None

    def after_change_to(self, parts: Collection[str]) -> Self:
        """Returns a copy without the answers that may be wrong once these tables have changed.

        The main table, whose part is "", decides for the answers that all tables share.
        """
        shared = [name for name, one in self.declared().items() if one.per_file and "" in parts]
        rows = [span for span in listed(self.skip_rows) if span.rpartition(":")[0] not in parts]
        return replace(self.without(shared), skip_rows=tuple(rows) or None)


def skipping(part: str, rows: Sequence[int], action: str = "Leave out such rows") -> Remedy:
    """Returns the `Remedy` that tells the user how to leave `rows` out, or with none, to keep all.

    `part` names the table: `scores`, `dev`, `test`, or "" for the main one.
    """
    answer = ",".join(map(str, rows)) or NONE
    value = f"{part}:{answer}" if part else answer
    return Remedy(action, Choices.option("skip_rows"), values=(value,))


def listed(names: Names) -> list[str]:
    """Returns the one or several values of a choice."""
    return [names] if isinstance(names, str) else list(names or ())


def is_none(chosen: str | None) -> bool:
    """Returns whether the user said that there is no such thing."""
    return chosen is not None and chosen.strip().casefold() == NONE
