"""Testing a hypothesis: planted effects, a planted confounder, and noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import memlens as api
from core.data.sources import read_dataset
from core.errors import UserError
from core.evaluation.contrast import contrast
from core.text.counts import count_terms
from core.text.index import VideoIndex
from tests import synthetic
from tests.conftest import memlens


def indexed(frame):
    dataset = read_dataset(frame)
    return dataset, VideoIndex.build(count_terms(dataset.captions))


@pytest.fixture(scope="module")
def confounded():
    """Dogs get large budgets, and budget alone raises the score. Clowns raise it themselves."""
    frame, rng = synthetic.table(400), np.random.default_rng(1)
    budget = 1000 * (frame["caption"].str.contains("dog") + rng.normal(0, 0.5, 400))
    clown = frame["caption"].str.contains("clown")
    score = 0.5 + 0.1 * clown + budget / 10_000 + rng.normal(0, 0.03, 400)
    return frame.assign(score=score, Budget=budget, channel=rng.choice(["tv", "TV ", "web"], 400))


def test_an_effect_is_found_and_a_confounded_one_is_lost(confounded):
    dataset, index = indexed(confounded)
    clown = contrast(dataset, index, "score", ["Clowns"], adjust=["budget", "channel", "length"])
    assert clown.ci_low < 0.1 < clown.ci_high < clown.ci_low + 0.03
    dog = contrast(dataset, index, "score", ["dog"], adjust=["budget"])
    assert dog.raw_ci_low > 0.05
    assert dog.ci_low < 0 < dog.ci_high
    by_hand = ols(
        "score ~ dog + Budget", confounded.assign(dog=confounded["caption"].str.contains("dog") * 1)
    )
    assert dog.difference == pytest.approx(by_hand.fit().params["dog"])


def test_videos_in_both_sets_or_with_empty_cells_are_counted_out(confounded):
    frame = confounded.assign(Budget=confounded["Budget"].mask(confounded.index < 50))
    result = contrast(*indexed(frame), "score", ["dog", "zebra"], ["fog"], ["Budget"])
    dog, fog = (frame["caption"].str.contains(word) for word in ("dog", "fog"))
    filled = frame["Budget"].notna()
    expected = (dog & ~fog & filled, fog & ~dog & filled, dog & fog, (dog ^ fog) & ~filled)
    assert [result.n, result.n_against, result.n_both, result.n_missing] == [*map(sum, expected)]
    assert result.unused == ["zebra"]
    means = [frame["score"][members].mean() for members in expected[:2]]
    assert result.raw_difference == pytest.approx(means[0] - means[1])


@pytest.mark.parametrize(
    ("column", "message"),
    [("has_dog", "already tell the two sets apart"), ("note", "too many"), ("x", "no column 'x'")],
)
def test_what_cannot_be_adjusted_for(confounded, column, message):
    frame = confounded.assign(
        has_dog=confounded["caption"].str.contains("dog"), note="n" + confounded["id"]
    )
    with pytest.raises(UserError, match=message):
        contrast(*indexed(frame), "score", ["dog"], adjust=[column])


@pytest.mark.parametrize("groups", [200, 40, 12])
def test_noise_is_rarely_a_finding(groups):
    """The word goes with the group, as does most of the noise."""
    rng = np.random.default_rng(0)
    group = np.sort(rng.integers(groups, size=200)) if groups < 200 else np.arange(200)
    captions = [
        f"{'dog' if label % 3 == 0 else 'cat'} w{n} x{n} y{n}" for n, label in enumerate(group)
    ]
    frame = pd.DataFrame(
        {"caption": captions, "group": group, "size": rng.random(200), "score": rng.random(200)}
    )
    dataset, index = indexed(frame)
    found = np.zeros(2)
    for _ in range(200):
        noise = rng.normal(size=groups)[group] + rng.normal(0, 0.5, 200)
        trial = replace(dataset, videos=dataset.videos.assign(score=noise))
        one = contrast(trial, index, "score", ["dog"], adjust=["size"])
        found += [one.ci_low * one.ci_high > 0, one.raw_ci_low * one.raw_ci_high > 0]
    assert found.max() <= 16


def test_the_command_equals_the_api(demo_cache):
    options = ["--words", "clown,tattoo", "--against", "fog", "--adjust", "length"]
    result = memlens(demo_cache, "contrast", *options, "--format", "json")
    data = api.dataset("demo", cache=demo_cache.root)
    assert result.json == [data.contrast(["clown", "tattoo"], "fog", ["length"]).to_dict()]
    assert "with words of both sets are left out" in result.err
    assert data.related("kitten")[0] == "cat"
