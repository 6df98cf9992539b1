"""Views that reach for a model or a remote file, against servers on this machine."""

from functools import partial
from http.server import SimpleHTTPRequestHandler

import av
import numpy as np
from playwright.sync_api import expect

import memlens as api
from tests import synthetic
from tests.browser.conftest import SERVE, choose, enter, press, serving, visit
from tests.browser.stand_ins import Refusing, stand_in
from tests.conftest import quick_build


def test_the_black_box_scores_and_gives_a_second_opinion(page, server):
    text = "A clown jumps by the fog"
    score = api.load("demo", "semantic", cache=server.cache.root).explain(text).score
    visit(page, server.url(dataset="demo", caption=text))
    page.get_by_text("Does the black box agree?").click()
    expect(page.locator(".ml-card .ml-score")).to_have_text(f"{score:.0%}")
    press(page, "Change")
    choose(page, "Model", "the black box")
    expect(page.locator(".ml-score")).to_have_text(f"{score:.0%}")
    expect(page.get_by_text("A black box has no evidence for a word")).to_be_visible()


def test_a_refused_model_gets_a_message(page, cache, tmp_path, monkeypatch):
    with stand_in(Refusing) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        for name in ("HF_HOME", "HF_HUB_CACHE"):
            monkeypatch.setenv(name, str(tmp_path / "hub"))
        with serving(SERVE, cache, tmp_path) as server:
            visit(page, server.url("surprise"))
            enter(page, "Describe what is seen", "A frog on a spoon")
            press(page, "Measure its surprise")
            expect(page.get_by_text("could not be loaded")).to_be_visible()
            expect(page.get_by_text("between surprise and human scores")).to_be_visible()


def test_a_remote_video_is_contacted_only_on_a_press(page, server, tmp_path):
    with av.open(tmp_path / "clip.webm", "w") as clip:
        stream = clip.add_stream("libvpx", 5, width=48, height=48)
        for shade in (0, 90, 200):
            frame = av.VideoFrame.from_ndarray(np.full((48, 48, 3), shade, np.uint8))
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())
    (tmp_path / "thumbnails").mkdir()
    frame.to_image().save(tmp_path / "thumbnails/1.jpg")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with stand_in(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as url:
        table = synthetic.table(40).assign(url=f"{url}/clip.webm", file="absent.mp4")
        table.to_csv(tmp_path / "remote.csv", index=False)
        quick_build(server.cache, "remote", tmp_path / "remote.csv")
        visit(page, server.url("videos", dataset="remote", search="1"))
        expect(page.locator(".ml-gallery img")).to_have_js_property("naturalWidth", 48)
        page.locator(".ml-gallery a").click()
        expect(page.get_by_text("Playing contacts localhost")).to_be_visible()
        assert f"{url}/clip.webm" not in asked
        press(page, "Play from the web")
        expect(page.locator("video")).to_have_js_property("videoWidth", 48)
