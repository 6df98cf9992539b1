"""Controls for how a table is read: the page's form of the command line's table options."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st

from core.errors import UserError
from core.files import read_json, write_json
from core.tables.choices import NONE, Choices
from core.tables.decoding import ENCODINGS
from core.tables.delimited import SEPARATORS
from core.tables.reader import Table, read_table
from core.tables.sheets import WORKBOOKS, visible_sheets
from core.tables.values import DECIMALS
from dashboard import store

AUTOMATIC = "automatic"
HEADERS = {"has a header": True, "has no header": False}
PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 100
READING, STUDY = "How the file is read", "Several targets, viewers, trials and splits"
# Most files need none of these controls, so they are folded away until a question names one.
FOLDED = {
    READING: "--sheet --header --encoding --separator --decimal --missing --skip-rows".split(),
    STUDY: [
        *(f"--{role}-column" for role in ("participant", "repeat", "viewers", "split")),
        "--score-labels",
        "--score-range",
    ],
}


def folded(title: str) -> Any:
    """A fold of `FOLDED`."""
    return st.expander(title, st.session_state.get(f"asked {title}", False))


@contextmanager
def asking() -> Iterator[None]:
    """Opens the folds that hold the answers to a question."""
    try:
        yield
    except UserError as error:
        named = {remedy.option for remedy in error.remedies}
        folds = [f"asked {title}" for title, options in FOLDED.items() if named & set(options)]
        if not all(map(st.session_state.get, folds)):
            st.session_state.update(dict.fromkeys(folds, True))
            st.rerun()
        raise


@dataclass(frozen=True)
class Form:
    """The answers about one file. They end with the browser's session, unless they are `saved`."""

    path: Path
    saved: Path | None = None

    def reading(self) -> Choices:
        """How the file becomes cells and numbers."""
        with folded(READING):
            first, second = st.columns(4), st.columns(4)
            sheet = self.sheet(first[0], "Sheet")
            header = self.one(first[1], "Header", list(HEADERS))
            return Choices(
                sheet=sheet,
                header=HEADERS[header] if header else None,
                encoding=self.one(first[2], "Encoding", ENCODINGS, any_text=True),
                separator=self.one(first[3], "Separator", list(SEPARATORS), any_text=True),
                decimal=self.one(second[0], "Decimal mark", list(DECIMALS)),
                missing=self.several(second[1], "Missing codes", [NONE, "-99", "-1"], True),
                skip_rows=self.several(second[2], "Rows to leave out", [NONE], True),
            )

    def sheet(self, place: Any, label: str) -> str | None:
        """Offers a workbook's sheets. None if there is one only, or none is chosen yet."""
        sheets = _sheets(self.path, self.path.stat().st_mtime_ns)
        if len(sheets) > 1:
            return self.one(place, label, sheets, hint="Choose a sheet")
        return self.one(place, label, [], hint="only one")

    def column(
        self,
        place: Any,
        label: str,
        table: Table,
        find: Callable[[], str | None],
        optional: bool = False,
    ) -> str | None:
        """Offers the reader's own choice where it has one. None means that the user must choose."""
        try:
            suggested = find() or NONE
        except UserError:
            suggested = None
        options = [*filter(None, [suggested]), *table.columns, *([NONE] if optional else [])]
        options = list(dict.fromkeys(options))
        return self.one(place, label, options, hint="Choose a column", default=suggested)

    def one(
        self,
        place: Any,
        label: str,
        options: Sequence[str],
        any_text: bool = False,
        hint: str = AUTOMATIC,
        default: str | None = None,
    ) -> str | None:
        """One answer, or None to leave it to the reader."""
        question = f"{label} {options} {default}"
        answer = self._answers().get(question, default)
        options = list(dict.fromkeys([*options, *filter(None, [answer])]))
        chosen: str | None = place.selectbox(
            label,
            options,
            None,
            placeholder=hint,
            disabled=not options,
            accept_new_options=any_text,
            **self._remembered(question, answer),
        )
        return chosen

    def several(
        self, place: Any, label: str, options: Sequence[str], any_text: bool = False
    ) -> tuple[str, ...] | None:
        """Any number of answers, in the order in which they were given."""
        answer = self._answers().get(label, [])
        chosen = place.multiselect(
            label,
            list(dict.fromkeys([*options, *answer])),
            placeholder="type or choose" if any_text else "choose",
            accept_new_options=any_text,
            **self._remembered(label, answer),
        )
        return tuple(chosen) or None

    def _answers(self) -> dict[str, Any]:
        if self.saved:
            return dict(read_json(self.saved)) if self.saved.exists() else {}
        return dict(st.session_state.get(f"answers {self.path}", {}))

    def _remembered(self, question: str, answer: object) -> dict[str, Any]:
        """A widget that is not drawn loses its value, so each run hands it the kept one."""
        key = f"{self.path} {question}"
        st.session_state[key] = answer
        return {"key": key, "on_change": self._keep, "args": (question, key)}

    def _keep(self, question: str, key: str) -> None:
        answers = self._answers() | {question: st.session_state[key]}
        st.session_state[f"answers {self.path}"] = answers
        if self.saved and self.path.exists():
            write_json(self.saved, answers)


def with_text_column(choices: Choices, table: Table, chosen: str) -> Choices:
    """`choices` with the caption column. A numbered series is left for the reader to find."""
    return replace(choices, text_column=chosen if chosen in table.columns else None)


def preview(path: Path, choices: Choices) -> Table:
    """Shows the table's first rows, and returns all of it."""
    table = read(path, choices)
    st.dataframe(table.cells.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS])
    return table


def read(path: Path, choices: Choices, part: str = "") -> Table:
    """Reads a table once for each version of the file."""
    return _table(path, path.stat().st_mtime_ns, choices, part)


@store.cached
def _table(path: Path, version: int, choices: Choices, part: str) -> Table:  # noqa: ARG001
    return read_table(path, choices, part)


@store.cached
def _sheets(path: Path, version: int) -> list[str]:  # noqa: ARG001 - part of the key
    return visible_sheets(path) if path.suffix.lower() in WORKBOOKS else []
