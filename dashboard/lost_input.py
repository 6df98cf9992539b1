"""Works around three ways in which Streamlit 1.69 loses a user's input when a rerun begins.

All use its private names. `tests/test_lost_input.py` shows if a release still needs them.
"""

import threading
from typing import Any

import streamlit as st
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.state import SafeSessionState, SessionState
from streamlit.runtime.state.common import unpack_widget_state_value

_run_callbacks = SafeSessionState.on_script_will_rerun


def prevent() -> None:
    """Applies the workarounds, for every session of this server."""
    # A rerun empties the queue to the browser, with the answer that an upload is waiting for.
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}
    SafeSessionState.on_script_will_rerun = _run_callbacks_whole  # type: ignore[method-assign, assignment]


def _run_callbacks_whole(
    self: SafeSessionState, sent: WidgetStates | None, /, **options: Any
) -> None:
    """Runs the widgets' callbacks to their end, even if another rerun is asked for.

    A rerun would stop a callback at its next use of the state, and never call it again.
    """
    stop_if_overtaken = self._yield_callback
    with st.session_state.setdefault("callback_lock", threading.Lock()):
        stop_if_overtaken()
        vars(self)["_yield_callback"] = lambda: None
        try:
            if sent is not None:
                _restore_removed_widgets(self._state, sent)
            _run_callbacks(self, sent, **options)
        finally:
            vars(self)["_yield_callback"] = stop_if_overtaken


def _restore_removed_widgets(state: SessionState, sent: WidgetStates) -> None:
    """Gives each removed widget that the browser still shows its last known value.

    Streamlit forgets a removed widget's value and keeps its callback. A click on an outdated page
    would count as an edit of every such widget, and save old text over new.
    """
    earlier = st.session_state.get("last sent", {})
    latest = {widget.id: widget for widget in sent.widgets}
    st.session_state["last sent"] = latest
    forgotten = latest.keys() - {*state._new_widget_state, *state._old_state}
    state._compact_state()  # Done later, it would put back what a callback left under the key.
    for removed in forgotten:
        metadata = state._new_widget_state.widget_metadata.get(removed)
        if metadata and metadata.callback and not metadata.persist_state:
            # With None, the widget has the value that it was drawn with.
            value = unpack_widget_state_value(earlier[removed]) if removed in earlier else None
            state._old_state[removed] = metadata.deserializer(value)
