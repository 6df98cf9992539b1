"""What a user sends is saved once, even if their next click arrives while it is being saved."""

import re

import pytest
from playwright.sync_api import expect

from core.boards.folder import BoardFolder
from core.boards.saved_board import SavedBoard, SavedShot, new_key
from tests.browser.conftest import follow, settle, visit

DOG, CAT = "A dog runs.", "A cat naps."


def correct(page, _):
    page.get_by_role("textbox", name="Caption of shot 1").fill(CAT)
    page.keyboard.press("Enter")


def add(page, _):
    page.get_by_role("textbox", name="Or type one shot").fill(CAT)
    page.keyboard.press("Control+Enter")


def drop(page, folder):
    (folder / "film.txt").write_text(CAT)
    with page.expect_response("**/upload_file/**"):
        page.locator("input[type=file]").set_input_files(folder / "film.txt")


def shown(page):
    settle(page)
    return [box.input_value() for box in page.get_by_role("textbox", name="Caption of").all()]


@pytest.mark.parametrize("is_draft", [False, True])
def test_a_change_outlasts_the_next_click(page, server, tmp_path, is_draft):
    visit(page, server.url("storyboard"))
    for act, expected in [(correct, [CAT]), (drop, [DOG, CAT]), (add, [DOG, CAT])]:
        if is_draft:
            follow(page, server.url("storyboard", shots=DOG))
            box = page.locator("[class*=st-key-shot_text]").first.get_attribute("class")
            draft = re.search(r"shot_text-(\w+)", box)[1]
            folder = BoardFolder(server.cache.root, draft)
        else:
            folder = BoardFolder(server.cache.root, new_key())
            with folder.changing(SavedBoard(shots=[SavedShot(text=DOG)])):
                pass
            follow(page, server.url("storyboard", board=folder.id))
        with folder._lock():  # The save waits, as it does while a clip's pictures are written.
            act(page, tmp_path)
            page.wait_for_timeout(300)
            page.get_by_text("Saved boards").click()
            page.wait_for_timeout(300)
        expect(page.get_by_role("textbox", name="Or type one shot")).to_be_empty()
        assert shown(page) == [shot.text for shot in folder.read().shots] == expected
        assert folder.id in page.url
    add(page, tmp_path)  # The same line again is another shot.
    assert shown(page) == [DOG, CAT, CAT]


def test_a_reload_asks_only_while_text_is_unsent(page, server):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    visit(page, server.url("storyboard", shots=DOG))
    page.get_by_role("textbox", name="Caption of shot 1").click()
    page.keyboard.type(" Fast.")
    page.evaluate("location.reload()")
    expect(page).to_have_url(re.compile("board="))
    page.get_by_role("textbox", name="Caption of shot 1").click()
    page.reload()
    assert (shown(page), asked) == ([f"{DOG} Fast."], ["beforeunload"])
