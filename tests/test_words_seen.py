"""The words seen in a picture, and their score."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import memlens as api
from core.store.boards import list_boards
from core.storyboard.seen_score import explain_seen
from core.storyboard.words_seen import dictionary
from tests import synthetic
from tests.conftest import memlens
from tests.pages import draw

STARTER = api.load("starter")._model
WORDS = dictionary().words


@given(st.dictionaries(st.sampled_from(WORDS), st.floats(0.001, 1), min_size=1, max_size=30))
def test_the_words_add_up_to_a_score_within_the_range(amounts):
    one = explain_seen(STARTER, amounts)
    assert [one.text[word.start : word.end] for word in one.words] == list(amounts)
    added = sum(word.contribution for word in one.words)
    if one.score is None:
        assert added == 0
    else:
        assert one.baseline + added == pytest.approx(one.score)
        assert one.model.limits[0] <= one.score <= one.model.limits[1]


def test_planted_words_are_found():
    words = dictionary()
    planted = words.vectors[[WORDS.index("pizza"), WORDS.index("mountain")]]
    shares = words.shares(words.centre + planted.sum(axis=0))
    assert set(list(shares)[:5]) >= {"pizza", "mountain"}
    assert sum(shares.values()) == pytest.approx(1)


def test_the_shipped_vectors_are_of_the_listed_words():
    lines = (Path(__file__).parents[1] / "tools/seen_words.txt").read_text().splitlines()
    assert " ".join(line for line in lines if not line.startswith("#")).split() == WORDS


def test_pictures_spread_as_typed_shots_do():
    shots = [{w: s for w, s in zip(WORDS, row, strict=True) if s} for row in dictionary().reference]
    scores = [explain_seen(STARTER, shot).score for shot in shots]
    assert np.mean(scores) == pytest.approx(STARTER.average, abs=0.002)
    assert 0.045 < np.std(scores) < 0.06


def test_advice_rests_on_the_strongest_words():
    def advised(*words):
        return [one.attribute for one in explain_seen(STARTER, dict.fromkeys(words, 1)).advice]

    assert "crowd" in advised("crowd", "red", "hat")
    assert "crowd" not in advised("red", "hat", "shoes", "crowd")


def test_a_model_of_ones_own_scores_the_words(cache, tmp_path):
    synthetic.table(200).to_csv(tmp_path / "own.csv", index=False)
    memlens(cache, "build", tmp_path / "own.csv", "--runs", "lexicon")
    model = api.load("own", cache=cache.root)
    weights = model.words().set_index("term")["weight"]
    high, low = weights.reindex(WORDS).dropna().sort_values().index[[-1, 0]]
    one = explain_seen(model._model, {high: 0.5, low: 0.5})
    assert one.words[0].contribution > 0 > one.words[1].contribution


def test_a_board_of_format_1_opens(cache, monkeypatch):
    shutil.copytree(
        Path(__file__).parent / "fixtures/board-format-1", cache.root, dirs_exist_ok=True
    )
    (folder,) = list_boards(cache.root)
    board = folder.read()
    typed, seen, captioned = board.shots
    assert (board.title, typed.text, typed.unscored) == ("Spring", "A frog waits.", ["VO: Soon."])
    assert (seen.struck, len(folder.footage(seen).frames)) == (["snow"], 1)
    assert (captioned.machine_text, captioned.start) == ("A dog runs.", 1)
    page = draw(cache, monkeypatch, "storyboard", board=folder.id)
    for part in ("frog", "pizza", "machine-written"):
        assert part in page
