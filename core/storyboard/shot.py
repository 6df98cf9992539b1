"""`Shot` and `Picture`: a shot's captions, its footage, and its keyframe's vector."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from core.arrays import Floats
from core.media.footage import Footage
from core.media.quality import Fault
from core.storyboard.words_seen import dictionary


@dataclass(frozen=True, eq=False)
class Picture:
    """What was measured in a shot's frames.

    Attributes:
        vector: The mean of the frames' vectors. None for a blank shot.
        faults: Whether it is dark or blurred.
    """

    vector: Floats | None
    faults: tuple[Fault, ...] = ()

    @cached_property
    def words(self) -> dict[str, float]:
        """The amount of each word seen, the surest first."""
        return {} if self.vector is None else dictionary().amounts(self.vector)


@dataclass(frozen=True)
class Shot:
    """One shot.

    Attributes:
        captions: Any number of them describe it together, as they do a video.
        captioned_by: The model that wrote them. Empty if a person did.
        footage: Its place in a clip, and its pictures.
        unscored: A script's other lines for it: speech, sound, transitions and camera terms.
        label: What the user calls it, such as the id of its row.
        picture: None until a model has looked at its footage.
        struck: The words seen that a person says are wrong.
        doubted: The scored lines of its script that may be speech, sound or a title.
    """

    captions: tuple[str, ...] = ()
    captioned_by: str = ""
    footage: Footage = field(default_factory=Footage)
    unscored: tuple[str, ...] = ()
    label: str = ""
    picture: Picture | None = None
    struck: frozenset[str] = frozenset()
    doubted: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Its captions, one a line."""
        return "\n".join(self.captions)

    @property
    def awaits_description(self) -> bool:
        """Whether it has footage that shows something, and no caption."""
        return bool(self.footage.frames) and not self.text.strip()

    def described_as(self, captions: str | Sequence[str]) -> "Shot":
        """Returns a copy with a person's caption, or several, in the place of its own."""
        given = (captions,) if isinstance(captions, str) else tuple(captions)
        return replace(self, captions=given, captioned_by="", doubted=())

    def without(self, words: Collection[str]) -> "Shot":
        """Returns a copy with some of the words seen struck out."""
        return replace(self, struck=self.struck.union(words))
