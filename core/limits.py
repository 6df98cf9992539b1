"""Size limits on input, far above real use, so that a wrong file is refused quickly."""

from pathlib import Path

from core.errors import UnreadableMediaError, UserError

MAX_FILE_MB = 500
MAX_FEATURE_FILE_MB = 4_000
MAX_ROWS = 2_000_000
CELLS_PER_MB = 100_000
MAX_CAPTION_CHARACTERS = 50_000
MAX_MEDIA_MB = 4_000
MAX_CLIP_MINUTES = 30
MAX_MEGAPIXELS = 64
MIN_SCORED_VIDEOS = 30
# A term, or any statistic that may be passed on, rests on at least this many videos.
MIN_VIDEOS = 4


def check_caption_length(caption: str, place: str = "A caption") -> None:
    """Refuses a caption past the limit."""
    if len(caption) > MAX_CAPTION_CHARACTERS:
        raise UserError(
            f"{place} has {len(caption):,} characters; the limit is "
            f"{MAX_CAPTION_CHARACTERS:,}. Shorten it or split it."
        )


def check_cells(name: str, rows: int, columns: int, max_mb: int) -> None:
    """Refuses a table with too many rows, or too many cells for a file of `max_mb`."""
    if rows > MAX_ROWS + 1:
        raise UserError(f"{name} has {rows:,} rows; the limit is {MAX_ROWS:,}. Split it.")
    if rows * columns > max_mb * CELLS_PER_MB:
        raise UserError(
            f"{name} reaches over {rows:,} rows and {columns:,} columns; the limit is "
            f"{max_mb * CELLS_PER_MB:,} cells. Delete the far rows and columns."
        )


def check_size(name: str, size: int, max_mb: int) -> None:
    """Refuses a file of more than `max_mb`. `size` is in bytes, on disk or unpacked."""
    if size > max_mb * 1e6:
        raise UserError(
            f"{name} holds {size:,} bytes or more; the limit is {max_mb:,} MB. Split it."
        )


def check_file(path: Path, max_mb: int = MAX_FILE_MB) -> None:
    """Refuses a file that is missing or too large."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path.")
    check_size(path.name, path.stat().st_size, max_mb)


def check_media_file(path: Path) -> None:
    """Refuses a clip or picture that is missing or too large."""
    if not path.is_file():
        raise UnreadableMediaError(f"There is no file {path}. Check the path.")
    size = path.stat().st_size / 1e6
    if size > MAX_MEDIA_MB:
        raise UnreadableMediaError(
            f"{path.name} holds {size:,.0f} MB; the limit is {MAX_MEDIA_MB:,} MB. Compress it."
        )


def check_clip_length(name: str, seconds: float) -> None:
    """Refuses a clip that is too long."""
    if seconds > 60 * MAX_CLIP_MINUTES:
        raise UnreadableMediaError(
            f"{name} is longer than the limit of {MAX_CLIP_MINUTES} minutes. Split it."
        )


def check_pixels(name: str, width: int, height: int) -> None:
    """Refuses a picture or frame with too many pixels."""
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise UnreadableMediaError(
            f"{name} has {width:,} by {height:,} pixels; the limit is {MAX_MEGAPIXELS} megapixels. "
            "Scale it down."
        )
