"""What Score says about trusting a model is true, and is worked out for any data set."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.evaluation.correlation import pairs_right
from core.evaluation.trust import calibration_bins
from tests import synthetic
from tests.conftest import memlens
from tests.pages import draw

SMALL = st.integers(0, 3)


@given(st.lists(st.tuples(SMALL, SMALL, st.integers(0, 1)), min_size=1, max_size=12))
def test_pairs_right_is_a_count_of_pairs(rows):
    marks = [
        (1 + np.sign((one[0] - other[0]) * (one[1] - other[1]))) / 2
        for one, other in combinations(rows, 2)
        if one[0] != other[0] and one[2] == other[2]
    ]
    expected = np.mean(marks) if marks else np.nan
    assert pairs_right(*np.array(rows).T) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("videos", "groups"), [(9, 0), (35, 3), (100, 10), (1234, 10)])
def test_the_picture_has_tenths_and_never_a_group_of_few(videos, groups):
    human, predicted = np.random.default_rng(0).random((2, videos))
    bins = calibration_bins(human, predicted)
    assert len(bins) == groups
    assert all(one.videos >= 10 and one.low < one.human < one.high for one in bins)
    assert [one.predicted for one in bins] == sorted(one.predicted for one in bins)


def test_a_panel_of_that_many_viewers_is_as_accurate_as_the_model(cache):
    rng = np.random.default_rng(1)
    frame = synthetic.table(1500, seed=1, noise=0.06)
    truth = frame["score"].to_numpy()
    frame = frame.assign(score=rng.binomial(40, truth) / 40, viewers=40)
    data = api.build(frame, "d", runs="lexicon", viewers_column="viewers", cache=cache.root)
    viewers = round(cache.open("d").run("lexicon").scoring.trust[0].panel)
    of_model = np.corrcoef(data.predictions()["lexicon"], truth)[0, 1]
    of_panel = np.mean([np.corrcoef(rng.binomial(viewers, truth), truth)[0, 1] for _ in range(20)])
    assert of_panel == pytest.approx(of_model, abs=0.03)


def test_the_page_the_report_and_the_leaderboard_give_one_figure(cache, monkeypatch, tmp_path):
    api.build(synthetic.table(200), "d", runs="lexicon", cache=cache.root)
    share = memlens(cache, "runs", "--format", "json").json[0]["pairs_right"]
    memlens(cache, "report", "A clown jumps by the dog.", "--out", tmp_path / "r.html")
    page = draw(cache, monkeypatch, "score", caption="A clown jumps by the dog.")
    for text in (page, (tmp_path / "r.html").read_text()):
        assert f"picks the one that scored higher {share:.0%} of the time." in text
        assert "Your score, " in text
        assert "viewers would recognise" not in text


def test_the_starter_names_its_panel_and_what_it_does_not_predict(cache, monkeypatch):
    page = draw(cache, monkeypatch, "score")
    assert "which is as good as asking" in page
    assert "three-second shot" in page
    assert "advert, or its brand" in page


def test_a_model_with_no_skill_asks_for_no_trust(cache, monkeypatch):
    frame = synthetic.table(120).assign(score=np.random.default_rng(0).random(120))
    api.build(frame, "d", runs="lexicon", cache=cache.root)
    assert "Why trust it?" not in draw(cache, monkeypatch, "score", caption="A clown jumps.")


def test_similar_videos_are_the_ends_of_those_that_are_alike(cache):
    frame = synthetic.table(400)
    model = api.build(frame, "d", runs="lexicon", cache=cache.root).model()
    similar = pd.DataFrame(model.explain("A clown jumps by the horse in a market.").similar)
    assert 2 <= len(similar) <= 6
    assert similar["human"].is_monotonic_decreasing
    assert (similar["caption"].str.count("clown|jumps|horse|market") >= 2).all()
    assert not model.explain("A dentist polishes golden teeth near a dog.").similar
