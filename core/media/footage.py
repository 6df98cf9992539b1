"""`Footage`: the part of a clip, or the picture, behind a shot. It imports no decoder."""

from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Footage:
    """Where a shot lies in its file, and what it looks like."""

    file: str = ""
    start: float | None = None
    end: float | None = None
    """In seconds. Only a clip's shots have times."""
    keyframe: bytes = b""
    thumbnail: bytes = b""
    """Both are JPEG. A typed shot has neither."""
    frames: tuple[bytes, ...] = ()
    """The pictures that stand for it, spread over its length. A blank shot has none."""

    @property
    def file_name(self) -> str:
        """Without its folder, which a client has no need to see."""
        return PurePath(self.file).name
