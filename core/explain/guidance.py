"""`Guidance`: the statistics behind a model's advice and warnings, which a build stores."""

from dataclasses import dataclass, field

from core.explain.advice import Effect
from core.text.scenes import SceneCheck


@dataclass(frozen=True)
class Guidance:
    """What advice and warnings rest on. A data set from an earlier release has none of it.

    Attributes:
        effects: How human scores differ with each scene attribute, such as a crowd.
        wording_gap: The median gap between the scores of two people's captions of one video.
        english_only: Text that is mostly in another language gets no score.
    """

    effects: list[Effect] = field(default_factory=list)
    scenes: SceneCheck | None = None
    wording_gap: float = 0.0
    english_only: bool = False
