"""Measures and stores the statistics behind advice and warnings.

They are the effects of scene attributes on scores, a check of whether two captions describe one
scene, and each word model's wording gap: how far apart it scores two captions of one video.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial

import numpy as np

from core.arrays import Mask
from core.data.dataset import VideoDataset
from core.digests import digest_files
from core.evaluation.attribute_effects import attribute_effects
from core.explain.attributes import FILE, SYNTAX, attributes, attributes_of_scan
from core.models.videos import CaptionSet
from core.queries.loading import load_word_model
from core.store.entries import Content
from core.store.run_records import RunKind, StoredRun
from core.store.writer import Writer
from core.text.scan import scan
from core.text.scenes import fit_scene_check

# Raise it when a change alters what this stage stores. No run depends on that.
GUIDANCE_METHOD = 2
MIN_CAPTION_PAIRS, MAX_CAPTION_PAIRS = 30, 2000


def store_guidance(writer: Writer, dataset: VideoDataset, caption_set: CaptionSet) -> None:
    """Stores the attributes of each target, the same-scene check, and each model's wording gap."""
    now = writer.manifest.inputs
    present = cache(lambda: attributes_of_scan(caption_set.scan(SYNTAX), caption_set.rows))
    of_videos = {part: now[part] for part in ("captions", "folds", "units")}
    writer.ensure("scenes", of_videos, GUIDANCE_METHOD, partial(_scene_check, dataset))
    method = [GUIDANCE_METHOD, digest_files(FILE)]

    def of_each_video() -> Content:
        return Content({"list": digest_files(FILE)}, arrays={"videos": {"present": present()}})

    writer.ensure("video_attributes", {"captions": now["captions"]}, method, of_each_video)
    for target in dataset.ranges:
        inputs = of_videos | {"scores": now[f"scores/{target}"]}
        make = partial(_attributes, dataset, target, present)
        writer.ensure(f"attributes/{target}", inputs, method, make)
    built = writer.view()
    runs = [run for run in built.runs if run.kind is RunKind.WORDS]
    keys = {run.entry.slot: run.entry.key for run in runs}
    writer.ensure("wording", keys, GUIDANCE_METHOD, partial(wording_gaps, runs, dataset))


def wording_gaps(runs: list[StoredRun], dataset: VideoDataset) -> Content:
    """Measures each run's median gap between the scores of two captions of one video."""
    train = np.random.default_rng(0).permutation(np.flatnonzero(dataset.in_split("train")))
    first_two = (dataset.captions[row][:2] for row in train)
    pairs = [pair for pair in first_two if len(set(pair)) == 2]
    if len(pairs) < MIN_CAPTION_PAIRS or dataset.machine_captioned.any():
        return Content({"gaps": {}})
    captions = [caption for pair in pairs[:MAX_CAPTION_PAIRS] for caption in pair]
    scan_with = cache(partial(scan, captions))
    videos = [[caption] for caption in captions]
    levels = np.zeros(len(videos), int)
    gaps = {}
    for run in runs:
        model = load_word_model(run)
        scores = model.attribute(videos, scan_with(model.syntax), levels).scores
        gaps[run.entry.key] = float(np.median(np.abs(scores[::2] - scores[1::2])))
    return Content({"gaps": gaps})


def _scene_check(dataset: VideoDataset) -> Content:
    train = np.flatnonzero(dataset.in_split("train"))
    check = fit_scene_check([dataset.captions[row] for row in train], dataset.units[train])
    return Content(asdict(check) if check else {})


def _attributes(dataset: VideoDataset, target: str, present: Callable[[], Mask]) -> Content:
    """Measures the attributes' effects on train, and on dev, where they are only reported."""
    scores = dataset.scores(target)
    tables = {}
    for split in ("train", "dev"):
        rows = dataset.scored_in(split, target)
        tables[split] = attribute_effects(
            list(attributes()), present()[rows], scores[rows], dataset.units[rows]
        )
    return Content(tables=tables)
