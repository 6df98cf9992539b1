"""Several shots of one film, or several videos, explained side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from core.explain.attributes import attributes_in
from core.explain.explanation import Chances, Explanation, ModelFacts
from core.explain.wording import decimals
from core.models.score_table import explained_table
from core.models.text_model import TextModel
from core.storyboard.script_lines import camera_attributes
from core.storyboard.seen_score import explain_seen
from core.storyboard.shot import Shot

# Below this chance of winning, two scores are too close to name a winner.
CLEAR_CHANCE = 0.65


@dataclass(frozen=True)
class ScoredShot:
    """A shot with its explanation."""

    number: int
    shot: Shot
    explanation: Explanation

    @property
    def score(self) -> float:
        """Only for a shot that is ranked."""
        assert self.explanation.score is not None
        return self.explanation.score


@dataclass(frozen=True)
class Board:
    model: TextModel
    shots: list[ScoredShot]
    noun: Literal["shot", "video", "row"] = "shot"
    """Shots follow each other in a film. Videos, and the rows of a file, are rivals."""
    left_out: int = 0
    """How many scored rivals lie between its upper and its lower half, and are not shown."""
    name: str = ""
    """Of its script, where it may stand beside others."""

    @classmethod
    def of_shots(cls, model: TextModel, shots: Sequence[Shot], name: str = "") -> "Board":
        """Explains the shots of one film, numbered from 1."""
        videos, scored = [shot.captions for shot in shots], list[ScoredShot]()
        for shot, typed in zip(shots, model.explain_all(videos), strict=True):
            one = typed if shot.words_seen is None else explain_seen(model, shot.words_seen)
            advice = one.advice
            if one.score is not None and (framing := camera_attributes(shot.unscored)):
                advice = model.advise(framing | attributes_in(one.text))
            scored.append(ScoredShot(len(scored) + 1, shot, replace(one, advice=advice)))
        return cls(model, scored, name=name)

    @classmethod
    def of_videos(cls, model: TextModel, explained: dict[int, Explanation]) -> "Board":
        """A board of rival videos, each under the number that the user knows it by."""
        shots = [
            ScoredShot(number, Shot(tuple(one.captions)), one) for number, one in explained.items()
        ]
        return cls(model, shots, "video")

    @property
    def facts(self) -> ModelFacts:
        return self.model.facts[0]

    @property
    def explanations(self) -> list[Explanation]:
        return [scored.explanation for scored in self.shots]

    @property
    def is_film(self) -> bool:
        return self.noun == "shot"

    @property
    def captioners(self) -> list[str]:
        return sorted({one.shot.captioned_by for one in self.shots if one.shot.captions} - {""})

    @property
    def has_words_seen(self) -> bool:
        return any(scored.explanation.from_pixels for scored in self.shots)

    @cached_property
    def ranked(self) -> list[ScoredShot]:
        """The shots with a score that means something, highest first."""
        scored = [scored for scored in self.shots if scored.explanation.score is not None]
        skilled = [scored for scored in scored if scored.explanation.model.has_skill]
        return sorted(skilled, key=lambda scored: -scored.score)

    @property
    def lowest(self) -> list[ScoredShot]:
        """Several if they tie, and none if the ends cannot be told apart."""
        return self._level_with(self.ranked[-1]) if self._has_clear_ends else []

    @property
    def highest(self) -> list[ScoredShot]:
        return self._level_with(self.ranked[0]) if self._has_clear_ends else []

    @cached_property
    def chances(self) -> dict[int, Chances]:
        """By number, among the ranked shots.

        They are calibrated on captions that people wrote, and each rests on all the scores. So
        there are none once a machine has read one of the shots.
        """
        if (
            len(self.ranked) < 2
            or self.left_out
            or any(one.shot.captioned_by for one in self.ranked)
        ):
            return {}
        found = self.model.chances([scored.explanation for scored in self.ranked])
        return {scored.number: chances for scored, chances in zip(self.ranked, found, strict=True)}

    def fields(self, scored: ScoredShot) -> dict[str, Any]:
        """The fields that a shot has beside those of its explanation."""
        shot, (weakest, strongest) = scored.shot, self.chances.get(scored.number, (None, None))
        of_script = {"board": self.name, "unscored": list(shot.unscored)} if self.name else {}
        return of_script | {
            "shot": scored.number,
            "file": shot.footage.file,
            "start": shot.footage.start,
            "end": shot.footage.end,
            "captioned_by": shot.captioned_by,
            "chance_weakest": weakest,
            "chance_strongest": strongest,
        }

    def table(self) -> pd.DataFrame:
        """One row a shot: where it is, the columns of `score_table`, and its chances."""
        chances = ["chance_weakest", "chance_strongest"]
        shots = pd.DataFrame(map(self.fields, self.shots))
        shots = shots.astype(dict.fromkeys(["start", "end", *chances], float))
        if self.name:
            shots["unscored"] = shots["unscored"].map("\n".join)
        scores = explained_table(self.explanations)
        return pd.concat([shots.drop(columns=chances), scores, shots[chances]], axis=1)

    @cached_property
    def _has_clear_ends(self) -> bool:
        if len(self.ranked) < 2:
            return False
        top, _ = self.model.chances([self.ranked[0].explanation, self.ranked[-1].explanation])
        return top.strongest >= CLEAR_CHANCE

    def _level_with(self, end: ScoredShot) -> list[ScoredShot]:
        """Those that show the same figure."""
        return [scored for scored in self.ranked if self.figure(scored) == self.figure(end)]

    def figure(self, scored: ScoredShot) -> str:
        """Its score as it is shown."""
        return f"{scored.score:.{decimals(self.facts.limits)}f}"


def facts_in_use(boards: Sequence[Board]) -> list[ModelFacts]:
    """The model's accuracy for each number of captions that a scored shot has, fewest first."""
    used = {one.explanation.model for board in boards for one in board.ranked}
    return sorted(used, key=lambda facts: facts.captions) or [boards[0].facts]
