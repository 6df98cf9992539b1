"""Video files and thumbnails on disk. Only a data set's own folder is ever served."""

from pathlib import Path

VIDEO_SUFFIXES = (".mp4", ".webm", ".mov", ".m4v", ".mkv", ".avi", ".ogv")
THUMBNAILS = "thumbnails"


def local_video(folder: str, video_id: str, file: str) -> Path | None:
    names = [file, *(video_id + suffix for suffix in VIDEO_SUFFIXES)]
    return _inside(folder, [*names, *(f"videos/{name}" for name in names)], VIDEO_SUFFIXES)


def local_thumbnail(folder: str, video_id: str, file: str) -> Path | None:
    return _inside(
        folder, [f"{THUMBNAILS}/{stem}.jpg" for stem in (video_id, Path(file).stem)], (".jpg",)
    )


def _inside(folder: str, names: list[str], suffixes: tuple[str, ...]) -> Path | None:
    if not folder:
        return None
    root = Path(folder).resolve()
    for name in names:
        try:
            path = (root / name).resolve()
            if path.is_relative_to(root) and path.suffix.lower() in suffixes and path.is_file():
                return path
        except (OSError, ValueError):  # An id need not be a valid file name.
            continue
    return None
