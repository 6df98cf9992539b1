"""Scores many videos at once, as arrays, with their intervals, percentiles and warnings.

A caption is left out of its video's score if it repeats an earlier one, or has no known word that
describes something. With `Guidance.english_only`, so is one that is mostly not English. A video
with no usable caption gets NaN, and a warning that says why.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.explain.origin import Origin
from core.explain.vocabulary import (
    NO_CAPTION,
    NO_SCORE,
    NOT_ENGLISH,
    Vocabulary,
)
from core.models.text_model import Attribution, CaptionLists, TextModel
from core.text.counts import CaptionRows
from core.text.scan import Scan, scan

NO_SKILL_FLAG = (
    "This model has shown no skill: on held-out items it ranks no better than chance could. "
    "Do not rely on its scores."
)


@dataclass(frozen=True)
class Batch:
    """Many videos, scored. A video with no score has NaN, and its words contribute nothing.

    Attributes:
        videos: Each video's captions.
        counts: For each caption, whether it counts towards its video's score.
        scanned: The captions' tokens and phrases.
        video_of_token: For each token, its video's index.
        statuses: For each token, its index in `STATUSES`.
        attribution: The scores, and each token's contribution.
        lows: With `highs`, each video's 80% prediction interval.
        percentiles: Each score's percentile among the training videos' human scores.
        flags: For each warning, the videos that get it.
        is_foreign: The videos whose text is mostly not English.
    """

    videos: list[list[str]]
    counts: Mask
    scanned: Scan
    video_of_token: Ints
    statuses: Ints
    attribution: Attribution
    lows: Floats
    highs: Floats
    percentiles: Floats
    flags: dict[str, Mask]
    is_foreign: Mask


@dataclass(frozen=True)
class BatchScorer:
    """Decides which captions count and which videos get a score, and has the model score them.

    Attributes:
        model: The fitted model.
        origin: What it was fitted on.
        vocabulary: The terms that it knows.
        has_skill: For each number of captions, whether it ranks better than chance.
    """

    model: TextModel
    origin: Origin
    vocabulary: Vocabulary
    has_skill: list[bool]

    def batches(self, videos: CaptionLists) -> Iterator[Batch]:
        """Yields the scored videos, a batch at a time."""
        for batch, scanned, _ in self.model.scan_in_batches(videos):
            statuses = self.vocabulary.statuses(scanned)
            counts = self._captions_that_count(batch, scanned, statuses)
            if counts.all():
                yield self._score(batch, scanned, statuses)
                continue
            marks = iter(counts.tolist())
            kept = [[caption for caption in video if next(marks)] for video in batch]
            of_kept = scan(list(chain.from_iterable(kept)), self.model.syntax)
            scored = self._score(kept, of_kept, self.vocabulary.statuses(of_kept))
            yield _with_all_captions(scored, batch, scanned, statuses, counts)

    def _captions_that_count(self, videos: list[list[str]], scanned: Scan, statuses: Ints) -> Mask:
        """Marks each caption that would have a score by itself, and repeats no earlier one.

        In a video that has none, the first caption is used.
        """
        sizes = np.array(list(map(len, videos)))
        video = CaptionRows.of(videos).video
        captions = int(sizes.sum())
        if captions == len(videos):
            return np.ones(captions, bool)
        counts = self.vocabulary.describing(scanned, statuses, captions)
        if self.origin.guidance.english_only:
            counts &= ~self.vocabulary.is_foreign(scanned, statuses, scanned.caption, captions)
        starts = np.searchsorted(scanned.caption[scanned.is_read], np.arange(1, captions))
        wordings = [one.tobytes() for one in np.split(scanned.term[scanned.is_read], starts)]
        counts &= ~pd.DataFrame({"video": video, "wording": wordings}).duplicated().to_numpy()
        counts[(np.cumsum(sizes) - sizes)[np.bincount(video, counts) == 0]] = True
        return counts

    def _score(self, videos: list[list[str]], scanned: Scan, statuses: Ints) -> Batch:
        """Scores a batch of videos, with their intervals, percentiles and flags."""
        levels = self.model.levels(videos)
        video_of = CaptionRows.of(videos).video
        video = video_of[scanned.caption]
        found = self.model.attribute(videos, scanned, levels)
        flags = self.vocabulary.flags(scanned, statuses, video_of)
        flags[NO_SKILL_FLAG] = ~np.array(self.has_skill)[levels]
        empty = np.array([not "".join(captions).strip() for captions in videos])
        foreign = np.zeros(len(videos), bool)
        if self.origin.guidance.english_only:
            foreign = self.vocabulary.is_foreign(scanned, statuses, video, len(videos))
        reasons = {
            NO_CAPTION: empty,
            NOT_ENGLISH: foreign & ~flags[NO_SCORE],
            NO_SCORE: flags.pop(NO_SCORE) & ~empty,
        }
        scored = ~np.any(list(reasons.values()), axis=0)
        scores = np.where(scored, found.scores, np.nan)
        lows, highs = np.empty((2, len(videos)))
        for level in set(levels.tolist()):
            rows = levels == level
            lows[rows], highs[rows] = self.model.calibrations[level].intervals(scores[rows])
        return Batch(
            videos=videos,
            counts=np.ones(len(video_of), bool),
            scanned=scanned,
            video_of_token=video,
            statuses=statuses,
            attribution=Attribution(
                scores,
                found.baselines,
                np.where(scored[video], found.of_tokens, 0),
                np.where(scored[video[scanned.first]], found.of_phrases, 0),
            ),
            lows=lows,
            highs=highs,
            percentiles=np.where(
                scored, np.searchsorted(self.origin.human_quantiles, scores), np.nan
            ),
            flags=reasons | {flag: flagged & scored for flag, flagged in flags.items()},
            is_foreign=foreign,
        )


def _with_all_captions(
    scored: Batch, videos: list[list[str]], scanned: Scan, statuses: Ints, counts: Mask
) -> Batch:
    """Puts the captions that do not count back into a batch that was scored without them."""

    def spread(values: Floats, kept: Mask) -> Floats:
        whole = np.zeros(len(kept))
        whole[kept] = values
        return whole

    found, tokens = scored.attribution, counts[scanned.caption]
    attribution = replace(
        found,
        of_tokens=spread(found.of_tokens, tokens),
        of_phrases=spread(found.of_phrases, tokens[scanned.first]),
    )
    return replace(
        scored,
        videos=videos,
        counts=counts,
        scanned=scanned,
        video_of_token=CaptionRows.of(videos).video[scanned.caption],
        statuses=statuses,
        attribution=attribution,
    )
