"""Rebuilds, and what happens when things break. Nothing may be lost."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

from core.store.writer import writing
from tests import synthetic
from tests.conftest import memlens, quick_build

pytestmark = pytest.mark.slow


@pytest.fixture
def table(tmp_path, cache):
    """The source of the built data set `d`, which also has the imported run `theirs`."""
    path = synthetic.write_table(tmp_path / "d.csv")
    quick_build(cache, "d", path)
    synthetic.table()[["id", "score"]].to_csv(tmp_path / "p.csv", index=False)
    assert (
        memlens(
            cache,
            "import-run",
            tmp_path / "p.csv",
            "--dataset",
            "d",
            "--run",
            "theirs",
            "--out-of-fold",
        ).code
        == 0
    )
    return path


def board(cache):
    return memlens(cache, "runs", "--format", "json").json


def rebuild(cache, table, *options):
    return memlens(cache, "build", table, "--runs", "explainable", *options)


def test_a_change_rebuilds_only_what_depends_on_it(own_cache, tmp_path, layout, word_vectors):
    before = own_cache.open("demo").manifest.slots
    files = (path for key in before.values() for path in own_cache.root.rglob(f"entries/{key}/*"))
    stamps = {path: path.stat().st_mtime_ns for path in files}
    memlens(own_cache, "build", layout, "--name", "demo")
    assert {path: path.stat().st_mtime_ns for path in stamps} == stamps

    scores = shutil.copytree(layout, tmp_path / "copy") / "training_set/train_scores.csv"
    frame = pd.read_csv(scores)
    frame.loc[0, "scores_raw_short_term"] = 0.5
    frame.to_csv(scores, index=False)
    result = memlens(
        own_cache, "build", tmp_path / "copy", "--name", "demo", "--runs", "explainable"
    )
    after = own_cache.open("demo").manifest.slots
    changed = {slot for slot in before if before[slot] != after[slot]}
    assert changed == {"data", "register", "wording", *(s for s in before if s.endswith("/short"))}
    assert (result.code, own_cache.open("demo").unusable_runs) == (0, {})
    assert own_cache.open("demo").run("semantic").models == [str(word_vectors)]


def test_a_rebuild_keeps_imports_and_judges_them_anew(cache, table):
    synthetic.table(130, noise=0.06).to_csv(table, index=False)
    rebuild(cache, table, "--replace")
    theirs = next(row for row in board(cache) if row["run"] == "theirs")
    assert theirs["n"] == 120
    assert theirs["spearman"] < 0.999
    assert theirs["note"] == "Covers 120 of 130 videos."


def test_imports_are_never_attached_to_other_videos(cache, table):
    before = board(cache)
    assert "120 of its 120 items" in rebuild(cache, synthetic.write_table(table, seed=5)).err
    assert board(cache) == before


# Forks a build from a warm process, and kills it at a random one of its file operations.
KILLER = """
import os, signal, sys
from memlens.cli import main
import precompute.build, precompute.stages.topics, sklearn.svm, sklearn.model_selection
for line in sys.stdin:
    left = int(line)
    if not (child := os.fork()):
        def count(event, arguments):
            global left
            on_file = event in ("open", "os.rename", "os.mkdir", "os.remove")
            if on_file and sys.argv[-1] in str(arguments[0]):
                left -= 1
                if not left:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(count)
        sys.stdout = sys.stderr
        main()
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
def test_kills_at_random_moments_lose_nothing(cache, table, tmp_path):
    before, saved = board(cache), shutil.copytree(cache.root, tmp_path / "saved")
    frame = synthetic.table()
    frame.assign(
        score=frame["score"] ** 2,
        caption=frame["caption"].mask(frame.index < 9, frame["caption"] + " Wow"),
    ).to_csv(table, index=False)
    rebuild(cache, table, "--replace")
    after = board(cache)
    assert after != before
    line = [
        sys.executable,
        "-c",
        KILLER,
        "build",
        table,
        "--runs",
        "explainable",
        "--replace",
        "--cache",
        cache.root,
    ]
    seen = []
    with subprocess.Popen(
        line,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    ) as killer:
        for moment in random.Random(0).sample(range(1, 90), 12):
            shutil.rmtree(cache.root)
            shutil.copytree(saved, cache.root)
            print(moment, file=killer.stdin, flush=True)
            assert int(killer.stdout.readline()) == -signal.SIGKILL
            seen.append(board(cache))
            assert seen[-1] in (before, after)
            assert memlens(cache, "score", "clown").code == 0
            assert rebuild(cache, table, "--replace").code == 0
            assert board(cache) == after
            assert not list(cache.root.rglob("entries/.unfinished*"))
    assert before in seen


def test_two_builds_at_once(cache, table):
    with writing(cache, "d"):
        result = subprocess.run(
            [sys.executable, "-m", "memlens", "build", table, "--cache", cache.root],
            capture_output=True,
            text=True,
            check=False,
        )
        assert len(board(cache)) == 2
    assert result.returncode == 2
    assert "Another build of 'd' is running" in result.stderr


@pytest.mark.parametrize(("call", "code"), [("os.fsync", errno.ENOSPC), ("os.mkdir", errno.EROFS)])
def test_a_full_or_read_only_disk(cache, table, monkeypatch, call, code):
    def fail(*arguments):
        raise OSError(code, os.strerror(code))

    before = board(cache)
    monkeypatch.setattr(call, fail)
    result = memlens(cache, "build", table, "--runs", "bow-ridge")
    assert result.code == 2
    assert os.strerror(code) in result.err
    assert board(cache) == before
    assert not list(cache.root.rglob(".unfinished*"))


@pytest.mark.parametrize(
    "name", ["manifest.json", "entry.json", "terms.parquet", "videos.parquet", "values.npz"]
)
def test_a_truncated_file_is_named_and_repaired(cache, table, name):
    before = board(cache)
    for path in cache.root.rglob(name):
        os.truncate(path, path.stat().st_size // 2)
    result = memlens(cache, "score", "clown")
    assert result.code == 2
    assert f"{name} is damaged" in result.err
    assert rebuild(cache, table).code == 0
    assert board(cache) == before
    assert memlens(cache, "score", "clown").code == 0


def test_a_newer_format_is_left_alone(cache, table):
    manifest = cache.folder("d") / "manifest.json"
    manifest.write_text(newer := json.dumps({"format": 99, "anything": "else"}))
    for result in (memlens(cache, "runs"), rebuild(cache, table)):
        assert result.code == 2
        assert "Upgrade memlens" in result.err
    assert manifest.read_text() == newer
    assert memlens(cache, "score", "a dog", "--dataset", "starter").code == 0


def test_a_missing_model_keeps_finished_runs(cache, table, tmp_path):
    (tmp_path / "empty").mkdir()
    result = memlens(
        cache, "build", table, "--runs", "bow-ridge,semantic", "--text-model", tmp_path / "empty"
    )
    assert result.code == 2
    assert "could not be loaded" in result.err
    assert {row["run"] for row in board(cache)} == {"explainable", "theirs", "bow-ridge"}


def test_the_cache_holds_data_only(demo_cache):
    files = [path for path in (demo_cache.root / "datasets").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".parquet", ".npz"}
