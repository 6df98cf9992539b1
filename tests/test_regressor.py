"""`WordRegressor` on its own, and inside scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import memlens as api
from tests import synthetic
from tests.conftest import quick_build

TABLE = synthetic.table(90)


@pytest.fixture(scope="module")
def fitted():
    return api.WordRegressor().fit(TABLE["caption"], TABLE["score"])


def test_it_is_the_model_that_a_build_gives(fitted, cache, tmp_path):
    quick_build(cache, "d", synthetic.write_table(tmp_path / "d.csv", 90), ("lexicon",))
    texts = ["A clown jumps by the river.", "Fog on a mountain", "A jester"]
    built = api.load(cache=cache.root).score(texts)["score"]
    np.testing.assert_allclose(fitted.predict(texts), built, atol=1e-9)
    one = fitted.explain(texts[0])
    assert one.baseline + sum(word.contribution for word in one.words) == pytest.approx(built[0])
    assert "clown" in one._repr_html_()
    assert fitted.predict(["qwzx"])[0] == pytest.approx(TABLE["score"].mean())


def test_scikit_learns_conventions(fitted):
    model = api.WordRegressor(penalty=1.0)
    assert clone(model).get_params() == {"penalty": 1.0, "score_range": None}
    assert cross_val_score(model, TABLE["caption"].tolist(), TABLE["score"], cv=2).min() > 0.1
    assert pickle.loads(pickle.dumps(fitted)).predict(["fog"]) == fitted.predict(["fog"])
    with pytest.raises(NotFittedError):
        clone(fitted).predict(["fog"])


def test_words_outside_english_learn_from_the_data():
    rng = np.random.default_rng(0)
    brands = {"zorblax": 0.9, "quuxo": 0.5, "blivvet": 0.7}
    names = rng.choice(list(brands), 60)
    captions = [f"{name} wxyz{row} qqq{row % 7}" for row, name in enumerate(names)]
    scores = [brands[name] + rng.normal(0, 0.02) for name in names]
    predicted = (
        api.WordRegressor().fit(captions, scores).predict([f"{b} wxyz qqq1" for b in brands])
    )
    assert predicted == pytest.approx(list(brands.values()), abs=0.06)


@pytest.mark.parametrize(
    ("captions", "scores", "message"),
    [
        (TABLE["caption"], TABLE["score"][1:], "90 items, 89 scores"),
        (TABLE["caption"], TABLE["score"].shift(), "missing"),
        (TABLE["caption"].shift(), TABLE["score"], "Item 0 is"),
        (TABLE["caption"][:9], TABLE["score"][:9], "too few"),
    ],
)
def test_bad_input_is_named(captions, scores, message):
    with pytest.raises(api.UserError, match=message):
        api.WordRegressor().fit(captions, scores)
