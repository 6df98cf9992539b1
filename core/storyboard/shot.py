"""A shot: what is said of it, and its footage if it has any."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.media.footage import Footage


@dataclass(frozen=True)
class Shot:
    """Any number of captions describe it together, as they do a video."""

    captions: tuple[str, ...] = ()
    captioned_by: str = ""
    """The model that wrote them, or that saw the words. Empty if a person did."""
    footage: Footage = field(default_factory=Footage)
    unscored: tuple[str, ...] = ()
    """A script's other lines for it: speech, sound, transitions and camera terms."""
    label: str = ""
    """What the user calls it, such as the id of its row."""
    words_seen: Mapping[str, float] | None = None
    """How much of each word its frames show, strongest first. They stand in for captions."""

    @property
    def text(self) -> str:
        """Its captions, one a line, or the words seen."""
        return "\n".join(self.captions) or ", ".join(self.words_seen or ())

    def described_as(self, captions: str | Sequence[str]) -> "Shot":
        """With a person's caption, or several, in the place of those that it had."""
        given = (captions,) if isinstance(captions, str) else tuple(captions)
        return replace(self, captions=given, captioned_by="", words_seen=None)

    def without(self, words: Collection[str]) -> "Shot":
        """With some of the words seen struck out. The others share their place."""
        if self.words_seen is None:
            return self
        kept = {word: amount for word, amount in self.words_seen.items() if word not in words}
        return replace(self, words_seen=kept)
