"""Bounds on input, far above real use, so that a wrong file is refused quickly."""

from core.errors import UserError

MAX_FILE_MB = 500
MAX_FEATURE_FILE_MB = 4_000
MAX_ROWS = 2_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_CAPTION_CHARACTERS = 50_000
MIN_SCORED_VIDEOS = 30
# A term, or any statistic that may be passed on, rests on at least this many videos.
MIN_VIDEOS = 4


def check_caption_length(caption: str, place: str = "A caption") -> None:
    if len(caption) > MAX_CAPTION_CHARACTERS:
        raise UserError(
            f"{place} has {len(caption):,} characters; the limit is "
            f"{MAX_CAPTION_CHARACTERS:,}. Shorten it or split it."
        )


def check_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"{name} has {rows:,} rows; the limit is {MAX_ROWS:,}. Split it.")


def check_size(name: str, size: int, max_mb: int) -> None:
    """`size` is in bytes, on disk or unpacked."""
    if size > max_mb * 1e6:
        raise UserError(
            f"{name} holds {size / 1e6:,.0f} MB or more; the limit is {max_mb:,} MB. Split it."
        )
