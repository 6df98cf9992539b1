"""Each patch of `dashboard.lost_input` works, and Streamlit still needs it."""

from types import SimpleNamespace

import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.state import SafeSessionState

from core.boards.folder import BoardFolder
from core.boards.saved_board import SavedBoard, new_key
from core.storyboard.scripts.files import script_in_text
from dashboard import lost_input
from dashboard.views.storyboard import script_check
from tests.pages import run_page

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


@pytest.fixture
def script_to_check(cache, monkeypatch):
    """Storyboard with three shots in its check table, and a reader of the saved rows."""
    folder = BoardFolder(cache.root, new_key())
    with folder.changing(SavedBoard()) as board:
        text = "1. A dog runs.\nVO: Go!\n2. A baby sits.\n3. It eats."
        script_check.add_script(board, script_in_text(text, "the text", "film"))
    app = run_page(cache, monkeypatch, "storyboard", board=folder.id)
    return app, lambda: [row["Seen"] for row in folder.read().to_check[0].rows]


def labelled(widgets, label):
    return [widget for widget in widgets if widget.label == label][-1]


def test_only_the_patch_keeps_a_join_after_a_click_on_the_outdated_page(
    is_patched, script_to_check
):
    app, saved_rows = script_to_check
    outdated = app._tree.get_widget_states()
    labelled(app.button, "Join to above").click().run()
    app._run(outdated)
    assert not app.exception
    assert saved_rows()[1] == ("A baby sits.\nIt eats." if is_patched else "A baby sits.")


@pytest.mark.parametrize("typed", ["A baby sits.\n\nIt waves.", "A cat sits.\n\nIt waves."])
def test_only_the_patch_saves_an_edit_once_if_it_is_sent_twice(is_patched, script_to_check, typed):
    app, saved_rows = script_to_check
    labelled(app.text_area, "Seen in shot 2").set_value(typed)
    sent = app._tree.get_widget_states()
    app._run(sent)._run(sent)
    assert not app.exception
    assert (saved_rows() == ["A dog runs.", *typed.split("\n\n"), "It eats."]) == is_patched


@pytest.mark.usefixtures("is_patched")
def test_text_typed_in_a_box_that_was_replaced_meanwhile_is_saved(script_to_check):
    app, saved_rows = script_to_check
    outdated = app._tree
    labelled(app.text_area, "Seen in shot 2").set_value("A cat sits.").run()
    labelled(outdated.text_area, "Seen in shot 2").set_value("A cat sits down.")
    app._run(outdated.get_widget_states())
    assert saved_rows() == ["A dog runs.", "A cat sits down.", "It eats."]
