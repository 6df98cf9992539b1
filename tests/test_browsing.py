"""Searches, look-ups and numbers on the analysis pages."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.clips import local_video
from core.explain.score_format import PERCENT
from core.explain.term_lists import terms_asked_for
from core.numbers import plain_number
from core.render.vocabulary_plot import render_vocabulary
from core.store.cache import Cache
from tests import synthetic
from tests.conftest import memlens, quick_build
from tests.pages import draw

FILES = ["vacation_0.mp4", "my-cat.mp4", "cat01.mp4", "Catering.MOV", "ads/Cat nap.mp4"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("study"), synthetic.table(90)
    frame["caption"] = frame["caption"].str.replace("cat", "owl")
    frame["file"] = FILES + [f"clip{number}.mp4" for number in range(85)]
    frame["year"] = pd.array([None if row % 4 == 1 else 2018 + row % 3 for row in range(90)])
    frame["spend"] = 12950.5 + np.arange(90)
    frame["Recall %"] = (100 * frame["score"]).round()
    frame.loc[80:, ["score", "Recall %"]] = None
    frame.to_csv(folder / "study.csv", index=False)
    cache = Cache(folder / "cache")
    quick_build(cache, "study", folder / "study.csv", score_column=["Recall %", "score"])
    return cache


def test_a_search_matches_words_or_the_start_of_a_name_and_shows_it(study, monkeypatch):
    text = draw(study, monkeypatch, "videos", search="cat")
    assert [name in text for name in FILES] == [False, True, True, True, True]
    assert "4 videos." in text


def test_a_hypothesis_leads_to_the_very_videos_that_it_compared(study, monkeypatch):
    arguments = ["--words", "dog,horse", "--adjust", "year", "--format", "json"]
    result = memlens(study, "contrast", *arguments).json[0]
    choices = {"with_words": "dog, horse", "compared": "train", "held_fixed": "year"}
    assert f"{result['n']} videos." in draw(study, monkeypatch, "videos", **choices)
    assert f"{result['n']} videos." not in draw(
        study, monkeypatch, "videos", with_words="dog,horse"
    )


def test_names_and_numbers_stay_as_they_were_written(study, monkeypatch):
    assert study.open("study").targets == ["Recall %", "score"]
    exported = memlens(study, "export", "--videos", "--target", "Recall %").out
    assert ",2018," in exported
    assert "2018.0" not in exported
    assert "spend: 12950.5" in draw(study, monkeypatch, "videos", video="1")


@given(st.floats(-1e15, 1e15).filter(lambda value: abs(value) > 1e-9))
def test_a_plain_number_is_close_and_has_no_exponent(value):
    assert "e" not in plain_number(value)
    assert float(plain_number(value)) == pytest.approx(value, rel=5.1e-4)


def test_a_clip_is_found_in_any_letter_case(tmp_path):
    (tmp_path / "ad010.MOV").touch()
    for video_id, file in [("ad010", ""), ("7", "ad010.mov"), ("AD010.mov", "")]:
        assert local_video(str(tmp_path), video_id, file).name == "ad010.MOV"
    assert local_video(str(tmp_path), "ad011", "") is None


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("man, woman", ["man", "woman"]),
        ("Playing a guitar", ["playing guitar"]),
        ("a woman playing", ["woman", "playing"]),
        ("the", ["the"]),
        ("zzqq, man,", ["man"]),
    ],
)
def test_a_look_up_reads_commas_and_phrases_as_a_search_does(query, terms):
    known = {"man", "woman", "man woman", "playing", "guitar", "playing guitar", "the"}
    assert terms_asked_for(known, query) == terms


def test_the_plot_names_its_heaviest_words_however_rare():
    weights = np.random.default_rng(0).normal(size=20_000)
    terms = pd.DataFrame({"weight": weights, "videos": 9, "stable": False})
    terms["term"] = [f"word{number}" for number in terms.index]
    terms.loc[[weights.argmax(), weights.argmin()], "videos"] = 4
    plot = render_vocabulary(terms, PERCENT)
    assert all(f">word{row}</text>" in plot for row in (weights.argmax(), weights.argmin()))
