"""Makes films with known transitions from real takes, for the benchmarks of cuts and edits."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import ImageOps

from core.data.media_folder import media_files
from core.media.frames import read_frames

RATE, SIZE = 25, (320, 180)
Pixels = NDArray[np.uint8]
Take = list[Pixels]
# The frames, and the middle frame of each transition.
Film = tuple[Take, list[int]]
# Mixes an outgoing and an incoming frame, when this share of the transition has passed.
Mix = Callable[[Pixels, Pixels, float], NDArray[np.number]]


def halves(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the clips to tune on and those to report on: by name, every other one."""
    clips = [folder / file for file in sorted(media_files(folder))]
    return clips[::2], clips[1::2]


def read_take(clip: Path, size: tuple[int, int] = SIZE) -> Take:
    frames: Take = []
    for frame in read_frames(clip):
        pixels = np.asarray(ImageOps.fit(frame.picture(), size))
        frames += [pixels] * (round(frame.end * RATE) - len(frames))
    return frames


def joined(takes: Sequence[Take], mix: Mix | None = None, lengths: Sequence[int] = (0,)) -> Film:
    """Joins the takes with hard cuts, or with transitions of these lengths in frames, in turn."""
    frames, joins = list(takes[0]), []
    for take, length in zip(takes[1:], cycle(lengths)):
        kept = len(frames) - length
        shares = np.linspace(0, 1, length + 2)[1:-1].tolist()
        if mix:
            steps = zip(frames[kept:], take[:length], shares, strict=True)
            frames[kept:] = [mix(*step).astype(np.uint8) for step in steps]
        frames += take[length:]
        joins.append(kept + length // 2)
    return frames, joins


def write(path: Path, frames: Take, quality: int = 23) -> Path:
    """Encodes the frames as H.264. A higher `quality` (its CRF) compresses more."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast", "crf": str(quality)})
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        container.mux(stream.encode())
    return path
