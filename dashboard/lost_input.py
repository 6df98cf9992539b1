"""Works around two ways in which Streamlit 1.69 loses a user's input when a rerun begins.

Both use its private names. `tests/test_lost_input.py` shows if a release still needs them.
"""

import threading
from typing import Any

import streamlit as st
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.state import SafeSessionState

_run_callbacks = SafeSessionState.on_script_will_rerun


def prevent() -> None:
    """Applies both workarounds, for every session of this server."""
    # A rerun empties the queue to the browser, with the answer that an upload is waiting for.
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}
    SafeSessionState.on_script_will_rerun = _run_callbacks_whole  # type: ignore[method-assign, assignment]


def _run_callbacks_whole(self: SafeSessionState, /, *arguments: Any, **options: Any) -> None:
    """Runs the widgets' callbacks to their end, even if another rerun is asked for.

    A rerun would stop a callback at its next use of the state, and never call it again.
    """
    stop_if_overtaken = self._yield_callback
    with st.session_state.setdefault("callback_lock", threading.Lock()):
        stop_if_overtaken()
        vars(self)["_yield_callback"] = lambda: None
        try:
            _run_callbacks(self, *arguments, **options)
        finally:
            vars(self)["_yield_callback"] = stop_if_overtaken
