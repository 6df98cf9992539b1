"""Makes a click on an outdated page harmless.

A click sends the value of every widget as the browser last saw it. A quick second click can
therefore repeat an action that the server has already carried out.
"""

import uuid
from collections.abc import Hashable

import streamlit as st

from dashboard import controls


def is_first_time(*action: Hashable) -> bool:
    """Returns True once in a session for each `action`. A callback that must not repeat asks it."""
    done: set[Hashable] = st.session_state.setdefault("actions done", set())
    is_new = action not in done
    done.add(action)
    return is_new


def draw_token(key: str) -> None:
    """Draws a hidden field whose value comes back with each click.

    After `renew_token`, a click that still sends the old value was made on an outdated page.
    """
    if key not in st.session_state:
        renew_token(key)
    with controls.hidden_area(key):
        st.text_input(key, key=key, persist_state="session")


def renew_token(key: str) -> None:
    """Gives the token a new value, from a callback or before it is drawn."""
    st.session_state[key] = uuid.uuid4().hex
