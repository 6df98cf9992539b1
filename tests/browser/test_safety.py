"""Text stays text, and nothing leaves the machine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests import synthetic, tiny_models
from tests.browser.conftest import (
    PATIENCE,
    SERVE,
    download,
    follow,
    navigate,
    open_list,
    press,
    serving,
    settle,
    upload,
    visit,
)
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


def test_the_repository_needs_no_link():
    configs = [folder / ".streamlit/config.toml" for folder in (ROOT, ROOT / "dashboard")]
    assert not any(config.is_symlink() for config in configs)
    assert configs[0].read_text() == configs[1].read_text()


def test_a_server_with_no_address_stops(page, cache, tmp_path):
    """The app is told that it has none, so that the test itself listens on loopback only."""
    script = "import streamlit\nstreamlit.get_option = lambda name: None\n"
    (tmp_path / "streamlit_app.py").write_text(script + (ROOT / "streamlit_app.py").read_text())
    shutil.copytree(ROOT / ".streamlit", tmp_path / ".streamlit")
    command = [sys.executable, "-m", "streamlit", "run", "--server.headless=true", "--server.port"]
    with serving(command, cache, tmp_path) as server:
        page.goto(server.url())
        expect(page.get_by_text("started without an address")).to_be_visible()
        server.process.wait(PATIENCE / 1000)


def test_a_shared_dashboard_reads_no_path_and_removes_nothing(page, own_cache, tmp_path):
    secret = synthetic.write_table(tmp_path / "demo.csv", 40, seed=5)
    before = own_cache.open("demo").manifest
    with serving([*SERVE[:-1], "--address", "127.0.0.1", "--port"], own_cache, tmp_path) as server:
        source = "Folder or file on this machine"
        visit(page, server.url("data", dataset="demo", source=source, path=secret))
        main = page.get_by_test_id("stMain")
        expect(main).to_contain_text("Others can reach this dashboard")
        expect(main).not_to_contain_text(synthetic.table(40, seed=5)["caption"][0])
        expect(page.get_by_role("combobox", name="Remove")).to_have_count(0)
        page.get_by_text("More runs for this data set").click()
        open_list(page, "Runs to add").fill("lexicon (built already)")
        page.get_by_role("option", name="lexicon (built already)").first.click()
        page.keyboard.press("Escape")
        press(page, "Add runs")
        expect(main).to_contain_text("demo already has lexicon")
        upload(page, secret)
        expect(main).to_contain_text("There is a data set “demo” already")
        expect(page.get_by_role("button", name="Replace")).to_have_count(0)
    assert own_cache.open("demo").manifest == before
