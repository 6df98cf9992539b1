"""From a built data set to something that explains captions."""

from dataclasses import replace

import numpy as np

from core.explain.additive import AdditiveScorer
from core.explain.explanation import Explanation, SimilarVideo
from core.explain.scorer import Scorer
from core.store.built import BuiltDataset
from core.store.runs import StoredRun

SIMILAR = 5


def load_scorer(built: BuiltDataset, run: StoredRun) -> Scorer:
    if run.entry.has("terms"):
        return AdditiveScorer(built, run)
    from core.explain.semantic import SemanticScorer

    return SemanticScorer(built, run)


def similar_videos(
    built: BuiltDataset, target: str, captions: list[str], most: int = SIMILAR
) -> list[SimilarVideo]:
    """Training videos, with their human scores. The starter has none."""
    if not built.has_videos:
        return []
    dataset = built.dataset
    human = dataset.scores(target)
    rows = built.index.similar(captions, dataset.in_split("train") & np.isfinite(human), most)
    found = dataset.videos.iloc[rows]
    return [
        SimilarVideo(item, own[0], score)
        for item, own, score in zip(
            found["id"], found["captions"], human[rows].tolist(), strict=True
        )
    ]


def with_similar(explanation: Explanation, built: BuiltDataset) -> Explanation:
    captions = explanation.text.split("\n")
    return replace(explanation, similar=similar_videos(built, explanation.model.target, captions))
