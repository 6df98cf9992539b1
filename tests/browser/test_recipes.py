"""Forms open filled in from the recipe, ask before a loss, and keep private keys out of links."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from tests import synthetic
from tests.browser.conftest import (
    choose,
    download,
    navigate,
    open_list,
    press,
    settle,
    upload,
    visit,
)
from tests.conftest import quick_build

ITEMS = synthetic.table(60)


def test_a_rebuild_builds_what_the_form_shows_and_keeps_the_rest(page, server, tmp_path):
    frame = ITEMS.assign(late=ITEMS["score"] ** 2, brand=ITEMS.index // 3)
    frame[:45].to_csv(path := tmp_path / "first wave.csv", index=False)
    frame[50:].to_csv(tmp_path / "test.csv", index=False)
    choices = {"score_column": ["score", "late"], "score_range": (0, 100), "group_column": "brand"}
    blend = ["explainable", "bow-ridge"]
    quick_build(server.cache, "wave", path, (), blend=blend, test=tmp_path / "test.csv", **choices)
    frame[:50].to_csv(path, index=False)

    visit(page, server.url("data", dataset="wave"))
    press(page, "Build it again from first wave.csv")
    expect(page.get_by_role("textbox", name="Name", exact=True)).to_have_value("wave")
    expect(page.get_by_text("50 train, 10 test items. Scale: score from 0 to 100;")).to_be_visible()
    expect(page.get_by_label("Highest possible score")).to_have_value(re.compile("^100"))
    for end in ("Lowest", "Highest"):
        page.get_by_label(f"{end} possible score").fill("")
        page.keyboard.press("Enter")
        settle(page)
    expect(page.get_by_text("Scale: score from 0 to 1; late from 0 to 1.")).to_be_visible()
    page.get_by_role("button", name="Rebuild").click()
    expect(page).to_have_url(re.compile("/runs.*dataset=wave"))
    built = server.cache.open("wave")
    assert built.record.ranges == {"score": (0, 1), "late": (0, 1)}
    assert built.run("blend", "late").metrics["oof"].n == 50
    assert (built.record.splits["test"], built.items.dataset.videos["group"].nunique()) == (10, 20)

    navigate(page, "Data")
    page.get_by_text("More runs for this data set").click()
    for label, option in {"Runs to add": "blend", "Runs to blend": "lexicon"}.items():
        open_list(page, label).fill(option)
        page.get_by_role("option", name=re.compile(f"^{option}")).first.click()
        page.keyboard.press("Escape")
        settle(page)
    page.get_by_role("button", name="Add runs").click()
    expect(page.get_by_text("the run blend (score) of explainable, bow-ridge;")).to_be_visible()
    assert server.cache.open("wave").manifest == built.manifest
    page.get_by_role("button", name="Yes, replace it").click()
    expect(page.get_by_text("Replaced the run blend (late)")).to_be_visible()
    assert server.cache.open("wave").run("blend").models == [*blend, "lexicon"]


def test_an_uploads_key_and_choices_stay_with_their_tab(page, server, tmp_path):
    frame = pd.DataFrame({"caption": ["fog", "A dog"], "alt": ["A clown", "A river"]})
    frame.to_csv(tmp_path / "secret.csv", index=False)
    visit(page, server.url(dataset="demo", score_view="Score a file"))
    upload(page, tmp_path / "secret.csv")
    expect(page).to_have_url(re.compile("file="))
    key = re.search(r"file=(\w+)", page.url)[1]

    visit(other := page.context.new_page(), page.url)
    choose(other, "Caption column", "alt")
    other.close()
    page.bring_to_front()
    scores = pd.read_csv(io.StringIO(download(page, "Download scores")))
    assert scores["text"].tolist() == ["fog", "A dog"]
    assert key not in page.get_by_role("link", name="fog").get_attribute("href")
    press(page, "Compare")
    expect(page).not_to_have_url(re.compile(key))
    press(page, "Score a file")
    press(page, "Remove secret.csv")


def test_a_failed_import_says_why_and_a_test_only_one_gives_its_submission(page, server, tmp_path):
    ITEMS.assign(score=ITEMS["score"][:50]).to_csv(tmp_path / "d.csv", index=False)
    quick_build(server.cache, "entered", tmp_path / "d.csv")
    predictions = ITEMS[50:][["id", "score"]]
    pd.concat([predictions, predictions[:1].assign(id="99")]).to_csv(
        tmp_path / "p.csv", index=False
    )
    visit(page, server.url("runs", dataset="entered", runs_view="Add a run"))
    upload(page, tmp_path / "p.csv")
    page.get_by_role("button", name="Import and compare").click()
    expect(page.get_by_text("are not in the data set: 99")).to_be_visible()
    open_list(page, "Rows to leave out").fill("12")
    page.get_by_role("option", name=re.compile("12")).click()
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_role("button", name="Import and compare").click()
    expect(page.get_by_text("p covers no video with a human score")).to_be_visible()
    assert len(download(page, "Download the submission file").splitlines()) == 10
