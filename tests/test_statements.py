"""The statements about one caption agree with each other, in one unit."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import memlens as api
from benchmarks.contradictions import contradictions
from benchmarks.scenes import NOT_SCENES
from core.explain.advice import Effect, advise
from core.explain.figures import headline_words, word_totals
from core.explain.score_format import ScoreFormat
from core.explain.vocabulary import NOT_A_SCENE
from core.queries.loading import load_explainer
from core.render.html import render
from core.store.cache import Cache
from core.text.people import is_about_people
from tests.conftest import ROOT, memlens
from tests.pages import draw

EXAMPLES = (ROOT / "tools/examples.txt").read_text("utf-8").splitlines()
SLOGANS = NOT_SCENES.read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    starter = Cache(tmp_path_factory.mktemp("empty")).open("starter")
    return load_explainer(starter, starter.model())


def test_no_word_of_an_example_has_opposite_signs_without_a_reason(model):
    assert list(contradictions(model, EXAMPLES)) == []


def test_the_search_for_contradictions_finds_them(model, monkeypatch):
    monkeypatch.setattr("core.explain.word_card.OPPOSITE_SIGNS", "")
    assert list(contradictions(model, EXAMPLES[:30]))


def test_the_headline_names_only_the_largest_word_and_only_on_solid_evidence(model):
    terms, named = model.terms.set_index("term"), 0
    for one in model.explain_all([*EXAMPLES, "A starving man lies beside a coffin."]):
        for word in filter(None, headline_words(one)):
            named += 1
            assert word == max(word_totals(one), key=lambda pair: abs(pair[1]))[0]
            assert terms["stable"][word.lower()]
            assert terms["videos"][word.lower()] >= 20
            assert not is_about_people(word.lower())
    assert named > 30


@pytest.mark.parametrize(
    ("adjusted", "raw", "is_given"),
    [(-0.03, -0.05, True), (0.02, 0.001, True), (-0.03, 0.018, False), (-0.019, -0.05, False)],
)
def test_advice_needs_two_points_and_a_raw_difference_of_that_sign(model, adjusted, raw, is_given):
    effect = Effect("animal", 100, adjusted, adjusted - 0.01, adjusted + 0.01, True, raw)
    advice = advise([effect], {"animal": ["cat"]}, model.facts[0])
    assert ["held fixed" in one.text for one in advice] == [True] * is_given


def test_a_card_has_two_figures(model):
    card = model.card(model.explain("A woman climbs a mountain."), 4)
    assert len(re.findall(r"[\d.]+ points", f"{card.here} {card.elsewhere}")) == 2


def test_the_largest_word_has_a_bar_however_slight(model):
    one = model.explain("A dog runs.")
    slight = replace(one, model=replace(one.model, step=10))
    assert re.search("<th>(dog|runs)</th>", render("steps", slight))


def test_the_bars_add_up_in_points(model):
    for one in (one for one in model.explain_all(EXAMPLES) if not one.flags):
        cells = re.findall(r"</div></td><td>([^<]+)</td>", render("steps", one))
        *parts, total = (float(cell.replace("−", "-").removesuffix("%")) for cell in cells)
        assert sum(parts) == pytest.approx(total)
        assert total == pytest.approx(100 * one.score, abs=0.051)


@pytest.mark.parametrize(
    ("limits", "scores", "written"),
    [
        ((0, 1), [0.7, 0.9], ("82%", "−1.2 points")),
        ((0, 1), [0.01, 0.03], ("82.3%", "−1.23 points")),
        ((0, 5), [0, 5], ("0.82", "−0.01")),
    ],
)
def test_only_a_target_from_zero_to_one_is_in_percent(limits, scores, written):
    shown = ScoreFormat.of(limits, scores)
    assert (shown.score(0.8234), shown.amount(-0.01234)) == written
    assert shown.score(np.nan) == shown.difference(None) == "–"


def test_slogans_are_flagged_and_scenes_seldom(model):
    def flagged(texts):
        return np.mean([NOT_A_SCENE in one.flags for one in model.explain_all(texts)])

    assert flagged(["Every little helps", "Banking that puts you first"]) == 1
    assert flagged(SLOGANS) >= 0.7
    assert flagged(EXAMPLES) <= 0.03


def test_a_slogan_has_no_headline_on_the_page_and_a_flag_in_a_file(cache, monkeypatch):
    page = draw(cache, monkeypatch, "score", caption="Banking that puts you first")
    assert page.count("Describe what is seen.") == 1
    assert "in 100 viewers" not in page
    assert "Why trust it?" not in page
    assert "average video" not in page
    assert "In this caption it counts" not in page
    result = memlens(cache, "score", "Banking that puts you first", "--format", "csv")
    assert NOT_A_SCENE in result.out


def test_a_model_of_slogans_does_not_warn_about_them(cache):
    frame = pd.DataFrame({"caption": SLOGANS, "score": np.random.default_rng(0).random(100)})
    own = api.build(frame, "slogans", runs="lexicon", cache=cache.root).model()
    assert not own.score([*SLOGANS, "Every little helps"])["flags"].str.contains("Describe").any()


def test_a_ranking_says_which_text_is_no_scene(cache, monkeypatch):
    pins = ["A dog steals a sandwich.", "Banking that puts you first"]
    page = draw(cache, monkeypatch, "score", score_view="Compare", pin=pins)
    assert "video 2 does not read like a description of a scene, so it is not ranked" in page
    assert "Chance that" not in page


def test_the_report_of_one_caption_has_its_bars_and_evidence(cache, tmp_path):
    memlens(cache, "report", "A woman climbs a mountain.", "--out", tmp_path / "r.html")
    page = html.unescape((tmp_path / "r.html").read_text().partition("</style>")[2])
    assert "ml-steps" in page
    assert "Videos described with it were recognised" in page
    assert "no other scored" not in page
    assert page.count("in 100 viewers") == 1


def test_a_black_box_names_no_word_in_its_headline(demo):
    one = load_explainer(demo, demo.model("semantic")).explain("A clown jumps in the fog.")
    assert one.words[1].contribution > one.model.step / 2
    assert headline_words(one) == ("", "")


def test_a_word_for_people_is_known_in_any_form():
    assert all(map(is_about_people, ["mans", "womans", "ladies", "dancers", "young man"]))
    assert not any(map(is_about_people, ["mountains", "grass", "dark"]))
