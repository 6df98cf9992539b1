"""What all models that score text share: calibration, intervals, flags and explanations."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import chain

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.errors import UserError
from core.evaluation.metrics import Metrics
from core.explain.advice import advise
from core.explain.attributes import attributes_of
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
from core.explain.vocabulary import (
    NO_CAPTION,
    NO_SCORE,
    NOT_ENGLISH,
    RARE_WORD,
    STATUSES,
    Bounds,
    Vocabulary,
)
from core.limits import check_caption_length
from core.models.calibration import FULL, Calibration, for_captions
from core.text.scan import Scan, Syntax, scan
from core.text.tokens import split_words, tokenize
from core.text.wordlists import GRAMMAR_WORDS

NO_SKILL = (
    "This model has shown no skill: on held-out items it ranks no better than chance could. "
    "Do not rely on its scores."
)
# Videos in one batch. It bounds memory.
BATCH = 20_000

Videos = Sequence[str | Sequence[str]]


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


@dataclass(frozen=True)
class Attribution:
    scores: Floats
    baselines: Floats
    """These two have one value a video."""
    of_tokens: Floats
    of_phrases: Floats


@dataclass(frozen=True)
class Batch:
    """Many videos, scored. A video with no score has NaN, and its words contribute nothing."""

    videos: list[list[str]]
    scanned: Scan
    video_of_token: Ints
    statuses: Ints
    attribution: Attribution
    lows: Floats
    highs: Floats
    percentiles: Floats
    flags: dict[str, Mask]


def human_quantiles(scores: Floats) -> list[float]:
    """One for each percent, so that the number below a score is the share that it beats."""
    return list(np.nanquantile(scores, np.linspace(0.005, 0.995, 100), method="nearest").tolist())


class TextModel(ABC):
    """A video is one caption, or a list of captions that all describe it."""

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

    @abstractmethod
    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Shares each video's score among its words. `levels` index `calibrations`."""

    def predict(self, videos: Videos) -> Floats:
        """One score a video. Where `explain` would give none, this is the model's best guess."""
        scores: list[Floats] = [np.empty(0)]
        for batch, scanned, levels in self._scanned(videos):
            scores.append(self.attribute(batch, scanned, levels).scores)
        return np.concatenate(scores)

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one video."""
        if not isinstance(captions, str) and not len(captions):
            raise UserError("There is no caption to score. Give at least one.")
        return next(self.explain_all([captions]))

    def explain_all(self, videos: Videos) -> Iterator[Explanation]:
        """Explains each video, in order."""
        return chain.from_iterable(map(self._explanations, self.batches(videos)))

    def batches(self, videos: Videos) -> Iterator[Batch]:
        """The figures of `explain_all` as arrays."""
        for batch, scanned, levels in self._scanned(videos):
            video_of = np.repeat(np.arange(len(batch)), list(map(len, batch)))
            statuses, video = self.vocabulary.statuses(scanned), video_of[scanned.caption]
            found = self.attribute(batch, scanned, levels)
            flags = self.vocabulary.flags(scanned, statuses, video_of)
            rare = self.vocabulary.rests_on_rare_word(
                scanned, video, found.of_tokens, self.scoring.step
            )
            flags[RARE_WORD] = np.isin(np.arange(len(batch)), rare) & ~np.any(
                list(flags.values()), 0
            )
            flags[NO_SKILL] = ~np.array([one.has_skill for one in self.facts])[levels]
            empty = np.array([not "".join(captions).strip() for captions in batch])
            foreign = self.vocabulary.is_foreign(scanned, statuses, video, len(batch))
            foreign &= self.origin.guidance.english_only & ~flags[NO_SCORE]
            reasons = {
                NO_CAPTION: empty,
                NO_SCORE: flags.pop(NO_SCORE) & ~empty,
                NOT_ENGLISH: foreign,
            }
            scored = ~np.any(list(reasons.values()), axis=0)
            flags = reasons | {flag: videos & scored for flag, videos in flags.items()}
            scores = np.where(scored, found.scores, np.nan)
            lows, highs = np.empty((2, len(batch)))
            for level in set(levels.tolist()):
                rows = levels == level
                lows[rows], highs[rows] = self.calibrations[level].intervals(scores[rows])
            below = np.searchsorted(self.origin.human_quantiles, scores)
            yield Batch(
                videos=batch,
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
                percentiles=np.where(scored, below, np.nan),
                flags=flags,
            )

    def chances(self, rivals: Sequence[Explanation]) -> list[Chances]:
        """Each scored rival's chances. The one with the fewest captions sets the noise."""
        calibration = for_captions(self.calibrations, min(one.model.captions for one in rivals))
        scores = np.array([one.score for one in rivals], float)
        weakest, strongest = (calibration.chances_of_end(scores, sign) for sign in (-1, 1))
        return list(map(Chances, weakest.tolist(), strongest.tolist()))

    def advise(self, present: Collection[str]) -> list[Advice]:
        """For a shot with these attributes."""
        return advise(self.origin.guidance.effects, present, self.facts[0])

    def is_within_wording(self, one: Explanation, other: Explanation) -> bool:
        """Whether two scores differ by less than two descriptions of one video usually do."""
        if one.score is None or other.score is None:
            return False
        captions = min(len(one.captions), len(other.captions))
        return bool(abs(one.score - other.score) < self.origin.guidance.wording_gap / captions**0.5)

    def opening_caption(self, example: str) -> str:
        """`example`, or its commonest words if the model is of other text, such as German."""
        known = [self.vocabulary.status(word) != "unknown" for word in split_words(example)]
        if sum(known) > 0.7 * len(known):
            return example
        videos = self.vocabulary.videos
        words = (term for term in videos if " " not in term and term not in GRAMMAR_WORDS)
        return " ".join(nlargest(5, words, key=videos.__getitem__))

    def _scanned(self, videos: Videos) -> Iterator[tuple[list[list[str]], Scan, Ints]]:
        for start in range(0, len(videos), BATCH):
            given = videos[start : start + BATCH]
            batch = [[video] if isinstance(video, str) else list(video) or [""] for video in given]
            captions = list(chain.from_iterable(batch))
            check_caption_length(max(captions, key=len))
            levels = np.minimum(list(map(len, batch)), len(self.calibrations)) - 1
            yield batch, scan(captions, self.syntax), levels

    def _explanations(self, batch: Batch) -> Iterator[Explanation]:
        scanned, found = batch.scanned, batch.attribution
        of_tokens = zip(found.of_tokens.tolist(), batch.statuses.tolist(), strict=True)
        phrases: list[list[Phrase]] = [[] for _ in batch.videos]
        for at in np.flatnonzero(found.of_phrases).tolist():
            phrase = Phrase(scanned.terms[scanned.phrase[at]], float(found.of_phrases[at]))
            phrases[batch.video_of_token[scanned.first[at]]].append(phrase)
        from_phrases = np.zeros(len(found.of_tokens))
        from_phrases[scanned.first] += found.of_phrases / 2
        from_phrases[scanned.second] += found.of_phrases / 2
        ends = np.searchsorted(batch.video_of_token, np.arange(len(batch.videos) + 1)).tolist()
        figures = np.column_stack([found.scores, batch.lows, batch.highs, batch.percentiles])
        present = attributes_of(batch.videos) if self.origin.guidance.effects else None
        for video, captions in enumerate(batch.videos):
            text = "\n".join(captions)
            # The tokens come first, so that zip takes no value of the next video.
            words = [
                Word(text[start:end], start, end, value, term, STATUSES[status])
                for (term, start, end), (value, status) in zip(
                    tokenize(text), of_tokens, strict=False
                )
            ]
            scored = not np.isnan(found.scores[video])
            score, low, high, percentile = figures[video].tolist() if scored else [None] * 4
            unknown = [word for word in words if word.status == "unknown"]
            is_foreign = batch.flags[NOT_ENGLISH][video]
            spellings = {
                w.text: self.vocabulary.spelling(w.term) for w in unknown if not is_foreign
            }
            yield Explanation(
                captions=captions,
                score=score,
                low=low,
                high=high,
                percentile=percentile,
                baseline=float(found.baselines[video]),
                words=words,
                phrases=phrases[video],
                from_phrases=from_phrases[ends[video] : ends[video + 1]].tolist(),
                exact=self.exact,
                flags=[flag for flag, videos in batch.flags.items() if videos[video]],
                model=self.facts[min(len(captions), len(self.facts)) - 1],
                advice=self.advise(present[video]) if present and scored else [],
                spellings={typed: known for typed, known in spellings.items() if known},
            )
