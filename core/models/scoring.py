"""Collects the calibrations and accuracy that a `TextModel` needs, from a cross-validation."""

from functools import partial

import numpy as np
import pandas as pd

from core.data.dataset import VideoDataset
from core.evaluation.metrics import Metrics, evaluate
from core.evaluation.resampling import REPLICATES
from core.evaluation.trust import measure_trust
from core.models.bounds import Bounds
from core.models.calibration import MAX_LEVELS
from core.models.text_model import Scoring
from core.models.threads import map_in_threads
from core.models.validation import CrossValidationResult
from core.text.scan import scan

LEVEL_REPLICATES = 300
SAMPLE_VIDEOS = 1000


def describe_scoring(
    dataset: VideoDataset,
    target: str,
    validated: CrossValidationResult,
    metrics: dict[str, Metrics] | None = None,
) -> Scoring:
    """Returns the calibrations, the accuracy by number of captions, and the bounds of usual text.

    `metrics` is the accuracy from all captions, if it has been measured already.
    """
    cv = validated.cv
    scored = np.isfinite(dataset.scores(target)) & dataset.has_caption

    predictions = [validated.predictions(scored, level) for level in (*cv.levels[:-1], MAX_LEVELS)]

    def measure(of_level: pd.DataFrame, draws: int) -> dict[str, Metrics]:
        return evaluate(
            dataset, target, of_level, on_scale=True, cross_validated=True, draws=draws
        ).metrics

    from_fewer = list(map_in_threads(partial(measure, draws=LEVEL_REPLICATES), predictions[:-1]))
    sample = np.random.default_rng(0).permutation(cv.videos_outside())[:SAMPLE_VIDEOS]
    captions = tuple(caption for video in sample for caption in dataset.captions[video])
    scanned = validated.X.caption_set.once(captions, partial(scan, captions))
    by_captions = [*from_fewer, metrics or measure(predictions[-1], REPLICATES)]
    trust = [
        measure_trust(dataset, target, of_level["score"].to_numpy(), by_split["oof"])
        for of_level, by_split in zip(predictions, by_captions, strict=True)
    ]
    return Scoring(
        calibrations={part: tuned.calibrations for part, tuned in validated.parts.items()},
        by_captions=by_captions,
        step=float(np.nanstd(cv.scores)) / 4,
        bounds=Bounds.of(scanned, len(captions)),
        baseline_is_average=getattr(validated.estimator, "predicts_differences", False),
        trust=trust,
    )
