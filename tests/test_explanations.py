import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVR

from core.explain import vocabulary
from core.explain.figures import rounded, strongest_words
from core.explain.score_table import score_table
from core.models.linear import SVR_EPSILON
from core.queries.loading import load_explainer, load_word_explainer
from core.store.cache import STARTER, Cache
from core.text.english import english_words
from core.text.scan import scan
from core.text.wordlists import FUNCTION_WORDS, GRAMMAR_WORDS
from tests import synthetic

ADDITIVE = ["explainable", "bow-ridge", "lexicon"]
PIECES = st.sampled_from(
    [*synthetic.THINGS, "CLOWN", "the", "no", ".", "jumps", "clown’s"]
) | st.text(max_size=6)
CAPTIONS = st.lists(st.lists(PIECES, max_size=25).map(" ".join), min_size=1, max_size=7)


@pytest.fixture(scope="module")
def scorers(demo, starter):
    built = {name: load_explainer(demo, demo.run(name)) for name in [*ADDITIVE, "semantic"]}
    return built | {STARTER: starter}


@pytest.fixture(scope="module")
def starter():
    built = Cache.locate().open(STARTER)
    return load_explainer(built, built.model())


@pytest.mark.parametrize("name", [*ADDITIVE, STARTER])
@given(captions=CAPTIONS)
def test_contributions_add_up_for_any_text(scorers, name, captions):
    one = scorers[name].explain(captions)
    assert all(one.text[word.start : word.end] == word.text for word in one.words)
    describes = [word for word in one.words if word.known and word.term not in GRAMMAR_WORDS]
    assert (one.score is None) == (not describes or vocabulary.NOT_ENGLISH in one.flags)
    assert all(word.contribution == 0 for word in one.words if not word.known)
    if one.score is not None:
        assert one.baseline + math.fsum(w.contribution for w in one.words) == pytest.approx(
            one.score, abs=1e-9
        )
        assert 0 <= one.low <= one.score <= one.high <= 1
        shown = rounded(one, 3)
        assert shown.baseline + sum(w.contribution for w in shown.words) == pytest.approx(
            shown.score
        )
        for exact, near in zip(one.words, shown.words, strict=True):
            assert abs(near.contribution - exact.contribution) <= 0.002


@pytest.mark.parametrize("name", ["lexicon", STARTER])
@given(videos=st.lists(CAPTIONS, min_size=1, max_size=4))
def test_a_batch_equals_its_videos_one_by_one(scorers, name, videos):
    model = scorers[name]
    alone = [model.explain(video) for video in videos]
    assert list(model.explain_all(videos)) == alone
    table = score_table(model, videos)
    np.testing.assert_array_equal(table["score"], np.array([one.score for one in alone], float))
    assert table["flags"].tolist() == [" ".join(one.flags) for one in alone]
    raising = [strongest_words(one)[0] for one in alone]
    assert [len(list(filter(None, listed.split(", ")))) for listed in table["raises"]] == list(
        map(len, raising)
    )


def test_a_sum_past_the_range_shrinks_by_one_factor(scorers):
    short, long = (scorers["bow-ridge"].explain("clown. horse " * times) for times in (1, 60))
    assert long.score == 1
    assert long.baseline + sum(word.contribution for word in long.words) == pytest.approx(1)
    assert 0 < long.words[0].contribution < short.words[0].contribution


def terms_of(text):
    scanned = scan([text])
    return [scanned.terms[term] for term in scanned.occurrences()[1]]


def test_the_stored_model_predicts_what_scikit_learn_does(demo):
    dataset, run = demo.items.dataset, demo.run("explainable")
    train = np.flatnonzero(dataset.in_split("train"))
    human = dataset.scores("short")[train]
    pipeline = make_pipeline(
        TfidfVectorizer(
            analyzer=lambda video: [
                t for text in video for t in terms_of(text) if t not in FUNCTION_WORDS
            ],
            min_df=4,
        ),
        LinearSVR(
            C=0.5 / run.settings["full"]["penalty"],
            epsilon=SVR_EPSILON,
            loss="squared_epsilon_insensitive",
            dual=False,
            tol=1e-3,
        ),
    ).fit([dataset.captions[row] for row in train], (human - human.mean()) / human.std())
    scorer = load_word_explainer(demo, run).model
    scorer.calibrations = [replace(level, offset=0, scale=1) for level in scorer.calibrations]
    expected = pipeline.predict(dataset.captions) * human.std() + human.mean()
    np.testing.assert_allclose(scorer.predict(dataset.captions), expected, atol=1e-9)


@pytest.mark.parametrize("name", ADDITIVE)
def test_each_video_is_explained_to_its_stored_prediction(demo, name):
    run = demo.run(name)
    by_fold = {
        fold: load_word_explainer(demo, run, fold if fold >= 0 else None) for fold in range(-1, 6)
    }
    dataset = demo.items.dataset
    for fold, video, stored in zip(dataset.folds, dataset.captions, run.predictions, strict=True):
        assert by_fold[fold].model.predict([video])[0] == pytest.approx(stored, abs=1e-9)
        # An explanation leaves out a caption that repeats another.
        if len(set(video)) == len(video):
            assert by_fold[fold].explain(video).score == pytest.approx(stored, abs=1e-9)


def test_semantic_scores_as_stored_and_is_marked_approximate(demo, scorers):
    assert scorers["semantic"].explain(demo.items.dataset.captions[-1]).score == pytest.approx(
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


def test_chances_add_up_and_follow_the_scores(scorers):
    scorer = scorers["explainable"]
    good, fair, poor = map(scorer.explain, ["A clown by a dog", "A cat by a dog", "Fog by a dog"])
    first, second = scorer.chances([good, poor])
    assert first.strongest == pytest.approx(second.weakest, abs=2e-3)
    assert first.strongest > 0.8
    weakest, strongest = np.transpose(scorer.chances([good, fair, poor, fair]))
    assert (weakest.sum(), strongest.sum()) == pytest.approx((1, 1))
    assert weakest[0] < weakest[1] == weakest[3] < weakest[2]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("A dog runs across a field.", []),
        ("A zeppelin floats above a crowded football stadium.", []),
        ("Clouds drift slowly over a distant mountain range.", []),
        ("A clown dances.", []),
        ("2 men play chess.", []),
        ("qwzx vbnmk", [vocabulary.NO_SCORE]),
        ("The qwzx is in the vbnmk.", [vocabulary.NO_SCORE]),
        ("Just do it.", [vocabulary.NO_SCORE]),
        ("No woman.", [vocabulary.NO_SCORE]),
        (" ", [vocabulary.NO_CAPTION]),
        ("Ein kleiner Hund springt in den kalten Fluss", [vocabulary.NOT_ENGLISH]),
        ("A qwzx and a vbnmk dance", [vocabulary.MOSTLY_UNKNOWN]),
        ("Beyonce and Shakira dance", [vocabulary.ONE_WORD]),
        ("We believe our quarterly revenue reflects strong demand", [vocabulary.NOT_A_SCENE]),
        ("A man walks his dog down the street. " * 12, [vocabulary.TOO_LONG]),
    ],
)
def test_unlike_text_is_flagged(starter, text, flags):
    assert starter.explain(text).flags == flags


def test_the_baseline_is_the_average_and_ranks_are_of_human_scores(demo, scorers):
    human = demo.items.dataset.scores("short")[demo.items.dataset.in_split("train")]
    for text in ("A clown jumps by the tattoo in a park.", ["Fog.", "A mountain in fog."]):
        one = scorers["lexicon"].explain(text)
        assert one.baseline == pytest.approx(human.mean())
        assert one.percentile == pytest.approx(100 * np.mean(human < one.score), abs=1.5)


def test_little_text_stays_near_the_average(starter):
    short, long = map(starter.explain, ["A woman.", "A woman juggles flaming chainsaws."])
    assert short.baseline < short.score < long.score
    assert short.score - short.baseline < 0.06


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("No young woman dances here", "young woman"),
        ("A street with no cars or people at night", "cars people"),
        ("A man without a shirt dances", "shirt"),
        ("A dog isn't wearing a hat", "wearing hat"),
        ("There is no fire truck. Dogs bark", "fire truck"),
        ("A street with no cars, dogs or people", "cars dogs people"),
        ("A street with no cars, stray dogs, or people", "cars stray dogs people"),
        ("With no hat, a man sings or shouts", "hat"),
        ("Nobody is dancing in the hall", "dancing"),
        ("No, a woman", ""),
        ("Not only dogs run", ""),
        ("A baby can't stop laughing", "stop"),
        ("A man who is not happy throws a chair", "happy"),
        ("A man who isn't smiling holds a cup", "smiling"),
        ("A man with no hat drinks coffee", "hat"),
        ("The boy does not want drinks", "want drinks"),
        ("A dog isnt wearing a hat", "wearing hat"),
        ("A dog isn&#39;t wearing a hat", "wearing hat"),
        ("A dog couldn&rsquo;t swim", "swim"),
    ],
)
def test_a_negated_word_is_not_shown(starter, text, negated):
    words = [word for word in starter.explain(text).words if word.status == "negated"]
    assert [word.text for word in words] == negated.split()
    assert not any(word.contribution for word in words)


def test_inflections_agree(starter):
    weights = starter.terms.set_index("term")["weight"]
    lemmas = english_words()["lemma"]
    lemmas = lemmas[lemmas.index.isin(weights.index) & lemmas.isin(weights.index)]
    forms = lemmas[lemmas != lemmas.index]
    one, other = weights[forms.index].to_numpy(), weights[forms].to_numpy()
    assert len(one) > 10_000
    assert one == pytest.approx(other)


@pytest.mark.parametrize(
    ("name", "target"), [("explainable", "short"), ("bow-ridge", "short"), ("lexicon", "long")]
)
def test_no_phrase_crosses_the_end_of_a_sentence(demo, name, target):
    model = load_explainer(demo, demo.run(name, target))
    phrase = next(term for term in model.model.columns if " " in term)
    first, second = phrase.split()
    assert [found.term for found in model.explain(f"{first} a {second}").phrases] == [phrase]
    assert model.explain(f"{first}. {second}").phrases == []


def test_ten_threads_share_one_model(starter):
    captions = [f"A {thing} waits by a road" for thing in synthetic.THINGS[:10]] * 10
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(starter.explain, captions)) == list(map(starter.explain, captions))
