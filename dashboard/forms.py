"""Draws a widget for each option that `core.options` declares."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.errors import UserError
from core.options import Kind, Option, Section
from core.tables.choices import Choices, listed
from dashboard import state

AUTOMATIC = "automatic"
CONTROLS_IN_A_ROW = 4


@contextmanager
def asking() -> Iterator[None]:
    """Opens the form sections that hold the options which a `UserError` names, and raises it again.

    Opening them takes a rerun, in which no button is pressed, so the error is kept and raised at
    the end of that rerun.
    """
    waiting = st.session_state.pop("question to repeat", None)
    try:
        yield
    except UserError as error:
        sections = {remedy.option.section for remedy in error.remedies} - {None}
        opened = st.session_state.setdefault("sections asked for", set())
        if not sections <= opened:
            opened |= sections
            st.session_state["question to repeat"] = error
            st.rerun()
        raise
    if waiting:
        raise waiting


@dataclass
class OptionForm:
    """A form of declared options.

    A control shows the user's answer, else the `stored` value, else a default.

    Attributes:
        name: Forms of one name share their answers, for as long as the browser's session lasts.
        values: What each control that has been drawn shows, by the name of its option.
    """

    name: str
    stored: Mapping[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    def control(
        self,
        place: Any,
        option: Option,
        offered: Sequence[str] = (),
        default: object = None,
        hint: str = AUTOMATIC,
    ) -> Any:
        """Draws the option's control, and returns its value. `offered` precede its suggestions."""
        value = self.answers().get(option.name, self.stored.get(option.name, default))
        choices = [*offered, *option.suggestions]
        is_open = option.takes_any_text
        match option.kind:
            case Kind.FLAG:
                kept = self._kept(option.name, bool(value))
                value = place.checkbox(option.label, help=option.help, **kept)
            case Kind.YES_OR_NO:
                wording = dict(zip((True, False), option.suggestions, strict=True))
                kept = self._kept(option.name, value)
                value = place.selectbox(
                    option.label, list(wording), None, wording.get, placeholder=hint, **kept
                )
            case Kind.INTEGER | Kind.NUMBER:
                number = int if option.kind is Kind.INTEGER else float
                least = None if option.minimum is None else number(option.minimum)
                kept = self._kept(option.name, None if value is None else number(value))
                value = place.number_input(
                    option.label, least, value=None, step=number(1), help=option.help, **kept
                )
            case Kind.RANGE:
                ends = zip(place.columns(2), option.suggestions, value or (None, None), strict=True)
                value = tuple(self._end_of_range(*end) for end in ends)
            case Kind.NAMES:
                hint = option.example or ("type or choose" if is_open else "choose")
                value = self.several(
                    place, option.label, option.name, choices, value, hint, is_open
                )
            case _ if choices or option.names_columns or option.names_sheet:
                value = self.one(place, option.label, option.name, choices, value, hint, is_open)
            case _:
                kept = self._kept(option.name, value or "")
                typed = place.text_input(option.label, placeholder=option.example, **kept)
                value = typed.strip() or None
        self.values[option.name] = value
        return value

    def expander(self, section: Section) -> Any:
        """Returns a section's expander.

        It is open if a question names it, or it holds a stored value.
        """
        is_asked = section in st.session_state.get("sections asked for", ())
        return st.expander(
            section.value, is_asked or any(o.name in self.stored for o in _in(section))
        )

    def section(self, section: Section, offered: Callable[[Option], Sequence[str]]) -> None:
        """Draws a control for each reading option of the section, in rows."""
        options = _in(section)
        for start in range(0, len(options), CONTROLS_IN_A_ROW):
            row = options[start : start + CONTROLS_IN_A_ROW]
            widths = [2 if option.kind is Kind.RANGE else 1 for option in row]
            places = st.columns(widths + [1] * (CONTROLS_IN_A_ROW - sum(widths)))
            for place, option in zip(places, row, strict=False):
                self.control(place, option, offered(option))

    def one(
        self,
        place: Any,
        label: str,
        question: str,
        choices: Sequence[str],
        value: str | None,
        hint: str,
        takes_any_text: bool = False,
    ) -> str | None:
        """Draws a choice of one text."""
        chosen: str | None = place.selectbox(
            label,
            list(dict.fromkeys([*choices, *listed(value)])),
            None,
            placeholder=hint,
            disabled=not (choices or value or takes_any_text),
            accept_new_options=takes_any_text,
            **self._kept(question, value),
        )
        return chosen

    def several(
        self,
        place: Any,
        label: str,
        question: str,
        choices: Sequence[str],
        value: Any,
        hint: str = "choose",
        takes_any_text: bool = False,
    ) -> tuple[str, ...] | None:
        """Draws a choice of any number of texts, which keep the order in which they were given."""
        chosen = place.multiselect(
            label,
            list(dict.fromkeys([*choices, *listed(value)])),
            placeholder=hint,
            accept_new_options=takes_any_text,
            **self._kept(question, listed(value)),
        )
        return tuple(chosen) or None

    def answers(self) -> dict[str, Any]:
        """Returns what the user has said, by question."""
        return dict(st.session_state.get(f"answers {self.name}", {}))

    def save_answers(self, answers: dict[str, Any]) -> None:
        """Stores what `answers` returns. Call it from a callback."""
        st.session_state[f"answers {self.name}"] = answers

    def _end_of_range(self, place: Any, label: str, stored: float | None) -> float | None:
        kept = self._kept(label, self.answers().get(label, stored))
        end: float | None = place.number_input(label, value=None, placeholder=AUTOMATIC, **kept)
        return end

    def _kept(self, question: str, value: object) -> dict[str, Any]:
        """Returns the arguments that tie a widget to its kept answer.

        A widget that is not drawn loses its value, so each rerun hands it the kept one.
        """
        key = f"{self.name} {question}"
        st.session_state[key] = value
        return {"key": key, "on_change": self._note_answer, "args": (question, key)}

    def _note_answer(self, question: str, key: str) -> None:
        self.save_answers(self.answers() | {question: st.session_state[key]})


class LinkedForm(OptionForm):
    """A form of reading options whose answers are in the address, so each tab has its own."""

    KEY = "reading"

    def answers(self) -> dict[str, Any]:
        with suppress(ValueError, TypeError, AttributeError):  # Anyone can edit an address.
            return Choices.parse(json.loads("".join(state.peek(self.KEY)) or "{}")).mentioned
        return {}

    def save_answers(self, answers: dict[str, Any]) -> None:
        state.put(self.KEY, json.dumps(answers))


def _in(section: Section) -> list[Option]:
    return [option for option in Choices.declared().values() if option.section is section]
