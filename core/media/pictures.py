"""Still pictures: reading them upright, and keeping them as JPEG."""

import io
import re
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, ImageStat

from core.errors import UnreadableMediaError
from core.limits import MAX_MEGAPIXELS, check_media_file, check_pixels

KEYFRAME_SIDE = 640
THUMBNAIL_SIDE = 320
# Pillow reads more, some of them by running other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "HEIF")
# In levels of 255. Noise and compression stay below it.
BLANK_DEVIATION = 2
# A drawing on a clear ground is put on black if it is lighter than this, and otherwise on white.
LIGHT = 200
WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)
# The codes of PQ and HLG in ITU-T H.273.
HDR_TRANSFERS = (16, 18)

pillow_heif.register_heif_opener()


def read_picture(path: Path) -> Image.Image:
    """Reads a picture as a viewer shows it: upright, opaque, and no larger than a keyframe.

    It raises `UnreadableMediaError` for a picture that is damaged, too large or in HDR.
    """
    check_media_file(path)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as opened:
            check_pixels(path.name, *opened.size)
            _refuse_hdr(path, opened)
            opened.draft(None, (2 * KEYFRAME_SIDE, 2 * KEYFRAME_SIDE))
            picture = _upright(opened)
    except Image.DecompressionBombError as error:
        raise UnreadableMediaError(
            f"{path.name} is far past the limit of {MAX_MEGAPIXELS} megapixels. Scale it down."
        ) from error
    except UnreadableMediaError:
        raise
    except Exception as error:  # A damaged file can make a decoder raise anything.
        raise UnreadableMediaError(
            f"{path.name} cannot be read as a picture. Save it again as JPEG or PNG."
        ) from error
    picture = _in_eight_bits(picture).convert("RGBA")
    picture.thumbnail((KEYFRAME_SIDE, KEYFRAME_SIDE))
    is_light = ImageStat.Stat(picture.convert("L"), picture.getchannel("A")).mean[0] > LIGHT
    ground = Image.new("RGBA", picture.size, "black" if is_light else "white")
    return Image.alpha_composite(ground, picture).convert("RGB")


def _refuse_hdr(path: Path, opened: Image.Image) -> None:
    """Refuses a still whose levels are PQ or HLG. They would be read as a dull, dark picture."""
    transfer = opened.info.get("nclx_profile", {}).get("transfer_characteristics")
    if opened.format == "AVIF":  # Pillow does not give the box that describes its colours.
        box = re.search(rb"colrnclx..(..)", path.read_bytes(), re.DOTALL)
        transfer = box and int.from_bytes(box[1])
    if transfer in HDR_TRANSFERS:
        raise UnreadableMediaError(f"{path.name} is an HDR picture. Export it as JPEG or PNG.")


def _upright(opened: Image.Image) -> Image.Image:
    """Turns the picture as its EXIF data says, and drops its metadata.

    Only the orientation is read, so that no other damaged tag is in the way.
    """
    picture = opened.copy()
    orientation = 1
    with suppress(SyntaxError, ValueError):
        orientation = opened.getexif().get(ExifTags.Base.Orientation, 1)
    picture.info = {key: value for key, value in picture.info.items() if key == "transparency"}
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(picture)


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Scales a picture with deeper levels to eight bits.

    `convert` would clip deeper levels. A file does not say which level is white.
    """
    if not picture.mode.startswith(("I", "F")):
        return picture
    levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0).clip(0)
    white = min((top for top in WHITES if top >= levels.max()), default=levels.max())
    return Image.fromarray((255 * levels / white).round().astype(np.uint8))


def to_jpeg(picture: Image.Image) -> bytes:
    """Encodes the pixels alone as JPEG, so that no place, date or comment goes into a report."""
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=85, comment=b"")
    return stream.getvalue()


def from_jpeg(jpeg: bytes) -> Image.Image:
    """Decodes a keyframe."""
    return Image.open(io.BytesIO(jpeg))


def to_thumbnail(picture: Image.Image) -> bytes:
    """Returns a small JPEG of the picture."""
    small = picture.copy()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return to_jpeg(small)


def is_blank(picture: Image.Image) -> bool:
    """Returns whether the picture is almost one colour."""
    return max(ImageStat.Stat(picture).stddev) < BLANK_DEVIATION
