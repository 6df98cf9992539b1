"""A count of videos on a page is that of the list which it opens."""

import re

import numpy as np
import pytest

import memlens as api
from core.queries.term_videos import syntax_of, videos_with_term
from tests import synthetic
from tests.pages import draw

ENDINGS = [
    "",
    " It smiles.",
    " It is smiling.",
    " No dogs smile.",
    " A black man smiled at black cats.",
]


@pytest.fixture
def built(cache):
    frame = synthetic.table(200)
    frame["caption"] += np.random.default_rng(0).choice(ENDINGS, len(frame))
    frame["split"] = np.where(frame.index % 5, "train", "dev")
    api.build(frame, "d", runs="lexicon,explainable", cache=cache.root)
    return cache.open("d")


@pytest.mark.parametrize("name", ["lexicon", "explainable"])
def test_every_terms_videos_are_those_of_its_evidence(built, name):
    run, dataset = built.run(name), built.items.dataset
    train, human = dataset.in_split("train"), dataset.scores("score")
    measured = run.terms.dropna(subset="lead")
    assert {"smile", "black", "black cats"} <= set(measured["term"])
    for term, videos, mean in measured[["term", "videos", "mean_with"]].to_numpy():
        found = videos_with_term(built.items, term, syntax_of(run)).has_term & train
        assert (term, found.sum(), human[found].mean()) == (term, videos, pytest.approx(mean))


def test_words_names_the_pooled_forms_and_opens_as_many_videos(built, cache, monkeypatch):
    page = draw(cache, monkeypatch, "words", term="smile")
    count = re.search(r"the rest \((\d+) items", page)[1]
    assert f"Browse all {count}" in page
    assert all(f"“{form}” (" in page for form in ("smiles", "smiling", "smiled"))
    assert f"{count} videos. Mean" in draw(
        cache, monkeypatch, "videos", uses="smile", compared="train"
    )
