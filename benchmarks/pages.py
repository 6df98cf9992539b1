"""Times the dashboard's page reruns, its cold start and its response to typing."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, Playwright, sync_playwright
from streamlit.testing.v1 import AppTest

from benchmarks.inputs import BenchmarkInputs
from benchmarks.measuring import Figure
from core.store.cache import STARTER
from dashboard.views.runs.page import VIEWS as RUN_VIEWS
from memlens import load

RERUNS = 20
VIEWS: list[tuple[str, dict[str, str]]] = [
    *(
        (page, {})
        for page in (
            "score",
            "storyboard",
            "words",
            "videos",
            "paper",
            "topics",
            "surprise",
            "data",
        )
    ),
    ("words", {"term": "woman"}),
    ("words", {"words_view": "Test a hypothesis", "words": "dog, cat", "adjust": "length"}),
    ("videos", {"search": "dog"}),
    ("videos", {"plot": "Map of topics"}),
    ("videos", {"video": "17"}),
    *(("runs", {"runs_view": view}) for view in RUN_VIEWS),
]
ENDINGS = [" feeds a dog", " paints a fence", " climbs a hill", " eats soup", " runs at night"]
# Milliseconds between keys, which is 100 words a minute.
KEY_GAP = 120
# `shown` is the time from the next key to the first frame that has this caption and score.
_WATCH = """([caption, score]) => {
  const text = (selector) => document.querySelector(selector)?.textContent.trim();
  window.shown = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => text(".ml-caption") === caption && text(".ml-score") === score
      ? resolve(performance.now() - timeStamp) : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true }));
}"""
_TIMED = """
import time, streamlit
from dashboard.app import draw
start = time.perf_counter()
draw({page!r})
streamlit.session_state["took"] = time.perf_counter() - start
"""


def pages(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Times each page's slowest view on two data sets, and the cold start."""
    inputs.build_simulated(100_000)
    for cache, name, label, limit in (
        (inputs.cache.root, "memento10k", "Memento10k", 200),
        (inputs.scratch / "cache", "simulated-100000", "100,000 videos", 1000),
    ):
        os.environ["MEMLENS_CACHE"] = str(cache)
        slowest: dict[str, float] = {}
        for page, choices in VIEWS:
            slowest[page] = max(slowest.get(page, 0), _p95(page, choices | {"dataset": name}))
        for page, took in slowest.items():
            yield Figure(
                f"{page.capitalize()}, slowest view, {label}", 1000 * took, "ms", at_most=limit
            )
    starts = [_first_page(inputs.scratch / "empty") for _ in range(3)]
    yield Figure(
        "From `memlens serve` to a score on screen", float(np.median(starts)), "s", at_most=4
    )


def _p95(page: str, choices: dict[str, str]) -> float:
    app = AppTest.from_string(_TIMED.format(page=page), default_timeout=120)
    app.query_params.update(choices)
    times = [app.run().session_state["took"] for _ in range(RERUNS + 1)]
    return float(np.percentile(times[1:], 95))


def typing(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Types endings at a typist's pace, and times the last key to the new score on screen."""
    model, times = load(STARTER), []
    with sync_playwright() as playwright:
        tab = _new_tab(playwright)
        with _served(inputs.scratch / "empty") as address:
            tab.goto(f"{address}?caption=A+woman")
            box = tab.get_by_role("textbox", name="Describe what is seen")
            tab.wait_for_selector(".ml-score")
            for ending in ENDINGS * 6:
                box.fill("A woman")
                tab.wait_for_timeout(1000)
                box.press_sequentially(ending[:-1], delay=KEY_GAP)
                tab.wait_for_timeout(KEY_GAP)
                text = f"A woman{ending}"
                tab.evaluate(_WATCH, [text, f"{model.explain(text).score:.0%}"])
                tab.keyboard.press(ending[-1])
                times.append(tab.evaluate("window.shown"))
    yield Figure("From the last key to the new score, median", float(np.median(times)), "ms")
    yield Figure("the same, 95th percentile", float(np.percentile(times, 95)), "ms", at_most=300)


def _first_page(cache: Path) -> float:
    with sync_playwright() as playwright:
        tab, start = _new_tab(playwright), time.perf_counter()
        with _served(cache) as address:
            tab.goto(address, wait_until="commit")
            tab.wait_for_function("document.querySelector('.ml-score')", polling=25)
            return time.perf_counter() - start


def _new_tab(playwright: Playwright) -> Page:
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=chromium).new_page()


@contextmanager
def _served(cache: Path) -> Iterator[str]:
    """Starts the dashboard, and gives its address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--no-browser", f"--port={port}", f"--cache={cache}"]
    line, deadline = [sys.executable, "-m", "memlens", "serve", *options], time.monotonic() + 30
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as server:
        try:
            while time.monotonic() < deadline and not _listening(port):
                time.sleep(0.02)
            yield f"http://localhost:{port}"
        finally:
            server.kill()


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
