"""Several shots of one film, or several videos, explained side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from core.explain.explanation import Chances, Explanation, ModelFacts
from core.explain.score_table import score_table
from core.explain.text_model import TextModel
from core.explain.wording import decimals, percent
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
    def lowest(self) -> list[Panel]:
        """Several if they tie, and none if the ends cannot be told apart."""
        return self._level_with(self.ranked[-1]) if self._has_clear_ends else []

    @property
    def highest(self) -> list[Panel]:
        return self._level_with(self.ranked[0]) if self._has_clear_ends else []

    @cached_property
    def chances(self) -> dict[int, Chances]:
        """By number, among the ranked panels.

        They are calibrated on captions that people wrote, and each rests on all the scores. So
        there are none once a machine has written one of the captions.
        """
        if len(self.ranked) < 2 or any(panel.shot.captioned_by for panel in self.ranked):
            return {}
        found = self.model.chances([panel.explanation for panel in self.ranked])
        return {panel.number: chances for panel, chances in zip(self.ranked, found, strict=True)}

    def finding(self) -> list[str]:
        """What the scores say, then how sure that is. Neither gives a score to the whole."""
        noun, ranked = self.noun, self.ranked
        if not self.facts.has_skill and not ranked:
            return ["This model has shown no skill.", f"It cannot rank these {noun}s."]
        if not ranked:
            return [f"No {noun} has a score.", "Each needs a caption that says what is seen."]
        high, low = self._figure(ranked[0]), self._figure(ranked[-1])
        if len(ranked) == 1:
            first = f"{self._name(ranked).capitalize()} scores {high}."
            return [first, f"There is no other scored {noun} to compare it with."]
        if not self._has_clear_ends:
            scores = f"all score {low}" if low == high else f"score from {low} to only {high}"
            return [f"These {noun}s cannot be told apart.", f"They {scores}."]
        verb = "scores" if len(self.lowest) == 1 else "score"
        return [
            f"{self._name(self.lowest).capitalize()} {verb} lowest ({low}), and "
            f"{self._name(self.highest)} highest ({high}).",
            self._certainty(),
        ]

    def fields(self, panel: Panel) -> dict[str, Any]:
        """The fields that a shot has beside those of its explanation."""
        shot, (weakest, strongest) = panel.shot, self.chances.get(panel.number, (None, None))
        return {
            "shot": panel.number,
            "file": shot.file,
            "start": shot.start,
            "end": shot.end,
            "captioned_by": shot.captioned_by,
            "chance_weakest": weakest,
            "chance_strongest": strongest,
        }

    def table(self) -> pd.DataFrame:
        """One row a shot: where it is, the columns of `score_table`, and its chances."""
        chances = ["chance_weakest", "chance_strongest"]
        shots = pd.DataFrame(map(self.fields, self.panels))
        shots = shots.astype(dict.fromkeys(["start", "end", *chances], float))
        scores = score_table(self.model, [panel.explanation.captions for panel in self.panels])
        return pd.concat([shots.drop(columns=chances), scores, shots[chances]], axis=1)

    def _certainty(self) -> str:
        if not self.chances:
            return "No chance is given: none has been checked for machine-written captions."
        top, bottom = self.highest[0], self.lowest[0]
        strongest = percent(self.chances[top.number].strongest)
        weakest = percent(self.chances[bottom.number].weakest)
        if len(self.ranked) == 2:
            return (
                f"The chance that {self._name([top])} is remembered better than "
                f"{self._name([bottom])} is {strongest}."
            )
        scored = "" if len(self.ranked) == len(self.panels) else " that have a score"
        return (
            f"Of the {len(self.ranked)} {self.noun}s{scored}, the chance that "
            f"{self._name([bottom])} is really the weakest is {weakest}, and the chance that "
            f"{self._name([top])} is really the strongest is {strongest}."
        )

    @cached_property
    def _has_clear_ends(self) -> bool:
        if len(self.ranked) < 2:
            return False
        top, _ = self.model.chances([self.ranked[0].explanation, self.ranked[-1].explanation])
        return top.strongest >= CLEAR_CHANCE

    def _level_with(self, end: Panel) -> list[Panel]:
        """Those that show the same figure."""
        return [panel for panel in self.ranked if self._figure(panel) == self._figure(end)]

    def _figure(self, panel: Panel) -> str:
        return f"{panel.score:.{decimals(self.facts.limits)}f}"

    def _name(self, panels: list[Panel]) -> str:
        *others, last = map(str, sorted(panel.number for panel in panels))
        if len(panels) > MOST_NAMED:
            return f"{self.noun} {others[0]} and {len(others)} others"
        return f"{self.noun}s {', '.join(others)} and {last}" if others else f"{self.noun} {last}"
