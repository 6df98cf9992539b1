"""A build applies its options to the stored recipe, and asks before it takes anything away."""

import inspect
import shutil

import numpy as np
import pandas as pd
import pytest

import memlens as api
from core.planning.requests import BuildRequest
from tests import synthetic
from tests.conftest import memlens

pytestmark = pytest.mark.slow

ITEMS = synthetic.table(70)
TRAIN, DEV, TEST = ITEMS[:45], ITEMS[45:60], ITEMS[60:].drop(columns="score")


@pytest.fixture
def save(tmp_path):
    def write(frame, name, **options):
        frame.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return write


@pytest.fixture
def build(cache, save):
    """Builds `ads` from a DataFrame, which it saves, or from nothing."""

    def run(frame=None, *options):
        path = [] if frame is None else [save(frame, "ads.csv")]
        return memlens(cache, "build", *path, "--name", "ads", "--runs", "bow-ridge", *options)

    return run


@pytest.fixture
def splits(save):
    return ["--dev", save(DEV, "dev.csv"), "--test", save(TEST, "test.csv")]


@pytest.fixture
def import_scores(cache, save):
    def run(frame=ITEMS):
        path = save(frame[["id", "score"]], "mine.csv")
        result = memlens(
            cache, "import-run", path, *"--dataset ads --run mine --out-of-fold".split()
        )
        assert result.code == 0, result.err

    return run


def submission(cache, run):
    return memlens(cache, "export", "--run", run).out


def test_further_tables_stay_though_their_files_are_gone(cache, build, splits, import_scores, save):
    build(TRAIN, *splits)
    import_scores()
    before = cache.open("ads").manifest.slots
    splits[3].unlink()
    assert "The test table is the cache's copy of test.csv" in build(TRAIN).err
    assert cache.open("ads").manifest.slots == before

    save(ITEMS[45:59], "dev.csv")
    assert "1 of its 70 items (60)" in build(TRAIN).err
    assert "the dev split (15 items)" in build(None, "--forget", "dev").err
    assert build(None, "--forget", "dev", "--replace").code == build(TRAIN).code == 0
    built = cache.open("ads")
    assert built.record.splits == {"train": 45, "dev": 0, "test": 10}
    assert built.run("mine").is_comparable("oof")


def test_a_table_of_scores_stays(cache):
    options = {"runs": "bow-ridge", "cache": cache.root}
    scores = TRAIN[["id", "score"]].assign(late=TRAIN["score"] ** 2)
    api.build(TRAIN[["id", "caption"]], "ads", scores=scores, **options)
    data = api.build(TRAIN[["id", "caption"]], "ads", score_column=["score", "late"], **options)
    assert data.videos["late"].tolist() == pytest.approx(scores["late"].tolist())


def test_another_study_does_not_inherit_the_recipe(cache, build, splits):
    build(TRAIN.rename(columns={"score": "recall"}), "--score-column", "recall")
    build(TRAIN, "--score-column", "score", *splits)
    other = synthetic.table(40, seed=3).rename(columns={"score": "memorability"})
    assert "the dev split (15 items); the test split" in build(other).err
    assert build(other, "--replace").code == 0
    assert cache.open("ads").record.splits == {"train": 40, "dev": 0, "test": 0}


@pytest.mark.parametrize("columns", [["id", "caption", "score"], ["caption", "score"]])
def test_vectors_return_with_their_items(cache, build, tmp_path, columns):
    vectors = ["--features", f"v={synthetic.write_features(tmp_path / 'v.npz', ITEMS)}"]
    build(ITEMS[columns], *vectors, "--runs", "v-ridge")
    before = cache.open("ads").run("v-ridge").predictions
    assert "35 of its 70 items" in build(ITEMS[columns][::2]).err
    assert build(ITEMS[columns][::2], "--replace").code == build(ITEMS[columns]).code == 0
    np.testing.assert_array_equal(cache.open("ads").run("v-ridge").predictions, before)

    rewritten = ITEMS.assign(caption=synthetic.table(70, seed=4)["caption"])
    assert build(rewritten[columns]).code == 0
    stored = cache.open("ads").items.features("v").for_videos(ITEMS["id"].tolist())
    np.testing.assert_allclose(stored[:, 0], ITEMS["score"], atol=0.07)


def test_features_of_one_name_add_up(cache, build, tmp_path):
    build(ITEMS)
    for name, part in {"first": ITEMS[:40], "rest": ITEMS[40:]}.items():
        path = synthetic.write_features(tmp_path / f"{name}.npz", part)
        result = build(None, "--features", f"v={path}")
    assert "The v features (first, rest) cover 70 of 70 videos" in result.err
    wider = synthetic.write_features(tmp_path / "wider.npz", ITEMS, dimensions=9)
    assert "the 70 vectors of the v features" in build(None, "--features", f"v={wider}").err


def test_other_scores_are_a_loss_and_corrections_are_not(cache, build):
    build(ITEMS)
    before = cache.open("ads").manifest
    second_wave = ITEMS.assign(score=ITEMS["score"].to_numpy()[::-1])
    assert "train scores of the target 'score'" in build(second_wave).err
    assert cache.open("ads").manifest == before
    assert build(ITEMS.assign(score=ITEMS["score"].round(3).mask(ITEMS.index < 9, 0.7))).code == 0


def test_further_participants_are_added_rows(build):
    def trials(people, seed):
        rng = np.random.default_rng(seed)
        answers = [
            TRAIN.assign(person=person, score=1 * (rng.random(45) < TRAIN["score"]))
            for person in range(people)
        ]
        return pd.concat(answers)

    assert build(trials(8, 0), "--participant-column", "person").code == 0
    assert "train scores of the target" in build(trials(12, 1)).err
    assert build(trials(12, 0)).code == 0


def test_a_second_target_leaves_the_first_its_name(cache, build, import_scores):
    frame = ITEMS.rename(columns={"score": "early"}).assign(late=ITEMS["score"] ** 2)
    build(frame, "--score-column", "early")
    import_scores()
    result = build(frame, "--score-column", "early", "--score-column", "late")
    assert "The scores of 'early' keep their name as a target: 'score'" in result.err
    for _ in range(2):
        built = cache.open("ads")
        assert (built.targets, built.unusable_runs) == (["score", "late"], {})
        assert built.run("mine", "score").is_comparable("oof")
        build(frame)


def test_a_run_keeps_its_options_and_a_blend_passes_its_splits_on(cache, build, splits):
    build(TRAIN, *splits, "--runs", "bow-ridge,explainable")
    on_train = submission(cache, "explainable")
    blend = ["--blend", "bow-ridge,explainable", "--fit-on", "train+dev"]
    assert memlens(cache, "build", "--name", "ads", *blend).code == 0
    before = {run: submission(cache, run) for run in ("explainable", "blend")}
    assert before["explainable"] != on_train
    assert memlens(cache, "build", "--name", "ads").code == 0
    assert {run: submission(cache, run) for run in before} == before
    build(None, "--runs", "explainable", "--fit-on", "train")
    assert submission(cache, "explainable") == on_train


def test_a_blend_is_reported_as_replaced_only_where_it_was(cache, build, import_scores):
    build(
        ITEMS.assign(late=ITEMS["score"] ** 2), *"--score-column score --score-column late".split()
    )
    build(None, "--blend", "bow-ridge,explainable")
    import_scores()
    refused = build(None, "--blend", "bow-ridge,mine").err
    assert ("blend (score) of bow-ridge, explainable" in refused, "(late)" in refused) == (
        True,
        False,
    )
    told = build(None, "--blend", "bow-ridge,mine", "--replace").err
    assert (told.count("Replaced"), told.count("Skipped blend (late)")) == (1, 1)
    assert cache.open("ads").run("blend", "late").models == ["bow-ridge", "explainable"]


def test_a_run_that_cannot_be_made_again_is_a_loss(cache, build, tmp_path, word_vectors):
    glove = shutil.copy(word_vectors, tmp_path / "glove.txt")
    build(ITEMS[:60].assign(spend=range(60)), "--runs", "text-ridge", "--text-model", glove)
    build(None, "--covariates", "spend")
    before = cache.open("ads").manifest
    result = build(ITEMS)
    assert "the run covariates (score), which cannot be made again (There is no col" in result.err
    assert cache.open("ads").manifest == before
    assert build(ITEMS, "--replace").code == 0
    assert cache.open("ads").run("text-ridge").metrics["oof"].n == 70
    assert build(ITEMS.assign(spend=range(70))).code == 0
    assert cache.open("ads").unusable_runs == {}


def test_answers_about_one_file_lapse_when_it_changes(cache, build):
    build(ITEMS[:60], "--skip-rows", "61")
    build(ITEMS[:60])
    assert len(cache.open("ads").items.dataset.ids) == 59
    assert "earlier answers are dropped: rows to leave out" in build(ITEMS).err
    assert len(cache.open("ads").items.dataset.ids) == 70


def test_a_column_with_a_comma_is_a_covariate(cache, build):
    rng = np.random.default_rng(0)
    names = ["Price", "Price, EUR", "Cost, EUR"]
    build(ITEMS.assign(**{name: rng.random(70) for name in names}))
    assert build(None, "--runs", "covariates", "--covariates", ",".join(names)).code == 0
    data = api.build(name="ads", runs="covariates", covariates=names, cache=cache.root)
    assert data.coefficients()["name"].tolist() == names


def test_every_option_is_in_both_front_ends(cache):
    listed, keywords = (
        memlens(cache, "build", "--help").out,
        inspect.signature(api.build).parameters,
    )
    for option in BuildRequest.named_options():
        assert (option.flag in listed, option.name in keywords) == (True, True)
        assert option.help in api.build.__doc__
    with pytest.raises(TypeError, match="fit_on_dev"):
        api.build(ITEMS, "ads", fit_on_dev=True, cache=cache.root)
    with pytest.raises(api.UserError, match="fit_on"):
        api.build(ITEMS, "ads", fit_on="dev", cache=cache.root)
