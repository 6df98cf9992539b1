"""The records of a caption's pseudo-log-likelihood, which `core.neural.masked` computes."""

from dataclasses import dataclass

PAPER_MODEL = "roberta-large"


@dataclass(frozen=True)
class WordSurprise:
    text: str
    start: int
    end: int
    surprise: float
    """The negated log probability of the word, in nats."""


@dataclass(frozen=True)
class Surprise:
    text: str
    log_probability: float
    model: str
    words: list[WordSurprise]
