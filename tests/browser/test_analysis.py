"""The analysis pages as a researcher uses them: Paper, and changes of data set and scale."""

import re
from itertools import pairwise, permutations

import pytest
from playwright.sync_api import expect

from core.paper.claims import CLAIMS
from core.store.cache import Cache
from tests import synthetic
from tests.browser.conftest import (
    SERVE,
    choose,
    download,
    navigate,
    press,
    serving,
    settle,
    visit,
)
from tests.conftest import quick_build

# A data set, its target, and its number of videos.
SCALES = [("shares", "score", 60), ("study", "liking", 70), ("views", "score", 80)]
PERCENT = ("study", "Recall %", 70)


@pytest.fixture(scope="module")
def scaled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scales")
    cache, study, views = Cache(folder / "cache"), synthetic.table(70), synthetic.table(80)
    study["Recall %"], study["liking"] = (100 * study["score"]).round(), 10 * study["score"] - 9
    views["score"] = (40_000 * views["score"]).round()
    for name, frame in {"shares": synthetic.table(60), "study": study, "views": views}.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
        columns = ["Recall %", "liking"] if name == "study" else ["score"]
        quick_build(cache, name, folder / f"{name}.csv", score_column=columns)
    with serving(SERVE, cache, folder) as running:
        yield running


def tour():
    """An order of `SCALES` in which each follows each other one once."""
    steps, order = set(permutations(range(len(SCALES)), 2)), [0]
    while steps:
        order.append(max(end for start, end in steps if start == order[-1]))
        steps.remove((order[-2], order[-1]))
    return [SCALES[place] for place in order]


def switch_to(page, earlier, now):
    if now[0] != earlier[0]:
        choose(page, "Data set", now[0])
    if now[0] == "study":
        choose(page, "Target", now[1])


def test_every_change_of_scale_works_on_every_page(scaled, page):
    visit(page, scaled.url("videos", dataset="shares"))
    for name in ("Videos", "Words", "Runs", "Topics", "Surprise", "Score", "Storyboard"):
        navigate(page, name)
        if name in ("Score", "Storyboard"):
            press(page, "Change")
        detour = [PERCENT, SCALES[1], PERCENT, SCALES[0]] if name == "Videos" else []
        for earlier, now in pairwise(tour() + detour):
            switch_to(page, earlier, now)
            expect(page).to_have_url(re.compile(f"dataset={now[0]}"))
            if name == "Videos":
                expect(page.get_by_text(f"{now[2]} videos. Mean")).to_be_visible()
                expect(page.get_by_text("Clear all filters")).to_have_count(0)
    switch_to(page, SCALES[0], PERCENT)
    navigate(page, "Videos")  # The model that scores text is another choice than the data shown.
    expect(page.get_by_text("60 videos. Mean")).to_be_visible()
    navigate(page, "Score")
    expect(page.get_by_text("fitted on study, Recall %")).to_be_visible()


def test_a_range_stays_with_its_scale(scaled, page):
    visit(page, scaled.url("videos", dataset="shares"))
    page.get_by_role("slider").nth(1).press("PageDown")
    expect(page.get_by_text("Human score: 0% to ")).to_be_visible()
    choose(page, "Data set", "views")
    expect(page.get_by_text("80 videos. Mean")).to_be_visible()


def test_a_similar_video_keeps_the_list(scaled, page):
    visit(page, scaled.url("videos", dataset="shares", search="dog"))
    for _ in range(2):
        page.locator(".ml-table a[href*='video=']").first.click()
        settle(page)
    press(page, "Back to all videos")
    expect(page.get_by_text("Search: dog")).to_be_visible()


def test_the_paper_is_one_click_from_the_first_screen(scaled, page):
    visit(page, scaled.url(dataset="starter"))
    navigate(page, "Paper")
    for claim in CLAIMS:
        expect(page.get_by_role("link", name=claim.text)).to_be_in_viewport()
    slide = page.context.new_page()
    slide.set_content(download(page, "Download as one page"))
    assert slide.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") == 1
    page.bring_to_front()
    page.get_by_role("link", name="Perplexity is weak").click()
    expect(page.get_by_text("The paper states 0.073")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("How much can words explain?")).to_be_visible()
