"""Several captions of one video never fall in different folds, however the table says so."""

import numpy as np
import pandas as pd
import pytest

import memlens as api
from core.data.sources import read_dataset
from core.text.english import english_words
from tests import synthetic

NOUNS = english_words().query("kind == 'noun' and 3.5 < zipf < 4.5").index[:600].tolist()
WORDINGS = [
    "A {0} lies beside a {1} near the {2}.",
    "Someone films the {1} and a {3}.",
    "The {0} is carried past a {3} in daylight.",
    "Close view of a {2}, with a {1} behind it.",
    "A {3} stands on the {2} while a {0} moves.",
]
ORDERS = {
    "by video": lambda rows: rows,
    "shuffled": lambda rows: rows.sample(frac=1, random_state=0),
    "by score": lambda rows: rows.sort_values("score"),
    "by caption": lambda rows: rows.sort_values("caption"),
}


def long_noise(seed, videos=70):
    """Each video has several wordings of its four things, and a random score."""
    rng = np.random.default_rng(seed)
    rows = []
    for video in range(videos):
        things, score = (
            rng.choice(NOUNS, 4, replace=False),
            round(rng.uniform(0.5, 1), 2 + seed % 2),
        )
        wordings = rng.permutation(WORDINGS)[: rng.integers(3, 6)]
        rows += [(one.format(*things), score, f"clip {video}") for one in wordings]
    return pd.DataFrame(rows, columns=["caption", "score", "video"])


def is_caught(table):
    return any(note.startswith("Rows that") for note in read_dataset(table).notes)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("column", ["video", "Stimulus", "file", "url", "x7", None])
def test_a_videos_captions_share_a_fold(order, column):
    for seed in range(4):
        rows = ORDERS[order](long_noise(seed))
        named = rows.rename(columns={"video": column}) if column else rows.drop(columns="video")
        folds = pd.Series(read_dataset(named).folds)
        assert folds.groupby(rows["video"].to_numpy()).nunique().max() == 1


@pytest.mark.parametrize("seed", range(8))
def test_noise_with_several_captions_a_video_shows_no_skill(cache, seed):
    rows = list(ORDERS.values())[seed % 4](long_noise(100 + seed))
    rows = rows if seed < 4 else rows.drop(columns="video")
    board = api.build(rows, "noise", runs="lexicon", cache=cache.root).leaderboard()
    assert board["ci_low"].item() < 0


def test_the_same_noise_shows_skill_where_its_scores_cannot_be_matched(cache):
    rows = long_noise(0).drop(columns="video")
    rows["score"] += np.arange(len(rows)) * 1e-7
    assert api.build(rows, "noise", runs="lexicon", cache=cache.root).leaderboard()["ci_low"][0] > 0


@pytest.mark.parametrize("step", [0.001, 0.01, 0.1])
@pytest.mark.parametrize("order", [[], ["score"], ["kind", "score"], ["kind"]])
def test_independent_items_are_left_apart(step, order):
    for seed in range(3):
        rows = synthetic.table(300, seed).drop(columns="id")
        rows["score"] = ((rows["score"] / step).round() * step).round(3)
        rows["kind"] = np.random.default_rng(seed).choice(synthetic.PLACES, len(rows))
        rows["percent"] = (100 * rows["score"]).round(1)
        assert not is_caught(rows.sort_values(order) if order else rows)


def test_ratings_from_1_to_5_are_caught_only_if_a_videos_rows_show_it():
    rows = long_noise(0)
    rows["score"] = np.ceil(10 * rows["score"] - 5).clip(1)
    assert is_caught(rows.sample(frac=1, random_state=0))
    assert is_caught(rows.drop(columns="video"))
    stacked = (
        rows.groupby("video").head(3).assign(place=lambda one: one.groupby("video").cumcount())
    )
    assert is_caught(stacked.sort_values("place", kind="stable")[["caption", "score"]])
    apart = rows.drop_duplicates("video").assign(label=lambda one: one["score"].map("{} *".format))
    assert not is_caught(apart)
    assert not is_caught(apart.sort_values("score"))


def test_a_dev_caption_of_a_training_video_is_left_out_of_dev(cache):
    rows = long_noise(1)
    rows["split"] = np.where(rows["video"].duplicated(), "train", "dev")
    api.build(rows, "d", runs="bow-ridge", cache=cache.root)
    assert cache.open("d").record.dev_in_train == 70


def test_copies_in_dev_join_no_training_items_that_tie_by_chance():
    train = long_noise(3, videos=80).drop_duplicates("score")[["caption", "score"]]
    train = train.assign(score=train["score"].round(2), split="train")
    assert not is_caught(pd.concat([train, train[:40].assign(split="dev")], ignore_index=True))
