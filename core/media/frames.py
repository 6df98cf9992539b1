"""Frames and sound of a video file."""

from pathlib import Path
from typing import Any

import av
import numpy as np

from core.arrays import Floats

# Whatever its content, a video file may name no other file or address for FFmpeg to open.
_LOCAL_ONLY = {"format_whitelist": "mov,mp4,matroska,webm,avi,ogg,mpeg,mpegts,flv,asf,gif"}


class BrokenClipError(Exception):
    """The file cannot be decoded."""


def evenly_spaced_frames(path: Path, count: int) -> list[Any]:
    """Decodes twice, to count and to pick, so a long video is never held in memory."""
    try:
        with av.open(path, container_options=_LOCAL_ONLY) as clip:
            total = sum(1 for _ in clip.decode(video=0)) if clip.streams.video else 0
        if not total:
            raise BrokenClipError("it has no video frames")
        wanted = np.linspace(0, total - 1, count).round().astype(int).tolist()
        with av.open(path, container_options=_LOCAL_ONLY) as clip:
            frames: Any = clip.decode(video=0)
            picked = {
                index: frame.to_image() for index, frame in enumerate(frames) if index in wanted
            }
    except av.FFmpegError as error:
        raise BrokenClipError(error.strerror) from error
    return [picked[index] for index in wanted]


def mono_samples(path: Path, rate: int) -> Floats:
    resampler = av.AudioResampler("flt", "mono", rate)
    try:
        with av.open(path, container_options=_LOCAL_ONLY) as clip:
            frames = [*clip.decode(audio=0), None] if clip.streams.audio else []
            parts = [part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)]
    except av.FFmpegError as error:
        raise BrokenClipError(error.strerror) from error
    return np.concatenate([np.empty(0, np.float32), *parts])
