"""Finds an item's clip, picture or thumbnail on disk, only within its data set's folder."""

import os
from functools import lru_cache
from pathlib import Path

from core.files import MEDIA_SUFFIXES, PICTURE_SUFFIXES, VIDEO_SUFFIXES

THUMBNAILS = "thumbnails"
MEDIAEVAL_DIGITS = 5


def is_media_name(name: str | Path) -> bool:
    """Returns whether the name ends like a clip's or a picture's."""
    return str(name).lower().endswith(MEDIA_SUFFIXES)


def is_picture(path: Path) -> bool:
    """Returns whether the name ends like a picture's."""
    return path.suffix.lower() in PICTURE_SUFFIXES


def bare_id(name: str) -> str:
    """Returns an id with no media suffix or leading zeros, so that `00017.mp4` matches `17`."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - an id need not be a valid path
    return (stem if suffix.lower() in MEDIA_SUFFIXES else name).lstrip("0") or "0"


def holds_media(folder: Path, ids: list[str]) -> bool:
    """Returns whether the folder, its `videos` or its thumbnails have a file for any of `ids`."""
    files = (
        file for place in ("*", "[Vv]ideos/*", f"{THUMBNAILS}/*") for file in folder.glob(place)
    )
    names = {bare_id(file.name) for file in files if is_media_name(file)}
    return not names.isdisjoint(map(bare_id, ids))


def local_video(folder: str, video_id: str, file: str) -> Path | None:
    """Finds the video's file in the folder, in its `videos`, or in a MediaEval split's `Videos`."""
    stems = (video_id, video_id.zfill(MEDIAEVAL_DIGITS))
    names = [file, video_id, *(stem + suffix for stem in stems for suffix in VIDEO_SUFFIXES)]
    root = Path(folder).resolve()
    places = [root, *root.glob("[Vv]ideos"), *root.glob("*/[Vv]ideos")] if folder else []
    return _inside(
        folder, [str(place / name) for place in places for name in names], VIDEO_SUFFIXES
    )


def local_thumbnail(folder: str, video_id: str, file: str) -> Path | None:
    """Returns the video's JPEG in the folder's `thumbnails`, if there is one."""
    return _inside(
        folder, [f"{THUMBNAILS}/{stem}.jpg" for stem in (video_id, Path(file).stem)], (".jpg",)
    )


def _inside(folder: str, names: list[str], suffixes: tuple[str, ...]) -> Path | None:
    if not folder:
        return None
    root = Path(folder).resolve()
    for name in names:
        try:
            path = _in_any_case(root / name).resolve()
            if path.is_relative_to(root) and path.suffix.lower() in suffixes and path.is_file():
                return path
        except (OSError, ValueError):  # An id need not be a valid file name.
            continue
    return None


def _in_any_case(path: Path) -> Path:
    """Returns the path itself if it exists, else a file whose name differs only in letter case."""
    if path.exists():
        return path
    names = _names_in(path.parent, path.parent.stat().st_mtime_ns)
    return path.parent / names.get(path.name.casefold(), path.name)


@lru_cache(maxsize=16)
def _names_in(folder: Path, changed: int) -> dict[str, str]:  # noqa: ARG001 - it is part of the key
    return {path.name.casefold(): path.name for path in folder.iterdir()}
