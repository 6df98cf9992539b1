import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVR

from core.explain import vocabulary
from core.explain.additive import AdditiveScorer
from core.explain.loading import load_scorer
from core.explain.whatif import what_ifs
from core.models.linear import SVR_EPSILON
from core.store.cache import STARTER, Cache
from core.text.people import APPEARANCE_WORDS, PEOPLE_WORDS
from core.text.tokens import caption_terms
from core.text.wordlists import FUNCTION_WORDS
from tests import synthetic

ADDITIVE = ["explainable", "bow-ridge", "lexicon"]
PIECES = st.sampled_from([*synthetic.THINGS, "CLOWN", "the", "jumps", "clown’s"]) | st.text(
    max_size=6
)
CAPTIONS = st.lists(st.lists(PIECES, max_size=25).map(" ".join), min_size=1, max_size=7)


@pytest.fixture(scope="module")
def scorers(demo):
    return {name: load_scorer(demo, demo.run(name)) for name in [*ADDITIVE, "semantic"]}


@pytest.fixture(scope="module")
def starter():
    built = Cache.locate().open(STARTER)
    return load_scorer(built, built.model())


@pytest.mark.parametrize("name", ADDITIVE)
@given(captions=CAPTIONS)
def test_contributions_add_up_for_any_text(scorers, name, captions):
    one = scorers[name].explain(captions)
    assert all(one.text[word.start : word.end] == word.text for word in one.words)
    assert (one.score is None) == (not any(word.known for word in one.words))
    assert all(word.contribution == 0 for word in one.words if not word.known)
    if one.score is not None:
        assert one.baseline + math.fsum(w.contribution for w in one.words) == pytest.approx(
            one.score, abs=1e-9
        )
        assert 0 <= one.low <= one.score <= one.high <= 1


def test_a_sum_past_the_range_shrinks_by_one_factor(scorers):
    short, long = (scorers["bow-ridge"].explain("clown. horse " * times) for times in (1, 60))
    assert long.score == 1
    assert long.baseline + sum(word.contribution for word in long.words) == pytest.approx(1)
    assert 0 < long.words[0].contribution < short.words[0].contribution


def test_the_stored_model_predicts_what_scikit_learn_does(demo):
    dataset, run = demo.dataset, demo.run("explainable")
    train = np.flatnonzero(dataset.in_split("train"))
    human = dataset.scores("short")[train]
    pipeline = make_pipeline(
        TfidfVectorizer(
            analyzer=lambda video: [
                t for text in video for t in caption_terms(text) if t not in FUNCTION_WORDS
            ],
            min_df=4,
        ),
        LinearSVR(
            C=0.5 / run.facts["settings"]["full"]["penalty"],
            epsilon=SVR_EPSILON,
            loss="squared_epsilon_insensitive",
            dual=False,
            tol=1e-3,
        ),
    ).fit([dataset.captions[row] for row in train], (human - human.mean()) / human.std())
    scorer = AdditiveScorer(demo, run)
    scorer.calibrations = [replace(level, offset=0, scale=1) for level in scorer.calibrations]
    expected = pipeline.predict(dataset.captions) * human.std() + human.mean()
    np.testing.assert_allclose(
        [scorer.explain(video).score for video in dataset.captions], expected, atol=1e-9
    )


@pytest.mark.parametrize("name", ADDITIVE)
def test_each_video_is_explained_to_its_stored_prediction(demo, name):
    run = demo.run(name)
    by_fold = {
        fold: AdditiveScorer(demo, run, fold if fold >= 0 else None) for fold in range(-1, 6)
    }
    scores = [
        by_fold[fold].explain(video).score
        for fold, video in zip(demo.dataset.folds, demo.dataset.captions, strict=True)
    ]
    np.testing.assert_allclose(scores, run.predictions, atol=1e-9)


def test_semantic_scores_as_stored_and_is_marked_approximate(demo, scorers):
    assert scorers["semantic"].explain(demo.dataset.captions[-1]).score == pytest.approx(
        demo.run("semantic").predictions[-1], abs=1e-5
    )
    one = scorers["semantic"].explain("A clown jumps in the fog by a dog")
    by_word = {word.term: word.contribution for word in one.words}
    assert not one.exact
    assert by_word["clown"] > 0 > by_word["fog"]


def test_an_unseen_word_is_inferred_from_its_neighbour(demo, scorers):
    word = scorers["lexicon"].explain("A jester jumps").words[1]
    terms = demo.run("lexicon").terms
    assert word.status == "inferred"
    assert word.contribution > 0.01
    assert len(terms) >= 25_000
    assert not terms["stable"][terms["videos"] < 4].any()


def test_chances_are_complementary_and_follow_the_scores(scorers):
    scorer = scorers["explainable"]
    good, poor, none = map(scorer.explain, ["A clown by a dog", "Fog by a dog", "zzz"])
    assert scorer.chance_of_winning(good, poor) > 0.8
    assert scorer.chance_of_winning(good, poor) + scorer.chance_of_winning(
        poor, good
    ) == pytest.approx(1)
    assert scorer.chance_of_winning(good, none) is None


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("A dog runs across a field.", []),
        ("A zeppelin floats above a crowded football stadium.", []),
        ("Clouds drift slowly over a distant mountain range.", []),
        ("qwzx vbnmk", [vocabulary.NO_SCORE]),
        ("Ein kleiner Hund springt in den kalten Fluss", [vocabulary.MOSTLY_UNKNOWN]),
        ("We believe our quarterly revenue reflects strong demand", [vocabulary.UNFAMILIAR]),
        ("A man walks his dog down the street. " * 12, [vocabulary.TOO_LONG]),
    ],
)
def test_unlike_text_is_flagged(starter, text, flags):
    assert starter.explain(text).flags == flags


def test_what_ifs_are_exact_ranked_and_real_alternatives(starter):
    before = starter.explain("A dog sleeps on a couch.")
    options = what_ifs(starter, before, 1)
    assert len(options) >= 4
    assert [option.change for option in options] == sorted(
        (option.change for option in options), reverse=True
    )
    assert all(
        option.change == pytest.approx(starter.explain(option.text).score - before.score)
        for option in options
    )
    assert {option.word for option in options}.isdisjoint({"dogs", "puppy", "animal"})
    assert "sofa" not in {option.word for option in what_ifs(starter, before, 5)}
    assert any(option.within_noise for option in options)


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("A woman sings", 1),
        ("A black plumber works", 1),
        ("An old chef cooks", 1),
        ("A Nigerian chef cooks", 1),
        ("A girl with red hair", 3),
        ("Her hair is red", 3),
        ("A grandpa sleeps", 1),
        ("A skinny dancer", 1),
    ],
)
def test_what_ifs_never_change_a_person(starter, text, position):
    assert what_ifs(starter, starter.explain(text), position) == []


def test_no_alternative_is_a_word_for_people():
    table = Cache.locate().open(STARTER).entry("alternatives").table("alternatives")
    offered = set(" ".join(table["alternatives"]).split())
    assert len(offered) > 500
    assert offered.isdisjoint(PEOPLE_WORDS | APPEARANCE_WORDS)
