"""Lists of terms, and the bars that draw them."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.evaluation.slices import make_slices
from core.explain.evidence import Evidence
from core.explain.term_lists import common_phrases
from core.queries.browsing import topic_table
from core.render.html import weight_axis
from tests.conftest import quick_build

SIZES = st.lists(st.floats(0.001, 1), min_size=1, max_size=5)


def evidence(weights):
    return [Evidence("dog", one, 9, one - 0.1, one + 0.1, True) for one in weights]


@given(SIZES, SIZES)
def test_two_lists_share_one_scale_that_holds_every_bar(raising, lowering):
    higher, lower = evidence(raising), evidence([-size for size in lowering])
    axes = [weight_axis(higher, lower), weight_axis(lower, higher)]
    assert axes[0][1] == pytest.approx(axes[1][1])
    for rows, (least, length) in zip((higher, lower), axes, strict=True):
        ends = [0, *(end for row in rows for end in (row.low, row.high))]
        assert all(least - 1e-9 <= end <= least + length + 1e-9 for end in ends)


def test_phrases_of_ethnicity_appear_only_for_such_a_word():
    terms = pd.DataFrame(
        {"term": ["man", "asian man", "old man", "man runs", "mango"], "videos": [50, 30, 5, 9, 7]}
    )
    assert common_phrases(terms, "man", 5) == ["man runs", "old man"]
    assert common_phrases(terms, "asian", 5) == ["asian man"]
    assert common_phrases(terms, "mango", 5) == []


def test_topics_and_slices_name_no_ethnicity(cache, tmp_path):
    themes = ["An asian dancer spins", "A truck crosses a bridge", "A kitten chases wool"]
    captions = [f"{themes[n % 3]} near w{n} x{n} y{n}" for n in range(90)]
    frame = pd.DataFrame({"caption": captions, "score": [n % 7 / 7 for n in range(90)]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    built = quick_build(cache, "a", tmp_path / "a.csv")
    assert any("asian" in words for words in built.entry("topics").table("topics")["words"])
    topics = topic_table(built)
    slices = make_slices(
        built.items.dataset, built.items.index, built.items.video_topics["main"], topics["name"]
    )
    for shown in (topics["name"], map(" ".join, topics["shares"]), slices.labels["name"]):
        text = " ".join(shown)
        assert "dancer" in text
        assert "asian" not in text
