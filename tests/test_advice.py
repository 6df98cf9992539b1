"""Advice from a closed list, and what the product says about mere wording."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.evaluation.attribute_effects import attribute_effects
from core.explain.attributes import attributes, attributes_in
from core.text.people import PEOPLE_GROUPS
from core.text.tokens import split_list, split_words
from tests import synthetic
from tests.conftest import memlens
from tests.pages import draw

STARTER = api.load("starter")
STABLE = api.dataset("starter").attributes().query("stable").set_index("attribute")
WORDS = [word for one in attributes().values() for word in split_list(one.words)]


@given(
    st.lists(st.sampled_from([*WORDS, *PEOPLE_GROUPS["origin"], "no", "a woman", "."]), max_size=8)
)
def test_all_advice_comes_from_the_list(words):
    caption = " ".join(["A clown", *words])
    advice = STARTER.explain(caption).advice
    assert len(advice) <= 3
    sizes = [abs(one.difference) for one in advice]
    assert sizes == sorted(sizes, reverse=True)
    for one in advice:
        assert one.text.startswith(f"{attributes()[one.attribute].has} (“{one.words[0]}”")
        assert all(word in caption for word in one.words)
        assert one.difference == STABLE.loc[one.attribute, "difference"]


def test_no_advice_names_a_kind_of_person():
    said = " ".join(f"{one.label} {one.has} {one.videos}" for one in attributes().values())
    kinds = {word for name, group in PEOPLE_GROUPS.items() if name != "body" for word in group}
    assert kinds & set(split_words(said)) == {"someone"}


@pytest.mark.parametrize(
    ("caption", "found"),
    [
        ("A group of people at night", {"crowd", "darkness"}),
        ("A street with no crowd", {"streets"}),
        ("A dark haired chef grills a hot dog", {"food"}),
        ("She looks at the camera", {"to_camera"}),
        ("Two boxers train in a gym", set()),
        ("A girl is building a snowman", set()),
        ("A starving child sits in the dust", set()),
    ],
)
def test_which_attributes_a_caption_has(caption, found):
    assert attributes_in(caption).keys() == found


def test_a_planted_effect_is_found_and_noise_is_not():
    rng, names = np.random.default_rng(0), list("abcdefghijklmnop")
    present, units = rng.random((600, 16)) < rng.uniform(0.02, 0.3, 16), np.arange(600) // 2
    tables = [attribute_effects(names, present, rng.random(300)[units], units) for _ in range(40)]
    assert sum(table["stable"].any() for table in tables) <= 2
    table = attribute_effects(names, present, rng.random(600) + 0.3 * present[:, 3], units)
    assert table.loc[0, ["attribute", "stable"]].tolist() == ["d", True]
    assert table.loc[0, "ci_low"] < 0.3 < table.loc[0, "ci_high"]


def test_a_build_measures_its_own_attributes(cache, tmp_path, monkeypatch):
    frame = synthetic.table(400)
    frame.assign(score=100 * frame["score"]).to_csv(tmp_path / "d.csv", index=False)
    memlens(cache, "build", tmp_path / "d.csv", "--runs", "explainable")
    lowest = memlens(cache, "attributes", "--format", "json").json[-1]
    assert list(lowest) == [
        "attribute",
        "videos",
        "difference",
        "ci_low",
        "ci_high",
        "stable",
        "raw_difference",
    ]
    advice = memlens(cache, "score", "Fog by a mountain", "--format", "json").json[0]["advice"][0]
    assert (advice["attribute"], advice["videos"]) == ("landscape", lowest["videos"])
    assert f"scored {-lowest['difference']:.1f} lower" in advice["text"]
    assert f"{lowest['videos']} videos. Mean" in draw(
        cache, monkeypatch, "videos", attribute="Landscape"
    )


def test_two_wordings_of_one_scene_are_not_rivals(cache, tmp_path):
    def report(*captions):
        memlens(cache, "report", *captions, "--out", tmp_path / "r.html", "--replace")
        return (tmp_path / "r.html").read_text()

    frisbee = "A dog catches a frisbee in a park"
    assert "read like one scene" in report(
        frisbee, "A golden retriever leaps to grab a flying disc"
    )
    assert "Rewording alone" in report(frisbee, "A dog catches a frisbee in the park")
    apart = report(frisbee, "A chef licks batter from a spoon")
    assert "read like one scene" not in apart
    assert "Rewording alone" not in apart


@pytest.mark.parametrize(
    ("caption", "flag", "is_scored"),
    [
        ("A logo.", "rests on one word", True),
        ("Een hond rent in het park", "not English", False),
        ("Una mujer come una pizza en el parque", "not English", False),
        ("A man rolls a die in a den", "", True),
    ],
)
def test_a_thin_score_says_so(caption, flag, is_scored):
    one = STARTER.explain(caption)
    assert (one.score is not None) == is_scored
    assert flag in " ".join(one.flags) if flag else not one.flags


def test_a_slip_gets_its_spelling():
    assert STARTER.explain("A dog with a frisbe in a prak").spellings == {
        "frisbe": "frisbee",
        "prak": "park",
    }
