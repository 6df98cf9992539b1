"""Every choice is a widget that Streamlit binds to the address. The address is the whole state."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st

Value = TypeVar("Value")
HIDDEN = "hidden"


def link(page: str, /, **choices: object) -> str:
    """An address with these choices and no others, on the present data set unless one is named."""
    if "dataset" not in choices:
        choices = st.session_state["context"] | choices
    if page == "score":
        choices.setdefault("pin", st.session_state.get("pin") or [])
    return f"./{'' if page == 'score' else page}?{urlencode(choices, doseq=True)}"


def change(**choices: object) -> str:
    """The present address with these choices changed. An empty one is dropped."""
    return "?" + urlencode(choices, doseq=True)


def begin() -> None:
    st.session_state.update(st.session_state.pop("corrections", {}))
    st.session_state["context"], st.session_state["blocks"] = {}, 0
    st.session_state.setdefault("defaults", {})


def finish() -> None:
    """Streamlit writes a value to the address only if its widget existed on the run before."""
    if st.session_state.get("corrections"):
        st.rerun()


def correct(key: str, value: object) -> None:
    """Sets a choice whose widget is already drawn."""
    st.session_state.setdefault("corrections", {})[key] = value


def put(key: str, value: object) -> None:
    """Sets a choice, from a callback."""
    st.session_state[key] = value


def reset(*keys: str) -> None:
    """Returns choices to their defaults, from a callback."""
    defaults = st.session_state["defaults"]
    st.session_state.update({key: defaults[key] for key in keys if key in defaults})


def hidden_area(name: str) -> Any:
    """For choices that this view must keep in the address without showing their controls."""
    return st.container(key=f"{HIDDEN}-{name}")


def _bound(key: str, default: object, resets: Sequence[str] = ()) -> dict[str, Any]:
    st.session_state["defaults"][key] = default
    callback = {"on_change": reset, "args": tuple(resets)} if resets else {}
    return {"key": key, "bind": "query-params", "persist_state": "session", **callback}


def _asked_by_value(
    key: str, options: Sequence[Value], show: Callable[[Value], str]
) -> Value | None:
    """Streamlit's addresses hold an option's label. A link may give its plain value instead."""
    asked = st.query_params.get(key)
    if asked is None or asked in map(show, options):
        return None
    found = next((option for option in options if str(option) == asked), None)
    if found is not None:
        correct(key, found)
    return found


def select(
    label: str,
    key: str,
    options: Sequence[Value],
    default: Value | None = None,
    show: Callable[[Value], str] = str,
    resets: Sequence[str] = (),
) -> Value:
    index = 0 if default is None else options.index(default)
    asked = _asked_by_value(key, options, show)
    chosen = st.selectbox(label, options, index, show, **_bound(key, options[index], resets))
    return chosen if asked is None else asked


def optional(
    label: str,
    key: str,
    options: Sequence[Value],
    show: Callable[[Value], str] = str,
    resets: Sequence[str] = (),
) -> Value | None:
    """A choice that can be cleared."""
    asked = _asked_by_value(key, options, show)
    chosen = st.selectbox(
        label, options, None, show, placeholder="any", **_bound(key, None, resets)
    )
    return chosen if asked is None else asked


def switch(
    label: str,
    key: str,
    options: Sequence[str],
    show: Callable[[str], str] = str,
    resets: Sequence[str] = (),
) -> str:
    """A row of buttons. Its options are read as Markdown, so they must not be users' text."""
    asked = _asked_by_value(key, options, show)
    chosen = st.segmented_control(
        label,
        options,
        default=options[0],
        format_func=show,
        required=True,
        label_visibility="collapsed",
        **_bound(key, options[0], resets),
    )
    return asked or chosen or options[0]


def text(
    label: str,
    key: str,
    default: str = "",
    resets: Sequence[str] = (),
    lines: bool = False,
    **options: Any,
) -> str:
    widget = st.text_area if lines else st.text_input
    return str(widget(label, default, **options, **_bound(key, default, resets)))


def hidden(key: str) -> str:
    """A choice that links and clicks make, such as the open video."""
    with hidden_area(key):
        return text(key, key)


def hidden_list(key: str) -> list[str]:
    with hidden_area(key):
        return list(st.multiselect(key, [], accept_new_options=True, **_bound(key, [])))


def toggle(label: str, key: str, default: bool = False, **options: Any) -> bool:
    return st.toggle(label, default, **options, **_bound(key, default))


def span(
    label: str, key: str, least: float, most: float, resets: Sequence[str] = ()
) -> tuple[float, float] | None:
    """None while the slider covers everything. Its ends must not depend on other choices."""
    whole, step = (least, most), (most - least) / 100
    chosen = st.slider(label, least, most, whole, step, "%.3g", **_bound(key, whole, resets))
    return None if tuple(chosen) == whole else (chosen[0], chosen[1])


def pages(count: int) -> int:
    return st.pagination(count, max_visible_pages=5, **_bound("page", 1))
