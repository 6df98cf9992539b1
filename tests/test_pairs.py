"""Terms for pairs of words: the formula, its two implementations, and what they learn."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.models.videos import CaptionSet, Videos
from core.models.words import distilled
from core.models.words.pairs import Tokens
from core.store.cache import STARTER, Cache
from core.store.loading import load_model, load_word_model
from tests import synthetic

pytestmark = pytest.mark.slow

WORDS = ["dark", "room", "chocolate", "woman", "the", "runs", "zeppelin", "qwzx"]
# Each token is a word, its share, and whether a sentence ends after it.
CAPTIONS = st.lists(
    st.tuples(st.integers(0, len(WORDS) - 1), st.floats(0.01, 0.5), st.booleans()),
    min_size=1,
    max_size=8,
)


@pytest.fixture(scope="module")
def starter():
    built = Cache.locate().open(STARTER)
    return load_word_model(built, built.model())


@given(CAPTIONS)
def test_each_word_gets_half_of_each_of_its_terms(starter, caption):
    word, share, ends = map(np.array, zip(*caption, strict=True))
    sentence = np.cumsum(ends) - ends
    tokens = Tokens(WORDS, word, np.zeros(len(word), int), sentence, share)
    p, q, left, right = (factors[word] for factors in starter.pairs.factors(WORDS))
    terms = np.zeros((len(word), len(word)))
    for i, j in combinations(range(len(word)), 2):
        terms[i, j] = share[i] * share[j] * (p[i] @ q[j] + p[j] @ q[i])
        if j == i + 1 and sentence[i] == sentence[j]:
            terms[i, j] += (share[i] + share[j]) * left[i] @ right[j]
    halves = starter.pairs.scale * (terms + terms.T) / 2
    np.testing.assert_allclose(starter.pairs.halves(tokens), halves.sum(axis=1), atol=1e-12)
    for place, row in enumerate(halves):
        np.testing.assert_allclose(starter.pairs.halves_with(tokens, place), row, atol=1e-12)


def test_scoring_computes_the_pair_terms_that_were_fitted(monkeypatch):
    from core.neural import student

    seen, train = {}, student.train

    def keep_student(model, batch):
        seen["student"] = model
        return squared_errors(model, batch)

    def keep_lesson(lemmas, lesson):
        seen["lesson"] = lesson
        return train(lemmas, lesson)

    squared_errors = student._squared_errors
    monkeypatch.setattr(student, "_squared_errors", keep_student)
    monkeypatch.setattr(student, "train", keep_lesson)
    X, rng = (
        Videos.of(CaptionSet(synthetic.videos(60)["captions"].tolist())),
        np.random.default_rng(0),
    )
    of_captions = rng.normal(size=180)
    weighting, pairs = distilled._learn(X, of_captions, rng.normal(size=60))

    monkeypatch.setattr(student, "DROPOUT", 0)
    halves = seen["student"](seen["lesson"])[1].detach().numpy()
    fitted = np.bincount(seen["lesson"].caption, halves) * of_captions.std()
    columns = distilled.Lexicon.of(X).counts.columns
    scored = distilled._pair_totals(X, columns, weighting, pairs)
    assert fitted.std() > 0.01
    np.testing.assert_allclose(scored, fitted, atol=0.01 * fitted.std())


def test_a_planted_pair_is_learned_and_named(cache, word_vectors):
    rng = np.random.default_rng(0)
    animals, things = rng.choice(["dog", "cat"], 900), rng.choice(["ball", "guitar"], 900)
    places = rng.choice(synthetic.PLACES, (900, 2))
    captions = [
        f"A {animal} has a {thing} in a {place} near a {other} {number}."
        for number, (animal, thing, (place, other)) in enumerate(
            zip(animals, things, places, strict=True)
        )
    ]
    matches = (animals == "dog") == (things == "ball")
    frame = pd.DataFrame({"caption": captions, "score": rng.normal(0.6 + 0.2 * matches, 0.03)})
    api.build(frame, "d", runs="lexicon", text_model=str(word_vectors), cache=cache.root)
    built = cache.open("d")
    assert built.run("lexicon").metrics["oof"].spearman > 0.7

    model = load_word_model(built, built.run("lexicon"))
    high, low = (model.explain(f"A dog has a {thing} in a park.") for thing in ("ball", "guitar"))
    assert high.from_interactions[1] > 0.02 > -0.02 > low.from_interactions[1]
    assert model.strongest_partner(high, 1).text == "ball"


def test_dark_costs_more_in_a_room_than_in_chocolate(starter):
    def cost(caption):
        return next(w.contribution for w in starter.explain(caption).words if w.term == "dark")

    assert cost("A man eats in a dark room.") < cost("A man eats dark chocolate.")


@pytest.mark.parametrize("left_out", ["Jewish", "Nike", "qwzx"])
def test_a_word_that_counts_for_nothing_enters_no_pair(starter, left_out):
    without, one = map(starter.explain, ["A man eats soup", f"A {left_out} man eats soup"])
    assert one.score == pytest.approx(without.score)
    assert one.from_interactions[1] == 0


def test_a_negated_word_enters_no_pair(starter):
    one, other = (starter.explain(f"A man with no {thing} eats") for thing in ("hat", "mountain"))
    assert one.score == other.score


def test_the_default_build_stays_additive(demo):
    assert load_word_model(demo, demo.run("lexicon", "long")).pairs is None


def test_semantic_scores_a_lone_caption_with_the_kernel_of_captions(demo):
    model = load_model(demo, demo.run("semantic"))
    caption = "A clown jumps in the fog"
    before = model.explain(caption).score, model.explain([caption, "A dog waits"]).score
    model.caption_kernel = model.kernel
    after = model.explain(caption).score, model.explain([caption, "A dog waits"]).score
    assert before[0] != after[0]
    assert before[1] == after[1]
