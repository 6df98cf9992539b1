"""Checking a model against the user's own measurements."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import binomtest, spearmanr

import memlens as api
from benchmarks import panels
from core.errors import UserError
from dashboard import store
from tests.conftest import memlens
from tests.pages import draw


@pytest.fixture(scope="module")
def starter():
    return api.load("starter")


@pytest.fixture(scope="module")
def measured(starter):
    """Ten shots that 200 people remembered just as the starter predicts."""
    scores = starter.score(store.examples()).sort_values("score")
    chosen = scores.iloc[np.linspace(0, len(scores) - 1, 10).astype(int)]
    hits = np.random.default_rng(0).binomial(200, chosen["score"])
    return pd.DataFrame({"caption": chosen["text"].tolist(), "score": hits / 200, "people": 200})


@pytest.mark.parametrize("items", [10, 30, 100])
def test_the_interval_covers_the_truth_and_noise_is_seldom_agreement(items):
    seeds = range(400)
    noise = panels.simulate(items, 25, 0, seeds)
    assert noise.agreed <= 1 / 20
    assert min(noise.covered, panels.simulate(items, 25, panels.SKILL, seeds).covered) >= 0.93


def test_ten_items_are_checked_alike_everywhere(starter, measured, cache, tmp_path):
    found = starter.check(measured, viewers_column="people")
    assert found.verdict.startswith("The predictions agree")
    predicted = starter.score(measured["caption"])["score"]
    assert found.spearman == pytest.approx(spearmanr(predicted, measured["score"]).statistic)
    wilson = binomtest(round(200 * measured["score"][0]), 200).proportion_ci(method="wilson")
    assert found.items.loc[0, ["measured_low", "measured_high"]].tolist() == pytest.approx(wilson)
    measured.assign(score=100 * measured["score"]).to_csv(tmp_path / "p.csv", sep=";", index=False)
    options = ["--viewers-column", "people", "--out", tmp_path / "p.svg", "--format", "json"]
    (record,) = memlens(cache, "check", tmp_path / "p.csv", *options).json
    for name in ("n", "spearman", "ci_low", "ci_high", "pairs_right", "coverage"):
        assert record[name] == pytest.approx(getattr(found, name))
    assert len(ElementTree.parse(tmp_path / "p.svg").findall(".//{*}circle")) == 10
    assert cache.names() == ["starter"]


def test_trials_give_hit_rates_with_their_viewers(starter, measured):
    rows = [
        (f"p{person}", caption, int(person < round(20 * score)))
        for caption, score in zip(measured["caption"], measured["score"], strict=True)
        for person in range(20)
    ]
    trials = pd.DataFrame(rows, columns=["person", "caption", "response"])
    found = starter.check(trials, participant_column="person", score_column="response")
    assert found.items["viewers"].tolist() == [20] * 10
    assert found.items["measured"].tolist() == [round(20 * one) / 20 for one in measured["score"]]


def test_it_says_why_it_cannot_tell(starter, measured):
    mixed = measured.assign(score=[0.8, 0.6, 1, 0.8, 0.6, 0.8, 1, 0.6, 0.8, 1])
    assert "too few items: 3" in starter.check(measured[:3]).verdict
    assert "too few items to tell" in starter.check(mixed).verdict
    assert (
        "too few viewers" in starter.check(mixed.assign(people=5), viewers_column="people").verdict
    )
    assert "all equal" in starter.check(measured.assign(score=0.5)).verdict
    assert "go against" in starter.check(measured.assign(score=1.5 - measured["score"])).verdict
    with pytest.raises(UserError, match="own predictions"):
        starter.check(starter.score(measured["caption"])[["text", "score"]])


def test_pictures_are_scored_as_score_does(looks, cache, tmp_path):
    names = [f"{number}.png" for number in range(6)]
    for number, name in enumerate(names):
        pixels = np.random.default_rng(number).integers(40 + 35 * number, size=(64, 64, 3))
        Image.fromarray(pixels.astype("uint8")).save(tmp_path / name)
    model = api.load("starter", cache=cache.root)
    table = pd.DataFrame({"file": names, "score": np.linspace(0.5, 0.9, 6)})
    found = model.check(table, media=tmp_path)
    expected = model.score([tmp_path / name for name in names])["score"]
    assert found.items["predicted"].tolist() == pytest.approx(expected.tolist())
    assert found.n == 6


def test_score_a_file_checks_a_file_that_has_scores(measured, cache, monkeypatch):
    folder = cache.root / "uploads" / ("a" * 12) / "table"
    folder.mkdir(parents=True)
    for columns, is_checked in ((["caption", "score"], True), (["caption", "people"], False)):
        measured[columns].to_csv(folder / f"{columns[1]}.csv", index=False)
        text = draw(cache, monkeypatch, "score", score_view="Score a file", file="a" * 12)
        assert ("The predictions agree" in text) == is_checked
        assert "10 rows of" in text
