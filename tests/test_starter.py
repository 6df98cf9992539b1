"""What ships: real weights, and nothing that rests on fewer than four videos."""

import hashlib
import json
import re

import pytest

from core.store.cache import STARTER, STARTER_FOLDER, Cache
from core.text.english import FOLDER, english_rows, lemma_vectors, lemmas_of
from tests.conftest import memlens


@pytest.fixture(scope="module")
def starter():
    return Cache.locate().open(STARTER)


def test_it_is_small_whole_and_holds_no_video(starter):
    files = list(STARTER_FOLDER.rglob("*.*"))
    data = {*files, *FOLDER.iterdir(), *STARTER_FOLDER.parent.rglob("*.npz")}
    assert sum(file.stat().st_size for file in data) <= 40_000_000
    assert not any(run.update_note for run in starter.runs)
    assert all(starter.entry(slot).is_whole() for slot in starter.manifest.slots)
    assert {file.stem for file in files}.isdisjoint(
        {"videos", "predictions", "kernel", "values", "surprise", "held_out"}
    )
    assert "non-commercial research and education" in starter.record.source


def test_it_names_no_path_of_the_machine_that_made_it():
    records = list(STARTER_FOLDER.rglob("*.json"))
    assert records
    assert [file for file in records if re.search(r'"/\w', file.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", ["contextual", "lexicon", "explainable"])
def test_no_statistic_rests_on_fewer_than_four_videos(starter, name):
    terms = starter.run(name).terms
    assert terms["videos"].min() >= 4
    assert terms[terms["videos"].isna()][["mean_with", "low", "weight_0"]].isna().all(axis=None)


def test_it_is_the_default_and_knows_rare_words(cache):
    one = memlens(cache, "score", "A zeppelin lands", "--format", "json").json[0]
    assert (one["model"]["run"], one["words"][1]["status"]) == ("contextual", "inferred")
    top = memlens(cache, "words", "--run", "explainable", "--top", "5", "--format", "json").json
    assert "woman" in [row["term"] for row in top]


def test_the_words_that_everyone_tries_are_stable(starter):
    stable = starter.model().terms.query("stable")["term"].tolist()
    assert {"woman", "man", "mountain", "mountains", "crowd", "night"} <= set(stable)
    assert len(set(lemmas_of(stable))) >= 200


def test_the_word_vectors_are_those_that_stored_pair_terms_were_fitted_on():
    """A stored distilled lexicon projects these vectors, so new ones need a migration."""
    digest = hashlib.sha256(lemma_vectors().astype("<f4").tobytes())
    digest.update(json.dumps(sorted(english_rows().items())).encode())
    assert digest.hexdigest()[:16] == "2aac990e8892aede"
