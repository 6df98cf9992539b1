"""No item is dropped or mistaken for another."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

import memlens as api
from core.errors import UserError
from tests import synthetic
from tests.conftest import DEFAULT_RUNS, memlens, quick_build
from tests.pages import draw

pytestmark = pytest.mark.slow

TABLE = synthetic.table(60)


def submitted(cache, *options):
    result = memlens(cache, "export", *options)
    return pd.read_csv(io.StringIO(result.out), header=None, index_col=0)[1], result.err


@pytest.mark.parametrize("marked", [True, False])
def test_a_test_item_with_no_caption_gets_the_average(cache, monkeypatch, marked):
    frame = TABLE.assign(score=TABLE["score"][:50])
    frame.loc[[52, 59], "caption"] = ["", " "]
    if marked:
        frame["split"] = ["train"] * 50 + ["Test"] * 10
    api.build(frame, "d", cache=cache.root)
    for run in DEFAULT_RUNS:
        scores, notes = submitted(cache, "--run", run)
        assert scores.index.tolist() == list(range(51, 61))
        assert scores[[53, 60]].tolist() == pytest.approx([TABLE["score"][:50].mean()] * 2)
        assert "no prediction for 2 of the 10 test videos (53, 60)" in notes
    assert "It has no caption" in draw(cache, monkeypatch, "videos", video="53")
    assert "They get the average" in draw(cache, monkeypatch, "runs", runs_view="One run")


def test_a_remark_under_the_table_is_no_test_item(cache):
    frame = pd.concat([TABLE, pd.DataFrame({"id": ["Exported in May"]})])
    assert len(api.build(frame, "d", runs="explainable", cache=cache.root).videos) == 60


def test_a_published_test_video_keeps_its_row_and_its_features(cache, tmp_path, layout):
    copy = shutil.copytree(layout, tmp_path / "copy")
    texts = pd.read_csv(path := copy / "test_set/test_text_descriptions.csv")
    texts[["video_id"]].assign(video_url="x.mp4").to_csv(
        copy / "test_set/test_video_urls.csv", index=False
    )
    texts.loc[texts["video_id"] == 151, "description"] = ""
    texts[texts["video_id"] != 152].to_csv(path, index=False)
    features = {"visual": [synthetic.write_features(tmp_path / "f.npz", synthetic.videos()[:-1])]}
    quick_build(cache, "d", copy, ("explainable", "visual-ridge"), features=features)
    for run, unknown in {"explainable": "(151, 152)", "visual-ridge": "(180)"}.items():
        scores, notes = submitted(cache, "--run", run)
        assert sorted(scores.index) == list(range(151, 181))
        assert unknown in notes


def test_a_series_is_matched_by_id_when_ids_count_from_zero(cache):
    frame = TABLE.assign(id=np.random.default_rng(0).permutation(60))
    data = api.build(frame, "d", runs="explainable", cache=cache.root)
    by_id = pd.Series(frame["score"].to_numpy(), frame["id"].to_numpy()).sort_index()
    assert data.add_run("mine", by_id)["spearman"].item() == pytest.approx(1)
    for default_index in (by_id.reset_index(drop=True), frame["score"]):
        with pytest.raises(UserError, match="may hold ids or row numbers"):
            data.add_run("other", default_index)


@pytest.mark.parametrize("seed", range(3))
def test_an_item_keeps_its_number_however_its_table_is_sorted(cache, seed):
    frame = TABLE.drop(columns="id")
    frame.loc[1, "caption"] = frame["caption"][0]
    api.build(frame, "d", runs="explainable", cache=cache.root)
    before = cache.open("d")
    api.build(frame.sample(frac=1, random_state=seed), "d", runs="explainable", cache=cache.root)
    after = cache.open("d")
    pd.testing.assert_frame_equal(after.items.dataset.videos, before.items.dataset.videos)
    assert after.run("explainable").entry.key == before.run("explainable").entry.key


def test_edited_items_keep_their_numbers_and_new_ones_take_none(cache):
    frame = TABLE.drop(columns="id")
    api.build(frame, "d", runs="explainable", cache=cache.root)
    frame.loc[30, "caption"] += " Wow"
    new = pd.DataFrame({"caption": ["A violinist paints a kite."], "score": [0.5]})
    data = api.build(
        pd.concat([new, frame[2:]]), "d", runs="explainable", replace=True, cache=cache.root
    )
    captions = data.videos.set_index("id")["captions"].str[0]
    assert captions.index.tolist() == [str(number) for number in range(3, 62)]
    assert captions.tolist() == [*frame["caption"][2:], *new["caption"]]


def test_a_name_that_differs_only_in_case_is_refused(cache, tmp_path):
    quick_build(cache, "ads", table := synthetic.write_table(tmp_path / "d.csv"))
    assert "is the same folder" in memlens(cache, "build", table, "--name", "Ads").err
