"""The tasks of docs/guide.md. Those of boards are in test_work.py."""

import re

from playwright.sync_api import expect

import memlens as api
from dashboard.views.score import last_edit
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
from tests.conftest import quick_build


def test_a_stakeholder_demo(page, server, tmp_path):
    model = api.load("starter")
    visit(page, server.url(dataset="starter"))
    expect(page.get_by_text("A memorability score is the share of people")).to_be_visible()
    expect(page.get_by_text("not on slogans")).to_be_visible()
    expect(page.locator(".ml-score")).to_have_text(re.compile(r"^\d\d%$"))

    enter(page, "Describe what is seen", "A woman feeds a dog.")
    expect(page.locator(".ml-score")).to_have_text(
        f"{model.explain('A woman feeds a dog.').score:.0%}"
    )
    press(page, "Pin to compare")
    press(page, "woman")
    expect(page.get_by_text("do not show that casting changes recall")).to_be_visible()
    page.wait_for_timeout(1000 * last_edit.PAUSE)  # Without it, the two edits would count as one.
    enter(page, "Describe what is seen", "A woman feeds a cat.")
    expect(
        page.get_by_text(re.compile("Your edit moved the score by .*“dog” → “cat”"))
    ).to_be_visible()
    press(page, "Pin to compare")
    assert "A woman feeds a cat." in report_text(page)

    enter(page, "Describe it once more", "Someone feeds a kitten in the dark at night")
    expect(page.get_by_role("row", name="Together")).to_be_visible()
    expect(page.get_by_text("This is dark (")).to_be_visible()

    press(page, "Compare")
    expect(page.get_by_text("These videos cannot be told apart.")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Chance that it is weakest")).to_be_visible()
    visit(page, page.url)
    expect(page.locator(".ml-score")).to_have_count(2)

    press(page, "Score a file")
    (tmp_path / "ideas.txt").write_text("Clouds over mountains\n=A frog on a spoon\n")
    upload(page, tmp_path / "ideas.txt")
    expect(page.locator(".ml-table a")).to_have_text(
        ["=A frog on a spoon", "Clouds over mountains"]
    )
    assert download(page, "Download scores").splitlines()[2].startswith("'=A frog")


def test_is_my_run_better(page, server, tmp_path):
    synthetic.videos()[["id", "score"]].to_csv(tmp_path / "mine.csv", index=False)
    visit(page, server.url("runs", dataset="demo"))
    expect(page.get_by_text(re.compile(r"noise ceiling 0\.\d\d")).first).to_be_visible()
    press(page, "Add a run")
    upload(page, tmp_path / "mine.csv")
    page.get_by_text("These are out-of-fold").click()
    settle(page)
    press(page, "Import and compare")
    expect(page.get_by_text(re.compile("mine is better: .* on 120 common videos"))).to_be_visible()
    expect(page.get_by_text("Where mine is right and")).to_be_visible()
    press(page, "Leaderboard")
    assert download(page, "Download CSV").splitlines()[1].startswith("mine,short,oof,120,")
    assert "mine$^{a}$ & $1.000$" in download(page, "Download LaTeX")
    page.get_by_role("link", name="mine").click()
    assert len(download(page, "Download the submission file").splitlines()) == 30
    press(page, "Folds and agreement")
    expect(page.get_by_text("Spearman on 120 videos")).to_be_visible()


def test_why_is_the_model_wrong_here(page, server):
    visit(page, server.url("videos", dataset="demo"))
    choose(page, "Split", "train")
    expect(page.get_by_text("120 videos. Mean")).to_be_visible()
    area = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + area["width"] * 0.75, area["y"] + 25)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] * 0.97, area["y"] + area["height"] - 25, steps=8)
    page.mouse.up()
    expect(page.get_by_text("Selected on the plot")).to_be_visible()
    settle(page)
    captions = page.locator(".ml-table td:nth-child(2)").all_inner_texts()
    assert captions
    assert all("clown" in text or "tattoo" in text for text in captions)

    first = page.locator(".ml-table td a").first
    built = server.cache.open("demo")
    row = built.items.dataset.ids.index(first.inner_text())
    first.click()
    expect(
        page.get_by_text(f"fold {built.items.dataset.folds[row]}, which never saw this video")
    ).to_be_visible()
    expect(page.locator(".ml-score")).to_have_text(f"{built.run('lexicon').predictions[row]:.0%}")
    expect(page.get_by_role("button", name="Play from the web")).to_be_visible()
    press(page, "Back to all videos")
    expect(page.locator(".ml-chip")).to_have_text(["Split: train", "Selected on the plot"])
    press(page, "Clear all filters")
    expect(page.get_by_text("180 videos. Mean")).to_be_visible()


def test_which_words_matter(page, server):
    visit(page, server.url("words", dataset="demo"))
    page.locator(".ml-plot text", has_text=re.compile("^clown$")).click()
    expect(page.get_by_text("The pattern is stable")).to_be_visible()
    expect(page.get_by_role("link", name="demo, long-term")).to_be_visible()
    expect(page).to_have_url(re.compile("term=clown"))
    page.go_back()
    expect(page.get_by_text("Training videos that use the term")).to_be_visible()
    enter(page, "Find a word", "CLOWN")
    press(page, "Browse all")
    expect(page.get_by_text("Described with “clown”")).to_be_visible()
    follow(page, server.url("words", dataset="demo", words_view="Test a hypothesis"))
    enter(page, "Videos described with any of", "clown")
    difference = api.dataset("demo", cache=server.cache.root).contrast("clown").difference
    verdict = f"score higher than the rest: {100 * difference:+.1f} points"
    expect(page.get_by_text(verdict)).to_be_visible()
    assert download(page, "Download SVG").startswith("<svg")
    navigate(page, "Topics")
    expect(page.get_by_text(re.compile(r"Coherence −\d"))).to_be_visible()
    enter(page, "Describe what is seen", "clown clown clown")
    expect(page.get_by_role("columnheader", name="Topic")).to_be_visible()


def test_use_my_own_data(page, server, tmp_path):
    frame = synthetic.table(60).rename(columns={"score": "recall %"})
    frame.assign(**{"recall %": frame["recall %"] * 100, "budget": 5}).to_csv(
        tmp_path / "ads.csv", sep=";", decimal=",", index=False
    )
    visit(page, server.url("data", dataset="demo"))
    upload(page, tmp_path / "ads.csv")
    expect(page.get_by_text("Choose the columns that are still open")).to_be_visible()
    choose(page, "Score column", "budget")
    expect(page.get_by_text("Constant scores")).to_be_visible()
    choose(page, "Score column", "recall %")
    with slowed(page):
        page.get_by_role("button", name="Build", exact=True).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page).to_have_url(re.compile("/runs.*dataset=ads"))
    expect(page.get_by_role("link", name="explainable")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("About demo")).to_be_visible()
    assert 60 < api.load("ads", cache=server.cache.root).explain("A clown by a dog").score < 100


def test_a_build_shows_up_without_a_restart(page, server, tmp_path):
    visit(page, server.url("data", dataset="starter"))
    quick_build(server.cache, "latecomer", synthetic.write_table(tmp_path / "late.csv"))
    press(page, "Public data")
    expect(page.get_by_role("link", name="latecomer")).to_be_visible()


def test_sessions_get_their_own_results(page, server):
    """More tabs only load the browser. Another test shares one model among ten threads."""
    captions = [f"A {thing} waits" for thing in synthetic.THINGS[:3]]
    names = ["demo", "starter", "demo"]
    tabs = [page.context.new_page() for _ in captions]
    for tab, name, caption in zip(tabs, names, captions, strict=True):
        visit(tab, server.url(dataset=name))
        tab.get_by_role("textbox", name="Describe what").fill(caption)
    for tab in tabs:
        tab.get_by_role("textbox", name="Describe what").press("Enter")
    for tab, name, caption in zip(tabs, names, captions, strict=True):
        score = api.load(name, cache=server.cache.root).explain(caption).score
        expect(tab.locator(".ml-caption")).to_have_text(caption)
        expect(tab.locator(".ml-score")).to_have_text(f"{score:.0%}")
