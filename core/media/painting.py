"""Converts a decoded frame to the pixels that a player would show, for `frames`."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import ColorTrc, VideoReformatter
from PIL import Image, ImageOps

from core.arrays import Floats
from core.errors import UnreadableMediaError
from core.media.pictures import KEYFRAME_SIDE

# A tiny copy is 32 by 18. Sampling first is several times faster than averaging the whole frame.
SAMPLED, AVERAGED_OVER = (256, 144), 8
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_TO_SDR = "out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric"


class Painter:
    """For the frames of one clip. It keeps its converters, which are slow to set up."""

    def __init__(self, name: str, pixel_aspect: float) -> None:
        self._name, self._pixel_aspect = name, pixel_aspect
        self._sampler = VideoReformatter()
        self._scaler = VideoReformatter()
        self._tone_mappers: dict[tuple[int, int, str], av.filter.Graph] = {}

    def picture(self, frame: av.VideoFrame) -> Image.Image:
        """Converts a frame to an upright picture in standard range, no larger than a keyframe."""
        width = frame.width * self._pixel_aspect
        height = frame.height
        shrink = min(KEYFRAME_SIDE / max(width, height), 1)
        size = max(round(width * shrink), 1), max(round(height * shrink), 1)
        with self._naming_colour_faults():
            if frame.color_trc in _HDR:
                picture = self._tone_mapped(frame, size)
            else:
                picture = _converted(self._scaler, frame, size, "AREA")
        return _upright(picture, frame)

    def tiny(self, frame: av.VideoFrame) -> Floats:
        """Shrinks a frame to levels of shape (18, 32, 3), in which motion counts for little."""
        with self._naming_colour_faults():
            sampled = _converted(self._sampler, frame, SAMPLED, "POINT")
        return np.asarray(sampled.reduce(AVERAGED_OVER), np.float32)

    @contextmanager
    def _naming_colour_faults(self) -> Iterator[None]:
        """Turns a failed conversion of colours into an error for the user.

        FFmpeg reports a matrix that it cannot convert, such as ICtCp, as an `OSError`.
        """
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            raise UnreadableMediaError(
                f"{self._name} stores its colours in a way that cannot be read. Save it again as "
                "MP4, in BT.709."
            ) from error

    def _tone_mapped(self, frame: av.VideoFrame, size: tuple[int, int]) -> Image.Image:
        kind = frame.width, frame.height, frame.format.name
        graph = self._tone_mappers.get(kind)
        if not graph:
            graph = self._tone_mappers[kind] = av.filter.Graph()
            graph.link_nodes(
                graph.add_buffer(None, frame.width, frame.height, frame.format, None, Fraction(1)),
                graph.add("scale", f"{size[0]}:{size[1]}:flags=area:{_TO_SDR}"),
                graph.add("format", "rgb24"),
                graph.add("buffersink"),
            ).configure()
        graph.vpush(frame)
        return Image.fromarray(graph.vpull().to_ndarray())


def _converted(
    converter: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], way: str
) -> Image.Image:
    return Image.fromarray(
        converter.reformat(frame, *size, "rgb24", interpolation=way).to_ndarray()
    )


def _upright(picture: Image.Image, frame: av.VideoFrame) -> Image.Image:
    """Applies the frame's display matrix to the picture.

    `rotation` alone would read a mirror as half a turn.
    """
    turned = picture.rotate(frame.rotation, expand=True)
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return turned
    if np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) > 0:
        return turned
    return ImageOps.flip(picture).rotate(frame.rotation, expand=True)
