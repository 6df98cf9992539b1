import os
import re
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from core.store.cache import Cache

# Generous, since a busy machine only makes a page late. A wait ends as soon as it is met.
PATIENCE = int(os.environ.get("MEMLENS_TEST_PATIENCE", "150")) * 1000
expect.set_options(timeout=PATIENCE)
# Notes each message on Streamlit's socket, and whether the last one was the page's own.
COUNT_MESSAGES = """
window.messages = 0;
window.awaitsReply = false;
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", () => { messages++; awaitsReply = false; });
  }
  send(data) { messages++; awaitsReply = true; super.send(data); }
};
"""
# It counts the page's own ticks, which a busy machine slows as much as it slows the page.
TICK_MS = 30
SETTLED = """call => {
  const isIdle = !awaitsReply && document.querySelector("[data-test-script-state=notRunning] h2");
  const now = `${call} ${messages}`;
  window.quietTicks = isIdle && window.lastSeen === now ? quietTicks + 1 : 0;
  window.lastSeen = now;
  if (quietTicks < 5) return false;
  const shown = document.querySelectorAll("[data-testid=stException]");
  return { exceptions: [...shown].map((one) => one.innerText) };
}"""
SERVE = [sys.executable, "-m", "memlens", "serve", "--no-browser", "--port"]
# The headless shell draws the same pages, without the cost of a browser's own windows.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
# A server on an earlier one's port finds Streamlit's scripts in the browser's cache.
_vacated_ports = []


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    cache: Cache

    def url(self, page="", /, **choices):
        return f"http://localhost:{self.port}/{page}?{urlencode(choices, doseq=True)}"


@contextmanager
def serving(command, cache, folder):
    """`command` ends with the flag that takes the port."""
    port = _vacated_ports.pop() if _vacated_ports else _free_port()
    # A killed server leaves its uploads behind, so they go where pytest will remove them.
    environment = os.environ | {"MEMLENS_CACHE": str(cache.root), "TMPDIR": str(folder)}
    with subprocess.Popen([*map(str, command), str(port)], cwd=folder, env=environment) as process:
        try:
            for _ in range(PATIENCE // 100):
                with socket.socket() as client:
                    if process.poll() is not None or not client.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            assert process.poll() is None
            yield Server(port, process, cache)
        finally:
            process.kill()
    _vacated_ports.append(port)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="package")
def server(demo_cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with serving(
        SERVE, Cache(shutil.copytree(demo_cache.root, folder / "cache")), folder
    ) as running:
        yield running


@pytest.fixture(scope="package")
def context():
    """Shared, so that Streamlit's scripts are loaded once. Each tab is a new session."""
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not chromium:
        pytest.skip("chromium is not on PATH")
    flags = [
        "--disable-gpu",
        "--process-per-site",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        shared = browser.new_context(
            viewport={"width": 1280, "height": 900},
            reduced_motion="reduce",
            permissions=["clipboard-read", "clipboard-write"],
        )
        shared.set_default_timeout(PATIENCE)
        shared.add_init_script(COUNT_MESSAGES)
        # This tab keeps the renderer of localhost alive, with the scripts that it has compiled.
        keeper = shared.new_page()
        keeper.route("**", lambda route: route.fulfill(body=""))
        keeper.goto("http://localhost/")
        yield shared


@pytest.fixture
def page(context):
    """Every test also checks that the page raised nothing and asked for no other host."""
    tab, hosts = context.new_page(), set()
    tab.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield tab
    problems = tab.get_by_test_id("stException").all_inner_texts()
    for opened in context.pages[1:]:
        opened.close()
    assert problems == []
    assert hosts <= {"localhost", None}


def settle(page):
    """Waits until the script has run, and the page and the server have stopped talking."""
    assert page.wait_for_function(SETTLED, polling=TICK_MS, arg=uuid.uuid4().hex).json_value() == {
        "exceptions": []
    }


@contextmanager
def slowed(page):
    """Chromium throttles by spinning a core, so this ends once the page has sent its input."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    yield
    settle(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": 1})


def visit(page, url):
    page.bring_to_front()  # Chromium draws a tab behind another only once a second.
    page.goto(url)
    settle(page)


def follow(page, url):
    """As a link inside the dashboard does, which is much quicker than loading it again."""
    step = "url => { history.pushState({}, '', url); dispatchEvent(new PopStateEvent('popstate')) }"
    page.evaluate(step, url)
    settle(page)


def enter(page, label, text):
    box = page.get_by_role("textbox", name=label).first
    box.fill(text)
    box.press("Enter")
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("radio", name=name)).first.click()
    settle(page)


def open_list(page, label):
    """A list closes when the page scrolls, as it would under the click."""
    box = page.get_by_role("combobox", name=re.compile(f"{label}$"))
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(150)
    box.click()
    return box


def choose(page, label, option):
    open_list(page, f"^{label}")
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def navigate(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).first.click()
    settle(page)


def upload(page, path):
    page.locator("input[type=file]").first.set_input_files(path)
    settle(page)


def report_text(page):
    """The text of the page's report, whose words each stand in an element of their own."""
    return re.sub(r"<[^>]*>", "", download(page, "Download report"))


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value.path().read_text("utf-8-sig")


@pytest.fixture
def no_machine_captions(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMLENS_CAPTION_MODEL", str(tmp_path / "no such model"))


def captions(page):
    return [box.input_value() for box in page.get_by_role("textbox", name="Caption of").all()]


def caption_box(page, shot):
    """`shot` counts through all the films."""
    return page.get_by_role("textbox", name="Caption of shot").nth(shot - 1)
