"""Small clips and pictures, made as cameras and editors make them."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

RATE = 10
SIZE = (96, 64)


def scene(seed, size=SIZE):
    """Soft blobs of colour, which differ from seed to seed."""
    cells = np.random.default_rng(seed).integers(256, size=(4, 6, 3), dtype=np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def take(seed, seconds):
    """The frames of a slow pan over one scene."""
    pixels = np.asarray(scene(seed))
    return [np.roll(pixels, step, axis=1) for step in range(round(seconds * RATE))]


def write(path, frames, times=None, codec="libx264", turn=(0,), title="", rate=RATE, **options):
    """`times` are in seconds, by default one frame apart. `turn` is (degrees, mirror, flip)."""
    with av.open(path, "w", metadata_encoding="latin-1", options=options) as container:
        container.metadata["title"] = title
        stream = None
        for number, pixels in enumerate(frames):
            if stream is None:
                height, width = pixels.shape[:2]
                stream = container.add_stream(codec, rate, width=width, height=height)
                stream.set_display_rotation(*turn)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))
            frame.time_base = Fraction(1, rate)
            frame.pts = round(times[number] * rate) if times else number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_joined(path, *lengths, **options):
    """One take for each of `lengths`, in seconds, with hard cuts between them."""
    frames = [frame for seed, seconds in enumerate(lengths) for frame in take(seed, seconds)]
    return write(path, frames, **options)
