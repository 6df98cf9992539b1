"""What memlens says of a word, a column, a shot or a run is true as often as it promises."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import memlens as api
from benchmarks import coverage
from core.evaluation.least_squares import coefficients
from core.evaluation.mean_differences import measure_mean_differences
from core.evaluation.resampling import ClusterRobustErrors
from core.models.calibration import calibrate
from core.store.run_records import NO_SKILL_NOTE
from core.text.english import lemmas_of
from tests import synthetic
from tests.conftest import memlens
from tests.pages import draw

pytestmark = pytest.mark.slow


def test_the_chance_of_being_weakest_comes_true():
    rng = np.random.default_rng(0)
    predicted = rng.normal(0.6, 0.05, 24_000)
    human = predicted - rng.gamma(4, 0.04, len(predicted))
    fitted = calibrate(predicted[:6000], human[:6000], np.ones(6000, bool), (-1, 1))
    scores, human = fitted.scores(predicted[6000:]).reshape(-1, 6), human[6000:].reshape(-1, 6)
    stated = np.array([fitted.chances_of_end(board, -1) for board in scores])
    happened = human == human.min(axis=1, keepdims=True)
    for tenth in range(5):
        band = (stated * 10).astype(int) == tenth
        assert happened[band].mean() == pytest.approx(stated[band].mean(), abs=0.05)


def test_a_board_gives_each_scored_shot_its_chances():
    shots = ["A baby eats a lemon.", "Clouds over a mountain.", "zzqq", "A man opens a door."]
    board = api.load("starter").storyboard(shots)
    table = board.table()
    assert table[["chance_weakest", "chance_strongest"]].sum().tolist() == pytest.approx([1, 1])
    assert table["chance_weakest"].isna().tolist() == [False, False, True, False]
    assert f"shot 2 is really the weakest is {table['chance_weakest'][1]:.0%}" in board.finding
    assert "Of the 3 shots that have a score" in board.finding


def test_a_lead_is_the_difference_of_two_means_and_noise_has_none():
    rng = np.random.default_rng(0)
    uses, units = rng.random((2000, 40)) < rng.uniform(0.02, 0.4, 40), np.arange(2000)
    scores = rng.normal(size=2000) + uses[:, 0]
    leads = measure_mean_differences(sparse.csr_array(uses.astype(float)), scores, units)
    welch = stats.ttest_ind(scores[uses[:, 0]], scores[~uses[:, 0]], equal_var=False)
    low, high = welch.confidence_interval()
    assert leads.loc[0, "lead"] == pytest.approx((low + high) / 2)
    assert 1 <= (leads.loc[0, "lead_high"] - leads.loc[0, "lead_low"]) / (high - low) < 1.4
    assert leads.index[leads["lead_is_clear"]].tolist() == [0]


@pytest.mark.parametrize("seed", range(3))
def test_the_errors_of_many_leads_equal_each_taken_alone(seed):
    rng = np.random.default_rng(seed)
    uses, units = rng.random((200, 12)) < 0.2, rng.integers(70, size=200)
    scores = rng.normal(size=70)[units] + rng.normal(size=200) * (1 + 2 * uses[:, 0]) + uses[:, 1]
    noise = ClusterRobustErrors(scores - scores.mean(), units)
    errors = noise.errors_of_differences(sparse.csr_array(uses.astype(float)))
    for used, error in zip(uses.T, errors, strict=True):
        noise.residuals = scores - np.where(used, scores[used].mean(), scores[~used].mean())
        assert error == pytest.approx(noise.error_of(used / used.sum() - ~used / (~used).sum()))


def test_copies_of_one_video_make_no_lead_clear():
    rng, units = np.random.default_rng(0), np.arange(600) // 10
    uses = sparse.csr_array((rng.random((60, 50)) < 0.2)[units].astype(float))
    tables = [measure_mean_differences(uses, rng.normal(size=60)[units], units) for _ in range(40)]
    assert sum(table["lead_is_clear"].any() for table in tables) <= 2


def test_forms_share_a_verdict_that_no_similar_word_borrows(cache):
    frame = synthetic.table(600, noise=0.08)
    null = frame.index[~frame["caption"].str.contains("|".join(synthetic.EFFECTS))]
    for start, kin in enumerate(["jester", "circus", "valley", "mist"]):
        frame.loc[null[start::40], "caption"] += f" With {kin}."
    frame.loc[::2, "caption"] = frame["caption"].str.replace("clown", "clowns")
    data = api.build(frame, "kin", runs="lexicon", cache=cache.root)
    words = data.model().words().set_index("term")
    assert set(lemmas_of(words.query("stable").index.tolist())) == set(synthetic.EFFECTS)
    assert words.loc[["clown", "clowns"], "stable"].all()
    assert words.loc["clown", "lead"] == words.loc["clowns", "lead"]


def test_a_word_that_only_comes_with_a_true_one_says_so(cache, monkeypatch):
    frame = synthetic.table(900)
    has_clown = frame["caption"].str.contains("clown")
    has_hat = np.random.default_rng(0).random(900) < np.where(has_clown, 0.9, 0.04)
    frame.loc[has_hat, "caption"] += " A hat."
    frame.loc[has_hat, "score"] -= 0.03
    hat = api.build(frame, "d", runs="lexicon", cache=cache.root).model().words().set_index("term")
    assert hat.loc["hat", "weight"] < 0 < hat.loc["hat", "lead_low"]
    assert not hat.loc["hat", "stable"]
    assert "the words that come with it account" in draw(cache, monkeypatch, "words", term="hat")


def test_coefficient_intervals_cover_the_truth():
    held = 0
    for seed in range(100):
        table = coverage.table(seed)
        x, _ = coefficients(table[["x", "twin"]], table["score"].to_numpy(), table.index.to_numpy())
        held += x.ci_low <= coverage.TRUTH["x"] <= x.ci_high
    assert 90 <= held < 100


def test_columns_that_cannot_be_told_apart_are_named(cache):
    frame, rng = coverage.table(0), np.random.default_rng(1)
    seconds, town = rng.uniform(2, 30, 80), rng.choice(["Bath", "Lyon", "Nice"], 80)
    frame = frame.assign(seconds=seconds, frames=(25 * seconds).round(), same=1, town=town)
    frame["land"] = np.where(town == "Bath", "UK", "France")
    frame.loc[:2, "x"] = np.nan
    columns = "x,seconds,frames,same,town,land"
    api.build(frame, "d", runs="covariates", covariates=columns, cache=cache.root)
    result = memlens(cache, "coefficients", "--format", "json")
    found = {row["name"]: row for row in result.json}
    assert found["x"]["ci_low"] < coverage.TRUTH["x"] < found["x"]["ci_high"]
    assert found["seconds"]["estimate"] is None
    assert found["seconds"]["note"] == "It cannot be told apart from frames."
    assert found["land: UK"]["note"] == "It cannot be told apart from town."
    assert found["same"]["note"] == "It is the same for every item."
    assert "leave out 3 items with an empty cell" in result.err


def test_where_a_run_errs_is_shown_at_its_true_size(cache, monkeypatch):
    frame = synthetic.table(300)
    data = api.build(frame, "d", runs="explainable", cache=cache.root)
    noise = np.random.default_rng(0).normal(0, 0.03, 300)
    wrong = frame["score"] + 0.15 * frame["caption"].str.contains("horse") + noise
    data.add_run("mine", wrong.set_axis(frame["id"]), out_of_fold=True)
    command = ["words", "--run", "mine", "--of", "errors", "--format", "json"]
    top = memlens(cache, *command).json[0]
    assert (top["term"], top["stable"]) == ("horse", True)
    assert top["mean_error_low"] < 0.15 < top["mean_error_high"]
    assert top["mean_error"] == pytest.approx(0.15, abs=0.015)
    view = {"runs_view": "In words", "of": "Where it errs", "run": "mine"}
    assert f"{100 * top['mean_error']:+.1f}" in draw(cache, monkeypatch, "runs", **view)


def test_dev_items_that_train_also_holds_are_left_out(cache):
    frame = synthetic.table(150).assign(split=["train"] * 100 + ["dev"] * 50)
    frame["group"] = frame["id"]
    frame.loc[100:109, "group"] = frame["group"][:10].tolist()
    frame.loc[110:119, "caption"] = frame["caption"][10:20].str.upper().tolist()
    data = api.build(frame, "d", runs="explainable,bow-ridge", cache=cache.root)
    built = cache.open("d")
    assert not built.items.dataset.judged_in("dev")[100:120].any()
    dev = data.leaderboard().query("split == 'dev'").iloc[0]
    assert 20 <= dev["n"] <= 30
    assert f"leave out {50 - dev['n']} of the 50 dev items" in dev["note"]
    assert data.compare("explainable", "bow-ridge", "dev").n == dev["n"]
    assert len(memlens(cache, "export", "--split", "dev").out.splitlines()) == 50


def test_a_run_with_no_skill_says_so_wherever_it_goes(cache):
    frame = synthetic.table(90).assign(score=np.random.default_rng(2).random(90))
    frame.loc[80:, "score"] = np.nan
    data = api.build(frame, "d", blend="explainable,bow-ridge", cache=cache.root)
    assert all(note.startswith(NO_SKILL_NOTE) for note in data.leaderboard()["note"])
    assert memlens(cache, "runs").out.count(NO_SKILL_NOTE) == len(data.leaderboard())
    for command in (["export", "--run", "blend"], ["export", "--videos"], ["words"]):
        assert NO_SKILL_NOTE in memlens(cache, *command).err
    assert "no skill" in memlens(cache, "words", "--format", "csv").out


def test_a_run_that_is_not_out_of_fold_is_never_called_better(cache):
    frame = synthetic.table(60)
    data = api.build(frame, "d", runs="explainable", cache=cache.root)
    data.add_run("peeked", pd.Series(frame["score"].to_numpy(), frame["id"]))
    result = memlens(cache, "compare", "peeked", "explainable", "--format", "json")
    assert result.err.startswith("Not comparable")
    assert "is better" not in result.err
    assert (result.json[0]["comparable"], result.json[0]["ci_low"] > 0) == (False, True)


def test_a_report_says_what_its_weights_are(cache, tmp_path):
    for run, meaning in {"lexicon": "a typical caption", "explainable": "TF-IDF value"}.items():
        memlens(cache, "report", "A child eats.", "--run", run, "--out", tmp_path / run)
        page = (tmp_path / run).read_text()
        assert meaning in page
        assert ("typical caption" in page) == (run == "lexicon")
