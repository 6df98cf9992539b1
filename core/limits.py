"""Bounds on input, far above real use, so that a wrong file is refused quickly."""

from core.errors import UserError

MAX_FILE_MB = 500
MAX_FEATURE_FILE_MB = 4_000
MAX_ROWS = 2_000_000
MAX_CAPTION_CHARACTERS = 5_000
MIN_SCORED_VIDEOS = 30
# A term, or any statistic that may be passed on, rests on at least this many videos.
MIN_VIDEOS = 4


def check_caption_length(caption: str, place: str = "A caption") -> None:
    if len(caption) > MAX_CAPTION_CHARACTERS:
        raise UserError(
            f"{place} has {len(caption):,} characters; the limit is "
            f"{MAX_CAPTION_CHARACTERS:,}. Shorten it or split it."
        )
