"""Further wordings of one video, and what an edit is measured from."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.explain.wording import together_sentence
from dashboard.views.score.last_edit import PAUSE, Typing

STARTER = api.load("starter")
CAPTIONS = ["A dog catches a frisbee.", "Clouds drift over a mountain.", "A chef licks a spoon."]


@given(st.lists(st.sampled_from(CAPTIONS), min_size=1, unique=True), st.data())
def test_a_repeat_or_a_line_with_no_score_changes_nothing(captions, data):
    idle = [captions[0], captions[-1].upper(), "asdf", "", "of the", "Ein Hund springt in den See"]
    more = data.draw(st.lists(st.sampled_from(idle), min_size=1, max_size=3))
    before, after = STARTER.explain(captions), STARTER.explain([*captions, *more])
    assert (after.score, after.low, after.model) == (before.score, before.low, before.model)
    assert after.left_out == list(range(len(captions), len(captions) + len(more)))


def test_a_combined_score_outside_its_wordings_says_why():
    def said(*captions):
        alone = [STARTER.explain(caption) for caption in captions]
        return together_sentence(STARTER.explain(captions), alone)

    assert "lower than either" in said("Clouds over a mountain.", "A mountain under clouds.")
    assert said(*CAPTIONS[1:]) == ""


@pytest.mark.parametrize(
    ("keystrokes", "before"),
    [
        ([("A dog r", 0.2), ("A dog ru", 0.2), ("A dog runs", 0.2)], "A dog"),
        ([("A do", 0.2), ("A ", 0.2), ("A c", 9), ("A cat", 0.2)], "A dog"),
        ([("A dog ru", 0.2), ("A dog runs", 9)], "A dog"),
        ([("A dog runs", 0.2), ("A dog runs home", 9)], "A dog runs"),
    ],
)
def test_keystrokes_make_one_edit_until_a_pause_between_words(keystrokes, before):
    typing, time = Typing("A dog", "A dog", 0), 2 * PAUSE
    for text, wait in keystrokes:
        time += wait
        typing = typing.then(text, time)
    assert typing.before == before
