"""Words that class people, and proper names, count for nothing and are never a headline."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.explain.figures import strongest_words
from core.explain.vocabulary import NOT_ENGLISH
from core.text.withheld_lists import BY_DEFAULT
from tests import synthetic
from tests.conftest import memlens
from tests.synthetic import PLACES

CAPTIONS = synthetic.table(120)["caption"].tolist()
STARTER = api.load("starter")
CLASSING = st.sampled_from([*sorted(BY_DEFAULT), *"black white Black fat tall ugly blind".split()])
NAMES = st.sampled_from("Nike Domino's Apple Jaguar Rose Obama iPhone Qwzxv Shell".split())
PEOPLE = st.sampled_from("man woman chef teenager dancers".split())
ACTIONS = st.sampled_from(["drinks coffee", "runs in a dark forest", "holds no hat. A dog waits"])


def with_status(caption, status):
    return " ".join(word.text for word in STARTER.explain(caption).words if word.status == status)


def figures(caption):
    one = STARTER.explain(caption)
    return one.score, [word.contribution for word in one.words], one.flags, one.advice


@given(CLASSING, CLASSING, PEOPLE, ACTIONS)
def test_one_withheld_word_scores_as_any_other(one, other, person, action):
    assert figures(f"The {one} {person} {action}") == figures(f"The {other} {person} {action}")


@given(NAMES, NAMES, PEOPLE, ACTIONS)
def test_one_name_scores_as_any_other(one, other, person, action):
    first, second = (f"The {person} from {name} {action}" for name in (one, other))
    assert figures(first) == figures(second)


def test_the_article_does_not_give_a_withheld_word_away():
    assert figures("An Asian man drinks coffee") == figures("A Mexican man drinks coffee")


@pytest.mark.parametrize(
    ("caption", "withheld"),
    [
        ("A woman with dark skin smiles", "dark"),
        ("A tall, thin old man waits", "tall thin"),
        ("The man is very fat", "fat"),
        ("A girl with dark curly hair sits in a dark room", "dark curly"),
        ("A Middle Eastern boy reads", "Middle Eastern"),
        ("A black dog runs past a tall tree", ""),
        ("A man in white pours thin soup", ""),
        ("A small girl and an old woman sing", ""),
        ("A boy feeds French fries to a German shepherd and a Great Dane", ""),
        ("A bald eagle circles a white baby goat", ""),
        ("A plate of Mexican street food and Thai fried rice", ""),
        ("A woman cooks Middle Eastern food. The soup is Greek", ""),
        ("A Jewish wedding", "Jewish"),
        ("A black police officer meets two white football players", "black white"),
        ("A thin model and a white rapper pose", "thin white"),
        ("A black dog guards a door", ""),
        ("A Chinese bus driver waves", "Chinese"),
        ("A Mexican drinks coffee", "Mexican"),
        ("An Asian baby pets a dog", "Asian"),
        ("A man in a wheelchair drinks water", "wheelchair"),
        ("The man in the hat is Irish", "Irish"),
    ],
)
def test_which_words_are_withheld(caption, withheld):
    assert with_status(caption, "withheld") == withheld


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("A driver from Domino's holds a domino", "Domino's"),
        ("Taylor Swift waves", "Taylor Swift"),
        ("A runner ties her nike shoes", "nike"),
        ("A Dog Catches A Frisbee In The Park", ""),
        ("CLOSE ON A CUP. A WOMAN drinks from it.", ""),
        ("Dogs bark. Cats sleep.", ""),
        ("A Golden Retriever and a Dalmatian eat Brussels sprouts", ""),
        ("A man drinks Italian wine by the Eiffel Tower", "Eiffel Tower"),
        ("A girl decorates a Christmas tree", ""),
    ],
)
def test_which_words_are_names(caption, names):
    assert with_status(caption, "name") == names


def test_a_withheld_word_shapes_no_weight_and_the_papers_model_keeps_it(cache):
    frame = synthetic.table(200)
    scores = frame["score"] + np.resize([0.1, 0], 200)
    built = {}
    for name, kinds in {"telling": ["Asian", "Irish"], "swapped": ["Irish", "Asian"]}.items():
        captions = frame["caption"] + " The " + np.resize(kinds, 200) + " chef looks on."
        table = frame.assign(caption=captions, score=scores)
        built[name] = api.build(table, name, runs="lexicon,explainable", cache=cache.root)
    telling, swapped = (data.model("lexicon").words() for data in built.values())
    assert telling["term"].tolist() == swapped["term"].tolist()
    np.testing.assert_allclose(telling["weight"], swapped["weight"])

    one = built["telling"].model("explainable").explain("The Asian chef by a clown")
    assert one.words[1].contribution > 0.01
    assert "Asian" not in strongest_words(one)[0]
    listed = memlens(cache, "words", "--dataset", "telling", "--run", "explainable", "--top", "9")
    assert "clown" in listed.out
    assert "asian" not in listed.out


def in_own_data(cache, captions, is_planted):
    scores = 0.6 + 0.2 * is_planted + np.random.default_rng(0).normal(0, 0.05, len(captions))
    table = pd.DataFrame({"caption": captions, "score": scores})
    return api.build(table, "own", runs="lexicon", cache=cache.root).model()


@pytest.mark.parametrize(
    ("kinds", "things"),
    [
        ("Mexican Thai Greek Indian", "soup noodles beans bread cake"),
        ("Persian African Asian Irish", "cat elephant sheep parrot pony"),
        ("Japanese Dutch English Swiss", "rose maple tulip fern oak"),
        ("German Italian Korean French", "car lamp knife piano chair"),
    ],
)
def test_a_planted_word_about_a_thing_is_found(cache, kinds, things):
    rng, planted = np.random.default_rng(1), kinds.split()[0]
    kind, thing, place = (rng.choice(one, 200) for one in (kinds.split(), things.split(), PLACES))
    captions = [f"The {k} {t} in a {p}" for k, t, p in zip(kind, thing, place, strict=True)]
    model = in_own_data(cache, captions, kind == planted)
    assert model.words().query("stable")["term"].iloc[0] == planted.lower()
    assert planted.lower() in memlens(cache, "words", "--top", "1").out
    one, other = (model.explain(f"A {word} man in a park") for word in kinds.split()[:2])
    assert one.score == other.score


def test_names_and_lone_words_count_in_own_data(cache):
    brands = np.resize(["Nike", "Adidas", "Puma", "Asics"], 120)
    captions = [f"{one[:-1]} with {brand}" for one, brand in zip(CAPTIONS, brands, strict=True)]
    model = in_own_data(cache, [*captions, "nun", "Mexican"], np.r_[brands == "Nike", 1, 0])
    nike, puma = (model.explain(f"A dog with {brand}").score for brand in ("Nike", "Puma"))
    assert nike > puma + 0.05
    assert model.explain("nun").score is not None
    assert model.explain("A nun runs").words[1].status == "withheld"


def test_a_build_says_what_it_withheld(cache, tmp_path):
    table = synthetic.table(40)
    table["caption"] += np.resize([" An Asian man waits.", " A tall Asian girl sits.", "", ""], 40)
    table.to_csv(tmp_path / "d.csv", index=False)
    said = memlens(cache, "build", tmp_path / "d.csv", "--runs", "lexicon").err
    assert "30 withheld words (most often asian 20, tall 10)" in said


@pytest.mark.parametrize(
    "caption", ["A runner laces her Nike shoes", "A vlogger waves", "A man greets Zorblat"]
)
def test_no_spelling_is_offered_for_a_name_or_a_real_word(caption):
    assert STARTER.explain(caption).spellings == {}


def test_a_caption_full_of_slips_gets_spellings_but_a_report_does_not(cache, tmp_path):
    slips = "A womn drinks cofee in teh kitchn"
    one = STARTER.explain(slips)
    assert list(one.spellings.values()) == ["woman", "coffee", "the", "kitchen"]
    assert NOT_ENGLISH not in one.flags
    memlens(cache, "report", slips, "--out", tmp_path / "r.html")
    assert "Did you mean" not in (tmp_path / "r.html").read_text()
