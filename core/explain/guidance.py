"""`Guidance`: the attribute effects and wording checks that a build stores beside a model."""

from dataclasses import dataclass, field

from core.explain.advice import Effect
from core.text.scenes import SceneCheck


@dataclass(frozen=True)
class Guidance:
    """The attribute effects and wording checks. A data set from an earlier release has none.

    Attributes:
        wording_gap: The median gap between the scores of two people's captions of one video.
        english_only: Text that is mostly in another language gets no score.
    """

    effects: list[Effect] = field(default_factory=list)
    scenes: SceneCheck | None = None
    wording_gap: float = 0.0
    english_only: bool = False
