"""How fast pages rerun, and how soon the first one is ready."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from streamlit.testing.v1 import AppTest

from benchmarks.inputs import Inputs
from benchmarks.measuring import Figure
from dashboard.views.runs.page import VIEWS as RUN_VIEWS

RERUNS = 20
VIEWS: list[tuple[str, dict[str, str]]] = [
    *(
        (page, {})
        for page in ("score", "storyboard", "words", "videos", "topics", "surprise", "data")
    ),
    ("words", {"term": "woman"}),
    ("words", {"words_view": "Test a hypothesis", "words": "dog, cat", "adjust": "length"}),
    ("videos", {"search": "dog"}),
    ("videos", {"plot": "Map of topics"}),
    ("videos", {"video": "17"}),
    *(("runs", {"runs_view": view}) for view in RUN_VIEWS),
]
_TIMED = """
import time, streamlit
from dashboard.app import draw
start = time.perf_counter()
draw({page!r})
streamlit.session_state["took"] = time.perf_counter() - start
"""


def pages(inputs: Inputs) -> Iterator[Figure]:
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


def _first_page(cache: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    line = [
        sys.executable,
        "-m",
        "memlens",
        "serve",
        "--no-browser",
        f"--port={port}",
        f"--cache={cache}",
    ]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        with subprocess.Popen(line, stdout=subprocess.DEVNULL) as server:
            try:
                while time.perf_counter() < start + 30 and not _listening(port):
                    time.sleep(0.02)
                tab.goto(f"http://localhost:{port}", wait_until="commit")
                tab.wait_for_function("document.querySelector('.ml-score')", polling=25)
                return time.perf_counter() - start
            finally:
                server.kill()


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
