"""Records for a caption's perplexity and its words' surprise, from `core.neural.masked`."""

from dataclasses import dataclass

PAPER_MODEL = "roberta-large"


@dataclass(frozen=True)
class WordSurprise:
    """One word's offsets in its caption, and how surprising it is.

    Attributes:
        surprise: The negated log probability of the word, in nats.
    """

    text: str
    start: int
    end: int
    surprise: float


@dataclass(frozen=True)
class Surprise:
    text: str
    log_probability: float
    model: str
    words: list[WordSurprise]
