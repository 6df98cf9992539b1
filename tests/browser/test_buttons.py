"""A button that starts a job acts on what was just typed, with no Enter, in a slow browser."""

import re

import pytest
from playwright.sync_api import expect

from tests import synthetic
from tests.browser.conftest import (
    SERVE,
    enter,
    follow,
    open_list,
    press,
    serving,
    settle,
    slowed,
    upload,
    visit,
)
from tests.browser.stand_ins import Refusing, stand_in
from tests.conftest import memlens, quick_build

LOCAL = "Folder or file on this machine"


def type_and_click(page, label, text, button):
    """With a pause between press and release, as a hand makes, the page reruns under the click."""
    with slowed(page):
        page.locator(f"input[aria-label^='{label}']").fill(text)
        page.get_by_role("button", name=button, exact=True).click(delay=150)


@pytest.fixture
def other_items(page, server, tmp_path):
    """A data set with an import, and on the page an upload of that name with other items."""
    name = f"ads{len(server.cache.names())}"
    quick_build(server.cache, name, synthetic.write_table(tmp_path / "first.csv", 40))
    synthetic.table(40)[["id", "score"]].to_csv(tmp_path / "p.csv", index=False)
    memlens(server.cache, "import-run", tmp_path / "p.csv", "--dataset", name, "--run", "theirs")
    visit(page, server.url("data", dataset="starter"))
    upload(page, synthetic.write_table(tmp_path / f"{name}.csv", 40, seed=9))
    expect(page.get_by_role("button", name="Replace", exact=True)).to_be_visible()
    return server.cache.open(name)


def test_a_new_name_spares_the_data_set(page, server, other_items):
    type_and_click(page, "Name", "renamed", "Replace")
    expect(page).to_have_url(re.compile("/runs.*dataset=renamed"))
    assert server.cache.open(other_items.name).manifest == other_items.manifest


def test_replace_names_what_it_deletes_and_asks(page, server, other_items):
    with slowed(page):
        page.get_by_role("button", name="Replace", exact=True).dblclick()
    question = page.get_by_text(
        re.compile("Take this away .* 40 items .* them .explainable, theirs.")
    )
    expect(question).to_be_visible()
    press(page, "Keep it")
    expect(question).to_have_count(0)
    press(page, "Replace")
    expect(question).to_be_visible()
    follow(page, server.url("data", dataset="demo"))  # Leaving is no answer.
    expect(question).to_have_count(0)
    enter(page, "Name", "second-thought")
    expect(page.get_by_role("button", name="Build", exact=True)).to_be_visible()
    assert server.cache.open(other_items.name).manifest == other_items.manifest

    type_and_click(page, "Name", other_items.name, "Build")
    page.get_by_role("button", name="Yes, replace it").click()
    expect(page).to_have_url(re.compile(f"/runs.*dataset={other_items.name}"))
    assert "theirs" not in server.cache.open(other_items.name).run_names


def test_build_and_rebuild_take_the_typed_path_and_range(page, server, tmp_path):
    first, second = (synthetic.write_table(tmp_path / f"{n}.csv", 40) for n in ("meant", "stale"))
    visit(page, server.url("data", dataset="starter", source=LOCAL, path=second))
    type_and_click(page, "Path of a table", str(first), "Build")
    expect(page).to_have_url(re.compile("/runs.*dataset=meant"))
    assert "stale" not in server.cache.names()
    expect(page.get_by_role("link", name="explainable")).to_be_visible()
    page.go_back()
    page.get_by_text("Several targets, viewers").click()
    page.get_by_label("Lowest possible score").fill("0")
    type_and_click(page, "Highest possible score", "2", "Rebuild")
    expect(page).to_have_url(re.compile("/runs.*dataset=meant"))
    assert server.cache.open("meant").record.ranges == {"score": (0, 2)}


def test_import_and_words_take_what_was_typed_or_chosen(page, server, tmp_path):
    quick_build(server.cache, "imported", synthetic.write_table(tmp_path / "d.csv", 60))
    visit(page, server.url("runs", dataset="imported", runs_view="Add a run"))
    synthetic.table(60)[["id", "score"]].round(1).to_csv(tmp_path / "p.csv", index=False)
    upload(page, tmp_path / "p.csv")
    type_and_click(page, "Name of the run", "typed", "Import and compare")
    expect(page.get_by_text(re.compile("Not comparable: .* typed minus"))).to_be_visible()

    with slowed(page):
        page.get_by_role("radio", name="In words").click()
        page.get_by_role("radio", name="Where it errs").click()
        page.get_by_role("button", name="Put it in words").click()
    expect(page.get_by_text("This word model mimics the errors of typed")).to_be_visible()


@pytest.mark.parametrize("pause", [0, 400])
def test_an_import_shows_its_outcome_after_another_click(page, server, tmp_path, pause):
    name = f"impatient{pause}"
    quick_build(server.cache, name, synthetic.write_table(tmp_path / "d.csv", 60))
    visit(page, server.url("runs", dataset=name, runs_view="Add a run"))
    synthetic.table(60)[["id", "score"]].round(1).to_csv(tmp_path / "p.csv", index=False)
    upload(page, tmp_path / "p.csv")
    page.get_by_role("button", name="Import and compare").click()
    page.wait_for_timeout(pause)
    page.get_by_role("button", name="Download the folds").click()
    expect(page.get_by_text(re.compile("Not comparable: .* p minus"))).to_be_visible()


def test_a_list_of_choices_moves_no_button_as_it_loses_the_focus(page, server):
    visit(page, server.url("data", dataset="demo"))
    page.get_by_text("More runs for this data set").click()
    (box := open_list(page, "Runs to add")).fill("sts-ridge")  # Its label fills the line.
    page.get_by_role("option").first.click()
    page.keyboard.press("Escape")
    settle(page)
    before = page.get_by_role("button", name="Add runs").bounding_box()
    box.blur()
    settle(page)
    assert page.get_by_role("button", name="Add runs").bounding_box() == before


def test_fetch_starts_from_either_page(page, cache, tmp_path, monkeypatch):
    with stand_in(Refusing) as url:
        monkeypatch.setenv("MEMLENS_MIRROR", url)
        with serving(SERVE, cache, tmp_path) as server:
            visit(page, server.url("videos"))
            type_and_click(page, "Search captions", "dog", "Fetch TRECVid")
            expect(page.get_by_text("Fetching TRECVid did not work")).to_be_visible()
            visit(page, server.url("data", source="Public data"))
            page.get_by_role("button", name="Fetch sentences").click()
            failure = re.compile("Fetching sentences did not work: The download .* 403")
            expect(page.get_by_text(failure)).to_be_visible()
            page.reload()
            expect(page.get_by_text(failure)).to_be_visible()
