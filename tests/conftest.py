import contextlib
import gc
import io
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings
from threadpoolctl import threadpool_limits

from core.neural.checkpoint import Checkpoint
from core.planning.requests import BuildRequest
from core.store.cache import Cache
from memlens.cli import main
from memlens.garbage import collect_rarely
from precompute.build import build
from precompute.catalogue import DEFAULTS
from tests import synthetic
from tests.looking import vector_by_colour

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")
# Test processes run side by side, and their threads would fight over the cores.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)
collect_rarely()
DEFAULT_RUNS = tuple(run.name for run in DEFAULTS)
ROOT = Path(__file__).parent.parent
MAIN_MODULE = sys.modules["__main__"]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def memlens(cache, *arguments):
    """Runs the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    line = ["memlens", *map(str, arguments), "--cache", str(cache.root)]
    with (
        mock.patch.object(sys, "argv", line),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Result(stop.value.code, out.getvalue(), err.getvalue())


def quick_build(cache, name, path, runs=("explainable",), **options):
    build(cache, BuildRequest.parse(name, {"data": path, "runs": runs} | options))
    return cache.open(name)


@pytest.fixture(autouse=True)
def main_module_restored():
    """AppTest leaves its page as `__main__`, which any process that is spawned later would run."""
    yield
    sys.modules["__main__"] = MAIN_MODULE


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """A temporary folder that all the processes of this test run have in common."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def layout(shared_folder):
    folder = shared_folder / "layout"
    with FileLock(shared_folder / "layout.lock"):
        if not folder.exists():
            folder.mkdir()
            synthetic.write_mediaeval(folder)
    return folder


@pytest.fixture(scope="session")
def word_vectors(shared_folder):
    path = shared_folder / "vectors.txt"
    with FileLock(shared_folder / "vectors.lock"):
        return path if path.exists() else synthetic.write_word_vectors(path)


@pytest.fixture(scope="session")
def demo_cache(shared_folder, layout, word_vectors):
    """Read-only, and built once for all processes. A test that changes it takes `own_cache`."""
    cache = Cache(shared_folder / "demo")
    with FileLock(shared_folder / "cache.lock"):
        if not (shared_folder / "cache is built").exists():
            quick_build(cache, "demo", layout, DEFAULT_RUNS)
            encoder = {"target": "short", "text_model": (str(word_vectors),)}
            quick_build(cache, "demo", layout, ("semantic",), **encoder)
            (shared_folder / "cache is built").touch()
    return cache


@pytest.fixture(scope="session")
def demo(demo_cache):
    return demo_cache.open("demo")


@pytest.fixture
def own_cache(demo_cache, cache):
    shutil.copytree(demo_cache.root, cache.root)
    return cache


@pytest.fixture(scope="session")
def shared_data():
    if not (folder := ROOT.parent / "shared" / "data").is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return folder


@pytest.fixture
def looks(monkeypatch):
    """The pictures that a model looked at. A caption and a vector follow from the pixels."""
    from core.neural import picture_models

    seen, script = [], synthetic.table(400, seed=3)["caption"].tolist()

    def caption(checkpoint, picture):
        seen.append(picture)
        return script[int(np.asarray(picture).sum()) % len(script)]

    def vectors(checkpoint, pictures):
        seen.extend(pictures)
        return np.array(list(map(vector_by_colour, pictures)))

    monkeypatch.setattr("core.storyboard.keyframe_cache.find_checkpoint", Checkpoint)
    monkeypatch.setattr(picture_models, "caption", caption)
    monkeypatch.setattr(picture_models, "vectors", vectors)
    return seen


def pytest_collection_finish():
    """The imported libraries stay to the end, so the garbage collector need not walk them again."""
    gc.freeze()
