"""Downloads that a page starts, which arrive, fail or hang, and an install with no torch."""

import hashlib
import json
import os
import re
import select
import shutil
import site
import sysconfig
import threading
import venv
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from playwright.sync_api import expect

from core.data.public import PUBLIC
from core.errors import EXTRA_MODULES
from core.paper.needs import Study
from core.paper.review import read_shipped
from core.store.cache import Cache
from tests import clips, synthetic, tiny_models
from tests.browser.conftest import (
    PATIENCE,
    SERVE,
    caption_box,
    follow,
    navigate,
    open_list,
    press,
    serving,
    settle,
    upload,
    visit,
)
from tests.browser.stand_ins import listening
from tests.conftest import ROOT, memlens, quick_build
from tests.test_hub import Handler, publish
from tests.test_layouts import write_picsom

SENTENCES, TRECVID = PUBLIC["sentences"].path, PUBLIC["trecvid"]
WEIGHTS = "model.safetensors"
INSTALL = "needs the 'neural' extra. In the memlens checkout, run: pip install \".[neural]\""


class Unreliable(Handler):
    """Leaves the answer for the file that `dropping` names to the server's `fault`."""

    def answer(self, status, body, drops=False):
        if drops and self.command == "GET":
            self.server.fault(self, body)
        else:
            super().answer(status, body)


def refuse(handler, body):
    handler.send_error(403)


def break_off(handler, body):
    Handler.answer(handler, 200, body, drops=True)
    handler.wfile.write(body[: len(body) // 2])


class Hang:
    """Sends a byte now and then, so that no timeout can do the work of Cancel."""

    def __init__(self):
        self.has_begun, self.client_left = threading.Event(), threading.Event()

    def __call__(self, handler, body):
        break_off(handler, body)
        self.has_begun.set()
        with suppress(OSError):
            for byte in body[len(body) // 2 :]:
                if select.select([handler.connection], [], [], 0.2)[0]:
                    break  # All that a client can say now is that it has closed.
                handler.wfile.write(bytes([byte]))
        self.client_left.set()


def happens(event):
    return event.wait(PATIENCE / 1000)


@contextmanager
def breaking(remote, file, fault):
    with mock.patch.multiple(remote, dropping=file, fault=fault):
        yield fault


@contextmanager
def remote_copy(folder):
    with listening(Unreliable) as remote:
        remote.requests, remote.dropping, remote.fault, remote.is_gated = [], None, None, False
        publish(remote, folder)
        yield remote


@contextmanager
def serving_with(command, folder, **environment):
    """The variables reach this server and its jobs, and nothing else."""
    with ExitStack() as stack:
        with mock.patch.dict(os.environ, environment):
            server = stack.enter_context(serving(command, Cache(folder / "cache"), folder))
        yield server


def write_public_data(folder):
    """Returns their checksums. A copy of TRECVid is known by the spread of its training scores."""
    record = read_shipped(Cache(folder / "no cache")).records[Study.TRECVID]
    train, quantiles = record.splits["train"], record.human_quantiles["short"]
    videos = synthetic.videos(train * 3 // 2, captions=1)
    places = videos["score"][:train].rank(method="first").astype(int) - 1
    videos.loc[: train - 1, "score"] = np.take(quantiles, places * len(quantiles) // train)
    synthetic.write_mediaeval(folder / TRECVID.path, videos)
    for _, path in TRECVID.features:
        (features := folder / path).parent.parent.mkdir(parents=True)
        write_picsom(features.parent.parent).rename(features)
    trecvid = [file for file in folder.rglob("*") if file.is_file()]
    synthetic.table(60).rename(columns={"score": "acc"}).to_csv(folder / SENTENCES, index=False)
    return {
        name: {
            file.relative_to(folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in files
        }
        for name, files in {"trecvid": trecvid, "sentences": [folder / SENTENCES]}.items()
    }


def install_without_neural(folder, checksums):
    """Returns a Python that has this one's packages but for the extra, and these checksums."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    left_out = {*EXTRA_MODULES["neural"], "huggingface_hub"}
    for package in Path(site.getsitepackages()[0]).iterdir():
        if package.name.partition("-")[0] not in left_out:
            (packages / package.name).symlink_to(package)
    shutil.copytree(ROOT / "precompute", packages / "precompute")
    (packages / "precompute/checksums.json").write_text(json.dumps(checksums))
    return folder / "bin/python"


@pytest.fixture(scope="module")
def base_install(context, tmp_path_factory):
    """A dashboard without the neural extra, and the mirror that it fetches from."""
    folder = tmp_path_factory.mktemp("base")
    python = install_without_neural(folder / "venv", write_public_data(folder / "public"))
    with remote_copy(folder / "public") as mirror:
        url = f"{mirror.url}/resolve/main"
        with serving_with([python, *SERVE[1:]], folder, MEMLENS_MIRROR=url) as server:
            yield server, mirror


@pytest.fixture(scope="module")
def full_install(context, tmp_path_factory):
    """A dashboard with no model on disk, and a hub that has one small model under every name."""
    folder = tmp_path_factory.mktemp("full")
    with remote_copy(model := tiny_models.masked(folder / "bert")) as hub:
        hub.model, home = model, str(folder / "hub")
        places = {"HF_ENDPOINT": hub.url, "HF_HOME": home, "HF_HUB_CACHE": home}
        with serving_with(SERVE, folder, HF_HUB_OFFLINE="0", **places) as server:
            yield server, hub


def click(page, name):
    """Unlike `press`, it does not wait for the page to rest."""
    page.get_by_role("button", name=name, exact=True).click()


def test_a_fetch_fails_then_hangs_and_is_cancelled_then_arrives(page, base_install):
    server, mirror = base_install
    downloads = server.cache.root / "downloads/sentences"
    visit(page, server.url("data", source="Public data"))
    with breaking(mirror, SENTENCES, break_off):
        click(page, "Fetch sentences")
        failure = page.get_by_text("Fetching sentences did not work")
        expect(failure).to_contain_text(re.compile(f"{SENTENCES} failed: .* fetch again"))
    assert list(downloads.iterdir()) == []

    with breaking(mirror, SENTENCES, Hang()) as hang:
        click(page, "Fetch sentences")
        assert happens(hang.has_begun)
        expect(page.get_by_text(f"Fetching sentences: downloading {SENTENCES}")).to_be_visible()
        expect(failure).to_have_count(0)
        navigate(page, "Words")
        press(page, "Fetching sentences: under way")
        click(page, "Cancel")
        expect(page.get_by_text("Fetching sentences was cancelled")).to_be_visible()
        assert happens(hang.client_left)
    assert not (downloads / SENTENCES).exists()
    assert "sentences" not in server.cache.names()

    press(page, "Public data")
    click(page, "Fetch sentences")
    expect(page).to_have_url(re.compile("/runs.*dataset=sentences"))
    expect(page.get_by_role("link", name="lexicon", exact=True)).to_be_visible()
    assert (downloads / SENTENCES).read_bytes() == mirror.files[SENTENCES]
    assert [path for path in downloads.rglob("*") if path.is_file()] == [downloads / SENTENCES]


def test_a_finding_is_worked_out_after_its_fetch_has_failed_and_hung(page, base_install):
    server, mirror = base_install
    _, features = TRECVID.features[0]
    button = page.get_by_role("button", name="Work it out here")
    visit(page, server.url("paper", finding="woman"))
    expect(page.get_by_text("It needs your own copy of Memento10k")).to_be_visible()
    expect(page.get_by_text("fetches TRECVid from GitHub, and builds")).to_have_count(2)
    with breaking(mirror, features, break_off):
        button.last.click()
        failure = page.get_by_text("did not work")
        expect(failure).to_contain_text("fetch again")
    with breaking(mirror, features, Hang()) as hang:
        button.last.click()
        assert happens(hang.has_begun)
        click(page, "Cancel")
        expect(page.get_by_text("was cancelled")).to_be_visible()
        assert happens(hang.client_left)
    assert "trecvid" not in server.cache.names()

    button.last.click()
    # The fetch's own runs answer the first of the two, and the second needs one more.
    expect(page.get_by_text("Worked out from your runs of trecvid")).to_have_count(2)
    expect(button).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    press(page, "Back to all findings")
    expect(page.get_by_role("row", name="top word").get_by_text("yours")).to_have_count(2)


def test_without_the_neural_extra_each_page_says_what_to_install(page, base_install, tmp_path):
    server, _ = base_install
    quick_build(server.cache, "own", synthetic.write_table(tmp_path / "own.csv", 40))
    visit(page, server.url("surprise", dataset="starter", caption="A frog on a spoon"))
    expect(page.get_by_text(f"Your own caption {INSTALL}")).to_be_visible()
    expect(page.get_by_role("button", name="Measure its surprise")).to_have_count(0)

    follow(page, server.url("paper", finding="perplexity"))
    expect(page.get_by_text(f"To work this out yourself: it {INSTALL}")).to_be_visible()
    expect(page.get_by_role("button", name="Work it out here")).to_have_count(0)

    follow(page, server.url("storyboard", dataset="starter"))
    upload(page, clip := clips.write_joined(tmp_path / "ad.mp4", 1, 1))
    expect(page.get_by_text(f"Reading pictures {INSTALL}")).to_be_visible()
    expect(caption_box(page, 2)).to_be_enabled()
    expect(page.get_by_role("progressbar")).to_have_count(0)

    (folder := tmp_path / "clips").mkdir()
    table = synthetic.table(40).assign(file=lambda rows: rows["id"] + ".mp4")
    table[["file", "score"]].to_csv(folder / "scores.csv", index=False)
    for name in table["file"]:
        shutil.copyfile(clip, folder / name)
    local = {"source": "Folder or file on this machine", "path": folder}
    follow(page, server.url("data", dataset="own", **local))
    expect(page.get_by_text(f"Building from clips or pictures {INSTALL}")).to_be_visible()
    expect(page.get_by_role("button", name="Build", exact=True)).to_have_count(0)
    page.get_by_text("More runs for this data set").click()
    expect(page.get_by_text(f"Any further run {INSTALL}")).to_be_visible()
    open_list(page, "Runs to add").fill("perplexity")
    expect(page.get_by_text("No results")).to_be_visible()


def test_refused_weights_arrive_on_the_next_press(page, full_install, cache):
    server, hub = full_install
    text = "a clown by the river"
    visit(page, server.url("surprise", dataset="starter", caption=text))
    with breaking(hub, WEIGHTS, refuse):
        click(page, "Measure its surprise")
        failure = page.get_by_text("could not be loaded from the hub")
        expect(failure).to_contain_text("try again")
    click(page, "Measure its surprise")
    (local,) = memlens(cache, "perplexity", text, "--model", hub.model, "--format", "json").json
    words = page.locator(".ml-caption .ml-word")
    expect(words).to_have_text(text.split())
    shown = [word.get_attribute("data-value") for word in words.all()]
    assert shown == [f"{word['surprise']:.1f}" for word in local["words"]]
    expect(failure).to_have_count(0)


def test_a_board_outlasts_a_picture_model_that_fails_and_then_hangs(page, full_install, tmp_path):
    server, hub = full_install
    visit(page, server.url("storyboard", dataset="starter"))
    with breaking(hub, WEIGHTS, refuse):
        upload(page, clips.write_joined(tmp_path / "ad.mp4", 1))
        failure = page.get_by_text("could not be loaded from the hub")
        expect(failure).to_be_visible()
        expect(caption_box(page, 1)).to_be_enabled()
    with breaking(hub, WEIGHTS, Hang()) as hang:
        press(page, "Try again")
        assert happens(hang.has_begun)
        expect(page.get_by_text("Loading the picture model")).to_be_visible()
        expect(failure).to_have_count(0)
        click(page, "Stop waiting")
        expect(caption_box(page, 1)).to_be_enabled()
        expect(page.get_by_role("progressbar")).to_have_count(0)


def test_a_run_whose_model_hangs_is_cancelled(page, full_install, tmp_path):
    server, hub = full_install
    quick_build(server.cache, "own", synthetic.write_table(tmp_path / "own.csv", 40))
    visit(page, server.url("data", dataset="own"))
    page.get_by_text("More runs for this data set").click()
    open_list(page, "Runs to add").fill("perplexity")
    page.get_by_role("option", name=re.compile("^perplexity")).first.click()
    page.keyboard.press("Escape")
    settle(page)
    with breaking(hub, WEIGHTS, Hang()) as hang:
        click(page, "Add runs")
        assert happens(hang.has_begun)
        click(page, "Cancel")
        expect(page.get_by_text("Adding runs to own was cancelled")).to_be_visible()
        assert happens(hang.client_left)
    expect(page.get_by_role("button", name="Add runs")).to_be_visible()
    assert server.cache.open("own").run_names == ["explainable"]
