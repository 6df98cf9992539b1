"""The user's choices. They last across pages, and those that a page uses are in its URL."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st


def _choices() -> dict[str, list[str]]:
    choices: dict[str, list[str]] = st.session_state.setdefault("choices", {})
    return choices


def _url() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def begin(page: str) -> None:
    """Adopts a URL that this session did not write: a shared link, or the back button."""
    last_page, written = st.session_state.get("written", (None, {}))
    if (url := _url()) and url != written:
        if page == last_page:
            forget(*written)
        _choices().update(url)
    # Rewriting a URL that the back button just reached would trap the user on this page.
    st.session_state["went_back"] = page == last_page and url != written
    st.session_state["written"] = (page, url)
    st.session_state["used"] = set()
    st.session_state["blocks"] = 0


def finish() -> None:
    if st.session_state["went_back"]:
        return
    wanted = {
        key: values
        for key, values in _choices().items()
        if key in st.session_state["used"] and values
    }
    if wanted != _url():
        st.query_params.from_dict(wanted)
    st.session_state["written"] = (st.session_state["written"][0], wanted)


def get_all(key: str, in_url: bool = True) -> list[str]:
    if in_url:
        st.session_state["used"].add(key)
    return _choices().get(key, [])


def get(key: str, default: str = "") -> str:
    return next(iter(get_all(key)), default)


def put(key: str, *values: object) -> None:
    _choices()[key] = [str(value) for value in values]


def forget(*keys: str) -> None:
    for key in keys:
        _choices().pop(key, None)


def link(page: str, /, **choices: object) -> str:
    """Names the data set too, so that the link also works in a new tab."""
    context = {key: values[0] for key in ("dataset", "target") if (values := _choices().get(key))}
    return f"./{'' if page == 'score' else page}?{urlencode(context | choices)}"


def follow(url: str) -> None:
    page, _, query = url.removeprefix("./").partition("?")
    _choices().update(parse_qs(query, keep_blank_values=True))
    st.session_state["destination"] = (page or "score", parse_qs(query))


def take_destination() -> tuple[str, dict[str, list[str]]] | None:
    destination: tuple[str, dict[str, list[str]]] | None = st.session_state.pop("destination", None)
    return destination


def _bound(key: str, value: object, forgets: Sequence[str] = ()) -> dict[str, Any]:
    """Arguments that make a widget show `value` and write its changes back."""
    widget = f"widget_{key}"
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value

    def store() -> None:
        chosen = st.session_state[widget]
        put(key, *(chosen if isinstance(chosen, tuple) else [chosen]))
        forget(*forgets)

    return {"key": widget, "on_change": store}


def _one_of(key: str, options: Sequence[str], default: str | None) -> str:
    return value if (value := get(key, "\0")) in options else default or options[0]


def select(
    label: str,
    key: str,
    options: Sequence[str],
    default: str | None = None,
    show: Callable[[str], str] = str,
    forgets: Sequence[str] = (),
) -> str:
    value = _one_of(key, options, default)
    st.selectbox(label, options, format_func=show, **_bound(key, value, forgets))
    return value


def switch(label: str, key: str, options: Sequence[str], show: Callable[[str], str] = str) -> str:
    """A row of buttons. Its options are read as Markdown, so they must not be users' text."""
    value = _one_of(key, options, None)
    st.segmented_control(
        label,
        options,
        format_func=show,
        required=True,
        label_visibility="collapsed",
        **_bound(key, value),
    )
    return value


def text(
    label: str,
    key: str,
    default: str = "",
    forgets: Sequence[str] = (),
    lines: bool = False,
    **options: Any,
) -> str:
    value = get(key, default)
    if not lines:
        value = value.replace("\n", " ")
    (st.text_area if lines else st.text_input)(label, **options, **_bound(key, value, forgets))
    return value


def toggle(label: str, key: str, default: bool = False, **options: Any) -> bool:
    value = get(key, str(default)) == "True"
    st.toggle(label, **options, **_bound(key, value))
    return value


def span(label: str, key: str, least: float, most: float) -> tuple[float, float] | None:
    """None while the slider covers everything."""
    try:
        low, high = sorted(min(max(float(value), least), most) for value in get_all(key))
    except ValueError:
        low, high = least, most
    st.slider(
        label,
        least,
        most,
        step=(most - least) / 100,
        format="%.3g",
        **_bound(key, (low, high), ["page"]),
    )
    return None if (low, high) == (least, most) else (low, high)
