"""Text stays text, and nothing leaves the machine."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests import synthetic, tiny_models
from tests.browser.conftest import download, follow, navigate, press, serving, settle, visit
from tests.conftest import ROOT, quick_build

MARKUP = "<script>window.hit=1</script> <b>b</b> $x$ **y** :red[x]"
PAGES = ["Words", "Videos", "Runs", "Topics", "Surprise", "Data", "Score"]


def test_markup_appears_as_typed(page, server, tmp_path):
    frame = synthetic.table(60)
    frame.assign(caption=MARKUP + " " + frame["caption"], action=MARKUP).to_csv(
        path := tmp_path / "markup.csv", index=False
    )
    quick_build(
        server.cache,
        "markup",
        path,
        ("explainable", "bow-ridge", "perplexity"),
        perplexity_model=tiny_models.masked(tmp_path / "bert"),
    )
    views = [
        ("words", {"term": "script"}),
        ("videos", {"video": "1"}),
        ("words", {"term": MARKUP}),
        ("videos", {"video": MARKUP}),
        ("runs", {"runs_view": "Compare two"}),
        ("topics", {}),
        ("surprise", {}),
        ("data", {"source": "Folder or file on this machine", "path": str(path)}),
        ("", {"score_view": "Compare", "pin": [MARKUP, "clown"]}),
        ("", {"caption": MARKUP}),
    ]
    visit(page, server.url("data"))
    for name, choices in views:
        follow(page, server.url(name, dataset="markup", **choices))
        expect(page.get_by_test_id("stMain")).to_contain_text(MARKUP)
        assert page.evaluate("window.hit") is None
    report = download(page, "Download report")

    follow(page, server.url("videos", dataset="markup"))
    expect(page.locator(".js-plotly-plot .point").first).to_be_attached()
    settle(page)
    page.locator(".js-plotly-plot").evaluate(
        "plot => Plotly.Fx.hover(plot, {xval: plot._fullData[0].x[0], yval: "
        "plot._fullData[0].y[0]})"
    )
    expect(page.locator(".hovertext")).to_contain_text(MARKUP)
    press(page, "Map of topics")

    page.goto("about:blank")
    page.set_content(report)
    expect(page.locator(".ml-caption")).to_have_text(MARKUP)
    assert page.evaluate("window.hit") is None


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `memlens` of a wheel, installed outside the checkout."""
    target = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, ROOT],
        check=True,
        capture_output=True,
    )
    assert (target / "core/starter/manifest.json").is_file()
    return target


@pytest.mark.parametrize("way", ["streamlit run", "streamlit run SCRIPT", "memlens serve"])
def test_private_by_default(page, cache, tmp_path, request, monkeypatch, way):
    streamlit = [Path(sys.executable).with_name("streamlit"), "run"]
    flags = ["--server.headless=true", "--server.port"]
    if way == "streamlit run":
        command, folder = [*streamlit, *flags], ROOT
    elif way == "streamlit run SCRIPT":
        command, folder = [*streamlit, ROOT / "dashboard/main.py", *flags], tmp_path
    else:
        target = request.getfixturevalue("installed")
        monkeypatch.setenv("PYTHONPATH", str(target), prepend=os.pathsep)
        command, folder = [target / "bin/memlens", "serve", "--no-browser", "--port"], tmp_path
    with serving(command, cache, folder) as server:
        visit(page, server.url())
        for name in PAGES if way == "memlens serve" else []:
            navigate(page, name)
        expect(page.locator(".ml-score")).to_be_visible()
        process = psutil.Process(server.process.pid)
        assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} == {
            "127.0.0.1"
        }
        assert not any("libtorch" in mapped.path for mapped in process.memory_maps())
