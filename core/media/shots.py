"""A shot: part of a clip, a picture, or a line of a plan. Importing this loads no decoder."""

from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Shot:
    caption: str = ""
    captioned_by: str = ""
    """The model that wrote the caption. Empty if a person did."""
    file: str = ""
    start: float | None = None
    end: float | None = None
    """In seconds. Only a clip's shots have times."""
    keyframe: bytes = b""
    thumbnail: bytes = b""
    """Both are JPEG. A typed shot has neither."""

    @property
    def file_name(self) -> str:
        """Without its folder, which a client has no need to see."""
        return PurePath(self.file).name
