"""Studies as they come: several targets, separate splits, counts of viewers, and trials."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import memlens as api
from core.data.clips import local_video
from core.data.covariates import covariates
from core.data.outliers import find_outliers
from core.data.sources import read_dataset
from core.errors import UserError
from core.evaluation.metrics import noise_ceiling
from core.tables.choices import Choices
from tests import synthetic
from tests.conftest import ROOT, memlens

pytestmark = pytest.mark.slow

ITEMS = synthetic.table(120)
TRIALS = Choices(participant_column="person", repeat_column="repeat")


def test_rates_equal_an_independent_calculation():
    trials, _ = synthetic.trials()
    videos = read_dataset(trials, None, TRIALS).videos.set_index("id")
    for item, own in trials.groupby("id"):
        old, new = (own["response"][own["repeat"] == kind].tolist() for kind in (1, 0))
        hits, alarms = sum(old) / len(old), sum(new) / len(new)
        z = [norm.ppf((sum(said) + 0.5) / (len(said) + 1)) for said in (old, new)]
        found = videos.loc[item, ["score", "false_alarms", "corrected", "d_prime"]]
        np.testing.assert_allclose(found.tolist(), [hits, alarms, hits - alarms, z[0] - z[1]])
        assert videos.loc[item, "annotations_score"] == len(old)


@pytest.mark.parametrize("seed", range(3))
def test_reliability_is_near_the_truth(seed):
    trials, truth = synthetic.trials(seed, items=synthetic.table(600))
    dataset = read_dataset(trials, None, TRIALS)
    true_scores = {"score": truth["hits"], "corrected": truth["hits"] - truth["alarms"]}
    for target, true in true_scores.items():
        expected = np.corrcoef(true, dataset.scores(target))[0, 1] ** 2
        assert dataset.reliability[target] == pytest.approx(expected, abs=0.05)
        assert noise_ceiling(dataset, target, "oof") ** 2 == pytest.approx(expected, abs=0.05)


def test_trials_as_other_tools_write_them(tmp_path):
    trials, _ = synthetic.trials(people=12)
    expected = read_dataset(trials, None, TRIALS).scores("d_prime")
    said = np.where(trials["response"], "old", "new")
    kind = np.where(trials["repeat"], "target", "lure")
    correct = trials.assign(correct=trials["response"] == trials["repeat"]).drop(columns="response")
    spaced = np.where(
        trials["repeat"], trials["caption"].str.replace(" ", "\u00a0"), trials["caption"]
    )
    variants = [
        (trials.assign(response=said), {"score_labels": "new,old"}),
        (trials.assign(repeat=kind), {"repeat_column": "repeat=target"}),
        (trials.drop(columns="id"), {}),
        (trials.drop(columns="id").assign(caption=spaced), {}),
        (trials.assign(id=range(len(trials))), {"id_column": "none"}),
        (correct, {"response_means": "correct"}),
    ]
    for frame, answers in variants:
        dataset = read_dataset(frame, None, Choices.parse(TRIALS.mentioned | answers))
        np.testing.assert_allclose(dataset.scores("d_prime"), expected)
    trials.drop(columns="caption").to_csv(tmp_path / "trials.csv", index=False)
    joined = read_dataset(ITEMS[["id", "caption"]], tmp_path / "trials.csv", TRIALS)
    np.testing.assert_allclose(joined.scores("d_prime"), expected)


@pytest.mark.parametrize("dropped", [[], ["id"], ["person"], ["id", "person"], ["repeat"]])
def test_trials_are_never_built_as_items(dropped):
    trials = synthetic.trials(people=4)[0].drop(columns=dropped)
    with pytest.raises(UserError, match="--participant-column"):
        read_dataset(trials)


def test_first_showings_are_not_mixed_with_repeats():
    trials, _ = synthetic.trials(people=6)
    with pytest.raises(UserError, match=r"repeats: repeat.*--repeat-column"):
        read_dataset(trials, None, Choices(participant_column="person", score_column="response"))
    with pytest.raises(UserError, match="If 1 means 'new'"):
        read_dataset(trials.assign(response=1 - trials["response"]), None, TRIALS)


def test_a_competition_entry(tmp_path, cache):
    frame = ITEMS.assign(again="A scene. " + ITEMS["caption"], fold=ITEMS["score"] * 100, n=400)
    frame = frame.rename(columns={"score": "Brand/recall"})
    frame.loc[115, ["caption", "again"]] = ""
    arguments = []
    for split, part in {"train": frame[:80], "dev": frame[80:110], "test": frame[110:]}.items():
        table = part[["id", "caption", "again"]] if split == "test" else part
        table.to_csv(tmp_path / f"{split}.csv", index=False)
        vectors = synthetic.write_features(tmp_path / f"{split}.npz", ITEMS.loc[part.index])
        arguments += ["--features", f"clip={vectors}"]
        arguments += [f"--{split}"] * (split != "train") + [tmp_path / f"{split}.csv"]
    arguments += "--text-column caption --text-column again --viewers-column n".split()
    arguments += "--score-column Brand/recall --score-column fold --runs lexicon,clip-ridge".split()
    assert memlens(cache, "build", *arguments).code == 0
    built = cache.open("train")
    assert built.targets == ["Brand_recall", "score_fold"]
    assert built.record.splits == {"train": 80, "dev": 30, "test": 10}
    assert built.items.dataset.captions[0] == frame.loc[0, ["caption", "again"]].tolist()
    assert built.run("clip-ridge").metrics["dev"].spearman > 0.9
    ceilings = built.record.noise_ceilings
    assert 0.9 < ceilings["Brand_recall"] == pytest.approx(ceilings["score_fold"])
    for run in ("lexicon", "clip-ridge"):
        entry = memlens(cache, "export", "--run", run, "--target", "score_fold").out
        rows = pd.read_csv(io.StringIO(entry), header=None, dtype={0: str})
        assert rows[0].tolist() == ITEMS["id"][110:].tolist()
        assert rows[1].between(40, 100).all()


def test_splits_from_python_and_a_second_target_later(cache):
    frame = ITEMS.drop(columns="id").assign(late=ITEMS["score"].mask(ITEMS.index < 9) / 2)
    options = {
        "dev": frame[90:110],
        "test": frame[110:],
        "runs": "explainable",
        "cache": cache.root,
    }
    api.build(frame[:90], "d", **options)
    data = api.build(frame[:90], "d", score_column=["late", "score"], **options)
    assert data.videos["id"].tolist() == ITEMS["id"].tolist()
    assert data.leaderboard()["n"].tolist() == [81, 20]
    with pytest.raises(UserError, match="the target 'late'"):
        api.build(frame[:90], "d", score_column="score", **options)
    api.build(frame[:90], "d", score_column="score", replace=True, **options)
    assert cache.open("d").unusable_runs == {}
    with pytest.raises(UserError, match="both hold the ids"):
        api.build(ITEMS[:90], "e", dev=ITEMS[80:], cache=cache.root)


def test_counts_of_hits_get_no_ceiling():
    frame = ITEMS.assign(score=(ITEMS["score"] * 40).round(), n=40)
    dataset = read_dataset(frame, None, Choices(viewers_column="n"))
    assert noise_ceiling(dataset, "score", "oof") is None
    assert "no noise ceiling" in " ".join(dataset.notes)


def test_clips_beside_a_table_play(tmp_path):
    (tmp_path / "videos").mkdir()
    (tmp_path / "videos/7.mp4").touch()
    dataset = read_dataset(synthetic.write_table(tmp_path / "a.csv"))
    assert local_video(dataset.media_folder, "7", "") == tmp_path / "videos/7.mp4"


def test_one_check_serves_covariates_and_the_estimator():
    coded = ITEMS["score"].mask(ITEMS.index % 20 == 0, -99)
    frame = ITEMS.assign(x=coded, seconds=np.arange(120) % 12, band=["15", "30", "60+"] * 40)
    with pytest.raises(UserError, match=r"'x', holds -99.*--missing -99"):
        covariates(read_dataset(frame), ["x"])
    found = covariates(read_dataset(frame, None, Choices(missing=("-99", "9"))), frame.columns[3:])
    assert found.isna().sum().tolist() == [6, 0, 0]
    assert set(found["band"]) == {"15", "30", "60+"}
    with pytest.raises(UserError, match="y holds -99"):
        api.WordRegressor().fit(ITEMS["caption"], coded)


REAL = {
    "views": lambda rng, n: rng.lognormal(8, 2.5, n).round(),
    "shares": lambda rng, n: (10 * rng.pareto(1, n)).round(),
    "people": lambda rng, n: rng.poisson(2, n),
    "ratings": lambda rng, n: rng.integers(1, 10, n),
    "percent": lambda rng, n: rng.normal(70, 12, n).clip(0, 100).round(),
    "z": lambda rng, n: rng.standard_t(4, n),
    "seconds": lambda rng, n: rng.choice([6, 15, 30, 60, 120], n, p=[0.2, 0.4, 0.3, 0.07, 0.03]),
    "budget": lambda rng, n: rng.lognormal(10, 1, n) * (rng.random(n) < 0.4),
    "sentiment": lambda rng, n: rng.integers(-1, 2, n),
}


@pytest.mark.parametrize("kind", REAL)
def test_real_columns_are_left_alone(kind):
    rng = np.random.default_rng(0)
    columns = [REAL[kind](rng, size).astype(float) for size in (40, 120, 1000) * 100]
    assert np.mean([find_outliers(column).any() for column in columns]) <= 0.02


@pytest.mark.parametrize(
    ("kind", "outliers"),
    [("views", [-99]), ("views", [-1] * 9), ("percent", [999, -99, 999]), ("z", [-99] * 70)],
)
def test_outliers_are_found_together(kind, outliers):
    column = np.r_[outliers, REAL[kind](np.random.default_rng(0), 60)]
    assert np.flatnonzero(find_outliers(column)).tolist() == list(range(len(outliers)))


def test_the_guides_examples_run_as_written(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    synthetic.trials(people=12)[0].to_csv("study.csv", index=False)
    frame = ITEMS.set_axis(["id", "first", "early"], axis=1)
    frame = frame.assign(second=frame["first"], late=frame["early"] / 2, viewers=300)
    for split, part in {"train": frame[:80], "dev": frame[80:110], "test": frame[110:]}.items():
        part.to_csv(f"{split}.csv", index=False)
        synthetic.write_features(tmp_path / f"{split}.npz", ITEMS.loc[part.index])
    guide = (ROOT / "docs/guide.md").read_text("utf-8").replace("\\\n", "")
    for line in re.findall(r"^memlens (.*(?:entry|study).*)", guide, re.MULTILINE):
        assert (result := memlens(cache, *line.split())).code == 0, result.err
    assert len(pd.read_csv("late.csv", header=None)) == 10
    assert {"d_prime", "viewers"} <= set(pd.read_csv("items.csv"))
    listed = memlens(cache, "datasets", "--format", "json").json[0]
    assert list(listed["reliability"]) == ["score", "false_alarms", "corrected", "d_prime"]
    assert listed["noise_ceiling"].keys() == listed["reliability"].keys()
