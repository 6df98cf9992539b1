"""A seeded random walk through the dashboard: whatever led to an address, it shows one page.

`MEMLENS_WALK_STEPS` and `MEMLENS_WALK_SEED` make it longer, or different.
"""

import os
import random
import re
import shutil
from contextlib import suppress
from urllib.parse import unquote_plus, urlsplit

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from core.boards.folder import BoardFolder
from core.boards.saved_board import SavedBoard, SavedShot, new_key
from core.store.cache import Cache
from tests import synthetic
from tests.browser.conftest import PATIENCE, SERVE, navigate, serving, settle, visit
from tests.conftest import quick_build

STEPS = int(os.environ.get("MEMLENS_WALK_STEPS", "14"))
SEED = int(os.environ.get("MEMLENS_WALK_SEED", "1"))
PAGES = ["Score", "Storyboard", "Words", "Videos", "Runs", "Paper", "Topics", "Surprise", "Data"]
# What the walk types is marked, so that it can be found in an address.
MARK = re.compile(r"zq\d+x")
# Charts are left out, since they finish drawing later. So is the note on the last edit, which is
# about the text before it.
TEXT_ON_PAGE = """() => {
  const main = document.querySelector("[data-testid=stMain]"), parts = [];
  const leftOut = "style, [data-testid=stPlotlyChart], [data-testid=InputInstructions]";
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const node = walker.currentNode, element = node.data === undefined ? node : node.parentElement;
    if (!element.checkVisibility() || element.closest(leftOut)) continue;
    if (node.matches?.("input[type=text], input[role=combobox], textarea")) parts.push(node.value);
    else if (node.matches?.("[aria-checked=true]")) parts.push("(chosen)");
    else if (node.data && !element.matches("textarea")) parts.push(node.data.trim());
  }
  return parts.filter((part) => part && !part.startsWith("Your edit"));
}"""
IS_LOADING = "document.querySelector('[data-testid=stSkeleton]') !== null"
# Nothing in the cache justifies any of these.
FALSE_ALARMS = re.compile(r"has no run yet|is damaged|There is no .* here|no video '")
MAIN = "[data-testid=stMain]"


@pytest.fixture(scope="module")
def walked(demo_cache, tmp_path_factory):
    """The starter, a public data set, an own one on another scale, and a board."""
    folder = tmp_path_factory.mktemp("walk")
    cache, own = Cache(folder / "cache"), synthetic.table(90, seed=5)
    own = own.assign(score=(40_000 * own["score"]).round(), brand=["a", "b", "c"] * 30)
    own.assign(year=range(1930, 2020)).to_csv(folder / "ads.csv", index=False)
    quick_build(cache, "ads", folder / "ads.csv", ("lexicon", "explainable"))
    shutil.copytree(demo_cache.folder("demo"), cache.folder("trecvid"), copy_function=shutil.copy)
    board = SavedBoard("Spring", [SavedShot(text=f"A {one} waits.", film="a") for one in "ox"])
    board.scored_by = {"dataset": "ads", "target": "score", "model": "explainable"}
    with BoardFolder(cache.root, new_key()).changing(board):
        pass
    with serving(SERVE, cache, folder) as running:
        yield running


def text_on(page):
    page.wait_for_function(f"!({IS_LOADING})")
    return page.evaluate(TEXT_ON_PAGE)


class Walker:
    """Each step returns what it did, or nothing if the page has no such control."""

    def __init__(self, page, seed):
        self.page, self.random, self.typed = page, random.Random(seed), 0

    def step(self):
        steps = [self.menu, self.link, self.switch, self.choose, self.type, self.press]
        steps += [self.change_model, self.back, self.reload]
        while True:
            if done := self.random.choices(steps, [4, 5, 3, 4, 3, 1, 1, 2, 1])[0]():
                settle(self.page)
                return done

    def is_on_data(self):
        """Its forms hold uploads and unsent choices, which are no part of an address."""
        return urlsplit(self.page.url).path == "/data"

    def any_of(self, selector, **filters):
        found = self.page.locator(selector).filter(visible=True, **filters)
        return found.nth(self.random.randrange(found.count())) if found.count() else None

    def click(self, selector, **filters):
        if target := self.any_of(selector, **filters):
            text = target.text_content()
            # A person sees what they click, and a popover opens beside its button.
            target.evaluate("element => element.scrollIntoView({ block: 'center' })")
            target.dispatch_event("click")
            return f"click {text!r}"
        return None

    def menu(self):
        name = self.random.choice(PAGES)
        navigate(self.page, name)
        return f"menu {name}"

    def link(self):
        return self.click(f"{MAIN} :is(a[data-go], .ml-word[data-go])")

    def switch(self):
        return self.click(f"{MAIN} [role=radio][aria-checked=false]")

    def press(self):
        harmless = re.compile("Another example|Pin to compare|Unpin|Use the starter|^[2-4]$")
        return self.click(f"{MAIN} button", has_text=harmless)

    def choose(self, within=MAIN):
        only = "[aria-label$='Data set']" if self.is_on_data() else ""
        box = self.any_of(f"{within} [role=combobox]{only}")
        if not box:
            return None
        options = self.page.get_by_role("listbox")
        for _ in range(3):  # A list closes when the page scrolls, as it may under the first click.
            if not options.is_visible():
                box.click()
                settle(self.page)
        options.wait_for()
        option = self.any_of("[role=option]")
        text = option and option.text_content()
        if option:
            option.click()
        settle(self.page)
        self.page.keyboard.press("Escape")
        return f"choose {text!r}"

    def change_model(self):
        if not self.click(f"{MAIN} button", has_text="Change"):
            return None
        self.page.get_by_test_id("stPopoverBody").get_by_role("combobox").first.wait_for()
        done = self.choose("[data-testid=stPopoverBody]")
        self.page.locator("h2").click()
        return done

    def type(self):
        box = self.any_of(f"{MAIN} [data-testid=stTextInput] input")
        if not box or self.is_on_data():
            return None
        self.typed += 1
        text = f"{self.random.choice(synthetic.THINGS)}, zq{self.typed}x"
        label = box.get_attribute("aria-label")
        box.fill(text)
        self.page.keyboard.press("Enter")
        return f"type {text!r} in {label!r}"

    def back(self):
        if self.page.evaluate("navigation.canGoBack"):
            self.page.go_back()
            return "back"
        return None

    def reload(self):
        self.page.reload()
        return "reload"


def check_against_a_fresh_tab(page, fresh, done):
    address, shown = page.url, text_on(page)
    history = f"at {address} after {done[-8:]}"
    assert not FALSE_ALARMS.search(" ".join(shown)), history
    assert set(MARK.findall(unquote_plus(address))) <= set(MARK.findall(" ".join(shown))), history
    visit(fresh, address)
    # The browser may still be drawing after the server has finished.
    with suppress(PlaywrightTimeout):
        is_same = f"shown => JSON.stringify(({TEXT_ON_PAGE})()) === JSON.stringify(shown)"
        fresh.wait_for_function(is_same, arg=shown, timeout=PATIENCE / 10)
    assert text_on(fresh) == text_on(page), history
    assert urlsplit(fresh.url).path == urlsplit(address).path, history
    page.bring_to_front()


@pytest.fixture
def fresh(page):
    """A tab that forgets everything at each load."""
    tab = page.context.new_page()
    tab.add_init_script("sessionStorage.clear()")
    return tab


def test_any_walk_leaves_an_address_that_shows_the_same(page, fresh, walked):
    visit(page, walked.url())
    walker, done = Walker(page, SEED), []
    for number in range(STEPS):
        done.append(walker.step())
        print(number, done[-1], flush=True)
        check_against_a_fresh_tab(page, fresh, done)
