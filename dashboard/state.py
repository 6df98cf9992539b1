"""Widgets whose values Streamlit binds to the URL's query, so that a link restores a view.

Every choice of what to look at goes through this module. Uploads, half-filled forms and open
questions are not in the address.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.digests import digest

Value = TypeVar("Value")
WORDINGS = ("caption", "wording_2", "wording_3", "wording_4", "wording_5")
HIDDEN = "hidden"


def link(page: str, /, **choices: object) -> str:
    """Returns an address with only these choices, on the present data set unless one is named."""
    if "dataset" not in choices:
        choices = st.session_state["context"] | choices
    if page == "score":
        choices.setdefault("pin", st.session_state.get("pin") or [])
    return f"./{'' if page == 'score' else page}?{urlencode(choices, doseq=True)}"


def change(**choices: object) -> str:
    """Returns the present address with these choices changed. An empty one is dropped."""
    return "?" + urlencode(
        {key: "" if value == [] else value for key, value in choices.items()}, doseq=True
    )


def wordings(captions: Sequence[str]) -> dict[str, str]:
    """Returns the value of each of Score's boxes that shows one video's captions."""
    last = len(WORDINGS) - 1
    texts = [*captions[:last], "\n".join(captions[last:])]
    return dict.fromkeys(WORDINGS, "") | dict(zip(WORDINGS, texts, strict=False))


def begin(page: str) -> None:
    """Forgets what the last rerun drew."""
    rerun = get_script_run_ctx()
    last_page = st.session_state.get("last_page", page)
    by_link = not rerun or rerun.is_history_navigation
    st.session_state.update(last_page=page, came_by_menu=page != last_page and not by_link)
    is_first = "drawn" not in st.session_state
    st.session_state.update(came_by_link=by_link or is_first)
    st.session_state.update(context={}, blocks=0, drawn={})
    st.session_state.setdefault("defaults", {})
    st.session_state.setdefault("of_tab", {})


def came_by_menu() -> bool:
    """Returns whether the top menu led to this page, and not a link, Back or a reload."""
    return bool(st.session_state["came_by_menu"])


def came_by_link() -> bool:
    """Returns whether the address sets this rerun's choices: after a link, Back or a reload."""
    return bool(st.session_state["came_by_link"])


def address() -> str:
    """Returns the query for the choices that this rerun drew, less those at their default."""
    defaults, drawn = st.session_state["defaults"], st.session_state["drawn"]
    chosen = {key: show(value) for key, (value, show) in drawn.items() if value != defaults[key]}
    return urlencode(chosen, doseq=True)


def remember(**choices: str) -> None:
    """Has this tab remember the keys of its work in the cache.

    Such a key opens the work for anyone, so only the view that shows it has it in its address.
    """
    st.session_state["of_tab"].update(choices)


def recall(key: str, *companions: str) -> None:
    """Returns to what this tab remembers, if the address has no `key`. Call it before drawing."""
    remembered = st.session_state["of_tab"]
    if not (st.session_state.get(key) or st.query_params.get(key)) and remembered.get(key):
        st.session_state.update({name: remembered.get(name, "") for name in (key, *companions)})


def keep(key: str, value: str) -> None:
    """Sets a choice and remembers it, from a callback."""
    put(key, value)
    remember(**{key: value})


def drew(key: str, value: Value, show: Callable[[Any], object] = str) -> Value:
    """Notes a choice for `address`."""
    st.session_state["drawn"][key] = value, show
    return value


def put(key: str, value: object) -> None:
    """Sets a choice, from a callback."""
    st.session_state[key] = value


def reset(*keys: str) -> None:
    """Returns choices to their defaults, from a callback."""
    defaults = st.session_state["defaults"]
    st.session_state.update({key: defaults[key] for key in keys if key in defaults})


def scoped(key: str, *scope: object) -> str:
    """Returns the key of a choice whose range or default depends on `scope`, such as the data set.

    Each scope has a choice of its own, so none is carried to where it would mean something else.
    """
    return f"{key}_{digest(*scope)[:6]}"


def hidden_area(name: str) -> Any:
    """Returns a container for choices that stay in the address without being shown."""
    return st.container(key=f"{HIDDEN}-{name}")


def _bound(key: str, default: object, resets: Sequence[str] = ()) -> dict[str, Any]:
    st.session_state["defaults"][key] = default
    callback = {"on_change": reset, "args": tuple(resets)} if resets else {}
    return {"key": key, "bind": "query-params", "persist_state": "session", **callback}


def _accept_plain_value(key: str, options: Sequence[Value], show: Callable[[Value], str]) -> None:
    """Selects the option whose plain value the address holds.

    Streamlit's addresses hold an option's label. A link may give its plain value instead.
    """
    asked = st.query_params.get(key)
    if asked is not None and asked not in map(show, options):
        for option in options:
            if str(option) == asked:
                put(key, option)


def select(
    label: str,
    key: str,
    options: Sequence[Value],
    default: Value | None = None,
    show: Callable[[Value], str] = str,
    resets: Sequence[str] = (),
) -> Value:
    """Draws a choice of one option, and returns it. Changing it resets the choices in `resets`."""
    index = 0 if default is None else options.index(default)
    _accept_plain_value(key, options, show)
    chosen: Value = st.selectbox(label, options, index, show, **_bound(key, options[index], resets))
    return drew(key, chosen, show)


def optional(
    label: str,
    key: str,
    options: Sequence[Value],
    show: Callable[[Value], str] = str,
    resets: Sequence[str] = (),
    placeholder: str = "any",
) -> Value | None:
    """Draws a choice that can be cleared, and returns it."""
    _accept_plain_value(key, options, show)
    chosen: Value | None = st.selectbox(
        label, options, None, show, placeholder=placeholder, **_bound(key, None, resets)
    )
    return drew(key, chosen, show)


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
    _accept_plain_value(key, options, show)
    chosen = st.segmented_control(
        label,
        options,
        default=options[0],
        format_func=show,
        required=True,
        label_visibility="collapsed",
        **_bound(key, options[0], resets),
    )
    return drew(key, chosen or options[0], show)


def text(
    label: str,
    key: str,
    default: str = "",
    resets: Sequence[str] = (),
    lines: bool = False,
    **options: Any,
) -> str:
    """Draws a text box, of several `lines` if asked, and returns its text."""
    widget = st.text_area if lines else st.text_input
    return drew(key, str(widget(label, default, **options, **_bound(key, default, resets))))


def hidden(key: str) -> str:
    """Returns the value of a choice that links and clicks make, such as the open video."""
    with hidden_area(key):
        return text(key, key)


def hidden_list(key: str) -> list[str]:
    """Returns the values of a list that links and clicks make, such as the pinned captions."""
    with hidden_area(key):
        chosen = st.multiselect(key, list[str](), accept_new_options=True, **_bound(key, []))
    return drew(key, list(chosen), list)


def several(label: str, key: str, options: Sequence[str], default: Sequence[str] = ()) -> list[str]:
    """Draws a choice of any number of options, and returns them."""
    chosen = st.multiselect(
        label, options, default, placeholder="none", **_bound(key, list(default))
    )
    return drew(key, list(chosen), lambda values: values or "")


def as_label(text: str) -> str:
    """Returns users' text as a widget's label, which is Markdown. Nothing inside a code span is."""
    return f"`{' '.join(text.replace('`', ' ').split()) or '?'}`"


def toggle(label: str, key: str, default: bool = False, **options: Any) -> bool:
    """Draws a switch, and returns whether it is on."""
    chosen = st.toggle(label, default, **options, **_bound(key, default))
    return drew(key, chosen, lambda on: str(on).lower())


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

    Its key must be `scoped` by its ends. It steps through round numbers, and through `whole` ones
    if asked, so its labels are exact.
    """
    digits = -math.floor(math.log10((most - least) / 50))
    if whole:
        digits = min(digits, 0)
    step = 10.0**-digits
    ends = (
        round(math.floor(least / step) * step, digits),
        round(math.ceil(most / step) * step, digits),
    )
    form = "percent" if percent else f"%.{max(digits, 0)}f"
    chosen = st.slider(label, *ends, ends, step, form, **_bound(key, ends, resets))
    low, high = (round(end, digits) for end in chosen)
    return None if drew(key, (low, high), list) == ends else (low, high)


def pages(count: int) -> int:
    """Returns the open page of a long list, from 1."""
    return drew("page", st.pagination(count, max_visible_pages=5, **_bound("page", 1)))
