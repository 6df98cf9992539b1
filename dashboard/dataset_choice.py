"""The choice of data set, which lasts from page to page.

A public data set is fetched to be browsed. Its model is much weaker on typed text than the
starter's, so the pages that score text take it only where the user chooses it, or a link names it.
"""

from typing import Any

import streamlit as st

from core.data.public import PUBLIC
from dashboard import state, store, ui

# These name things of one data set or scale, and mean something else in the next.
TARGET_CHOICES = ("picked", "page")
DATASET_CHOICES = (
    *TARGET_CHOICES,
    "video",
    "topic",
    "topic_filter",
    "action",
    "split_filter",
    "uses",
    "with_words",
    "without_words",
    "compared",
    "held_fixed",
    "adjust",
    "slices",
)


def choose_dataset(place: Any, scores_text: bool = False) -> str:
    """Draws the choice of data set, and returns its name."""
    names = store.cache().names()
    asked = st.query_params.get("dataset")
    is_unchosen = st.session_state.get("dataset") not in names and asked not in names
    if is_unchosen:
        state.put("dataset", names[0])
    may_switch = is_unchosen or state.came_by_menu()
    if scores_text and may_switch:
        _set_public_aside(names)
    elif not scores_text:
        _take_public_back(names, may_switch)
    with place:
        # With no default, the address always names the data set, and a newer build moves no one.
        name = state.optional("Data set", "dataset", names, resets=DATASET_CHOICES)
        name = state.drew("dataset", name or names[0])
    if asked and asked not in names:
        ui.warn(f"There is no data set '{asked}' here. Showing {name}.")
    if scores_text:
        st.session_state["scored_with"] = name
    st.session_state["context"] = {"dataset": name}
    return name


def _set_public_aside(names: list[str]) -> None:
    """Returns to the data set that last scored text, or else to the newest that is not public."""
    current = st.session_state.get("dataset")
    last = st.session_state.get("scored_with")
    if current in PUBLIC and current != last:
        instead = last if last in names else next(name for name in names if name not in PUBLIC)
        st.session_state["set_aside"] = current, instead
        state.put("dataset", instead)


def _take_public_back(names: list[str], may_switch: bool) -> None:
    public, instead = st.session_state.pop("set_aside", (None, None))
    if may_switch and public in names and st.session_state.get("dataset") == instead:
        state.put("dataset", public)
