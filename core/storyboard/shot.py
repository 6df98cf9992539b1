"""A shot: what is said of it, and its footage if it has any."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from core.media.footage import Footage


@dataclass(frozen=True)
class Shot:
    """Any number of captions describe it together, as they do a video."""

    captions: tuple[str, ...] = ()
    captioned_by: str = ""
    """The model that wrote them. Empty if a person did."""
    footage: Footage = field(default_factory=Footage)
    unscored: tuple[str, ...] = ()
    """A script's other lines for it: speech, sound, transitions and camera terms."""
    label: str = ""
    """What the user calls it, such as the id of its row."""

    @property
    def text(self) -> str:
        """Its captions, one a line."""
        return "\n".join(self.captions)

    def described_as(self, captions: str | Sequence[str]) -> "Shot":
        """With a person's caption, or several, in the place of those that it had."""
        given = (captions,) if isinstance(captions, str) else tuple(captions)
        return replace(self, captions=given, captioned_by="")
