"""Terms for pairs of words, which only a distilled `lexicon` of memlens 0.4 has.

The fixture is one that 0.4.1 stored, less its fold models' pair terms and its unused words.
"""

import json
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.models.words.pairs import Tokens
from core.queries.loading import load_explainer, load_word_explainer
from core.store.cache import Cache
from tests.conftest import ROOT, memlens

pytestmark = pytest.mark.slow

FIXTURE = ROOT / "tests/fixtures/cache-format-3-pairs"
WORDS = ["dog", "ball", "dark", "room", "chocolate", "woman", "the", "runs", "zeppelin", "qwzx"]
# Each token is a word, its share, and whether a sentence ends after it.
CAPTIONS = st.lists(
    st.tuples(st.integers(0, len(WORDS) - 1), st.floats(0.01, 0.5), st.booleans()),
    min_size=1,
    max_size=8,
)


@pytest.fixture(scope="module")
def stored():
    built = Cache(FIXTURE).open("pairs")
    return load_word_explainer(built, built.model())


@given(CAPTIONS)
def test_each_word_gets_half_of_each_of_its_terms(stored, caption):
    word, share, ends = map(np.array, zip(*caption, strict=True))
    sentence = np.cumsum(ends) - ends
    tokens = Tokens(WORDS, word, np.zeros(len(word), int), sentence, share)
    p, q, left, right = (factors[word] for factors in stored.model.pairs.factors(WORDS))
    terms = np.zeros((len(word), len(word)))
    for i, j in combinations(range(len(word)), 2):
        terms[i, j] = share[i] * share[j] * (p[i] @ q[j] + p[j] @ q[i])
        if j == i + 1 and sentence[i] == sentence[j]:
            terms[i, j] += (share[i] + share[j]) * left[i] @ right[j]
    halves = stored.model.pairs.scale * (terms + terms.T) / 2
    np.testing.assert_allclose(stored.model.pairs.halves(tokens), halves.sum(axis=1), atol=1e-12)


def test_stored_pair_terms_keep_their_scores_and_reach_their_words(stored):
    for caption, score in json.loads((FIXTURE / "expected.json").read_text()).items():
        assert stored.explain(caption).score == pytest.approx(score)
    high, low = (stored.explain(f"A dog has a {thing} in a park.") for thing in ("ball", "guitar"))
    assert high.words[1].contribution - low.words[1].contribution > 0.04


@pytest.mark.parametrize("left_out", ["Jewish", "Nike", "qwzx"])
def test_a_word_that_counts_for_nothing_enters_no_pair(stored, left_out):
    without, one = map(stored.explain, ["A man eats soup", f"A {left_out} man eats soup"])
    assert one.score == pytest.approx(without.score)
    assert one.words[1].contribution == 0


def test_a_negated_word_enters_no_pair(stored):
    one, other = (stored.explain(f"A man with no {thing} eats") for thing in ("hat", "mountain"))
    assert one.score == other.score


def test_a_distilled_lexicon_is_kept_until_the_user_agrees_to_lose_it(tmp_path):
    cache = Cache(shutil.copytree(FIXTURE, tmp_path / "moved"))
    key = cache.open("pairs").run("lexicon").entry.key
    assert memlens(cache, "build", "--name", "pairs").code == 0
    assert "take away" in memlens(cache, "build", "--name", "pairs", "--runs", "lexicon").err
    table = api.dataset("pairs", cache=cache.root).videos
    table = pd.DataFrame({"caption": table["captions"].str[0], "score": table["score"]})
    table.loc[0, "score"] += 0.01
    with pytest.raises(api.UserError, match="contextual is now distilled"):
        api.build(table, "pairs", runs="bow-ridge", cache=cache.root)
    assert cache.open("pairs").run("lexicon").entry.key == key
    api.build(name="pairs", runs="lexicon", replace=True, cache=cache.root)
    built = cache.open("pairs")
    assert load_word_explainer(built, built.run("lexicon")).model.pairs is None


def test_text_models_for_lexicon_point_to_contextual(own_cache, word_vectors):
    line = ["build", "--name", "demo", "--runs", "lexicon", "--text-model", word_vectors]
    assert "--runs contextual" in memlens(own_cache, *line).err


def test_semantic_scores_a_lone_caption_with_the_kernel_of_captions(demo):
    model = load_explainer(demo, demo.run("semantic"))
    caption = "A clown jumps in the fog"
    before = model.explain(caption).score, model.explain([caption, "A dog waits"]).score
    model.model.caption_kernel = model.model.kernel
    after = model.explain(caption).score, model.explain([caption, "A dog waits"]).score
    assert before[0] != after[0]
    assert before[1] == after[1]
