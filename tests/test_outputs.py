"""Which cache is used, what it may keep, and which files a command may write."""

import os
import time

import pytest

import memlens as api
from core.files import DAY_SECONDS, unfinished_beside
from core.store.cache import Cache
from tests import synthetic
from tests.conftest import memlens, quick_build

COMMANDS = {"out.csv": ["export", "--folds"], "out.html": ["report", "A dog"]}


def aged(path, days):
    os.utime(path, (time.time() - days * DAY_SECONDS,) * 2)
    return path


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_a_file_is_replaced_only_when_asked(demo_cache, tmp_path, name, command):
    (out := tmp_path / name).write_text("mine")
    result = memlens(demo_cache, *command, "--out", out)
    assert (result.code, "overwrite it with --replace" in result.err) == (2, True)
    assert out.read_text() == "mine"
    assert memlens(demo_cache, *command, "--out", out, "--replace").code == 0
    assert out.read_text() != "mine"


@pytest.mark.parametrize("command", COMMANDS.values())
@pytest.mark.parametrize("name", ["budget.xlsx", "rows.JSON", "ad.mp4"])
def test_a_suffix_of_another_format_is_refused(demo_cache, tmp_path, command, name):
    result = memlens(demo_cache, *command, "--out", tmp_path / name, "--replace")
    assert "names another format" in result.err
    assert list(tmp_path.iterdir()) == []


def test_a_storyboard_replaces_its_report_only_when_asked(cache, tmp_path):
    board = api.load(cache=cache.root).storyboard(["A dog runs."])
    board.report(tmp_path / "plan.html", "First")
    with pytest.raises(api.UserError, match="exists already"):
        board.report(tmp_path / "plan.html", "Second")
    board.report(tmp_path / "plan.html", "Third", replace=True)
    assert "Third" in (tmp_path / "plan.html").read_text()


def test_the_nearest_cache_in_use_is_found(cache, tmp_path, monkeypatch):
    monkeypatch.delenv("MEMLENS_CACHE", raising=False)
    (tmp_path / "notes/cache/datasets/of another program").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "notes")
    assert Cache.locate().root == tmp_path / "notes/cache"
    quick_build(cache, "ads", synthetic.write_table(tmp_path / "ads.csv", 40))
    assert api.load().explain("A clown").model.dataset == "ads"


def test_a_build_sweeps_out_expired_uploads_and_abandoned_drafts(cache, tmp_path):
    def draft(folder, days):
        (path := unfinished_beside(cache.root / folder / "file")).touch()
        return aged(path, days)

    def upload(key, days):
        (folder := cache.root / "uploads" / key / "table").mkdir(parents=True)
        return aged(folder, days)

    old = [draft("texts/vectors-a", 2), draft("boards/b", 2), upload("old", 31)]
    live = [draft("texts/vectors-a", 0), upload("recent", 29)]
    quick_build(cache, "ads", synthetic.write_table(tmp_path / "ads.csv", 40))
    assert [path for path in old + live if path.exists()] == live
