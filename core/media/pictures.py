"""Still pictures: reading them upright, and keeping them as JPEG."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageOps, ImageStat

from core.errors import UnreadableMediaError
from core.limits import MAX_MEGAPIXELS, check_media_file, check_pixels

KEYFRAME_SIDE = 640
THUMBNAIL_SIDE = 320
# Pillow reads more, some of them by running other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
# In levels of 255. Noise and compression stay below it.
BLANK_DEVIATION = 2


def read_picture(path: Path) -> Image.Image:
    """Reads a picture as a viewer shows it: upright, on white, and no larger than a keyframe."""
    check_media_file(path)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as opened:
            check_pixels(path.name, *opened.size)
            opened.draft(None, (2 * KEYFRAME_SIDE, 2 * KEYFRAME_SIDE))
            picture = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError as error:
        raise UnreadableMediaError(
            f"{path.name} is far past the limit of {MAX_MEGAPIXELS} megapixels. Scale it down."
        ) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise UnreadableMediaError(
            f"{path.name} cannot be read as a picture. Save it again as JPEG or PNG."
        ) from error
    if picture.mode.startswith("I"):  # 16 bits a pixel, which `convert` would clip to white.
        picture = picture.convert("I").point(lambda level: level / 256)
    picture = picture.convert("RGBA")
    picture.thumbnail((KEYFRAME_SIDE, KEYFRAME_SIDE))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def to_jpeg(picture: Image.Image) -> bytes:
    """The pixels alone: no place, date or comment of the original goes into a report."""
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=85, comment=b"")
    return stream.getvalue()


def from_jpeg(jpeg: bytes) -> Image.Image:
    """Decodes a keyframe."""
    return Image.open(io.BytesIO(jpeg))


def to_thumbnail(picture: Image.Image) -> bytes:
    """A small JPEG of the picture."""
    small = picture.copy()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return to_jpeg(small)


def is_blank(picture: Image.Image) -> bool:
    """Whether the picture is almost one colour."""
    return max(ImageStat.Stat(picture).stddev) < BLANK_DEVIATION
