"""Each patch of `dashboard.lost_input` works, and Streamlit still needs it."""

from types import SimpleNamespace

import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.state import SafeSessionState

from dashboard import lost_input

# Taken as the tests are collected, before any page has applied the patches.
UNPATCHED = {
    "streamlit.runtime.forward_msg_queue._LIFECYCLE_MSG_TYPES": frozenset(
        lost_input.forward_msg_queue._LIFECYCLE_MSG_TYPES
    ),
    "streamlit.runtime.state.SafeSessionState.on_script_will_rerun": (
        SafeSessionState.on_script_will_rerun
    ),
}


@pytest.fixture(params=[False, True], ids=["as Streamlit ships", "patched"])
def is_patched(request, monkeypatch):
    for name, value in UNPATCHED.items():
        monkeypatch.setattr(name, value)
    if request.param:
        lost_input.prevent()
    return request.param


def test_only_the_patch_keeps_the_answer_that_an_upload_waits_for(is_patched):
    queue, answer = ForwardMsgQueue(), ForwardMsg(file_urls_response={"response_id": "1"})
    queue.enqueue(answer)
    queue.clear(retain_lifecycle_msgs=True)
    assert queue.flush() == ([answer] if is_patched else [])


def test_only_the_patch_lets_an_overtaken_callback_finish(is_patched):
    events = []

    def stop_if_overtaken():
        if "next click" in events:
            events.append("stopped")

    def callback(*_, **__):
        events.append("next click")
        state.__contains__("any key")

    class Session(SimpleNamespace):
        def __contains__(self, key):
            return False

    state = SafeSessionState(Session(on_script_will_rerun=callback), stop_if_overtaken)
    state.on_script_will_rerun(None)
    assert events == (["next click"] if is_patched else ["next click", "stopped"])
