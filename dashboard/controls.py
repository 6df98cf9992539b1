"""Widgets that are bound to the page state in the URL, which `dashboard.state` keeps.

Each shows and changes one choice. A control works out its value from the choice, and then tells the
widget. The widget's own state only carries the user's changes back. Changing a control resets the
choices in its `resets`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from core.digests import digest
from dashboard import state

Value = TypeVar("Value")


def _widget_key(key: str) -> str:
    """Returns a key that no other page's widget has. layout.css and browser.js know its form."""
    return f"choice-{state.page()}-{key}"


def _tied(
    key: str,
    value: object,
    options: object = None,
    resets: Sequence[str] = (),
    is_scope: bool = False,
    then: Callable[[], None] | None = None,
) -> dict[str, Any]:
    """Gives a widget its `value`, and returns the arguments that tie it to the choice `key`.

    `key` is the choice's name in the address. Other `options` make another widget, with no stale
    value. A change resets the choices in `resets`, and also calls `then`. `is_scope` says that
    other choices depend on this one, so that a change may make them invalid.
    """
    page = state.page()
    widget = _widget_key(key) + ("" if options is None else f"-{digest(options)[:8]}")
    # A text box that was told its own value again would lose the keys typed meanwhile.
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value

    def take_change() -> None:
        state.put(key, _as_texts(st.session_state[widget]), page)
        if page == state.page():
            state.reset(*resets)
            if is_scope:
                state.carry_over()
            if then:
                then()

    # With a persistent state, a widget that the browser mounts late is still told its value.
    return {"key": widget, "on_change": take_change, "persist_state": "session"}


def _as_texts(value: object) -> list[str]:
    """Returns a widget's value as it is written in the address."""
    if isinstance(value, list | tuple):
        return [str(one) for one in value] or [""]
    if isinstance(value, bool):
        return [str(value).lower()]
    return [] if value is None else [str(value)]


def _chosen(key: str, by_label: dict[str, Value], default: str | None, noun: str) -> str | None:
    """Returns the label of the chosen option. An address may give its label or its plain value."""
    asked = next(iter(state.peek(key)), "")
    labels = {str(option): label for label, option in by_label.items()}
    chosen = asked if asked in by_label else labels.get(asked, default)
    if asked and asked not in by_label and asked not in labels:
        instead = f"Showing {default}." if default else "That choice is left out."
        state.report_gone(key, f"There is no {noun} '{asked}' here. {instead}")
    state.show(key, [] if chosen is None or chosen == default else [chosen])
    return chosen


def select(
    label: str,
    key: str,
    options: Sequence[Value],
    default: Value | None = None,
    show: Callable[[Value], str] = str,
    resets: Sequence[str] = (),
    noun: str = "",
    is_scope: bool = False,
) -> Value:
    """Draws a choice of one option, and returns it. `noun` says what an option is."""
    by_label = {show(option): option for option in options}
    first = show(options[0] if default is None else default)
    chosen = _chosen(key, by_label, first, noun or label.lower()) or first
    labels = list(by_label)
    st.selectbox(label, labels, **_tied(key, chosen, labels, resets, is_scope))
    return by_label[chosen]


def optional(
    label: str,
    key: str,
    options: Sequence[Value],
    show: Callable[[Value], str] = str,
    resets: Sequence[str] = (),
    noun: str = "",
    placeholder: str = "any",
) -> Value | None:
    """Draws a choice that can be cleared, and returns it."""
    by_label = {show(option): option for option in options}
    chosen = _chosen(key, by_label, None, noun or label.lower())
    labels = list(by_label)
    st.selectbox(label, labels, None, placeholder=placeholder, **_tied(key, chosen, labels, resets))
    return None if chosen is None else by_label[chosen]


def switch(
    label: str,
    key: str,
    options: Sequence[str],
    show: Callable[[str], str] = str,
    resets: Sequence[str] = (),
) -> str:
    """Draws a row of buttons, and returns the choice.

    Its options are read as Markdown, so they must not be users' text.
    """
    by_label = {show(option): option for option in options}
    labels = list(by_label)
    chosen = _chosen(key, by_label, labels[0], label.lower()) or labels[0]
    tied = _tied(key, chosen, labels, resets)
    st.segmented_control(label, labels, required=True, label_visibility="collapsed", **tied)
    return by_label[chosen]


def several(
    label: str,
    key: str,
    options: Sequence[str],
    default: Sequence[str] = (),
    noun: str = "",
    show: Callable[[str], str] = str,
) -> list[str]:
    """Draws a choice of any number of options, and returns them."""
    asked = list(dict.fromkeys(filter(None, state.peek(key) or default)))
    chosen = [one for one in asked if one in options]
    for gone in (one for one in asked if one not in options):
        state.report_gone(key, f"There is no {noun} '{gone}' here. That choice is left out.")
    state.show(key, [] if chosen == list(default) else _as_texts(chosen))
    tied = _tied(key, chosen, list(options))
    st.multiselect(label, options, format_func=show, placeholder="none", **tied)
    return chosen


def text(
    label: str,
    key: str,
    default: str = "",
    resets: Sequence[str] = (),
    on_change: Callable[[], None] | None = None,
    **options: Any,
) -> str:
    """Draws a text box, and returns its text."""
    value = next(iter(state.peek(key)), default)[: options.get("max_chars")]
    state.show(key, [] if value == default else [value])
    st.text_input(label, **options, **_tied(key, value, resets=resets, then=on_change))
    return value


def typed(key: str) -> str:
    """Returns what a text box of the open page holds at this moment, for a callback."""
    return str(st.session_state.get(_widget_key(key), ""))


def toggle(label: str, key: str, default: bool = False) -> bool:
    """Draws a switch, and returns whether it is on."""
    is_on = next((one.lower() == "true" for one in state.peek(key)), default)
    state.show(key, [] if is_on == default else _as_texts(is_on))
    st.toggle(label, **_tied(key, is_on))
    return is_on


def span(
    label: str,
    key: str,
    least: float,
    most: float,
    resets: Sequence[str] = (),
    whole: bool = False,
    percent: bool = False,
) -> tuple[float, float] | None:
    """Draws a slider, and returns its range, or None while that covers all.

    It steps through round numbers, and through `whole` ones if asked, so its labels are exact.
    """
    digits = -math.floor(math.log10((most - least) / 50))
    if whole:
        digits = min(digits, 0)
    step = 10.0**-digits
    ends = (
        round(math.floor(least / step) * step, digits),
        round(math.ceil(most / step) * step, digits),
    )
    try:
        low, high = sorted(round(float(end), 12) for end in state.peek(key))
    except ValueError:
        low, high = ends
    chosen = None if not (low > ends[0] or high < ends[1]) else (low, high)
    state.show(key, _as_texts(chosen))
    handles = tuple(min(ends[1], max(ends[0], end)) for end in chosen or ends)
    form = "percent" if percent else f"%.{max(digits, 0)}f"
    st.slider(label, *ends, step=step, format=form, **_tied(key, handles, ends, resets))
    return chosen


def pages(count: int) -> int:
    """Draws the pages of a long list, and returns the open one, from 1."""
    asked = next(iter(state.peek("page")), "")
    number = min(max(int(asked[:9]), 1), count) if asked.isdecimal() else 1
    state.show("page", [] if number == 1 else [str(number)])
    st.pagination(count, max_visible_pages=5, **_tied("page", number, count))
    return number


def button(label: str, key: str, **options: Any) -> bool:
    """Draws a button, and returns whether it was pressed.

    `st.button` forgets a press if the next input arrives before the page is drawn this far.
    """
    st.button(label, key, on_click=state.press, args=(key,), **options)
    return state.take_press(key)


def hidden_area(name: str) -> Any:
    """Returns a container whose contents are not shown."""
    return st.container(key=f"hidden-{name}")


def as_label(text: str) -> str:
    """Returns users' text as a widget's label, which is Markdown. Nothing inside a code span is."""
    return f"`{' '.join(text.replace('`', ' ').split()) or '?'}`"
