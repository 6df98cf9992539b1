"""What all models that score text share: calibration, intervals and flags."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from core.errors import UserError
from core.explain.explanation import Explanation, ModelFacts, Phrase, Word
from core.explain.vocabulary import NO_CAPTION, NO_SCORE, Vocabulary
from core.limits import check_caption_length
from core.models.calibration import Calibration, for_captions
from core.store.built import BuiltDataset
from core.store.runs import StoredRun
from core.text.tokens import Token, tokenize

FULL = "full"


class Scorer(ABC):
    exact: bool

    def __init__(
        self, built: BuiltDataset, run: StoredRun, videos: dict[str, int], part: str
    ) -> None:
        facts = run.facts
        self.run = run
        self.vocabulary = Vocabulary(videos, **facts["bounds"])
        self.calibrations = [Calibration(**level) for level in facts["calibrations"][part]]
        low, high = self.calibrations[0].limits
        self.facts = [
            ModelFacts(
                built.title,
                run.target,
                run.name,
                captions,
                level["oof"]["n"],
                level["oof"]["spearman"],
                level["oof"]["ci_low"],
                level["oof"]["ci_high"],
                (low, high),
                facts["step"],
                built.facts["source"],
            )
            for captions, level in enumerate(facts["by_captions"], 1)
        ]

    @abstractmethod
    def attribute(
        self, captions: Sequence[str], tokens: list[list[Token]], calibration: Calibration
    ) -> tuple[float, float, list[float], list[Phrase]]:
        """The score, the baseline, each token's contribution, and the phrases."""

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Several captions are read as descriptions of one video."""
        captions = [captions] if isinstance(captions, str) else list(captions)
        if not captions:
            raise UserError("There is no caption to score. Give at least one.")
        tokens, offset = [], 0
        for caption in captions:
            check_caption_length(caption)
            tokens.append(tokenize(caption, offset))
            offset += len(caption) + 1
        text = "\n".join(captions)
        flat = [token for caption_tokens in tokens for token in caption_tokens]
        terms = [token.word for token in flat]
        statuses = [self.vocabulary.status(term) for term in terms]
        flags = self.vocabulary.flags(terms, statuses, max(map(len, tokens)))
        level = min(len(captions), len(self.calibrations))
        calibration = self.calibrations[level - 1]
        score, baseline, contributions, phrases = self.attribute(captions, tokens, calibration)
        scored = NO_SCORE not in flags
        flags = flags if text.strip() else [NO_CAPTION]
        words = [
            Word(text[start:end], start, end, value if scored else 0.0, term, status)
            for (term, start, end), value, status in zip(flat, contributions, statuses, strict=True)
        ]
        low, high = calibration.interval(score) if scored else (None, None)
        return Explanation(
            text,
            score if scored else None,
            low,
            high,
            calibration.percentile(score) if scored else None,
            baseline,
            words,
            phrases,
            self.exact,
            flags,
            self.facts[level - 1],
        )

    def chance_of_winning(self, first: Explanation, second: Explanation) -> float | None:
        """That people remember the first video better than the second."""
        if first.score is None or second.score is None:
            return None
        captions = min(first.model.captions, second.model.captions)
        return for_captions(self.calibrations, captions).chance_of_winning(
            first.score - second.score
        )
