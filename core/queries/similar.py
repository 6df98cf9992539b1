"""Finds the training videos that are like a caption, and picks the best and worst remembered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from core.explain.explanation import SimilarVideo, VideoExplanation
from core.store.built import BuiltDataset
from core.text.scenes import SceneCheck

# The ends are taken from this many of the most similar videos.
NEAREST = 10
AT_EACH_END = 3
# TF-IDF finds candidates, and word vectors judge them. With no vectors it must be stricter.
CANDIDATES, CANDIDATE_COSINE, COSINE_ALONE = 40, 0.1, 0.3
# Two captions of one Memento10k video are more alike than this six times in ten.
MIN_MEAN_COSINE = 0.33


def similar_videos(
    built: BuiltDataset, target: str, captions: Sequence[str], other_than: int | None = None
) -> list[SimilarVideo]:
    """Returns the best and the worst remembered of the similar training videos, the best first.

    Of up to ten videos that are similar enough, it keeps the three highest and three lowest by
    human score. `other_than` is the row of a video to leave out. The list is empty for the starter,
    the built-in model, which ships without videos.
    """
    if built.items is None:
        return []
    dataset, index = built.items.dataset, built.items.index
    human = dataset.scores(target)
    among = dataset.in_split("train") & np.isfinite(human) & (np.arange(len(human)) != other_than)
    if check := built.scene_check:
        rows = index.similar(list(captions), among, CANDIDATES, CANDIDATE_COSINE)
        shown = _most_alike(check, captions, {row: dataset.captions[row] for row in rows})
    else:
        rows = index.similar(list(captions), among, NEAREST, COSINE_ALONE)
        shown = {row: dataset.captions[row][0] for row in rows}
    found = [SimilarVideo(dataset.ids[row], text, float(human[row])) for row, text in shown.items()]
    found.sort(key=lambda video: -video.human)
    return found[:AT_EACH_END] + found[AT_EACH_END:][-AT_EACH_END:]


def _most_alike(
    check: SceneCheck, captions: Sequence[str], candidates: Mapping[int, Sequence[str]]
) -> dict[int, str]:
    """Returns the videos whose captions are on average like `captions`, each with its nearest."""
    wanted = check.vectors(captions).mean(axis=0)
    of_all = check.vectors(list(chain.from_iterable(candidates.values()))) @ wanted
    ends = np.cumsum([len(own) for own in candidates.values()], dtype=int)
    cosines = dict(zip(candidates, np.split(of_all, ends), strict=False))
    alike = [row for row, one in cosines.items() if one.mean() > MIN_MEAN_COSINE]
    nearest = sorted(alike, key=lambda row: -cosines[row].mean())[:NEAREST]
    return {row: candidates[row][int(cosines[row].argmax())] for row in nearest}


def with_similar(explanation: VideoExplanation, built: BuiltDataset) -> VideoExplanation:
    """Adds the `similar_videos` of an explanation's captions."""
    similar = similar_videos(built, explanation.model.target, explanation.captions)
    return replace(explanation, similar=similar)
