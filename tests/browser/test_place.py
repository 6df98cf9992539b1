"""The dashboard keeps the user's place and files, in a slow browser too."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import memlens as api
from tests import synthetic
from tests.browser.conftest import (
    choose,
    download,
    enter,
    follow,
    navigate,
    press,
    report_text,
    settle,
    slowed,
    upload,
    visit,
)
from tests.conftest import memlens, quick_build

OVERFLOWING = """[...document.querySelectorAll("html, body *:not(svg *)")]
  .filter((one) => one.getBoundingClientRect().right > innerWidth + 1)
  .map((one) => one.outerHTML)"""
BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/[a-z]+/gi)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
  }
  return broken;
}"""
ALL = re.compile("^180 videos")


def first_video(page):
    return page.locator(".ml-table td a:visible").first


def test_a_search_outlasts_videos_reloads_and_back(page, server):
    visit(page, server.url("videos", dataset="demo", run="explainable"))
    enter(page, "Search captions", "clowns")
    summary = page.get_by_text(re.compile(r"^\d+ videos\. Mean")).inner_text()
    for reloads in (False, True):
        page.locator(".ml-table td a").last.click()
        expect(page.get_by_text("Explained by explainable")).to_be_visible()
        expect(page.get_by_role("button", name="Back to all videos")).to_be_in_viewport()
        if reloads:
            page.reload()
        press(page, "Back to all videos")
        expect(page.get_by_text(summary)).to_be_visible()
        if not reloads:
            expect(page.locator(".ml-table td a").last).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_text("Explained by explainable")).to_be_visible()
    navigate(page, "Words")
    navigate(page, "Videos")
    expect(page).to_have_url(re.compile("search=clowns"))


def test_only_the_user_sets_filters(page, server):
    visit(page, server.url("videos", dataset="demo"))
    choose(page, "Run", "lda-svr")
    choose(page, "Target", "long-term")
    expect(page.get_by_text(ALL)).to_be_visible()
    choose(page, "Split", "dev")
    enter(page, "Search captions", "fog")
    expect(page.locator(".ml-chip")).to_have_text(["Search: fog", "Split: dev"])
    navigate(page, "Words")
    enter(page, "Find a word", "clown")
    count = page.get_by_role("button", name="Browse all").inner_text().split()[-1]
    press(page, "Browse all")
    expect(page.get_by_text(re.compile(f"^{count} videos"))).to_be_visible()
    press(page, "Clear all filters")
    expect(page.get_by_text(ALL)).to_be_visible()
    expect(page.locator(".ml-chip")).to_have_count(0)


def test_a_double_click_leaves_address_and_screen_agreeing(page, server):
    visit(page, server.url("videos", dataset="demo"))
    with slowed(page):
        page.get_by_role("button", name="Next page").dblclick()
    expect(page).to_have_url(re.compile("page=3"))
    settle(page)
    built = server.cache.open("demo")
    errors = abs(built.run("lexicon").predictions - built.items.dataset.scores("short"))
    expect(first_video(page)).to_have_text(
        built.items.dataset.ids[(-errors).argsort(kind="stable")[50]]
    )


def test_a_link_with_plain_values_works_and_survives_a_reload(page, server):
    choices = {"target": "long", "split": "dev", "runs_view": "One run", "run": "bow-svr"}
    visit(page, server.url("runs", dataset="demo", **choices))
    for _ in range(2):
        expect(page).to_have_url(re.compile("target=long-term"))
        expect(page.get_by_text(re.compile("Spearman .* on 30 videos"))).to_be_visible()
        expect(page.get_by_text("Bag of words and LinearSVR.")).to_be_visible()
        page.reload()


def test_a_report_holds_what_is_on_screen(page, server):
    visit(page, server.url(dataset="starter", pin="A frog on a spoon"))
    assert "juggles" in report_text(page)
    enter(page, "Describe what is seen", "A first idea of a dog")
    with slowed(page):
        page.get_by_role("textbox", name="Describe what is seen").fill("A second idea of a cat")
        report = report_text(page)
    assert ["second idea" in report, "first idea" in report, "frog" in report] == [
        True,
        False,
        False,
    ]
    press(page, "Compare")
    report = report_text(page)
    assert ["second idea" in report, "frog" in report] == [False, True]


def test_downloads_arrive_beside_a_busy_tab(page, server):
    visit(other := page.context.new_page(), server.url(dataset="starter"))
    visit(page, server.url("runs", dataset="demo"))
    with slowed(page):
        other.get_by_role("button", name="Another example").dblclick()
        assert download(page, "Download CSV").startswith("run,target")


def test_a_build_is_seen_after_a_reload_and_can_be_cancelled(page, server, tmp_path):
    table = synthetic.write_table(tmp_path / "slow.csv", 6000)
    visit(page, server.url("data", source="Folder or file on this machine", path=table))
    page.get_by_role("button", name="Build", exact=True).dblclick()
    expect(page.get_by_text("Building slow:")).to_have_count(1)
    visit(page, server.url("data"))
    expect(page.get_by_text("Building slow:")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Building slow was cancelled")).to_be_visible()
    press(page, "Dismiss")


def test_removal_names_its_object_and_does_not_rearm(page, server, tmp_path):
    table = synthetic.write_table(tmp_path / "d.csv", 40)
    quick_build(server.cache, "doomed", table, ("explainable", "bow-ridge"))
    visit(page, server.url("data", dataset="doomed"))
    choose(page, "Remove", "bow-ridge")
    page.get_by_role("button", name="Yes, remove it").dblclick()
    expect(page.get_by_text("Removed the run “bow-ridge” from “doomed”.")).to_be_visible()
    expect(page.get_by_role("button", name="Yes, remove it")).to_have_count(0)
    assert [run.name for run in server.cache.open("doomed").runs] == ["explainable"]
    choose(page, "Remove", "the whole data set")
    press(page, "Yes, remove it")
    expect(page.get_by_text("Removed the data set “doomed”")).to_be_visible()
    assert "doomed" not in server.cache.names()


def test_dev_only_predictions_get_their_own_verdict(page, server, tmp_path):
    dev = synthetic.videos()[120:150]
    dev[["id", "score"]].assign(guess=-dev["score"]).to_csv(tmp_path / "ondev.csv", index=False)
    visit(page, server.url("runs", dataset="demo", runs_view="Add a run"))
    upload(page, tmp_path / "ondev.csv")
    expect(page.get_by_role("button", name="Import and compare")).to_be_disabled()
    choose(page, "Score column", "guess")
    press(page, "Import and compare")
    expect(page.get_by_text(re.compile("ondev minus .* on 30 common videos"))).to_be_visible()
    expect(page.get_by_text("ondev has predictions for 0 training videos")).to_be_visible()
    press(page, "train, out-of-fold")
    expect(page.get_by_text("ondev has no predictions on train")).to_be_visible()
    assert memlens(server.cache, "remove", "demo", "--run", "ondev", "--force").code == 0


@pytest.mark.parametrize("text", ["A $5 bill, 1 2 3 of a kind", "ילד רץ עם dog גדול cat"])
def test_figures_under_words_never_collide(page, server, text):
    visit(page, server.url(dataset="starter", caption=text))
    expect(page.locator(".ml-word").first).to_be_visible()
    boxes = sorted(
        (b["x"], b["x"] + b["width"])
        for b in (w.bounding_box() for w in page.locator(".ml-word").all())
    )
    assert all(left[1] <= right[0] for left, right in pairwise(boxes))
    direction = "word => getComputedStyle(word, '::after').direction"
    assert {word.evaluate(direction) for word in page.locator(".ml-word").all()} == {"ltr"}


def test_the_score_follows_the_keys_and_an_edit_is_measured_from_its_start(page, server):
    model = api.load("starter")
    before, after = (
        round(model.explain(text).score, 3) for text in ("A man eats", "A man eats soup")
    )
    visit(page, server.url(dataset="starter", caption="A man eats"))
    box = page.get_by_role("textbox", name="Describe what is seen")
    box.press("End")
    box.press_sequentially(" soup", delay=150)
    expect(page.locator(".ml-score")).to_have_text(f"{model.explain('A man eats soup').score:.0%}")
    moved = page.get_by_text("Your edit moved the score")
    expect(moved).to_contain_text(f"{100 * abs(after - before):.1f} points: added “soup”")
    expect(box).to_be_focused()
    follow(page, server.url(dataset="starter", caption="A man eats rice"))
    expect(moved).to_have_count(0)


def test_the_explanation_fits_a_projector(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, server.url(dataset="starter"))
    for part in (".ml-caption", ".ml-headline", ".ml-steps", ".st-key-evidence", ".ml-trust"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.get_by_text("Why trust it?").click()
    expect(page.locator(".ml-calibration")).to_be_in_viewport(ratio=1)


def test_on_a_phone_a_tapped_word_shows_its_card_and_the_report_fits(page, server):
    page.set_viewport_size({"width": 360, "height": 640})
    visit(page, server.url(dataset="starter"))
    press(page, "oranges")
    expect(page.locator(".st-key-evidence")).to_contain_text("“oranges”")
    expect(page.locator(".st-key-evidence")).to_be_in_viewport(ratio=1)
    page.set_content(download(page, "Download report"))
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate(BROKEN_WORDS) == []


def test_the_folded_model_outlasts_a_reload_and_back(page, server):
    visit(page, server.url(dataset="starter"))
    press(page, "Change")
    choose(page, "Data set", "demo")
    expect(page.get_by_text("fitted on demo,")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Its weight and rank").click()
    expect(page).to_have_url(re.compile("/words"))
    page.go_back()
    expect(page.get_by_text("our word model, fitted on demo,")).to_be_visible()
    page.reload()
    expect(page.get_by_text("our word model, fitted on demo,")).to_be_visible()


def test_a_row_of_several_captions_opens_as_wordings(page, server, tmp_path):
    (tmp_path / "two.csv").write_text("id,caption_1,caption_2\n1,A dog runs,A puppy races\n")
    visit(page, server.url(dataset="starter", score_view="Score a file"))
    upload(page, tmp_path / "two.csv")
    page.locator(".ml-table a").click()
    expect(page.get_by_role("textbox", name="Describe what is seen")).to_have_value("A dog runs")
    expect(page.get_by_role("textbox", name="once more").first).to_have_value("A puppy races")
