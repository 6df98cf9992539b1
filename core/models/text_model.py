"""`TextModel`, the base of every fitted model that scores captions.

A model only scores, and attributes each score to words. `core.explain.explainer` adds intervals,
warnings and advice.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.metrics import Metrics
from core.evaluation.trust import Trust
from core.limits import check_caption_length
from core.models.bounds import Bounds
from core.models.calibration import FULL, Calibration
from core.text.scan import Scan, Syntax, scan

# Videos in one batch. It bounds memory.
BATCH = 20_000

CaptionLists = Sequence[str | Sequence[str]]


@dataclass(frozen=True)
class Scoring:
    """What a model needs, besides its weights, to score new text.

    Attributes:
        calibrations: For the full model and each fold's, one for each number of captions.
        by_captions: The accuracy on each split, from each video's first one, two or more captions.
        step: A quarter of the scores' standard deviation, which counts as a large contribution.
        baseline_is_average: Whether contributions are added to the mean training score.
        trust: Calibration bins for each of `by_captions`. A run of an earlier release has none.
    """

    calibrations: dict[str, list[Calibration]]
    by_captions: list[dict[str, Metrics]]
    step: float
    bounds: Bounds
    baseline_is_average: bool = False
    trust: list[Trust] = field(default_factory=list)


@dataclass(frozen=True)
class Attribution:
    """The scores of a batch, and what each token and phrase contributes to its video's.

    Attributes:
        scores: Each video's score.
        baselines: Each video's baseline.
    """

    scores: Floats
    baselines: Floats
    of_tokens: Floats
    of_phrases: Floats


def human_quantiles(scores: Floats) -> list[float]:
    """Returns the 100 quantiles from 0.5% to 99.5%, in which a score's rank is its percentile."""
    return list(np.nanquantile(scores, np.linspace(0.005, 0.995, 100), method="nearest").tolist())


class TextModel(ABC):
    """Scores videos. A video is one caption, or a list that all describe it.

    Attributes:
        exact: Whether the baseline and the words' contributions add up to the score.
        scoring: Its calibrations and accuracy.
        videos_by_term: For each term that it knows, the training videos that use it.
        calibrations: Those of the full model or of one fold's, for each number of captions.
    """

    exact: bool

    def __init__(self, scoring: Scoring, videos_by_term: dict[str, int], part: str = FULL) -> None:
        self.scoring, self.videos_by_term = scoring, videos_by_term
        self.calibrations = scoring.calibrations[part]

    @property
    def syntax(self) -> Syntax:
        return Syntax()

    @abstractmethod
    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Splits each video's score among its words. `levels` index `calibrations`."""

    def predict(self, videos: CaptionLists) -> Floats:
        """Returns one score a video. A text with no known word gets the baseline.

        Scores are calibrated, and clipped to the target's range. Every caption counts here, as it
        did in fitting, whereas `Explainer` leaves out repeated and unscorable ones. A caption that
        is too long raises `UserError`.
        """
        scores: list[Floats] = [np.empty(0)]
        for batch, scanned, levels in self.scan_in_batches(videos):
            scores.append(self.attribute(batch, scanned, levels).scores)
        return np.concatenate(scores)

    def scan_in_batches(self, videos: CaptionLists) -> Iterator[tuple[list[list[str]], Scan, Ints]]:
        """Yields the videos in batches, each with its tokens and its `levels`."""
        for start in range(0, len(videos), BATCH):
            given = videos[start : start + BATCH]
            batch = [[video] if isinstance(video, str) else list(video) or [""] for video in given]
            captions = list(chain.from_iterable(batch))
            check_caption_length(max(captions, key=len))
            yield batch, scan(captions, self.syntax), self.levels(batch)

    def levels(self, videos: list[list[str]]) -> Ints:
        """Returns each video's index in `calibrations`."""
        return np.minimum(list(map(len, videos)), len(self.calibrations)) - 1
