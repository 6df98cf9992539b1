"""A rebuild never loses, swaps or misjudges what a user stored."""

import shutil

import numpy as np
import pandas as pd
import pytest

from core.neural import encoder
from core.store import run_records
from tests import synthetic
from tests.conftest import memlens, quick_build

pytestmark = pytest.mark.slow

MAY, JUNE = synthetic.table(60), synthetic.table(60, seed=9)


@pytest.fixture
def build(cache, tmp_path):
    def run(frame, *options):
        frame.to_csv(tmp_path / "ads.csv", index=False)
        return memlens(cache, "build", tmp_path / "ads.csv", "--runs", "explainable", *options)

    return run


def import_truth(cache, tmp_path, name="theirs"):
    dataset = cache.open("ads").items.dataset
    dataset.videos[["id", "score"]].to_csv(tmp_path / "p.csv", index=False)
    options = ["--dataset", "ads", "--run", name, "--out-of-fold"]
    assert memlens(cache, "import-run", tmp_path / "p.csv", *options).code == 0


@pytest.mark.parametrize("other", [JUNE, JUNE.assign(id="x" + JUNE["id"])])
def test_other_items_need_replace_and_inherit_nothing(cache, tmp_path, build, other):
    build(MAY, "--features", f"visual={synthetic.write_features(tmp_path / 'f.npz', MAY)}")
    import_truth(cache, tmp_path)
    before = cache.open("ads").manifest
    assert "60 of its 60 items (1, 2, 3 and 57 more); the runs on them" in build(other).err
    assert cache.open("ads").manifest == before
    assert build(other, "--replace").code == build(JUNE, "--replace").code == 0
    built = cache.open("ads")
    assert (built.run_names, built.items.features("visual").ids) == (["explainable"], [])
    assert build(MAY, "--replace").code == 0
    built = cache.open("ads")
    assert built.run("theirs").is_comparable("oof")
    assert len(built.items.features("visual").ids) == 60


def test_imports_and_features_follow_their_items_when_ids_change(cache, tmp_path, build):
    build(MAY, "--features", f"visual={synthetic.write_features(tmp_path / 'f.npz', MAY)}")
    import_truth(cache, tmp_path)
    assert build(pd.concat([JUNE[:5], MAY[::-1]]).assign(id=range(1, 66))).code == 0
    built = cache.open("ads")
    theirs, human = built.run("theirs"), built.items.dataset.scores("score")
    np.testing.assert_array_equal(theirs.predictions, [*[np.nan] * 5, *human[5:]])
    assert theirs.out_of_fold
    vectors = built.items.features("visual").for_videos(built.items.dataset.ids)
    assert np.isnan(vectors[:5]).all()
    np.testing.assert_allclose(vectors[5:, 0], human[5:], atol=0.07)


def test_an_id_given_to_another_item_loses_its_prediction(cache, tmp_path, build):
    build(MAY)
    import_truth(cache, tmp_path)
    edited = MAY.copy()
    edited.loc[:1, "caption"] = ["A violinist paints a kite.", MAY["caption"][1] + " Wow"]
    edited.loc[0, "score"] = 0.7
    assert "1 of its 60 items (1)" in build(edited).err
    build(edited, "--replace")
    assert np.isnan(cache.open("ads").run("theirs").predictions[:3]).tolist() == [
        True,
        False,
        False,
    ]


def test_chosen_columns_are_remembered(cache, build, tmp_path):
    frame = MAY.assign(brand=np.arange(60) // 5, recall=MAY["score"] / 2)
    build(frame, "--group-column", "brand", "--score-column", "recall")
    before = cache.open("ads").manifest
    assert "groups from 'brand'" in build(frame).err
    assert cache.open("ads").manifest == before
    assert "with --forget" in build(renamed := frame.rename(columns={"brand": "maker"})).err
    assert "'ads': its groups" in build(renamed, "--forget", "group-column").err
    assert build(frame, "--group-column", "none").code == 0
    assert not cache.open("ads").items.dataset.videos["group"].any()
    assert memlens(cache, "build", "--name", "ads", "--group-column", "brand").code == 0
    assert cache.open("ads").items.dataset.videos["group"].nunique() == 12
    (tmp_path / "ads.csv").unlink()
    assert "needs its path" in memlens(cache, "build", "--name", "ads", "--id-column", "none").err


def test_every_column_is_part_of_the_data(cache, build, tmp_path, layout):
    build(MAY.assign(note="old"))
    build(MAY.assign(note="new"))
    assert set(cache.open("ads").items.dataset.others["note"]) == {"new"}
    copy = shutil.copytree(layout, tmp_path / "copy")
    quick_build(cache, "m", copy, target="short")
    scores = pd.read_csv(path := copy / "dev_set/dev_scores.csv")
    scores.assign(annotations_short_term=1).to_csv(path, index=False)
    assert 1 in quick_build(cache, "m", copy, target="short").items.dataset.scores(
        "annotations_short"
    )


@pytest.mark.parametrize("file", ["notes.txt", "manifest.json", "entries/mine/entry.json"])
def test_a_folder_that_memlens_did_not_make_is_left_alone(cache, build, file):
    (theirs := cache.folder("ads") / file).parent.mkdir(parents=True)
    theirs.write_text('{"mine": 1}')
    assert "There is no data set 'ads'" in memlens(cache, "remove", "ads").err
    assert cache.names() == ["starter"]
    if "/" not in file:
        assert "did not write" in build(MAY).err
    assert theirs.read_text() == '{"mine": 1}'


def test_removal_keeps_the_users_own_files(cache, build):
    build(MAY)
    (cache.folder("ads") / "notes.txt").write_text("mine")
    assert memlens(cache, "remove", "ads").code == 0
    assert [path.name for path in cache.folder("ads").iterdir()] == ["notes.txt"]


def test_a_blend_is_made_again_with_a_member_listed_after_it(cache, tmp_path, build):
    def features(seed):
        return f"visual={synthetic.write_features(tmp_path / 'f.npz', MAY, seed)}"

    build(MAY, "--blend", "explainable,bow-ridge", "--features", features(0))
    memlens(cache, "build", "--name", "ads", "--blend", "explainable,visual-ridge", "--replace")
    assert cache.open("ads").unusable_runs == {}
    before = cache.open("ads").manifest.slots
    assert "the 60 vectors of the visual features" in build(MAY, "--features", features(1)).err
    build(MAY, "--features", features(1), "--replace")
    after = cache.open("ads")
    remade = {run.name for run in after.runs if run.entry.key != before[run.entry.slot]}
    assert (remade, after.unusable_runs) == ({"blend", "visual-ridge"}, {})


def test_an_encoders_share_and_content_are_in_the_key(cache, tmp_path, build, monkeypatch):
    files = [synthetic.write_word_vectors(tmp_path / name) for name in ("a.txt", "b.txt")]

    def key():
        build(MAY, "--runs", "semantic", "--text-model", ",".join(map(str, files)))
        return cache.open("ads").run("semantic").entry.key

    keys = [key(), key()]
    monkeypatch.setitem(encoder.ENCODERS, "a", encoder.Known(str(files[0]), weight=3))
    keys.append(key())
    files[1].write_text(files[1].read_text().replace("clown", "mime"))
    assert keys[0] == keys[1]
    assert len({*keys, key()}) == 3


def test_an_older_method_opens_and_says_so(cache, build, monkeypatch):
    build(MAY)
    monkeypatch.setattr(run_records, "METHOD", run_records.METHOD + 1)
    result = memlens(cache, "score", "A clown")
    assert (result.code, "a rebuild of this run would update it" in result.err) == (0, True)
    assert "would update it" in memlens(cache, "runs", "--format", "json").json[0]["note"]


def test_items_of_both_data_sets_are_left_out_of_training(cache, tmp_path):
    shuffled = synthetic.table(150).assign(score=np.random.default_rng(0).random(150))
    copies = {"own": shuffled[:100], "copy": shuffled[:100][::-1], "more": shuffled}
    for name, frame in copies.items():
        frame.assign(id=name + frame["id"]).to_csv(tmp_path / f"{name}.csv", index=False)
        quick_build(cache, name, tmp_path / f"{name}.csv")
    command = ["build", "--name", "own", "--runs", "explainable", "--train-on"]
    assert "Left out of training 100 items" in memlens(cache, *command, "copy").err
    memlens(cache, *command, "more")
    run = cache.open("own").run("explainable@more")
    assert "Left out of training 10" in run.note("oof")
    assert run.metrics["oof"].ci_low < 0 < run.metrics["oof"].ci_high
