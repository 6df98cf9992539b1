"""A build reads its sources again, says what changed, and keeps each item's fold."""

import numpy as np
import pandas as pd
import pytest

import memlens as api
from tests import synthetic
from tests.conftest import memlens

TABLE = synthetic.table(60).assign(brand=np.resize(["a", "b", "c"], 60))


@pytest.fixture
def user(cache, tmp_path):
    class User:
        def save(self, table, name="d.csv"):
            table.to_csv(tmp_path / name, index=False)
            return tmp_path / name

        def build(self, *options, runs="bow-ridge"):
            return memlens(cache, "build", *options, "--name", "d", "--runs", runs)

        def import_run(self, *options, scores=TABLE["score"]):
            file = self.save(pd.DataFrame({"id": TABLE["id"], "prediction": scores}), "p.csv")
            return memlens(cache, "import-run", file, "--dataset", "d", "--run", "mine", *options)

        def run(self, name):
            return cache.open("d").run(name)

        @property
        def folds(self):
            return api.dataset("d", cache=cache.root).folds.set_index("id")["fold"]

    return User()


@pytest.mark.parametrize("columns", [["id", "caption", "score"], ["caption", "score"]])
def test_no_known_item_changes_fold(user, columns):
    user.build(user.save(TABLE[columns]))
    before = user.folds
    more = pd.concat([TABLE, synthetic.table(12, seed=5).assign(id=lambda new: "n" + new["id"])])
    corrected = more.replace(TABLE["caption"][3], TABLE["caption"][3].replace(".", " at dawn."))
    for table in (TABLE.sort_values("caption"), TABLE[5:], more, corrected.sort_values("score")):
        assert user.build(user.save(table[columns]), "--replace").code == 0
        assert user.folds.index.isin(before.index).sum() >= 55
        assert (user.folds.reindex(before.index).fillna(before) == before).all()
    assert np.ptp(user.folds.value_counts()) <= 2


def test_a_merge_of_units_asks_before_an_import_loses_its_mark(user):
    user.build(user.save(TABLE))
    user.import_run("--out-of-fold")
    before = user.folds
    pair = before.drop_duplicates().index[:2]
    user.save(TABLE.assign(group=np.where(TABLE["id"].isin(pair), "one advert", "")))
    assert "out-of-fold mark of the import mine" in user.build().err
    assert user.run("mine").out_of_fold
    assert "1 item in another fold" in user.build("--replace").err
    assert not user.run("mine").out_of_fold
    assert (user.folds != before).sum() == 1


def test_a_build_by_name_reads_the_corrected_file_and_says_what_changed(user, cache):
    user.build(user.save(TABLE))
    assert "as it was at the last build" in user.build().err
    edited = TABLE.drop(columns="brand")
    edited.loc[0, "caption"] += " It rains."
    edited.loc[1, "score"] += 0.02
    edited.loc[[2, 3], "score"] = np.nan
    user.save(edited)
    assert (
        "Changed since the last build: 1 item with other captions (1); 1 item with a new score "
        "(2); 2 items whose score is now blank (3, 4); the column 'brand' gone."
    ) in user.build().err
    np.testing.assert_array_equal(
        api.dataset("d", cache=cache.root).videos["score"], edited["score"]
    )


def test_a_build_says_so_if_its_table_is_gone(user):
    file = user.save(TABLE)
    user.build(file)
    file.unlink()
    assert "d.csv is not there any more" in user.build().err


def test_a_corrected_file_of_features_is_read_again(user, cache):
    vectors = TABLE[["id"]].assign(x=TABLE["score"], y=1.0)
    user.build(user.save(TABLE), "--features", f"v={user.save(vectors, 'v.csv')}")
    vectors.loc[0, "y"] = 5
    user.save(vectors, "v.csv")
    user.build()
    assert cache.open("d").items.features("v").for_videos(["1"])[0, 1] == 5


def test_row_numbers_are_refused_once_the_rows_have_moved(user):
    bare = TABLE.drop(columns="id")
    user.build(user.save(bare))
    assert user.import_run().code == 0
    user.save(bare.sort_values("score"))
    assert "Add a column `id`" in user.import_run("--replace").err
    vectors = user.save(TABLE[["id"]].assign(x=TABLE["score"], y=1.0), "v.csv")
    assert "Add a column `id`" in user.build("--features", f"v={vectors}").err
    assert user.build().code == 0
    assert user.import_run("--replace").code == 2
    assert user.build(user.save(TABLE.sort_values("score"))).code == 0
    assert user.import_run("--replace").code == 0
    assert user.run("mine").metrics["oof"].spearman == pytest.approx(1)


def test_the_last_import_decides_the_out_of_fold_mark(user):
    user.build(user.save(TABLE))
    for options in (["--out-of-fold"], [], ["--out-of-fold"]):
        user.import_run(*options)
        assert user.run("mine").out_of_fold == bool(options)


def test_a_removed_run_returns_only_by_name(user, cache):
    memlens(cache, "build", user.save(TABLE))
    memlens(cache, "remove", "d", "--run", "lda-svr")
    memlens(cache, "build", user.save(TABLE))
    assert "lda-svr" not in cache.open("d").run_names
    user.build(runs="lda-svr")
    assert "lda-svr" in cache.open("d").run_names


def test_a_blend_that_the_user_agreed_to_lose_is_gone(user, cache):
    user.build(user.save(TABLE))
    user.import_run("--out-of-fold")
    user.build("--blend", "mine,bow-ridge")
    user.save(TABLE.assign(group=np.arange(60) // 2))
    assert "Removed the run blend" in user.build("--replace").err
    assert "blend" not in cache.open("d").run_names
    assert "blend (score)" not in user.build().err


@pytest.mark.parametrize("what", [["--run", "mine"], []])
def test_remove_asks_before_it_deletes_an_import(user, cache, what):
    user.build(user.save(TABLE))
    user.import_run()
    assert "--force" in memlens(cache, "remove", "d", *what).err
    assert user.run("mine")
    assert memlens(cache, "remove", "d", "--run", "bow-ridge").code == 0
    assert memlens(cache, "remove", "d", *what, "--force").code == 0
    assert not list(cache.root.glob("datasets/d/imports/*"))


def test_an_import_above_the_noise_ceiling_may_have_leaked(user):
    user.build(user.save(TABLE.assign(n=80)), "--viewers-column", "n")
    user.import_run("--out-of-fold")
    assert "may have leaked" in user.run("mine").note("oof")
    noise = np.random.default_rng(0).normal(0, 0.15, 60)
    user.import_run("--replace", scores=TABLE["score"] + noise)
    assert "may have leaked" not in user.run("mine").note("oof")


@pytest.mark.parametrize("percentages", [20, 30, 50])
def test_shares_beside_percentages_are_asked_about(user, percentages):
    scores = TABLE["score"] * np.where(np.arange(60) < percentages, 100, 1)
    file = user.save(TABLE.assign(score=scores))
    assert "two scales" in user.build(file).err
    assert user.build(file, "--score-range", "0", "100").code == 0


@pytest.mark.parametrize("others", [1, 2, 3])
def test_nearly_constant_scores_show_no_skill(user, others):
    user.build(user.save(TABLE.assign(score=(np.arange(60) >= others).astype(int))), runs="lexicon")
    run = user.run("lexicon")
    assert run.lacks_skill("oof")
    assert run.metrics["oof"].ci_high - run.metrics["oof"].ci_low > 0.5


def test_a_file_to_score_is_answered_row_for_row(cache, tmp_path):
    (tmp_path / "f.csv").write_text("id,caption\n,\n1,A dog runs.\n,\n2,N/A\n3,A cat sleeps.\n,\n")
    rows = memlens(cache, "score", "--file", tmp_path / "f.csv", "--format", "json").json
    assert [row["score"] is not None for row in rows] == [False, True, False, False, True]
