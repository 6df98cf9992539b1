"""`Explainer` turns a model's scores into explanations, with intervals, warnings and advice.

A caption passes through three steps: `TextModel` attributes its score, `BatchScorer` adds the
interval and the warnings, and `Explainer` adds advice and spellings.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from core.errors import UserError
from core.explain.advice import advise
from core.explain.attributes import SYNTAX, Mention, find_mentions, quote_mentions
from core.explain.batches import Batch, BatchScorer
from core.explain.explanation import (
    Advice,
    Chances,
    ModelFacts,
    Phrase,
    VideoExplanation,
    Word,
)
from core.explain.origin import Origin
from core.explain.score_format import ScoreFormat
from core.explain.support import Support
from core.explain.vocabulary import (
    NOT_A_SCENE,
    STATUSES,
    Vocabulary,
)
from core.explain.word_card import WordCard, word_card
from core.models.calibration import for_captions
from core.models.text_model import CaptionLists, TextModel
from core.text.scan import scan
from core.text.tokens import token_spans
from core.text.wordlists import GRAMMAR_WORDS


class Explainer:
    """Explains videos with one model. A video is one caption, or a list that all describe it.

    Attributes:
        model: The fitted model, which scores and attributes.
        origin: What it was fitted on.
        vocabulary: The terms that it knows.
        scoring: The model's calibrations and accuracy.
        exact: Whether its baseline and contributions add up to the score.
        syntax: How it reads a caption.
        facts: Its origin and accuracy, for one caption, for two and so on.
    """

    def __init__(self, model: TextModel, origin: Origin) -> None:
        self.model, self.origin = model, origin
        self.scoring, self.exact, self.syntax = model.scoring, model.exact, model.syntax
        scoring = model.scoring
        self.vocabulary = Vocabulary(model.videos_by_term, scoring.bounds)
        low, high = self.model.calibrations[0].limits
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
    def average(self) -> float:
        """The training videos' mean human score."""
        if self.scoring.baseline_is_average:
            return self.model.calibrations[0].offset
        return float(np.mean(self.origin.human_quantiles))

    @cached_property
    def support(self) -> Support:
        """What the training videos say of each word. A black box keeps no such evidence."""
        return Support()

    def used_differently(self, words: Sequence[Word]) -> frozenset[str]:
        """Returns the terms whose contribution among these words is far from their usual one.

        Only `ContextualExplainer` finds any.
        """
        return frozenset()

    def explain(self, captions: str | Sequence[str]) -> VideoExplanation:
        """Explains one video.

        A caption that repeats an earlier one, or has no known word that describes something, is
        left out of the score. If none can be scored, `score` is None and `flags` says why. An empty
        list raises `UserError`.
        """
        if not isinstance(captions, str) and not len(captions):
            raise UserError("There is no caption to score. Give at least one.")
        return next(self.explain_all([captions]))

    def explain_all(self, videos: CaptionLists) -> Iterator[VideoExplanation]:
        """Explains each video, in order."""
        return chain.from_iterable(map(self._explanations, self.batches(videos)))

    def batches(self, videos: CaptionLists) -> Iterator[Batch]:
        """Yields the figures of `explain_all` as arrays."""
        has_skill = [one.has_skill for one in self.facts]
        return BatchScorer(self.model, self.origin, self.vocabulary, has_skill).batches(videos)

    def card(self, explanation: VideoExplanation, position: int) -> WordCard:
        """Returns what to say of the word at `position` of a scored explanation."""
        return word_card(explanation, position, None)

    def chances(self, rivals: Sequence[VideoExplanation]) -> list[Chances]:
        """Returns each video's probability of having the lowest and the highest human score.

        All `rivals` must have a score. The noise is that of the one with the fewest captions.
        """
        calibration = for_captions(
            self.model.calibrations, min(one.model.captions for one in rivals)
        )
        scores = np.array([one.score for one in rivals], float)
        weakest, strongest = (calibration.chances_of_end(scores, sign) for sign in (-1, 1))
        return list(map(Chances, weakest.tolist(), strongest.tolist()))

    def advise(self, words: Mapping[str, Sequence[str]]) -> list[Advice]:
        """Returns advice for a shot. `words` maps its attributes to the words that show them."""
        return advise(self.origin.guidance.effects, words, self.facts[0])

    def is_within_wording(self, one: VideoExplanation, other: VideoExplanation) -> bool:
        """Returns whether two scores are closer than two descriptions of one video usually are."""
        if one.score is None or other.score is None:
            return False
        captions = min(one.model.captions, other.model.captions)
        return bool(abs(one.score - other.score) < self.origin.guidance.wording_gap / captions**0.5)

    def _explanations(self, batch: Batch) -> Iterator[VideoExplanation]:
        """Yields a `VideoExplanation` for each video of a scored batch."""
        scanned, found = batch.scanned, batch.attribution
        phrases: list[list[Phrase]] = [[] for _ in batch.videos]
        for at in np.flatnonzero(found.of_phrases).tolist():
            phrase = Phrase(scanned.terms[scanned.phrase[at]], float(found.of_phrases[at]))
            phrases[batch.video_of_token[scanned.first[at]]].append(phrase)
        ends = np.searchsorted(batch.video_of_token, np.arange(len(batch.videos) + 1)).tolist()
        terms = [scanned.words[term] for term in scanned.term.tolist()]
        statuses = [STATUSES[status] for status in batch.statuses.tolist()]
        values = found.of_tokens.tolist()
        categorises_people = scanned.categorises_people.tolist()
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
            yield VideoExplanation(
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
                never_named=frozenset(compress(terms[own], categorises_people[own])),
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
