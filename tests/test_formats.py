"""What a released version stored opens whole. Never regenerate a fixture; migrate instead."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import memlens as api
from core.store.cache import Cache
from tests.conftest import memlens

pytestmark = pytest.mark.slow

FORMAT_1 = Path(__file__).parent / "fixtures" / "cache-format-1"


def test_format_1_opens_whole(tmp_path):
    cache = Cache(shutil.copytree(FORMAT_1, tmp_path / "moved"))
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    built = cache.open("old")
    assert (len(built.items.dataset.ids), built.unusable_runs) == (60, {})
    assert {run.name: run.metrics["oof"].spearman for run in built.runs} == expected["spearman"]
    assert all(np.isfinite(run.predictions).all() and run.replicates for run in built.runs)
    for run, score in expected["scores"].items():
        explanation = api.load("old", run, cache=cache.root).explain(expected["caption"])
        assert explanation.score == pytest.approx(score)
        assert explanation.similar
    assert "a rebuild of this run would update it" in memlens(cache, "runs").out
    assert memlens(cache, "build", "--name", "old", "--runs", "visual-ridge").code == 0
    assert memlens(cache, "build", "--name", "old").code == 0
    built = cache.open("old")
    assert built.run("theirs").is_comparable("oof")
    assert [run.name for run in built.runs if run.update_note] == ["lexicon"]


def test_format_2_opens_whole(tmp_path):
    cache = Cache(shutil.copytree(FORMAT_1.with_name("cache-format-2"), tmp_path / "moved"))
    expected = json.loads((cache.root / "expected.json").read_text())
    built = cache.open("kept")
    assert {run.name: run.metrics["oof"].spearman for run in built.runs} == expected["spearman"]
    assert built.items.dataset.choices.group_column == "brand"
    assert built.items.dataset.others.columns.tolist() == ["note"]
    for run, score in expected["scores"].items():
        explanation = api.load("kept", run, cache=cache.root).explain(expected["caption"])
        assert explanation.score == pytest.approx(score)
    assert memlens(cache, "build", "--name", "kept", "--runs", "visual-ridge").code == 0
    assert cache.open("kept").run("theirs").is_comparable("oof")


def test_a_data_set_with_no_recipe_gets_one_and_loses_nothing(tmp_path):
    cache = Cache(shutil.copytree(FORMAT_1.with_name("cache-format-2"), tmp_path / "moved"))
    before = cache.open("kept")
    assert {run.name for run in before.recipe.runs.values()} == set(before.run_names) - {"theirs"}
    videos, ids = before.items.dataset.videos, before.items.dataset.ids
    table = videos.assign(caption=videos["captions"].str[0], brand=videos["group"])
    table = table[["id", "caption", "score", "brand", "split"]]
    theirs, vectors = before.run("theirs").predictions, before.items.features("visual")
    options = {"runs": "explainable", "cache": cache.root}
    with pytest.raises(api.UserError, match="5 of its"):
        api.build(table[5:], "kept", **options)
    api.build(table[5:].assign(id="new" + table["id"]), "kept", replace=True, **options)
    api.build(table, "kept", **options)
    after = cache.open("kept")
    assert after.run_names == before.run_names
    assert after.unusable_runs == {}
    assert after.run("theirs").is_comparable("oof")
    np.testing.assert_array_equal(after.run("theirs").predictions, theirs)
    kept = after.items.features("visual")
    np.testing.assert_array_equal(kept.for_videos(ids), vectors.for_videos(ids))


def test_format_3_opens_whole(tmp_path):
    """Its sources are gone, its ids changed once, and five items with vectors have left it."""
    cache = Cache(shutil.copytree(FORMAT_1.with_name("cache-format-3"), tmp_path / "moved"))
    expected = json.loads((cache.root / "expected.json").read_text())
    built = cache.open("study")
    assert {run.name: run.metrics["oof"].spearman for run in built.runs} == expected["spearman"]
    explanation = api.load("study", "explainable", cache=cache.root).explain(expected["caption"])
    assert explanation.score == pytest.approx(expected["score"])
    assert memlens(cache, "export", "--run", "blend").out == expected["submission"]

    before = built.items.dataset
    assert not built.run("theirs").out_of_fold  # That release had dealt its folds anew.
    data = api.build(pd.read_csv(cache.root / "whole.csv"), "study", runs="blend", cache=cache.root)
    assert data.videos["split"].value_counts().to_dict() == {"train": 45, "dev": 8, "test": 7}
    built = cache.open("study")
    assert built.run("blend").final_fit == "train+dev"
    assert len(built.items.features("video").ids) == 60
    assert built.run("theirs").metrics["oof"].is_complete
    now = built.items.dataset
    fold_of = dict(zip(map(tuple, now.captions), now.folds, strict=True))
    assert [fold_of[tuple(captions)] for captions in before.captions] == before.folds.tolist()


def test_format_4_opens_whole_and_a_rebuild_keeps_its_scores(tmp_path):
    cache = Cache(shutil.copytree(FORMAT_1.with_name("cache-format-4"), tmp_path / "moved"))
    expected = json.loads((cache.root / "expected.json").read_text())
    for is_rebuilt in (False, True):
        if is_rebuilt:
            assert memlens(cache, "build", "--name", "ads", "--runs", "lexicon").code == 0
        spearman = {run.name: run.metrics["oof"].spearman for run in cache.open("ads").runs}
        assert spearman == pytest.approx(expected["spearman"], abs=1e-3)
        for run, score in expected["scores"].items():
            explanation = api.load("ads", run, cache=cache.root).explain(expected["caption"])
            assert explanation.score == pytest.approx(score, abs=1e-5)
