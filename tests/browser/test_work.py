"""Boards, files and choices outlast reloads, Back, other tabs and restarts, in a slow browser."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

import memlens as api
from core.boards.folder import BoardFolder, list_boards
from core.boards.saved_board import VECTOR_TYPE, SavedBoard, SavedShot, new_key
from tests import clips, synthetic
from tests.browser.conftest import (
    SERVE,
    caption_box,
    captions,
    choose,
    download,
    enter,
    follow,
    navigate,
    open_list,
    press,
    serving,
    settle,
    slowed,
    upload,
    visit,
)
from tests.conftest import quick_build
from tests.looking import vector_of

BABY, CLOUDS = "A baby eats a <b>lemon</b>.", "Clouds over a mountain."


def test_a_board_is_kept(page, cache, tmp_path, no_machine_captions):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/ad.mp4").write_text("broken")
    with serving(SERVE, cache, tmp_path) as server:
        visit(page, server.url("storyboard", shots="A dog runs.\nA frog waits."))
        upload(page, clips.write_joined(tmp_path / "ad.mp4", 1, 1))
        upload(page, tmp_path / "other/ad.mp4")
        expect(page.get_by_role("button", name="Remove ad.mp4 (2)")).to_be_visible()
        expect(caption_box(page, 4)).to_be_enabled()
        settle(page)
        enter(page, "Board and report title", "Spring & more")
        with slowed(page):
            caption_box(page, 3).fill(BABY)
            page.get_by_role("link", name="Open on Score").first.click()
        expect(page.get_by_role("heading", name="How memorable")).to_be_visible()
        navigate(page, "Words")
        page.reload()
        navigate(page, "Storyboard")
        expect(caption_box(page, 3)).to_have_value(BABY)
        with slowed(page):
            caption_box(page, 4).fill(CLOUDS)
            page.go_back()
        page.go_forward()
        expect(caption_box(page, 4)).to_have_value(CLOUDS)
        board = re.search(r"board=(\w+)", page.url)[1]

    with serving(SERVE, cache, tmp_path) as server:
        visit(page, server.url("storyboard", board=board))
        visit(other := page.context.new_page(), server.url("storyboard"))
        press(other, "Delete")
        other.close()
        press(page, "Join to the film before")
        page.get_by_role("button", name="Move up").last.click()
        expect(caption_box(page, 2)).to_have_value(CLOUDS)
        settle(page)
        assert captions(page) == ["A frog waits.", CLOUDS, BABY]
        page.get_by_role("button", name="Shot 2").first.click()
        page.wait_for_function("document.querySelector('video').currentTime >= 1")
        report = download(page, "Download report")
        score = api.load("starter").explain(CLOUDS).score
        parts = [
            "Shot 2 scores lowest",
            "Spring &amp; more",
            "&lt;b&gt;",
            f"{score:.0%}",
            "image/jpeg",
        ]
        assert all(part in report for part in parts)
        assert "<b>lemon" not in report

        page.get_by_text("Saved boards").click()
        press(page, "Copy")
        page.locator(f".st-key-listed-{board}").get_by_role("button", name="Remove").click()
        press(page, "Yes, remove it")
        expect(page.locator(".ml-frame img")).to_have_count(2)
        assert [one.read().title for one in list_boards(cache.root)] == ["Copy of Spring & more"]
    assert cache.names() == ["starter"]


def test_a_word_seen_is_struck_out(page, server):
    folder, vector = BoardFolder(server.cache.root, new_key()), vector_of("pizza", "mountain")
    with folder.changing(SavedBoard()) as board:
        board.shots.append(SavedShot(film="a", vector=vector.astype(VECTOR_TYPE).tobytes()))
    chips, total = page.locator(".ml-seen"), page.get_by_text("this picture")
    visit(page, server.url("storyboard", board=folder.id, dataset="starter"))
    before = total.inner_text()
    page.get_by_role("button", name="mountain").click()
    expect(chips).not_to_contain_text("mountain")
    page.reload()
    expect(chips).to_contain_text("pizza")
    expect(chips).not_to_contain_text("mountain")
    expect(total).to_have_text(before)
    page.get_by_role("button", name="mountain").click()
    expect(chips).to_contain_text("mountain")


def test_no_choice_is_dropped(page, server, tmp_path):
    frame = pd.DataFrame(
        {"Ad ID": ["a1", "b2"], "caption": ["fog", "A dog"], "alt": ["A clown", "A river"]}
    )
    with pd.ExcelWriter(tmp_path / "ideas.xlsx") as book:
        for sheet in ("May", "June"):
            frame[:: 1 if sheet == "May" else -1].to_excel(book, sheet_name=sheet, index=False)
    visit(page, server.url(dataset="demo", model="explainable", score_view="Score a file"))
    earlier_uploads = set(server.cache.root.glob("uploads/*"))
    upload(page, tmp_path / "ideas.xlsx")
    choose(page, "Sheet", "June")
    choose(page, "Caption column", "alt")
    score = page.locator(".ml-table td:nth-child(2)").first.inner_text()
    with slowed(page):
        page.get_by_role("link", name="A clown").click()
    expect(page.locator(".ml-score")).to_have_text(score)
    page.go_back()
    press(page, "Compare")
    navigate(page, "Topics")
    page.reload()
    navigate(page, "Score")
    press(page, "Score a file")
    scores = pd.read_csv(io.StringIO(download(page, "Download scores")))
    assert scores["text"].tolist() == ["A river", "A clown"]
    assert re.search(r"Row 3, <bdi>a1", download(page, "Download report"))
    press(page, "Remove ideas.xlsx")
    expect(page.locator(".ml-table")).to_have_count(0)
    assert set(server.cache.root.glob("uploads/*")) == earlier_uploads


def test_any_run_is_added_from_the_page_and_moves_no_other_tab(page, server, tmp_path):
    frame = synthetic.table(60).assign(year=[2020, 2021, 2022, 2023] * 15)
    frame.to_csv(tmp_path / "d.csv", index=False)
    quick_build(server.cache, "growing", tmp_path / "d.csv", ("explainable", "bow-ridge"))
    visit(other := page.context.new_page(), server.url("data", dataset="starter"))
    visit(page, server.url("data", dataset="growing"))
    page.get_by_text("More runs for this data set").click()
    answers = {
        "Runs to add": ["blend", "covariates"],
        "Runs to blend": ["explainable", "bow-ridge"],
        "Columns to predict from": ["year"],
    }
    for label, options in answers.items():
        for option in options:
            open_list(page, label).fill(option)
            page.get_by_role("option", name=re.compile(f"^{option}")).first.click()
            page.keyboard.press("Escape")
            settle(page)
    with slowed(page):
        page.get_by_role("button", name="Add runs").click()
    press(other, "Public data")
    expect(page).to_have_url(re.compile("/runs.*dataset=growing"))
    for run in ("blend", "covariates", "bow-ridge"):
        expect(page.get_by_role("link", name=run, exact=True)).to_be_visible()
    expect(page.get_by_text("The paper's runs that have no figure")).to_have_count(0)
    expect(other.get_by_role("progressbar")).to_have_count(0)
    assert re.search("/data.*dataset=starter", other.url)
    other.close()

    hypothesis = {"words_view": "Test a hypothesis", "words": "clown, fog", "adjust": "year"}
    follow(page, server.url("words", dataset="growing", **hypothesis))
    with slowed(page):
        videos = pd.read_csv(io.StringIO(download(page, "Download the videos")))
    assert videos["year"].tolist() == frame["year"].tolist()
    press(page, "Browse these videos")
    expect(page.get_by_text(f"{(videos['set'] == 'words').sum()} videos. Mean")).to_be_visible()
    page.reload()
    rows = pd.read_csv(io.StringIO(download(page, "Download rows")))
    assert sorted(rows["id"]) == sorted(videos["id"][videos["set"] == "words"])
