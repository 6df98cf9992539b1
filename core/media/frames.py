"""The one decoder of clips: upright frames by time, and sound."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image

from core.arrays import Floats
from core.errors import UnreadableMediaError
from core.limits import check_clip_length, check_media_file, check_pixels
from core.media.painting import Painter

# Whatever its content, a video file may name no other file or address for FFmpeg to open.
_LOCAL_ONLY = {"format_whitelist": "mov,mp4,matroska,webm,avi,ogg,mpeg,mpegts,flv,asf,gif"}
_BROWSER_FORMATS = ("mp4", "webm")
_BROWSER_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
FALLBACK_RATE = 25


@dataclass(frozen=True)
class Frame:
    """A frame, and the seconds for which it is on screen."""

    raw: av.VideoFrame
    start: float
    end: float
    painter: Painter

    def picture(self) -> Image.Image:
        """Returns the frame as a player shows it, at the size of a keyframe or less."""
        return self.painter.picture(self.raw)

    def tiny(self) -> Floats:
        """Returns a copy of a few hundred pixels, to compare with other frames."""
        return self.painter.tiny(self.raw)


@dataclass(frozen=True)
class ClipFacts:
    """What the file of a clip says about itself.

    Attributes:
        seconds: What the file says of its video's length, if anything.
        plays_in_browser: Whether a browser can play it as it is.
    """

    seconds: float | None
    plays_in_browser: bool


def clip_facts(path: Path) -> ClipFacts:
    """Reads the header alone, so a clip past a limit is refused at once."""
    with _opened(path) as container:
        stream = _video_stream(path, container)
        is_known_format = any(name in container.format.name for name in _BROWSER_FORMATS)
        is_known_codec = stream.codec_context.codec.canonical_name in _BROWSER_CODECS
        return ClipFacts(_stated_seconds(stream), is_known_format and is_known_codec)


def read_frames(path: Path) -> Iterator[Frame]:
    """Yields every frame that can be decoded, timed from the first. Each lasts until the next.

    Damaged frames are skipped silently. It raises `UnreadableMediaError` if no frame can be read,
    or if the clip is past a limit.
    """
    with _opened(path) as container:
        stream = _video_stream(path, container)
        stream.thread_type = "AUTO"
        painter = Painter(path.name, float(stream.sample_aspect_ratio or 1))
        # AVI stores no time of showing, and FFmpeg's guess at it can run backwards.
        stamp = attrgetter("dts" if container.format.name == "avi" else "pts")
        step = 1 / float(stream.guessed_rate or FALLBACK_RATE)
        decoded = _decoded(container, stream)
        shown = next(decoded, None)
        if shown is None:
            raise UnreadableMediaError(f"{path.name} has no frame that can be read. Save it again.")
        start = 0.0
        for following in decoded:
            # Times may be missing, or start again where two recordings were joined.
            ticks = stamp(shown), stamp(following)
            gap = 0 if None in ticks else float((ticks[1] - ticks[0]) * stream.time_base)
            end = start + (gap if gap > 0 else step)
            check_clip_length(path.name, end)
            yield Frame(shown, start, end, painter)
            shown, start = following, end
        last = float(shown.duration * stream.time_base) if shown.duration else step
        check_clip_length(path.name, start + last)
        yield Frame(shown, start, start + last, painter)


def evenly_spaced_pictures(path: Path, count: int) -> list[Image.Image]:
    """Returns what is on screen at `count` evenly spaced times.

    It decodes the clip twice, so that it never holds all the frames in memory.
    """
    seconds = max(frame.end for frame in read_frames(path))
    times = (np.arange(count) + 0.5) * seconds / count
    return [
        frame.picture()
        for frame in read_frames(path)
        for time in times
        if frame.start <= time < frame.end
    ]


def sound_windows(path: Path, rate: int, seconds: int) -> Iterator[Floats]:
    """Yields mono samples, `seconds` at a time. A clip with no audio track gives none."""
    windows = av.AudioResampler("flt", "mono", rate, frame_size=rate * seconds)
    with _opened(path) as container:
        for stream in container.streams.audio[:1]:
            for frame in chain(_as_mono(_decoded(container, stream), rate), [None]):
                yield from (window.to_ndarray()[0] for window in windows.resample(frame))


def _as_mono(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[av.AudioFrame]:
    """Resamples the frames to mono at `rate`.

    A broadcast may change its layout midway, and a resampler takes only one.
    """
    for _, alike in groupby(frames, attrgetter("layout.name", "format.name", "rate")):
        resampler = av.AudioResampler("flt", "mono", rate)
        for frame in chain(alike, [None]):
            yield from resampler.resample(frame)


def _stated_seconds(stream: Any) -> float | None:
    """Returns the duration that the file's header gives, if any.

    Matroska has a tag for it, which counts from zero and not from the first frame.
    """
    if stream.duration:
        return float(stream.duration * stream.time_base)
    tag = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    if not tag:
        return None
    hours, minutes, seconds = map(float, tag.groups())
    return (
        3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * stream.time_base)
    )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    check_media_file(path)
    try:
        # An absolute path cannot be taken for an address, as a file named "tcp:1.mp4" could.
        with av.open(
            path.absolute(), container_options=_LOCAL_ONLY, metadata_errors="replace"
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise UnreadableMediaError(
            f"{path.name} cannot be read as a clip ({error.strerror}). Save it again as MP4."
        ) from error


def _video_stream(path: Path, container: Any) -> Any:
    cover_art = av.stream.Disposition.attached_pic
    stream = next(
        (video for video in container.streams.video if cover_art not in video.disposition), None
    )
    if stream is None or stream.codec_context is None:
        raise UnreadableMediaError(f"{path.name} holds no video that can be read. Check the file.")
    check_pixels(path.name, stream.width, stream.height)
    check_clip_length(
        path.name, _stated_seconds(stream) or (container.duration or 0) / av.time_base
    )
    return stream


def _decoded(container: Any, stream: Any) -> Iterator[Any]:
    """Yields the frames that can be decoded.

    A damaged packet costs its own frames, and a damaged end what follows it.
    """
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()
