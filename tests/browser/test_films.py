"""Films side by side on a board, and a script's split."""

import re

import pytest
from playwright.sync_api import expect

from core.boards.folder import BoardFolder, list_boards
from core.boards.saved_board import SavedBoard, SavedShot, new_key
from tests import clips
from tests.browser.conftest import (
    SERVE,
    caption_box,
    captions,
    choose,
    download,
    enter,
    follow,
    press,
    serving,
    settle,
    upload,
    visit,
)

SCRIPT = "1. A dog runs.\nVO: Go!\n2. Buy it now!\n3. It eats."


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_role("textbox", name="Or type one shot").press("ControlOrMeta+V")
    page.keyboard.press("Control+Enter")
    settle(page)


def names(page):
    return [box.input_value() for box in page.get_by_role("textbox", name="Name of the").all()]


def test_two_clips_and_a_script_are_compared_and_reopen(
    page, own_cache, tmp_path, no_machine_captions
):
    (tmp_path / "notes.pdf").write_text("x")
    with serving(SERVE, own_cache, tmp_path) as server:
        visit(page, server.url("storyboard"))
        enter(page, "Board and report title", "Spring")
        assert captions(page) == []
        press(page, "Change")
        choose(page, "Data set", "starter")
        page.keyboard.press("Escape")
        files = [clips.write_joined(tmp_path / f"{n}.mp4", *[1] * n) for n in (1, 2)]
        upload(page, [*files, tmp_path / "notes.pdf"])
        expect(caption_box(page, 3)).to_be_enabled()
        for shot, text in enumerate(["A dog runs.", "Fog over a hill.", "A dog runs"], 1):
            settle(page)
            caption_box(page, shot).fill(text)
            page.keyboard.press("Enter")
        paste(page, SCRIPT)
        expect(page.get_by_text("“Buy it now!” is scored, but")).to_be_visible()
        page.get_by_role("textbox", name="Seen in shot 2").fill("A baby sits.")
        page.keyboard.press("Control+Enter")
        settle(page)
        page.reload()
        page.get_by_role("button", name="Join to above").last.click()
        settle(page)
        press(page, "Score 2 shots")
        enter(page, "Name of the film", "<b>Short")
        press(page, "Remove film")
        expect(page.get_by_role("textbox", name="Name of the")).to_have_count(2)
        assert names(page) == ["2", "Typed shots"]
        press(page, "Undo")

    with serving(SERVE, own_cache, tmp_path) as server:
        visit(page, server.url("storyboard"))
        assert names(page) == ["<b>Short", "2", "Typed shots"]
        assert captions(page)[3:] == ["A dog runs.", "A baby sits.\nIt eats."]
        assert "dataset=starter" in page.url
        expect(page.get_by_text("notes.pdf cannot be read")).to_be_visible()
        differs = "“2” makes 1 change to “<b>Short”."
        expect(page.get_by_text(differs)).to_be_visible()
        assert differs.replace("<b>", "&lt;b&gt;") in download(page, "Download report")
        page.get_by_role("button", name="Start a film here").last.click()
        expect(page.get_by_role("textbox", name="Name of the").last).to_have_value(
            "Typed shots (2)"
        )
        assert len(list_boards(own_cache.root)) == 1


@pytest.mark.parametrize("button", ["Remove film", "Join to the film before"])
def test_a_click_that_ends_a_rename_is_not_lost(page, server, button):
    folder = BoardFolder(server.cache.root, new_key())
    with folder.changing(SavedBoard()) as board:
        board.shots += [SavedShot(text="A dog runs.", film=film) for film in "ab"]
    visit(page, server.url("storyboard", board=folder.id))
    page.get_by_role("textbox", name="Name of the film").last.fill("renamed")
    page.get_by_role("button", name=button).last.hover()
    page.mouse.down()  # The box loses the focus, and the film is renamed under the pressed button.
    settle(page)
    assert folder.read().name == "a, renamed"
    page.mouse.up()
    settle(page)
    assert list(folder.read().films) == ["a"]


def test_the_compared_films_are_saved_and_outlast_a_rename(page, server):
    folder = BoardFolder(server.cache.root, new_key())
    with folder.changing(SavedBoard()) as board:
        board.shots += [SavedShot(text="A dog runs.", film=film) for film in "abc"]
    visit(page, server.url("storyboard", board=folder.id))
    choose(page, "With", "c")
    choose(page, "Compare", "c")
    enter(page, "Name of the film", "First")
    visit(page, server.url("storyboard", board=folder.id))
    expect(page.get_by_text("“First” has the same shots as “c”")).to_be_visible()


def test_a_long_board(page, server):
    folder = BoardFolder(server.cache.root, new_key())
    with folder.changing(SavedBoard()) as board:
        board.shots += [SavedShot(text=f"A dog runs {n} times.", film="a") for n in range(1, 31)]
    visit(page, server.url("storyboard", board=folder.id))
    page.get_by_role("button", name="Shot 23").click()
    expect(page.get_by_role("textbox", name="Caption of shot 23")).to_be_in_viewport()
    follow(page, server.url("storyboard", board=folder.id))
    paste(page, "A dog runs.\n" * 2000)
    expect(page.get_by_text("This text has 24,000 characters")).to_be_visible()
    expect(page.get_by_role("textbox", name="Or type one shot")).to_have_value(re.compile("dog"))
    assert len(folder.read().shots) == 30
