import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from precompute import fetch
from tests import synthetic
from tests.conftest import memlens

pytestmark = pytest.mark.slow

SENTENCES = "sentence_memorability_data.csv"


@pytest.fixture
def mirror(tmp_path):
    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_failed_download_says_why_and_the_next_one_builds(mirror, cache, monkeypatch):
    folder, url = mirror
    command = ["fetch", "sentences", "--mirror", url, "--format", "json"]
    assert "404" in memlens(cache, *command).err
    synthetic.table().rename(columns={"score": "acc"}).to_csv(folder / SENTENCES, index=False)
    assert "checksum is wrong" in memlens(cache, *command).err
    assert cache.names() == ["starter"]
    assert not list(cache.root.rglob(SENTENCES))

    monkeypatch.setitem(
        fetch.CHECKSUMS,
        "sentences",
        {SENTENCES: hashlib.sha256((folder / SENTENCES).read_bytes()).hexdigest()},
    )
    result = memlens(cache, *command)
    assert len(result.json) == 7
    assert result.err.index("Please cite") < result.err.index("downloading")


def test_real_trecvid_with_its_pinned_checksums(mirror, cache, shared_data):
    folder, url = mirror
    for path in fetch.CHECKSUMS["trecvid"]:
        source = next(
            file
            for file in shared_data.rglob("*.*")
            if path.endswith(file.relative_to(shared_data).as_posix().partition("/")[2])
        )
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / path)
    rows = memlens(cache, "fetch", "trecvid", "--mirror", url, "--format", "json").json
    oof = {
        row["run"]: row["spearman"]
        for row in rows
        if (row["target"], row["split"]) == ("short", "oof")
    }
    assert oof["authors-i3d"] == pytest.approx(0.274, abs=5e-4)
    assert round(oof["lexicon"], 3) >= 0.21
    assert oof["explainable"] >= 0.14
    built = cache.open("trecvid")
    assert built.items.dataset.videos.query("fold == 0")["id"][:5].tolist() == [
        "33",
        "74",
        "148",
        "160",
        "309",
    ]
    assert built.record.ceilings["short"]["oof"] == pytest.approx(0.52, abs=0.005)
    assert built.entry("features/visual").facts == {
        "label": "c3d-rn18-s1m-pool5-a",
        "dimensions": 512,
        "videos": 1088,
    }
