"""Planted effects are found, chance is not, and held-out scores teach nothing."""

import re

import numpy as np
import pandas as pd
import pytest
from gensim.models import LdaModel
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import clone
from sklearn.linear_model import ElasticNet
from sklearn.neighbors import KNeighborsRegressor

from core.data.sources import read_dataset
from core.evaluation import comparison
from core.evaluation.correlation import spearman, spearman_replicates
from core.evaluation.metrics import correlate, noise_ceiling
from core.evaluation.resampling import bootstrap_counts
from core.evaluation.slices import make_slices
from core.evaluation.surprise_link import describe_surprise
from core.explain.term_lists import all_terms, headline_terms
from core.models import kernel
from core.models.calibration import calibrate, pair_outcomes
from core.models.videos import CaptionSet, Videos
from core.models.words.solver import solve_ridges
from precompute import catalogue
from precompute.stages.batched_lda import BatchedLda
from tests import synthetic
from tests.conftest import ROOT, memlens, quick_build

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["explainable", "tfidf-ridge", "bow-svr", "lexicon"])
def test_planted_effects_are_recovered(demo, name):
    terms = headline_terms(all_terms(demo.run(name).terms)).set_index("term")
    assert set(terms.index[:2]) == {"clown", "tattoo"}
    assert set(terms.index[-2:]) == {"fog", "mountain"}
    assert terms.loc[["clown", "fog"], "stable"].all()
    assert terms.loc["clown", "low"] > 0 > terms.loc["fog", "high"]


def test_shuffled_scores_give_nothing(tmp_path, cache, word_vectors):
    frame = synthetic.videos(2400, captions=2)
    frame["score"] = np.random.default_rng(1).permutation(frame["score"])
    runs = ("explainable", "lexicon", "semantic")
    built = quick_build(
        cache,
        "noise",
        synthetic.write_mediaeval(tmp_path, frame),
        runs,
        target="short",
        text_model=(str(word_vectors),),
    )
    for name in runs:
        assert abs(built.run(name).metrics["oof"].mean_fold_spearman) < 0.1
    assert [built.run(name).terms["stable"].sum() <= 2 for name in runs[:2]] == [True, True]


def test_a_folds_own_scores_and_dev_scores_shape_no_prediction(tmp_path, cache, demo, word_vectors):
    frame = synthetic.videos()
    changed = demo.items.dataset.folds[: len(frame)] == 0
    frame.loc[changed | (frame.index >= 120), "score"] = np.linspace(0.2, 0.9, changed.sum() + 60)
    runs = ("explainable", "lda-ridge", "lexicon", "semantic")
    other = quick_build(
        cache,
        "x",
        synthetic.write_mediaeval(tmp_path / "a", frame),
        runs,
        target="short",
        text_model=(str(word_vectors),),
    )
    for name in runs:
        before, after = (built.run(name).entry.table("predictions") for built in (demo, other))
        np.testing.assert_allclose(after[changed], before[changed], atol=1e-9)
        assert not np.allclose(after[~changed], before[~changed])
    frame.loc[changed, "score"] = synthetic.videos()["score"]
    other = quick_build(
        cache, "x", synthetic.write_mediaeval(tmp_path / "b", frame), target="short"
    )
    np.testing.assert_array_equal(
        other.run("explainable").predictions, demo.run("explainable").predictions
    )


def test_fitting_on_dev_changes_only_weights_and_test_predictions(own_cache, demo):
    assert (
        memlens(
            own_cache, "build", "--name", "demo", "--runs", "explainable", "--fit-on", "train+dev"
        ).code
        == 0
    )
    before, after = demo.run("explainable"), own_cache.open("demo").run("explainable")
    assert after.metrics == before.metrics
    assert after.terms["videos"].max() > before.terms["videos"].max()
    np.testing.assert_array_equal(
        after.predictions != before.predictions, demo.items.dataset.in_split("test")
    )


def test_any_scale_gives_the_same_model(tmp_path, cache):
    frame, predictions = synthetic.table(), []
    for name, scores in {
        "percent": frame["score"] * 100,
        "dprime": frame["score"] * 5 - 3.5,
    }.items():
        frame.assign(score=scores).to_csv(tmp_path / "data.csv", index=False)
        predictions.append(
            quick_build(cache, name, tmp_path / "data.csv")
            .run("explainable")
            .entry.table("predictions")
        )
    np.testing.assert_allclose(predictions[0] / 100, (predictions[1] + 3.5) / 5, atol=1e-6)


def test_single_words_build_and_the_papers_runs_are_skipped(tmp_path, cache):
    animals = "dog cat horse cow pig goat sheep lion tiger bear wolf fox deer rabbit mouse zebra"
    ideas = "truth justice reason theory method policy belief concept notion purpose basis factor"
    words = f"{animals} {ideas} aspect extent context principle".split()
    scores = np.repeat([0.8, 0.6], 16) + np.random.default_rng(0).normal(0, 0.02, 32)
    pd.DataFrame({"word": words, "score": scores}).to_csv(path := tmp_path / "few.csv", index=False)
    result = memlens(cache, "build", path, "--format", "json")
    assert "Skipped explainable (score): No word occurs in 4" in result.err
    assert result.json[0]["run"] == "lexicon"
    unseen = memlens(cache, "score", "giraffe", "assumption", "--format", "json").json
    assert unseen[0]["score"] > 0.72 > 0.68 > unseen[1]["score"]
    assert memlens(cache, "build", path, "--runs", "explainable").code == 2


def test_calibration_on_fresh_data():
    rng = np.random.default_rng(0)
    truth = rng.uniform(0.3, 0.8, 12_000)
    human, raw = truth + rng.normal(0, 0.12 - 0.12 * truth), truth / 2
    fitted = calibrate(raw[:6000], human[:6000], np.ones(6000, bool), (0, 1))
    scores, human = fitted.scores(raw[6000:]), human[6000:]
    low, high = fitted.intervals(scores)
    inside = (low <= human) & (human <= high)
    assert fitted.scale == pytest.approx(2, abs=0.05)
    assert [inside[scores < 0.45].mean(), inside[scores > 0.65].mean()] == pytest.approx(
        [0.8, 0.8], abs=0.03
    )
    leads, won = pair_outcomes(scores, human)
    chances = np.array([fitted.chances_of_end(np.array([lead, 0]))[0] for lead in leads])
    band = (chances > 0.6) & (chances < 0.8)
    assert won[band].mean() == pytest.approx(chances[band].mean(), abs=0.03)


def test_landmarks_approach_the_exact_kernel(monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(900, 6)).astype(np.float32)
    scores, penalties = np.sin(points[:, 0]), np.ones(1)
    exact = kernel.fit_kernel([points], [1], scores, penalties)
    for name, value in {"EXACT_UP_TO": 500, "LANDMARKS": 300, "CHUNK": 256}.items():
        monkeypatch.setattr(kernel, name, value)
    rough = kernel.fit_kernel([points], [1], scores, penalties)
    assert len(rough.support) == 300
    np.testing.assert_allclose(rough.predict([points]), exact.predict([points]), atol=0.02)


def test_a_text_always_gets_its_videos_topics(demo):
    model, text = demo.topic_model, " ".join(demo.items.dataset.captions[3])
    mixes = model.mix_of([text, "fog", text, "zzz"])
    np.testing.assert_allclose(
        mixes[[0, 2]], [demo.entry("topics").arrays("videos")["mix"][3]] * 2, atol=1e-5
    )
    assert np.isnan(mixes[3]).all()


@pytest.mark.filterwarnings("ignore:An input array is constant")
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=5, max_size=30))
def test_replicates_equal_scipy_on_the_resampled_videos(pairs):
    first, second = np.array(pairs, float).T
    units = np.arange(len(pairs)) // 2
    counts = [draw.astype(int) for draw in bootstrap_counts(units, 3)]
    assert all((draw[units * 2] == draw).all() for draw in counts)
    resamples = [np.repeat(np.arange(len(pairs)), draw) for draw in counts]
    expected = [stats.spearmanr(first[rows], second[rows])[0] for rows in resamples]
    found = spearman_replicates(first, second, units, None, 3)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@given(st.lists(st.floats(-9, 9), min_size=3, max_size=3))
def test_a_folds_offset_changes_no_correlation(offsets):
    human, predicted = np.random.default_rng(0).integers(5, size=(2, 30)).astype(float)
    folds = np.arange(30) % 3
    shifted = predicted + np.array(offsets)[folds]
    assert spearman(human, shifted, folds) == pytest.approx(spearman(human, predicted, folds))


def test_an_undefined_correlation_says_why():
    assert (
        "predictions are all equal"
        in correlate(np.arange(9.0), np.ones(9), np.arange(9), None)[0].undefined
    )


def test_noise_ceiling_matches_a_simulation(tmp_path):
    frame = synthetic.videos(3000, captions=1)
    observed = np.random.default_rng(0).binomial(200, frame["score"]) / 200
    dataset = read_dataset(synthetic.write_mediaeval(tmp_path, frame.assign(score=observed)))
    assert noise_ceiling(dataset, "short", "oof") == pytest.approx(
        np.corrcoef(observed, frame["score"])[0, 1], abs=0.01
    )


def test_holding_length_fixed_removes_its_effect():
    rng = np.random.default_rng(0)
    words = rng.uniform(5, 20, 300)
    surprise, human = words + rng.normal(0, 2, 300), words + rng.normal(0, 2, 300)
    summary = describe_surprise(surprise, words, human, np.arange(300))
    assert spearman(surprise, human) > 0.7
    assert summary.ci_low < 0 < summary.ci_high


def test_comparisons_and_slices(tmp_path, cache):
    frame = synthetic.table(900)
    frame.to_csv(tmp_path / "data.csv", index=False)
    quick_build(cache, "d", tmp_path / "data.csv")
    rng, in_park = np.random.default_rng(0), frame["caption"].str.contains("park")
    noise = {"one": 0.03, "twin": 0.03, "lost": np.where(in_park, 0.5, 0.03)}
    for name, spread in noise.items():
        rows = frame[["id"]].assign(score=frame["score"] + rng.normal(0, spread, 900))[
            : 800 if name == "lost" else 900
        ]
        rows.to_csv(tmp_path / "run.csv", index=False)
        options = ["--dataset", "d", "--run", name, "--out-of-fold"]
        assert memlens(cache, "import-run", tmp_path / "run.csv", *options).code == 0
    built = cache.open("d")
    one, twin, lost = map(built.run, noise)
    assert comparison.compare(built.items.dataset, one, twin, "oof").verdict.startswith(
        "No clear winner"
    )
    result = comparison.compare(built.items.dataset, lost, one, "oof")
    assert (result.n, result.verdict[:13]) == (800, "one is better")
    slices = make_slices(built.items.dataset, built.items.index, np.zeros(900), ["all"])
    assert comparison.compare_slices(built.items.dataset, slices, one, lost, "oof").nlargest(
        1, "lead"
    )[["name", "clear"]].to_numpy().tolist() == [["park", True]]
    assert not comparison.compare_slices(built.items.dataset, slices, one, twin, "oof")[
        "clear"
    ].any()


@given(st.integers(0, 99))
def test_ridges_solved_together_equal_each_solved_exactly(seed):
    rng = np.random.default_rng(seed)
    design, targets = rng.normal(size=(30, 8)).astype(np.float32), rng.normal(size=(30, 3))
    targets[:, 2] = 0
    penalties = np.array([0.5, 20, 1])
    found = solve_ridges(design.__matmul__, design.T.__matmul__, targets, penalties)
    for weights, column, penalty in zip(found.T, targets.T, penalties, strict=True):
        exact = np.linalg.solve(design.T @ design + penalty * np.eye(8), design.T @ column)
        np.testing.assert_allclose(weights, exact, atol=3e-3)


def test_a_new_run_is_one_line_of_the_catalogue(cache, tmp_path, monkeypatch):
    """It follows docs/architecture.md, and runs the very lines that the page gives."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    *run_lines, regressor_line = re.findall(r"```text\n(.*),\n```", page)
    names = vars(catalogue) | {"KNeighborsRegressor": KNeighborsRegressor}
    names["ElasticNet"] = ElasticNet
    new_runs = [eval(line, names) for line in run_lines]
    monkeypatch.setattr(catalogue, "OTHERS", [*catalogue.OTHERS, *new_runs])
    monkeypatch.setattr(
        catalogue, "REGRESSORS", catalogue.REGRESSORS | eval(f"{{{regressor_line}}}", names)
    )
    features = synthetic.write_features(tmp_path / "f.npz", synthetic.table())
    options = ["--features", f"visual={features}", "--runs", "topic-neighbours,visual-knn"]
    rows = memlens(
        cache, "build", synthetic.write_table(tmp_path / "d.csv"), *options, "--format", "json"
    ).json
    assert [row["run"] for row in rows] == ["visual-knn", "topic-neighbours"]
    assert rows[0]["spearman"] > 0.7
    assert rows[0]["coverage"] == pytest.approx(0.8, abs=0.1)
    assert cache.open("d").run("visual-knn").settings["full"]["n_neighbors"] in (5, 20)
    memlens(cache, "build", "--name", "d", "--runs", "tfidf-elastic")
    assert cache.open("d").run("tfidf-elastic").settings["full"]["penalty"] in (1e-4, 1e-3)


@pytest.mark.parametrize("name", [run.name for run in catalogue.DEFAULTS[1:5]] + ["semantic"])
def test_an_estimator_of_the_catalogue_works_by_itself(name):
    """Cloned, fitted, and asked about captions that it has never counted."""
    seen, unseen = synthetic.table(200), synthetic.table(60, seed=5)

    def videos(frame):
        has = [frame["caption"].str.contains(word) for word in synthetic.EFFECTS]
        vectors = np.column_stack([*has, np.ones(len(frame))]).astype(np.float32)
        return Videos.of(CaptionSet([[c] for c in frame["caption"]]), vectors=[vectors], shares=[1])

    estimator = clone(catalogue.catalogue()[name].estimator).fit(
        videos(seen), seen["score"].to_numpy()
    )
    assert estimator.score(videos(unseen), unseen["score"]) > 0.4


@pytest.mark.parametrize("seed", range(3))
def test_the_batched_e_step_finds_the_topics_that_gensim_finds(seed):
    counts = np.random.default_rng(seed).poisson(0.3, (60, 25))
    documents = [[(word, int(n)) for word, n in enumerate(row) if n] for row in counts] + [[]]
    ours, theirs = (
        kind(documents, 4, chunksize=20, passes=2, eval_every=None, random_state=seed).get_topics()
        for kind in (BatchedLda, LdaModel)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
