"""`TextModel`, the base of every fitted model that scores and explains captions.

A subclass attributes a score to words. This module adds the calibration, intervals, warnings and
advice, and returns an `Explanation` for each video or a `Batch` of arrays.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import nlargest
from itertools import chain, compress

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.errors import UserError
from core.evaluation.metrics import Metrics
from core.evaluation.trust import Trust
from core.explain.advice import advise
from core.explain.attributes import SYNTAX, Mention, find_mentions, quote_mentions
from core.explain.explanation import (
    Advice,
    Chances,
    Explanation,
    Fidelity,
    ModelFacts,
    Phrase,
    Word,
)
from core.explain.guidance import Guidance
from core.explain.score_format import ScoreFormat
from core.explain.support import Support
from core.explain.vocabulary import (
    NO_CAPTION,
    NO_SCORE,
    NOT_A_SCENE,
    NOT_ENGLISH,
    STATUSES,
    Bounds,
    Vocabulary,
)
from core.explain.word_card import WordCard, word_card
from core.limits import check_caption_length
from core.models.calibration import FULL, Calibration, for_captions
from core.models.picture_ridge import PictureFit
from core.text.counts import CaptionRows
from core.text.scan import Scan, Syntax, scan
from core.text.tokens import split_words, token_spans
from core.text.wordlists import GRAMMAR_WORDS

NO_SKILL_FLAG = (
    "This model has shown no skill: on held-out items it ranks no better than chance could. "
    "Do not rely on its scores."
)
# Videos in one batch. It bounds memory.
BATCH = 20_000

CaptionLists = Sequence[str | Sequence[str]]


@dataclass(frozen=True)
class Origin:
    """What a model was fitted on."""

    dataset: str
    target: str
    run: str
    human_quantiles: list[float]
    """Of the training videos' human scores, at 0.5%, 1.5% and so on."""
    terms_of_use: str = ""
    fidelity: Fidelity | None = None
    mean_name: str = ""
    """Set for a model of errors or of a lead, whose lists give each term's mean by this name."""
    guidance: Guidance = field(default_factory=Guidance)
    pictures: PictureFit | None = None
    """The data set's own model of pictures, if it was built from them."""
    why_no_pictures: str = ""
    """Why a data set of the user's has none."""


@dataclass(frozen=True)
class Scoring:
    """What a model needs, beside its weights, to score new text."""

    calibrations: dict[str, list[Calibration]]
    """For the full model and each fold's, one for each number of captions."""
    by_captions: list[dict[str, Metrics]]
    """The accuracy on each split, from each video's first one, two or more captions."""
    step: float
    bounds: Bounds
    baseline_is_average: bool = False
    trust: list[Trust] = field(default_factory=list)
    """One for each of `by_captions`. A run of an earlier release has none."""


@dataclass(frozen=True)
class Attribution:
    """The scores of a batch, and what each token and phrase contributes to its video's."""

    scores: Floats
    baselines: Floats
    """These two have one value a video."""
    of_tokens: Floats
    of_phrases: Floats


@dataclass(frozen=True)
class Batch:
    """Many videos, scored. A video with no score has NaN, and its words contribute nothing."""

    videos: list[list[str]]
    counts: Mask
    """For each caption, whether it has a part in its video's score."""
    scanned: Scan
    video_of_token: Ints
    statuses: Ints
    attribution: Attribution
    lows: Floats
    highs: Floats
    percentiles: Floats
    flags: dict[str, Mask]
    is_foreign: Mask


def human_quantiles(scores: Floats) -> list[float]:
    """Returns the 100 quantiles from 0.5% to 99.5%, in which a score's place is its percentile."""
    return list(np.nanquantile(scores, np.linspace(0.005, 0.995, 100), method="nearest").tolist())


class TextModel(ABC):
    """Scores and explains videos. A video is one caption, or a list that all describe it."""

    exact: bool

    def __init__(
        self, origin: Origin, scoring: Scoring, videos: dict[str, int], part: str = FULL
    ) -> None:
        self.origin, self.scoring = origin, scoring
        self.vocabulary = Vocabulary(videos, scoring.bounds)
        self.calibrations = scoring.calibrations[part]
        low, high = self.calibrations[0].limits
        self.facts = [
            ModelFacts(
                dataset=origin.dataset,
                target=origin.target,
                run=origin.run,
                captions=captions,
                n=level["oof"].n,
                spearman=level["oof"].spearman,
                ci_low=level["oof"].ci_low,
                ci_high=level["oof"].ci_high,
                limits=(low, high),
                step=scoring.step,
                terms_of_use=origin.terms_of_use,
                baseline_is_average=scoring.baseline_is_average,
                average=self.average,
                format=ScoreFormat.of((low, high), origin.human_quantiles),
                fidelity=origin.fidelity,
            )
            for captions, level in enumerate(scoring.by_captions, 1)
        ]

    @property
    def syntax(self) -> Syntax:
        return Syntax()

    @property
    def average(self) -> float:
        """The training videos' mean human score."""
        if self.scoring.baseline_is_average:
            return self.calibrations[0].offset
        return float(np.mean(self.origin.human_quantiles))

    @cached_property
    def support(self) -> Support:
        """What the training videos say of each word. A black box keeps no such evidence."""
        return Support()

    def used_differently(self, words: Sequence[Word]) -> frozenset[str]:
        """Returns the terms whose contribution among these words is far from their usual one."""
        return frozenset()

    @abstractmethod
    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Shares each video's score among its words. `levels` index `calibrations`."""

    def predict(self, videos: CaptionLists) -> Floats:
        """Returns one score a video. Where `explain` would give none, this is the model's default.

        Every caption counts here, as it did in fitting.
        """
        scores: list[Floats] = [np.empty(0)]
        for batch, scanned, levels in self._scanned(videos):
            scores.append(self.attribute(batch, scanned, levels).scores)
        return np.concatenate(scores)

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one video."""
        if not isinstance(captions, str) and not len(captions):
            raise UserError("There is no caption to score. Give at least one.")
        return next(self.explain_all([captions]))

    def explain_all(self, videos: CaptionLists) -> Iterator[Explanation]:
        """Explains each video, in order."""
        return chain.from_iterable(map(self._explanations, self.batches(videos)))

    def batches(self, videos: CaptionLists) -> Iterator[Batch]:
        """Yields the figures of `explain_all` as arrays."""
        for batch, scanned, _ in self._scanned(videos):
            statuses = self.vocabulary.statuses(scanned)
            counts = self._captions_that_count(batch, scanned, statuses)
            if counts.all():
                yield self._score(batch, scanned, statuses)
                continue
            marks = iter(counts.tolist())
            kept = [[caption for caption in video if next(marks)] for video in batch]
            of_kept = scan(list(chain.from_iterable(kept)), self.syntax)
            scored = self._score(kept, of_kept, self.vocabulary.statuses(of_kept))
            yield _with_all_captions(scored, batch, scanned, statuses, counts)

    def _captions_that_count(self, videos: list[list[str]], scanned: Scan, statuses: Ints) -> Mask:
        """Marks each caption that would have a score by itself, and repeats no earlier one.

        In a video that has none, the first caption stands for them all.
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
        levels = self._levels(videos)
        video_of = CaptionRows.of(videos).video
        video = video_of[scanned.caption]
        found = self.attribute(videos, scanned, levels)
        flags = self.vocabulary.flags(scanned, statuses, video_of)
        flags[NO_SKILL_FLAG] = ~np.array([one.has_skill for one in self.facts])[levels]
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
            lows[rows], highs[rows] = self.calibrations[level].intervals(scores[rows])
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

    def card(self, explanation: Explanation, position: int) -> WordCard:
        """Returns what to say of the word at `position` of a scored explanation."""
        return word_card(explanation, position, None)

    def chances(self, rivals: Sequence[Explanation]) -> list[Chances]:
        """Returns each scored rival's chances. The one with the fewest captions sets the noise."""
        calibration = for_captions(self.calibrations, min(one.model.captions for one in rivals))
        scores = np.array([one.score for one in rivals], float)
        weakest, strongest = (calibration.chances_of_end(scores, sign) for sign in (-1, 1))
        return list(map(Chances, weakest.tolist(), strongest.tolist()))

    def advise(self, words: Mapping[str, Sequence[str]]) -> list[Advice]:
        """Returns advice for a shot. `words` maps its attributes to the words that show them."""
        return advise(self.origin.guidance.effects, words, self.facts[0])

    def is_within_wording(self, one: Explanation, other: Explanation) -> bool:
        """Returns whether two scores are closer than two descriptions of one video usually are."""
        if one.score is None or other.score is None:
            return False
        captions = min(one.model.captions, other.model.captions)
        return bool(abs(one.score - other.score) < self.origin.guidance.wording_gap / captions**0.5)

    def opening_caption(self, example: str) -> str:
        """Returns `example`, or the model's commonest words if it is of other text, as German."""
        known = [self.vocabulary.status(word) != "unknown" for word in split_words(example)]
        if sum(known) > 0.7 * len(known):
            return example
        videos = self.vocabulary.videos
        words = (term for term in videos if " " not in term and term not in GRAMMAR_WORDS)
        return " ".join(nlargest(5, words, key=videos.__getitem__))

    def _scanned(self, videos: CaptionLists) -> Iterator[tuple[list[list[str]], Scan, Ints]]:
        for start in range(0, len(videos), BATCH):
            given = videos[start : start + BATCH]
            batch = [[video] if isinstance(video, str) else list(video) or [""] for video in given]
            captions = list(chain.from_iterable(batch))
            check_caption_length(max(captions, key=len))
            yield batch, scan(captions, self.syntax), self._levels(batch)

    def _levels(self, videos: list[list[str]]) -> Ints:
        """Returns each video's place in `calibrations`."""
        return np.minimum(list(map(len, videos)), len(self.calibrations)) - 1

    def _explanations(self, batch: Batch) -> Iterator[Explanation]:
        """Yields an `Explanation` for each video of a scored batch."""
        scanned, found = batch.scanned, batch.attribution
        phrases: list[list[Phrase]] = [[] for _ in batch.videos]
        for at in np.flatnonzero(found.of_phrases).tolist():
            phrase = Phrase(scanned.terms[scanned.phrase[at]], float(found.of_phrases[at]))
            phrases[batch.video_of_token[scanned.first[at]]].append(phrase)
        ends = np.searchsorted(batch.video_of_token, np.arange(len(batch.videos) + 1)).tolist()
        terms = [scanned.words[term] for term in scanned.term.tolist()]
        statuses = [STATUSES[status] for status in batch.statuses.tolist()]
        values = found.of_tokens.tolist()
        classes_people = scanned.classes_people.tolist()
        counts = iter(batch.counts.tolist())
        figures = np.column_stack([found.scores, batch.lows, batch.highs, batch.percentiles])
        mentions = self._mentions(batch)
        for video, captions in enumerate(batch.videos):
            text = "\n".join(captions)
            own = slice(ends[video], ends[video + 1])
            words = [
                Word(text[start:end], start, end, value, term, status)
                for (start, end), value, term, status in zip(
                    token_spans(text), values[own], terms[own], statuses[own], strict=True
                )
            ]
            left_out = [place for place in range(len(captions)) if not next(counts)]
            scored = not np.isnan(found.scores[video])
            score, low, high, percentile = figures[video].tolist() if scored else [None] * 4
            # Several captions share one score, so a word's size there says nothing of its sense.
            unusual = self.used_differently(words) if len(captions) == 1 else frozenset()
            is_scene = scored and not batch.flags[NOT_A_SCENE][video]
            agreeing = [
                one
                for one in (mentions.get(video, []) if is_scene else [])
                if self._agrees(one, words, own.start, unusual)
            ]
            shown = quote_mentions(agreeing, text, words, own.start)
            yield Explanation(
                captions=captions,
                score=score,
                low=low,
                high=high,
                percentile=percentile,
                baseline=float(found.baselines[video]),
                words=words,
                phrases=phrases[video],
                exact=self.exact,
                flags=[flag for flag, videos in batch.flags.items() if videos[video]],
                model=self.facts[min(len(captions) - len(left_out), len(self.facts)) - 1],
                advice=self.advise(shown) if shown else [],
                spellings={} if batch.is_foreign[video] else self.vocabulary.spellings(words),
                left_out=left_out,
                never_named=frozenset(compress(terms[own], classes_people[own])),
                well_supported=self.support.well_supported(words) - unusual,
                used_differently=unusual,
            )

    def _agrees(
        self, mention: Mention, words: list[Word], first_token: int, unusual: frozenset[str]
    ) -> bool:
        """Returns whether advice may quote a mention: none of its words points the other way."""
        effects = self.origin.guidance.effects
        effect = next((one.difference for one in effects if one.attribute == mention.attribute), 0)
        quoted = words[mention.first_token - first_token : mention.last_token - first_token + 1]
        terms = {word.term for word in quoted} - GRAMMAR_WORDS
        return terms.isdisjoint(unusual) and not self.support.opposes(terms, words, effect)

    def _mentions(self, batch: Batch) -> dict[int, list[Mention]]:
        """Returns each video's mentions of attributes. Empty if the model has no advice to give."""
        if not self.origin.guidance.effects:
            return {}
        scanned = batch.scanned
        by_video = defaultdict(list)
        if not self.syntax.withholding:
            scanned = scan(list(chain.from_iterable(batch.videos)), SYNTAX)
        for mention in find_mentions(scanned):
            if batch.counts[mention.caption]:
                by_video[int(batch.video_of_token[mention.first_token])].append(mention)
        return by_video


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
