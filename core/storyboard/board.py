"""`Board`: the shots of one film, or several rival videos, scored and ranked together.

A film is any sequence of shots, such as a clip or a script. Rivals are separate videos, of which
the user wants to know which will be remembered best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.explain.explainer import Explainer
from core.explain.explanation import Chances, ModelFacts, VideoExplanation
from core.explain.score_table import explained_table
from core.explain.vocabulary import NOT_A_SCENE
from core.explain.wording import MACHINE_CAPTIONS, accuracy_sentence, pictures_sentence
from core.storyboard.keyframe_cache import PICTURE_MODEL
from core.storyboard.picture_model import PictureModel
from core.storyboard.scripts.camera import camera_attributes
from core.storyboard.shot import Shot

# Below this chance of winning, two scores are too close to name a winner.
CLEAR_CHANCE = 0.65
# In standard deviations of human scores. Trimming or compressing a shot seldom moves it further.
PICTURE_JITTER = 0.4

NO_PICTURE = "It has no picture, so it is ranked once every shot of its film has a description."


@dataclass(frozen=True)
class ScoredShot:
    """A shot with its explanations.

    Attributes:
        number: Its place in its film, from 1.
        shot: Its captions and footage.
        explanation: The explanation that ranks it.
        beside: The other explanation, if it has both a picture and a description.
    """

    number: int
    shot: Shot
    explanation: VideoExplanation
    beside: VideoExplanation | None = None

    @property
    def explanations(self) -> list[VideoExplanation]:
        """Its picture's first."""
        both = filter(None, [self.explanation, self.beside])
        return sorted(both, key=lambda explanation: not explanation.from_pixels)

    @property
    def words_seen(self) -> list[str]:
        """With those that were struck out."""
        return list(self.shot.picture.words) if self.shot.picture else []

    @property
    def score(self) -> float:
        """The score that ranks the shot, which must have one."""
        assert self.explanation.score is not None
        return self.explanation.score


@dataclass(frozen=True)
class Board:
    """The scored shots of one film, or rival videos, with their ranking and chances.

    Attributes:
        model: The model for captions.
        shots: In order.
        noun: Shots follow each other in a film. Videos, and the rows of a file, are rivals.
        left_out: How many scored rivals lie between its upper and its lower half, and are not
            shown.
        name: The film's name.
        pictures: The model for a film's pictures.
        unscored_left_out: How many rows of a long file got no score, and are not shown.
    """

    model: Explainer
    shots: list[ScoredShot]
    noun: Literal["shot", "video", "row"] = "shot"
    left_out: int = 0
    name: str = ""
    pictures: PictureModel | None = None
    unscored_left_out: int = 0

    @classmethod
    def of_shots(
        cls, model: Explainer, pictures: PictureModel, shots: Sequence[Shot], name: str = ""
    ) -> "Board":
        """Explains the shots of one film, numbered from 1.

        Descriptions and pictures are scored by different models, so a film is ranked by one kind:
        by its descriptions once every shot has one, and by its pictures until then.
        """
        by_pictures = any(shot.picture and shot.awaits_description for shot in shots)
        scored = list[ScoredShot]()
        descriptions = model.explain_all([shot.captions for shot in shots])
        for shot, explanation in zip(shots, descriptions, strict=True):
            described = _with_doubts(_with_camera_advice(model, explanation, shot), shot)
            seen = pictures.explain(shot.picture, shot.struck) if shot.picture else None
            if by_pictures or (seen and not shot.text):
                ranking = seen or pictures.unscored(*[NO_PICTURE] * bool(shot.text))
                beside = described if shot.text else None
            else:
                ranking, beside = described, seen
            scored.append(ScoredShot(len(scored) + 1, shot, ranking, beside))
        return cls(model, scored, name=name, pictures=pictures)

    @classmethod
    def of_videos(cls, model: Explainer, explained: dict[int, VideoExplanation]) -> "Board":
        """Returns a board of rival videos, each under the number that the user knows it by."""
        shots = [
            ScoredShot(number, Shot(tuple(one.captions)), one) for number, one in explained.items()
        ]
        return cls(model, shots, "video")

    @property
    def facts(self) -> ModelFacts:
        return self.model.facts[0]

    @property
    def explanations(self) -> list[VideoExplanation]:
        return [scored.explanation for scored in self.shots]

    @property
    def is_film(self) -> bool:
        return self.noun == "shot"

    @property
    def captioners(self) -> list[str]:
        return sorted({one.shot.captioned_by for one in self.shots if one.shot.captions} - {""})

    @property
    def has_pictures(self) -> bool:
        """Whether a model has looked at any of its shots."""
        return any(scored.shot.picture for scored in self.shots)

    @property
    def is_ranked_by_pictures(self) -> bool:
        return any(scored.explanation.from_pixels for scored in self.ranked)

    @cached_property
    def ranked(self) -> list[ScoredShot]:
        """The shots with a score that means something, highest first."""
        scored = [scored for scored in self.shots if scored.explanation.score is not None]
        skilled = [scored for scored in scored if scored.explanation.model.has_skill]
        if self.noun == "video":  # A film or a file keeps all its rows, and flags such text.
            skilled = [scored for scored in skilled if NOT_A_SCENE not in scored.explanation.flags]
        return sorted(skilled, key=lambda scored: -scored.score)

    @cached_property
    def lowest(self) -> list[ScoredShot]:
        """Several if they tie, and none if the ends cannot be told apart."""
        return self._level_with(self.ranked[-1]) if self._has_clear_ends else []

    @cached_property
    def highest(self) -> list[ScoredShot]:
        return self._level_with(self.ranked[0]) if self._has_clear_ends else []

    @cached_property
    def chances(self) -> dict[int, Chances]:
        """Each ranked shot's chances of being the weakest and the strongest, by its number.

        They are calibrated on captions that people wrote, and each rests on all the scores. So
        there are none once a machine has read one of the shots, or if some rivals are left out.
        """
        if (
            len(self.ranked) < 2
            or self.left_out
            or self.is_ranked_by_pictures
            or any(one.shot.captioned_by for one in self.ranked)
        ):
            return {}
        found = self.model.chances([scored.explanation for scored in self.ranked])
        return {scored.number: chances for scored, chances in zip(self.ranked, found, strict=True)}

    def fields(self, scored: ScoredShot) -> dict[str, Any]:
        """Returns the fields that a shot has beside those of its explanation."""
        shot = scored.shot
        weakest, strongest = self.chances.get(scored.number, (None, None))
        scores = {one.from_pixels: one.score for one in scored.explanations}
        is_seen = scored.explanation.from_pixels and shot.picture
        return {
            "board": self.name,
            "shot": scored.number,
            "file": shot.footage.file,
            "start": shot.footage.start,
            "end": shot.footage.end,
            "captioned_by": PICTURE_MODEL if is_seen else shot.captioned_by,
            "unscored": list(shot.unscored),
            "picture_score": scores.get(True),
            "description": shot.text,
            "description_score": scores.get(False),
            "chance_weakest": weakest,
            "chance_strongest": strongest,
        }

    def table(self) -> pd.DataFrame:
        """Returns one row a shot: where it is, the columns of `score_table`, and its chances."""
        chances = ["chance_weakest", "chance_strongest"]
        shots = pd.DataFrame(map(self.fields, self.shots))
        shots = shots.astype(
            dict.fromkeys(["start", "end", "picture_score", "description_score", *chances], float)
        )
        shots["unscored"] = shots["unscored"].map("\n".join)
        scores = explained_table(self.explanations)
        return pd.concat([shots.drop(columns=chances), scores, shots[chances]], axis=1)

    @property
    def jitter(self) -> float:
        """How far apart two picture scores of the same footage can lie."""
        return PICTURE_JITTER * float(np.std(self.model.origin.human_quantiles))

    def are_apart(self, ones: Sequence[ScoredShot], others: Sequence[ScoredShot]) -> bool:
        """Returns whether two groups of shots differ by enough to say so, in either direction."""
        scored = [[s for s in some if s.explanation.score is not None] for some in (ones, others)]
        lowest, highest = (
            [end(some, key=lambda s: s.score) for some in scored] for end in (min, max)
        )
        return self._beats(highest[0], lowest[1]) or self._beats(highest[1], lowest[0])

    def _beats(self, one: ScoredShot, other: ScoredShot) -> bool:
        has_pictures = one.explanation.from_pixels or other.explanation.from_pixels
        if has_pictures and one.score - other.score <= self.jitter:
            return False
        return self.model.chances([one.explanation, other.explanation])[0].strongest >= CLEAR_CHANCE

    @cached_property
    def _has_clear_ends(self) -> bool:
        return len(self.ranked) > 1 and self._beats(self.ranked[0], self.ranked[-1])

    def _level_with(self, end: ScoredShot) -> list[ScoredShot]:
        """Returns the shots that show the same figure as `end`, or lie within the jitter."""
        spread = self.ranked[0].score - self.ranked[-1].score
        room = min(self.jitter, spread / 2) if self.is_ranked_by_pictures else 0
        figure = self.figure(end)
        return [
            s for s in self.ranked if abs(s.score - end.score) < room or self.figure(s) == figure
        ]

    def figure(self, scored: ScoredShot) -> str:
        """Returns its score as it is shown."""
        return self.facts.format.score(scored.score)


def _with_camera_advice(
    model: Explainer, described: VideoExplanation, shot: Shot
) -> VideoExplanation:
    """Adds advice from the shot's camera terms to its explanation.

    A script's camera terms, such as DRONE, are not scored but may earn advice.
    """
    framing = camera_attributes(shot.unscored)
    if described.score is None or not framing:
        return described
    of_words = {one.attribute: one.words for one in described.advice}
    return replace(described, advice=model.advise(framing | of_words))


def _with_doubts(described: VideoExplanation, shot: Shot) -> VideoExplanation:
    """Flags each line of a shot's script that may not describe the picture."""
    # A shot of one line that is flagged as no scene needs no second flag.
    lines = [one for one in shot.doubted if one != shot.text or NOT_A_SCENE not in described.flags]
    return replace(described, flags=[*map(doubt_sentence, lines), *described.flags])


def doubt_sentence(line: str) -> str:
    """Returns the flag for a line that is scored, though it may be speech, sound or a title."""
    return f"“{line}” is scored, but may not describe what is seen."


def facts_in_use(boards: Sequence[Board]) -> list[ModelFacts]:
    """Lists the text model's accuracy for each number of captions that a shot has, fewest first."""
    shots = [scored for board in boards for scored in board.shots]
    used = {
        e.model
        for one in shots
        for e in one.explanations
        if e.score is not None and not e.from_pixels
    }
    return sorted(used, key=lambda facts: facts.captions)


def model_notes(boards: Sequence[Board]) -> list[str]:
    """Returns what a reader must know of each model that scored these boards."""
    model = boards[0].model
    facts = facts_in_use(boards)
    has_pictures = any(board.has_pictures for board in boards)
    notes = [accuracy_sentence(*(facts or [model.facts[0]]))] if facts or not has_pictures else []
    if has_pictures and (pictures := boards[0].pictures):
        notes.append(pictures_sentence(pictures.facts, pictures.is_own, pictures.why_not_own))
    if writers := sorted({name for board in boards for name in board.captioners}):
        notes.append(f"Captions are machine-written, by {', '.join(writers)}. {MACHINE_CAPTIONS}")
    return notes
