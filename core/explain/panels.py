"""Several shots of one film, or several videos, explained side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import pandas as pd

from core.explain.explanation import Explanation, ModelFacts
from core.explain.score_table import score_table
from core.explain.text_model import TextModel
from core.explain.wording import decimals
from core.media.shots import Shot

# Below this chance of winning, two scores are too close to name a winner.
CLEAR_CHANCE = 0.65
MOST_NAMED = 4


@dataclass(frozen=True)
class Panel:
    """A shot with its explanation."""

    number: int
    shot: Shot
    explanation: Explanation

    @property
    def score(self) -> float:
        """Only for a panel that is ranked."""
        assert self.explanation.score is not None
        return self.explanation.score

    @property
    def place(self) -> dict[str, Any]:
        """The fields that a shot has beside those of its explanation."""
        shot = self.shot
        found = {"file": shot.file, "start": shot.start, "end": shot.end}
        return {"shot": self.number, **found, "captioned_by": shot.captioned_by}


@dataclass(frozen=True)
class Storyboard:
    model: TextModel
    panels: list[Panel]
    is_film: bool = True
    """Whether the panels follow each other. Otherwise they are rival videos."""

    @classmethod
    def of_shots(cls, model: TextModel, shots: Sequence[Shot]) -> "Storyboard":
        explained = zip(shots, model.explain_all([shot.caption for shot in shots]), strict=True)
        return cls(model, [Panel(number, *pair) for number, pair in enumerate(explained, 1)])

    @classmethod
    def of_videos(cls, model: TextModel, explained: dict[int, Explanation]) -> "Storyboard":
        """Each video keeps the number that the user knows it by."""
        panels = [Panel(number, Shot(one.text), one) for number, one in explained.items()]
        return cls(model, panels, is_film=False)

    @property
    def facts(self) -> ModelFacts:
        return self.model.facts[0]

    @property
    def noun(self) -> str:
        return "shot" if self.is_film else "video"

    @property
    def captioners(self) -> list[str]:
        return sorted({panel.shot.captioned_by for panel in self.panels} - {""})

    @cached_property
    def ranked(self) -> list[Panel]:
        """The panels with a score that means something, highest first."""
        scored = [panel for panel in self.panels if panel.explanation.score is not None]
        skilled = [panel for panel in scored if panel.explanation.model.has_skill]
        return sorted(skilled, key=lambda panel: -panel.score)

    @property
    def weakest(self) -> list[Panel]:
        """Several if they tie, and none if the ends cannot be told apart."""
        return self._level_with(self.ranked[-1]) if self._has_clear_ends else []

    @property
    def strongest(self) -> list[Panel]:
        return self._level_with(self.ranked[0]) if self._has_clear_ends else []

    def chances_over_next(self) -> list[float | None]:
        """For each ranked panel, the chance that it beats the one below it."""
        return [*(self._chance(*pair) for pair in pairwise(self.ranked)), None]

    def finding(self) -> list[str]:
        """Two sentences. Neither gives a score to the whole."""
        noun, ranked = self.noun, self.ranked
        if not self.facts.has_skill and not ranked:
            return ["This model has shown no skill.", f"It cannot rank these {noun}s."]
        if not ranked:
            return [f"No {noun} has a score.", "Each needs a caption that says what is seen."]
        best, worst = ranked[0], ranked[-1]
        if len(ranked) == 1:
            first = f"{self._name([best]).capitalize()} scores {self._figure(best)}."
            return [first, f"There is no other scored {noun} to compare it with."]
        chance = f"{min(self._chance(best, worst), 0.99):.0%}"
        if not self._has_clear_ends:
            return [
                f"These {noun}s cannot be told apart.",
                f"The chance that the highest ({self._figure(best)}) is remembered better than the "
                f"lowest ({self._figure(worst)}) is only {chance}.",
            ]
        return [
            f"The strongest is {self._name(self.strongest)} ({self._figure(best)}), and the "
            f"weakest is {self._name(self.weakest)} ({self._figure(worst)}).",
            f"The chance that {self._name([best])} is remembered better than "
            f"{self._name(self.weakest[:1])} is {chance}.",
        ]

    def table(self) -> pd.DataFrame:
        """One row a shot: where it is, then the columns of `score_table`."""
        places = pd.DataFrame([panel.place for panel in self.panels])
        scores = score_table(self.model, [panel.explanation.captions for panel in self.panels])
        return pd.concat([places.astype({"start": float, "end": float}), scores], axis=1)

    @property
    def _has_clear_ends(self) -> bool:
        return (
            len(self.ranked) > 1 and self._chance(self.ranked[0], self.ranked[-1]) >= CLEAR_CHANCE
        )

    def _chance(self, first: Panel, second: Panel) -> float:
        chance = self.model.chance_of_winning(first.explanation, second.explanation)
        assert chance is not None
        return chance

    def _level_with(self, end: Panel) -> list[Panel]:
        return [panel for panel in self.ranked if panel.score == end.score]

    def _figure(self, panel: Panel) -> str:
        return f"{panel.score:.{decimals(self.facts.limits)}f}"

    def _name(self, panels: list[Panel]) -> str:
        *others, last = [str(panel.number) for panel in panels]
        if len(panels) > MOST_NAMED:
            return f"{self.noun} {others[0]}, level with {len(others)} others"
        if others:
            return f"a tie of {self.noun}s {', '.join(others)} and {last}"
        return f"{self.noun} {last}"
