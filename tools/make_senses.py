"""Fits the check that a listed word means its attribute, on Memento10k's training captions.

Run it with `make senses`. It sees no scores: the label is whether another person's caption of the
same video names the attribute too.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from core.arrays import Floats, Ints, Mask
from core.explain.attributes import (
    SENSES_FILE,
    SYNTAX,
    attributes,
    listed_mentions,
    sum_over_words,
    vectors_of_words,
)
from core.store.cache import Cache
from core.text.counts import CaptionRows
from core.text.scan import Scan, scan

INVERSE_PENALTY = 0.1
# Only captions with a listed word are ever checked, so they count for more.
MENTION_WEIGHT = 5
# Each threshold is set to reject this share of the confirmed mentions.
MISSED_SHARE = 0.1
HIGHEST_THRESHOLD = 0.7
# An attribute that is confirmed less often than this cannot be learned, and is not checked.
MIN_CONFIRMED = 150


def make_senses(cache: Path, dataset: str = "memento10k") -> None:
    """Rewrites core/explain/senses.npz."""
    data = Cache.locate(cache).open(dataset).require_items().dataset
    videos = [data.captions[row] for row in np.flatnonzero(data.in_split("train"))]
    scanned = scan([caption for video in videos for caption in video], SYNTAX)
    features = sum_over_words(scanned, vectors_of_words(scanned))
    video_of = CaptionRows.of(videos).video
    fits = [_fit(features, *_labels(scanned, video_of, name)) for name in attributes()]
    np.savez_compressed(
        SENSES_FILE,
        attributes=list(attributes()),
        weights=np.column_stack([weights for weights, _ in fits]).astype(np.float32),
        thresholds=np.array([threshold for _, threshold in fits], np.float32),
    )


def _labels(scanned: Scan, video_of: Ints, attribute: str) -> tuple[Mask, Mask]:
    """Marks the captions that name the attribute, and those where another caption confirms it.

    A caption that repeats the same compound, as in "hot dog", confirms nothing.
    """
    compounds_of_token, adjacent = defaultdict(set), scanned.second == scanned.first + 1
    for first, phrase in zip(scanned.first[adjacent], scanned.phrase[adjacent], strict=True):
        compounds_of_token[first].add(phrase)
        compounds_of_token[first + 1].add(phrase)
    by_video: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for mention in listed_mentions(scanned):
        if mention.attribute == attribute:
            compounds = set() if mention.is_phrase else compounds_of_token[mention.first_token]
            by_video[video_of[mention.caption]][mention.caption] |= compounds
    names_it, is_confirmed = np.zeros(len(video_of), bool), np.isin(video_of, list(by_video))
    for captions in by_video.values():
        for caption, own in captions.items():
            others = [compounds for other, compounds in captions.items() if other != caption]
            names_it[caption], is_confirmed[caption] = True, any(map(own.isdisjoint, others))
    return names_it, is_confirmed


def _fit(features: Floats, names_it: Mask, is_confirmed: Mask) -> tuple[Floats, float]:
    """Returns the weights, and the value that a caption's weighted sum must exceed."""
    confirmed = names_it & is_confirmed
    if confirmed.sum() < MIN_CONFIRMED:
        return np.zeros(features.shape[1]), -np.inf
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=500)
    model.fit(features, is_confirmed, np.where(names_it, MENTION_WEIGHT, 1))
    log_odds = np.quantile(model.decision_function(features[confirmed]), MISSED_SHARE)
    highest = np.log(HIGHEST_THRESHOLD / (1 - HIGHEST_THRESHOLD))
    return model.coef_[0], float(min(log_odds, highest) - model.intercept_[0])


if __name__ == "__main__":
    typer.run(make_senses)
