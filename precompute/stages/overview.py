"""Stores the parts of a data set that belong to no run: its index, topics and topic effects."""

from functools import partial

import numpy as np
import pandas as pd

from core.data.dataset import VideoDataset
from core.evaluation.multiple_testing import subset_means
from core.limits import MIN_VIDEOS
from core.models.videos import CaptionSet
from core.store.entries import Content, Entry
from core.store.run_records import METHOD
from core.store.writer import Writer
from core.text.index import VideoIndex

# Separate from METHOD, since new topics would put every stored LDA run out of date.
TOPIC_METHOD = 1


def describe_videos(writer: Writer, dataset: VideoDataset, caption_set: CaptionSet) -> None:
    """Stores the search index, the topics, and each topic's effect on each target."""
    now = writer.manifest.inputs

    def make_topics() -> Content:
        from precompute.stages.topics import fit_topics

        return fit_topics(dataset, caption_set.counts())

    captions = {"captions": now["captions"]}
    writer.ensure("index", captions, METHOD, lambda: _index(VideoIndex.build(caption_set.counts())))
    topics = writer.ensure("topics", captions | {"folds": now["folds"]}, TOPIC_METHOD, make_topics)
    for target in dataset.ranges:
        inputs = {part: now[part] for part in ("units", f"scores/{target}")}
        make = partial(_topic_effects, dataset, target, topics)
        writer.ensure(f"effects/{target}", inputs | {"topics": topics.key}, METHOD, make)


def _index(index: VideoIndex) -> Content:
    parts = {name: getattr(index.values, name) for name in ("data", "indices", "indptr")}
    terms = pd.DataFrame({"term": index.terms, "idf": index.idf})
    return Content({"shape": list(index.values.shape)}, {"terms": terms}, {"values": parts})


def _topic_effects(dataset: VideoDataset, target: str, topics: Entry) -> Content:
    """Returns the mean score of a topic's training videos, minus that of the others."""
    train = dataset.in_split("train") & np.isfinite(dataset.scores(target))
    main = topics.arrays("videos")["main"][train]
    sizes = np.bincount(main[main >= 0])
    common = np.flatnonzero((sizes >= MIN_VIDEOS) & (len(main) - sizes >= MIN_VIDEOS))
    subsets = (main == topic for topic in common)
    table = subset_means(dataset.scores(target)[train], subsets, dataset.units[train], True)
    return Content(
        tables={"effects": table.rename(columns={"estimate": "effect"}).assign(topic=common)}
    )
