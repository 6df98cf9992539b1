"""`Footage`: the part of a clip, or the picture, behind a shot. It imports no decoder."""

from dataclasses import dataclass
from pathlib import PurePath

from core.errors import UserError

# In seconds. No shot that the user cuts is shorter.
MIN_SECONDS = 0.1


@dataclass(frozen=True)
class Footage:
    """Where a shot lies in its file, and what it looks like.

    Attributes:
        file: The clip or picture. Empty for a typed shot.
        start: In seconds. Only a clip's shots have times.
        end: In seconds.
        keyframe: The picture that is shown for it, as JPEG.
        thumbnail: The same, but small.
        frames: The pictures that a model looks at, spread over its length. A blank shot has none.
        continues_take: Whether it is a further part of a long take, and no cut starts it.
    """

    file: str = ""
    start: float | None = None
    end: float | None = None
    keyframe: bytes = b""
    thumbnail: bytes = b""
    frames: tuple[bytes, ...] = ()
    continues_take: bool = False

    @property
    def file_name(self) -> str:
        """Without its folder, which a client has no need to see."""
        return PurePath(self.file).name

    def check_split(self, seconds: float) -> None:
        """Refuses a time that does not lie inside it."""
        if self.start is None or self.end is None:
            raise UserError("Only a shot of a clip can be split at a time.")
        if not self.start + MIN_SECONDS - 1e-6 <= seconds <= self.end - MIN_SECONDS + 1e-6:
            raise UserError(
                f"This shot runs from {self.start:.1f} to {self.end:.1f} seconds. Choose a time "
                "inside it."
            )

    def runs_into(self, following: "Footage") -> bool:
        """Returns whether `following` starts where this ends in a clip, or both have no file."""
        is_adjacent = self.end is not None and self.end == following.start
        return self.file == following.file and (is_adjacent or not self.file)
