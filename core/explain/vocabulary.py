"""Gives each word its status in a model, and flags text that is unlike the training captions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.explain.explanation import Status, Word
from core.limits import MIN_VIDEOS
from core.text.names import has_name_capitals
from core.text.scan import Scan
from core.text.spelling import correction
from core.text.wordlists import FOREIGN_GRAMMAR, GRAMMAR_WORDS, MINOR_WORDS

NO_CAPTION = "There is no caption, so there is no score."
NO_SCORE = "The model knows no word here that says what is shown, so it gives no score."
MOSTLY_UNKNOWN = "The model does not know most of these words, so the score rests on very little."
UNFAMILIAR = (
    "This is not worded like the training captions: its words are rare or absent there. "
    "Treat the score as a guess."
)
TOO_LONG = "This is much longer than the training captions, so treat the score as a guess."
ONE_WORD = "This score rests on one word. Say more of what is seen."
RARE_WORD = (
    "One word that few training videos have moves this score more than all the others together."
)
NOT_ENGLISH = (
    "This is mostly not English, which is all that this model knows, so it gives no score."
)
STATUSES: tuple[Status, ...] = get_args(Status)
OBSERVED, INFERRED, IGNORED, UNKNOWN, NEGATED, WITHHELD, NAME, REST = range(len(STATUSES))
# One or two rare words make a vivid caption. More make another kind of text.
MANY_UNSEEN = 3
FEW_VIDEOS = 10
# Training captions with a limit below this are single words or names themselves.
SENTENCE_WORDS = 6


@dataclass(frozen=True)
class Bounds:
    """About one training caption in a hundred falls outside these."""

    least_familiarity: float = 0.0
    most_words: float = math.inf


@dataclass(frozen=True)
class Vocabulary:
    """The terms that a model knows, and how unusual its training captions get."""

    videos: Mapping[str, int]
    """For each term with a weight, the training videos that use it."""
    bounds: Bounds = field(default_factory=Bounds)

    def status(self, word: str) -> Status:
        """Returns what the model knows of one word."""
        return STATUSES[self._status(word)]

    def statuses(self, scanned: Scan) -> Ints:
        """Returns, for each token, its place in `STATUSES`."""
        of_words = np.array([self._status(word) for word in scanned.words], int)
        statuses = np.where(scanned.negated, NEGATED, of_words[scanned.term])
        return np.where(scanned.is_read, statuses, np.where(scanned.is_name, NAME, WITHHELD))

    def describing(self, scanned: Scan, statuses: Ints, captions: int) -> Mask:
        """Marks the captions that have a known word which says what is shown."""
        shows = _says_what_is_shown(scanned)
        is_known = (statuses == OBSERVED) | (statuses == INFERRED)
        return np.bincount(scanned.caption[shows & is_known], minlength=captions) > 0

    def flags(self, scanned: Scan, statuses: Ints, video_of: Ints) -> dict[str, Mask]:
        """Returns, for each warning, the videos that get it. `video_of` has one value a caption."""
        videos = int(video_of[-1]) + 1
        video = video_of[scanned.caption]
        shows = _says_what_is_shown(scanned)
        observed, inferred, unknown = (
            np.bincount(video[shows & (statuses == status)], minlength=videos)
            for status in (OBSERVED, INFERRED, UNKNOWN)
        )
        known = observed + inferred
        unseen = inferred + unknown
        mostly_unknown = (unknown > known) & (known > 0)
        rare = self._familiarity(scanned, video, videos) < self.bounds.least_familiarity
        unfamiliar = rare & (unseen >= MANY_UNSEEN) & (unseen > observed)
        too_long = np.zeros(videos, bool)
        lengths = np.bincount(scanned.caption[scanned.is_read], minlength=len(video_of))
        too_long[video_of[lengths > self.bounds.most_words]] = True
        return {
            NO_SCORE: known == 0,
            MOSTLY_UNKNOWN: mostly_unknown,
            UNFAMILIAR: unfamiliar & (known > 0) & ~mostly_unknown,
            TOO_LONG: too_long & (known > 0),
            ONE_WORD: (known == 1) & ~mostly_unknown & (self.bounds.most_words >= SENTENCE_WORDS),
        }

    def rests_on_rare_word(self, scanned: Scan, video: Ints, shares: Floats, step: float) -> Ints:
        """Returns the videos in which one rare word's large share outweighs all the others'.

        `video` and `shares` have one value a token.
        """
        keys, word = np.unique(video * len(scanned.words) + scanned.term, return_inverse=True)
        sizes = np.abs(np.bincount(word, shares))
        videos, terms = divmod(keys, len(scanned.words) or 1)
        is_rare = np.array([self.videos.get(one, 0) < FEW_VIDEOS for one in scanned.words], bool)
        leads = is_rare[terms] & (sizes > step) & (2 * sizes > np.bincount(videos, sizes)[videos])
        return np.asarray(videos[leads])

    def is_foreign(self, scanned: Scan, statuses: Ints, video: Ints, videos: int) -> Mask:
        """Marks the videos whose words are mostly unknown, or the grammar of another language."""
        grammar = np.array([word in FOREIGN_GRAMMAR for word in scanned.words], bool)[scanned.term]
        has_grammar = np.bincount(video, grammar, videos) > 0
        # Beside another language's grammar, a capital marks no name, and a near miss is no slip.
        strange = (statuses == UNKNOWN) | ((statuses == NAME) & has_grammar[video])
        words = np.bincount(video, minlength=videos)

        def is_mostly(tokens: Mask) -> Mask:
            # An unknown word may be a name, so grammar counts for a little more.
            return np.asarray(
                2 * np.bincount(video, np.where(grammar, 1.25, tokens), videos) > words
            )

        in_doubt = strange & (is_mostly(strange) & ~has_grammar)[video]
        terms = np.unique(scanned.term[in_doubt]).tolist()
        slips = [term for term in terms if correction(scanned.words[term], self.videos)]
        return is_mostly(strange & ~(in_doubt & np.isin(scanned.term, slips)) if slips else strange)

    def spellings(self, words: Sequence[Word]) -> dict[str, str]:
        """Maps each unknown word that may be a slip, as typed, to the known word that was meant."""
        offers = {
            word.text: correction(word.term, self.videos)
            for place, word in enumerate(words)
            if word.status == "unknown" and not (place and has_name_capitals(word.text))
        }
        return {typed: known for typed, known in offers.items() if known}

    def measure_bounds(self, scanned: Scan, captions: int) -> Bounds:
        """Returns how unfamiliar and how long the so many scanned training captions get."""
        familiarity = self._familiarity(scanned, scanned.caption, captions)
        lengths = np.bincount(scanned.caption, minlength=captions)
        return Bounds(
            float(np.quantile(familiarity, 0.01)), 1.5 * float(np.quantile(lengths, 0.99))
        )

    def _status(self, word: str) -> int:
        videos = self.videos.get(word)
        if videos is None:
            return IGNORED if word in MINOR_WORDS else UNKNOWN
        return OBSERVED if videos >= MIN_VIDEOS else INFERRED

    def _familiarity(self, scanned: Scan, text_of: Ints, texts: int) -> Floats:
        """Returns each text's mean log count of training videos, over the words that are read."""
        counts = np.array([self.videos.get(word, 0) for word in scanned.words], float)
        logs = np.log(np.where(counts >= MIN_VIDEOS, counts, 1))[scanned.term]
        read = np.array([self._status(word) != IGNORED for word in scanned.words], bool)[
            scanned.term
        ]
        sums = np.bincount(text_of, logs * scanned.is_read, texts)
        return sums / np.maximum(np.bincount(text_of, read & scanned.is_read, texts), 1)


def _says_what_is_shown(scanned: Scan) -> Mask:
    """Marks the tokens that are not mere grammar."""
    return np.array([word not in GRAMMAR_WORDS for word in scanned.words], bool)[scanned.term]
