"""Testing a hypothesis: planted effects, a planted confounder, and noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t
from statsmodels.formula.api import ols

import memlens as api
from core.data.covariates import covariates
from core.data.sources import read_dataset
from core.errors import UserError
from core.evaluation import contrast as contrasts
from core.text.counts import count_terms
from core.text.index import VideoIndex
from tests import synthetic
from tests.conftest import memlens


def contrast(dataset, index, target, words, against=(), adjust=()):
    fixed = contrasts.HeldFixed(list(adjust), covariates(dataset, adjust))
    return contrasts.contrast(dataset, index, target, words, against, fixed)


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


def scenes(seed, count=300):
    """Babies are seldom filmed in landscapes, which lower the score. So does a baby itself."""
    rng = np.random.default_rng(seed)
    baby = rng.random(count) < 0.3
    outdoors = rng.random(count) < np.where(baby, 0.1, 0.7)
    other = rng.choice(["dog", "man", "clown"], count)
    place = np.where(outdoors, "by a mountain lake", "in a room")
    captions = [
        f"A {'baby' if is_baby else who} waits {where} w{n} x{n} y{n}"
        for n, (is_baby, who, where) in enumerate(zip(baby, other, place, strict=True))
    ]
    score = 0.8 - 0.03 * baby - 0.15 * outdoors + rng.normal(0, 0.04, count)
    return pd.DataFrame({"caption": captions, "score": score, "action": other}), outdoors


def test_a_known_confound_is_removed_and_the_reversal_reported():
    frame, outdoors = scenes(0)
    dataset, index = indexed(frame)
    baby = frame["caption"].str.contains("baby")
    fixed = contrasts.HeldFixed(
        attributes=pd.DataFrame({"landscape": outdoors * 1.0, "food": frame.index % 2 * 1.0}),
        labels={"landscape": "Landscape", "food": "Food"},
    )
    covered = reported = 0
    for seed in range(1000, 1200):
        noise = np.random.default_rng(seed).normal(0, 0.04, len(frame))
        videos = dataset.videos.assign(score=0.8 - 0.03 * baby - 0.15 * outdoors + noise)
        found = contrasts.contrast(
            replace(dataset, videos=videos), index, "score", ["baby"], (), fixed
        )
        covered += found.attributes_ci_low < -0.03 < found.attributes_ci_high
        reported += found.verdict.startswith("The difference reverses") and found.confounders == [
            "Landscape"
        ]
    assert covered >= 186
    assert reported >= 186


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    frame = scenes(1)[0].assign(group=np.arange(300) // 2, year=np.arange(300) % 7)
    return api.build(frame, "d", runs="explainable", cache=tmp_path_factory.mktemp("filmed"))


@pytest.mark.parametrize(
    "adjust",
    [
        "landscape",
        "attributes",
        "topic",
        "action",
        "words:dog+clown",
        "run:explainable",
        "year,topic",
    ],
)
def test_each_adjusted_figure_is_a_plain_fit_on_the_download(filmed, adjust):
    found = filmed.contrast("baby", adjust=adjust)
    table = found.videos.assign(inside=(found.videos["set"] == "words") * 1)
    held = table.columns[5:-1]
    count = {"attributes": len(held), "year,topic": 2}.get(adjust, 1)
    for columns, estimate in ((held[:count], found.estimates[1]), (held, found.estimates[-1])):
        varying = [name for name in columns if table[name].nunique() > 1]
        model = ols(f"score ~ inside + {' + '.join(varying)}", table)
        fits = model.fit(), model.fit(cov_type="cluster", cov_kwds={"groups": table["unit"]})
        sizes = table.groupby(["inside", "unit"]).size().groupby("inside")
        effective = sizes.sum() ** 2 / sizes.apply(lambda size: size @ size)
        degrees = min(effective.min() - 1, fits[0].df_resid)
        half = t.ppf(0.975, degrees) * (1 + 1 / degrees) ** 0.5 * max(f.bse["inside"] for f in fits)
        assert estimate.value == pytest.approx(fits[0].params["inside"])
        assert estimate.high - estimate.value == pytest.approx(half, rel=1e-3)


def test_the_attributes_are_held_fixed_unasked_less_the_words_own(filmed):
    baby, mountain = filmed.contrast("babies"), filmed.contrast("Mountains")
    assert baby.difference > 0 > baby.attributes_difference
    assert baby.verdict.startswith("The difference reverses")
    assert baby.confounders == ["“Landscape”"]
    assert "landscape" not in mountain.videos
    assert mountain.attributes_ci_high < 0


def test_a_users_column_wins_over_a_name_of_ours(cache):
    frame = scenes(2)[0].assign(topic=np.arange(300) % 3)
    found = api.build(frame, "d", runs="explainable", cache=cache.root).contrast(
        "baby", adjust="topic"
    )
    assert found.videos["topic"].tolist() == frame["topic"].tolist()


def test_each_run_gets_the_videos_that_only_it_knows(filmed):
    videos = filmed.videos.set_index("id")
    is_known = np.arange(len(videos)) % 2 == 0
    noise = pd.Series(np.random.default_rng(0).permutation(videos["score"]), videos.index)
    for name, knows in (("even", is_known), ("odd", ~is_known)):
        filmed.add_run(name, videos["score"].where(knows, noise), out_of_fold=True)
    filmed.add_run("noise", noise, out_of_fold=True)
    found = filmed.compare("even", "odd", videos=5)
    assert (found.videos.index % 2).tolist() == [0] * 5 + [1] * 5
    assert found.videos["human"].tolist() == videos["score"][found.videos["id"]].tolist()
    assert all(one.ci_low > 0 for one in found.additions)
    of_noise, of_words = filmed.compare("noise", "explainable").additions
    assert of_noise.ci_low < 0 < of_noise.ci_high < of_words.ci_low
