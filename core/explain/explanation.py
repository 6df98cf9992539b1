"""`VideoExplanation` and its parts: the records that hold a score and its reasons."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from core.evaluation.fidelity import Fidelity
from core.explain.score_format import ScoreFormat

Status = Literal[
    "observed", "inferred", "ignored", "unknown", "negated", "withheld", "name", "rest"
]
_INTERNAL = ("never_named", "well_supported", "used_differently")
KNOWN = ("observed", "inferred")


class Word(NamedTuple):
    """One token of a caption, with its offsets and its contribution to the score.

    Attributes:
        contribution: Includes the word's half of each phrase, or pair of words, that it is in.
    """

    text: str
    start: int
    end: int
    contribution: float
    term: str
    status: Status

    @property
    def known(self) -> bool:
        return self.status in KNOWN


class Phrase(NamedTuple):
    term: str
    contribution: float


class Chances(NamedTuple):
    """The probabilities that a video is remembered least, and best, of those compared."""

    weakest: float
    strongest: float


class Advice(NamedTuple):
    """One piece of advice. `difference` is between `videos` with the attribute and the others.

    Attributes:
        words: The words of the text that it rests on.
    """

    attribute: str
    text: str
    difference: float
    ci_low: float
    ci_high: float
    videos: int
    words: list[str]


class SimilarVideo(NamedTuple):
    id: str
    caption: str
    human: float


@dataclass(frozen=True)
class ModelFacts:
    """What a score was fitted on, and the model's out-of-fold accuracy on such input.

    Attributes:
        captions: 0 for a model of pictures.
        step: A large contribution. It sets the colour scale.
        average: The training videos' mean human score.
        fidelity: Only for a word model of another run. Its other figures are of that run, not of
            people.
    """

    dataset: str
    target: str
    run: str
    captions: int
    n: int
    spearman: float | None
    ci_low: float | None
    ci_high: float | None
    limits: tuple[float, float]
    step: float
    terms_of_use: str
    baseline_is_average: bool
    average: float
    format: ScoreFormat
    fidelity: Fidelity | None = None

    @property
    def has_skill(self) -> bool:
        """Whether it ranks held-out videos better than chance could."""
        if self.fidelity:
            return self.fidelity.is_clear
        return self.ci_low is not None and self.ci_low > 0


@dataclass(frozen=True)
class VideoExplanation:
    """One video's captions, words and figures.

    Attributes:
        score: None if the model knows no word that describes something.
        low: The lower end of an 80% prediction interval.
        high: Its upper end.
        percentile: The share of training videos, from 0 to 100, whose human score is lower than
            `score`.
        exact: Whether the baseline and the words' contributions add up to the score.
        spellings: For an unknown word, as typed, a known one that is one typo away.
        left_out: The positions of the captions that repeat an earlier one, or have no score of
            their own.
        never_named: The terms that categorise people. Whatever they add, no headline names them.
        well_supported: The terms that are stable on many videos, in the direction in which they
            count here.
        used_differently: The terms whose contribution here is far from their usual one.
        from_pixels: Whether the score is a picture's. It then has no interval or percentile.
    """

    captions: list[str]
    score: float | None
    low: float | None
    high: float | None
    percentile: float | None
    baseline: float
    words: list[Word]
    phrases: list[Phrase]
    exact: bool
    flags: list[str]
    model: ModelFacts
    similar: list[SimilarVideo] = field(default_factory=list)
    advice: list[Advice] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    left_out: list[int] = field(default_factory=list)
    never_named: frozenset[str] = frozenset()
    well_supported: frozenset[str] = frozenset()
    used_differently: frozenset[str] = frozenset()
    from_pixels: bool = False

    @property
    def text(self) -> str:
        """The captions as typed, one a line. The words' offsets point into it."""
        return "\n".join(self.captions)

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields of `memlens score --format json`."""
        words = [
            {
                "text": text,
                "start": start,
                "end": end,
                "contribution": contribution,
                "known": status in KNOWN,
                "status": status,
            }
            for text, start, end, contribution, _, status in self.words
        ]
        return {
            "text": self.text,
            **{name: value for name, value in vars(self).items() if name not in _INTERNAL},
            "words": words,
            "phrases": [phrase._asdict() for phrase in self.phrases],
            "model": {name: value for name, value in vars(self.model).items() if name != "format"}
            | {"fidelity": self.model.fidelity and vars(self.model.fidelity)},
            "similar": [video._asdict() for video in self.similar],
            "advice": [one._asdict() for one in self.advice],
        }
