"""Finds the training videos that are like a caption, and picks the best and worst remembered."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.explain.explanation import Explanation, SimilarVideo
from core.store.built import BuiltDataset

# The ends are taken from this many of the nearest videos.
NEAREST = 12
AT_EACH_END = 3


def similar_videos(
    built: BuiltDataset, target: str, captions: Sequence[str], other_than: int | None = None
) -> list[SimilarVideo]:
    """Returns the best and the worst remembered of the similar videos, the best first.

    A similar video shares telling words with the captions. Where the data set has a same-scene
    check, one of its captions must also pass that, and it is the one that is returned.
    `other_than` is the row of a video to leave out. The starter has no videos.
    """
    if built.items is None:
        return []
    dataset, check = built.items.dataset, built.scene_check
    human = dataset.scores(target)
    among = dataset.in_split("train") & np.isfinite(human) & (np.arange(len(human)) != other_than)
    found = []
    for row in built.items.index.similar(list(captions), among, NEAREST):
        own = dataset.captions[row]
        if caption := check.most_alike(captions, own) if check else own[0]:
            found.append(SimilarVideo(dataset.ids[row], caption, float(human[row])))
    found.sort(key=lambda video: -video.human)
    return found[:AT_EACH_END] + found[AT_EACH_END:][-AT_EACH_END:]


def with_similar(explanation: Explanation, built: BuiltDataset) -> Explanation:
    """Adds the `similar_videos` of an explanation's captions."""
    similar = similar_videos(built, explanation.model.target, explanation.captions)
    return replace(explanation, similar=similar)
