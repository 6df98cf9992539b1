"""Gives each word its status in a model, and flags text that is unlike the training captions.

A word is `observed` if four or more training videos use it, and `inferred` if the model knows it
though fewer do. Without a weight, it is `ignored` if it is a function word or the like, and
otherwise `unknown`. In a caption it may instead be `negated`, a `name`, or `withheld` because it
categorises people.
"""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from core.arrays import Ints, Mask
from core.explain.explanation import Status, Word
from core.limits import MIN_VIDEOS
from core.models.bounds import SENTENCE_WORDS, Bounds
from core.text import scene_classifier
from core.text.names import has_name_capitals
from core.text.scan import Scan
from core.text.spelling import correction
from core.text.wordlists import FOREIGN_GRAMMAR, FUNCTION_WORDS, GRAMMAR_WORDS, MINOR_WORDS

NO_CAPTION = "There is no caption, so there is no score."
NO_SCORE = "The model knows no word here that says what is shown, so it gives no score."
MOSTLY_UNKNOWN = "The model does not know most of these words, so the score rests on very little."
NOT_A_SCENE = (
    "Describe what is seen. This does not read like a description of a scene, which is all that "
    "this model was fitted on, so do not rely on its score."
)
TOO_LONG = "This is much longer than the training captions, so treat the score as a guess."
ONE_WORD = "This score rests on one word. Say more of what is seen."
NOT_ENGLISH = (
    "This is mostly not English, or in words too rare for this model, so it gives no score."
)
STATUSES: tuple[Status, ...] = get_args(Status)
OBSERVED, INFERRED, IGNORED, UNKNOWN, NEGATED, WITHHELD, NAME, REST = range(len(STATUSES))
# A model may have no count for these, and they are more common than any word that it counts.
_OF_FUNCTION_WORDS = dict.fromkeys(FUNCTION_WORDS, 10**9)


@dataclass(frozen=True)
class Vocabulary:
    """The terms that a model knows, and how unusual its training captions get.

    Attributes:
        videos: For each term with a weight, the training videos that use it.
    """

    videos: dict[str, int]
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
        mostly_unknown = (unknown > known) & (known > 0)
        not_a_scene = np.zeros(videos, bool)
        if self.bounds.are_scenes:
            margins = scene_classifier.margins(scanned, len(video_of))
            # "A logo" is too little to judge, and gets the flag for one word.
            is_bare = (known == 1) & (np.bincount(video, minlength=videos) <= 2)
            is_doubted = np.bincount(video_of, margins) < 0
            not_a_scene = is_doubted & (known > 0) & ~mostly_unknown & ~is_bare
        too_long = np.zeros(videos, bool)
        lengths = np.bincount(scanned.caption[scanned.is_read], minlength=len(video_of))
        too_long[video_of[lengths > self.bounds.most_words]] = True
        one_word = (known == 1) & (self.bounds.most_words >= SENTENCE_WORDS)
        return {
            NO_SCORE: known == 0,
            NOT_A_SCENE: not_a_scene,
            MOSTLY_UNKNOWN: mostly_unknown,
            TOO_LONG: too_long & (known > 0),
            ONE_WORD: one_word & ~mostly_unknown & ~not_a_scene,
        }

    def is_foreign(self, scanned: Scan, statuses: Ints, video: Ints, videos: int) -> Mask:
        """Marks the videos whose words are mostly unknown, or the grammar of another language."""
        grammar = np.array([word in FOREIGN_GRAMMAR for word in scanned.words], bool)[scanned.term]
        has_grammar = np.bincount(video, grammar, videos) > 0
        # Among another language's function words, a capital is not a name, nor a near miss a typo.
        strange = (statuses == UNKNOWN) | ((statuses == NAME) & has_grammar[video])
        words = np.bincount(video, minlength=videos)

        def is_mostly(tokens: Mask) -> Mask:
            # An unknown word may be a name, so grammar counts for a little more.
            return np.asarray(
                2 * np.bincount(video, np.where(grammar, 1.25, tokens), videos) > words
            )

        in_doubt = strange & (is_mostly(strange) & ~has_grammar)[video]
        terms = np.unique(scanned.term[in_doubt]).tolist()
        typos = [term for term in terms if self._correction(scanned.words[term])]
        return is_mostly(strange & ~(in_doubt & np.isin(scanned.term, typos)) if typos else strange)

    def _correction(self, word: str) -> str | None:
        return correction(word, ChainMap(self.videos, _OF_FUNCTION_WORDS))

    def spellings(self, words: Sequence[Word]) -> dict[str, str]:
        """Maps each unknown word that may be a typo, as typed, to the known word that was meant."""
        offers = {
            word.text: self._correction(word.term)
            for place, word in enumerate(words)
            if word.status == "unknown" and not (place and has_name_capitals(word.text))
        }
        return {typed: known for typed, known in offers.items() if known}

    def _status(self, word: str) -> int:
        videos = self.videos.get(word)
        if videos is None:
            return IGNORED if word in MINOR_WORDS else UNKNOWN
        return OBSERVED if videos >= MIN_VIDEOS else INFERRED


def _says_what_is_shown(scanned: Scan) -> Mask:
    """Marks the tokens that are not mere grammar."""
    return np.array([word not in GRAMMAR_WORDS for word in scanned.words], bool)[scanned.term]
