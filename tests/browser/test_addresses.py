"""No page changes another's state, and an address says what it shows."""

import re

from playwright.sync_api import expect

from core.boards.folder import BoardFolder
from core.boards.saved_board import SavedBoard, SavedShot, new_key
from tests.browser.conftest import choose, enter, follow, navigate, press, settle, visit


def test_text_stays_with_its_page_and_out_of_other_links(page, server):
    visit(page, server.url(dataset="starter", caption="A secret plan", wording_2="A hidden one"))
    press(page, "Compare")
    assert "secret" not in page.url
    assert "hidden" not in page.url
    navigate(page, "Topics")
    enter(page, "Describe what is seen", "clown clown")
    navigate(page, "Score")
    press(page, "Explain")
    expect(page.get_by_role("textbox", name="Describe what is seen")).to_have_value("A secret plan")
    page.go_back()
    expect(page.get_by_role("textbox", name="Add a caption to compare")).to_be_visible()


def test_the_browsed_data_and_the_scoring_model_are_two_choices(page, server):
    visit(page, server.url("runs", dataset="demo", target="long-term"))
    follow(page, server.url(dataset="starter"))
    navigate(page, "Topics")
    expect(page).to_have_url(re.compile("dataset=demo&target=long-term"))
    navigate(page, "Score")
    expect(page.get_by_text("(the starter)")).to_be_visible()


def test_a_board_opens_with_its_own_model_and_keeps_a_new_one(page, server):
    folder = BoardFolder(server.cache.root, new_key())
    with folder.changing(SavedBoard("Own model", [SavedShot(text="A dog runs.")])) as board:
        board.scored_by = {"dataset": "starter", "target": "short", "model": "explainable"}
    visit(page, server.url("storyboard", board="new", dataset="demo"))
    page.get_by_text("Saved boards").click()
    page.get_by_role("button", name="Own model").click()
    expect(page.get_by_text("(the starter)")).to_be_visible()
    settle(page)
    press(page, "Change")
    choose(page, "Data set", "demo")
    assert folder.read().scored_by["dataset"] == "demo"


def test_the_menu_keeps_a_page_when_clicked_straight_after_a_reload(page, server):
    visit(page, server.url(dataset="starter", caption="A secret plan"))
    navigate(page, "Topics")
    # What the tab remembers is held back, so that it reaches the server only after the click.
    remembered = page.evaluate("sessionStorage.memlensTab")
    page.evaluate("sessionStorage.clear()")
    page.reload()
    settle(page)
    page.evaluate("remembered => sessionStorage.memlensTab = remembered", remembered)
    navigate(page, "Score")
    expect(page.get_by_role("textbox", name="Describe what is seen")).to_have_value("A secret plan")
    expect(page).to_have_url(re.compile("dataset=starter"))


def test_a_reload_after_a_finished_search_does_not_ask(page, server):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    visit(page, server.url("videos", dataset="demo", split_filter="train"))
    page.get_by_role("textbox", name="Search captions").click()
    page.keyboard.type("clown\n")
    settle(page)
    page.reload()
    expect(page.locator(".ml-chip")).to_have_text(["Search: clown", "Split: train"])
    assert asked == []
    press(page, "Remove this filter")
    expect(page.locator(".ml-chip")).to_have_text(["Split: train"])
