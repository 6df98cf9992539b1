"""Times the path from a video file to a scored storyboard.

The clip is simulated: pans over two photographs, with grain.
"""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import torch
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_images

import memlens
from benchmarks.inputs import BenchmarkInputs
from benchmarks.measuring import Figure, python, seconds
from benchmarks.neural_speed import matrix_rate
from core.media.cutting import cut
from core.media.footage import Footage
from core.media.pictures import from_jpeg
from core.neural import picture_models
from core.store.cache import STARTER
from core.storyboard.keyframe_cache import KeyframeCache

RATE, SECONDS, TAKE_SECONDS = 30, 30, 5
WIDTH, HEIGHT, BITS_A_SECOND = 1920, 1080, 8_000_000
CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
# For one frame: 12 layers of width 768 over 196 patches, with their attention.
TOWER_OPERATIONS = 12 * 2 * 196 * (12 * 768**2 + 2 * 196 * 768)
_CUT = (
    "import sys, pathlib, core.media.cutting as c; sum(1 for _ in c.cut(pathlib.Path(sys.argv[1])))"
)


def media(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Times cutting, scoring and captioning a simulated 1080p clip."""
    clip, longer = inputs.scratch / "clip.mp4", inputs.scratch / "longer.mp4"
    _write_clip(clip)
    _repeat(clip, longer, times=4)
    peaks = [python("-c", _CUT, path).gigabytes for path in (clip, longer)]
    shots: list[Footage] = []
    took = seconds(lambda: shots.extend(cut(clip)))
    yield Figure(f"The {len(shots)} keyframes of a 30-second 1080p clip", took, "s", at_most=5)
    yield Figure("its peak memory", peaks[0], "GB")
    yield Figure("the same for two minutes", peaks[1], "GB")
    frames = [from_jpeg(frame) for shot in shots for frame in shot.frames]
    seen, captioned = (_board_seconds(inputs, clip, frames[0], name) for name in (None, CAPTIONER))
    yield Figure("Its finished board", seen, "s", at_most=10)
    yield Figure("the same with a captioner", captioned, "s")
    yield Figure("the ratio", captioned / seen, "times", at_least=3)
    tower = KeyframeCache(inputs.scratch).picture_tower
    took = seconds(lambda: picture_models.vectors(tower, frames))
    yield Figure(f"The vectors of its {len(frames)} frames", took, "s")
    best = matrix_rate(getattr(torch, tower.precision))
    share = 100 * TOWER_OPERATIONS * len(frames) / took / best
    yield Figure(f"their share of the best matrix rate, in {tower.precision}", share, "%")


def _board_seconds(
    inputs: BenchmarkInputs, clip: Path, warming: Image.Image, captioner: str | None
) -> float:
    model = memlens.load(STARTER, cache=inputs.scratch / "boards")
    ImageOps.flip(warming).save(picture := inputs.scratch / "warming.png")
    model.storyboard([picture], captioner)
    return seconds(lambda: model.storyboard([clip], captioner).finding)


def _write_clip(path: Path) -> None:
    photographs, rng = load_sample_images().images, np.random.default_rng(0)
    frames = RATE * TAKE_SECONDS
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.bit_rate = WIDTH, HEIGHT, BITS_A_SECOND
        for take in range(SECONDS // TAKE_SECONDS):
            size = (WIDTH + 2 * frames + 200 * take, HEIGHT + 100 * take)
            scene = np.asarray(Image.fromarray(photographs[take % 2]).resize(size), float)
            pixels = np.clip(scene + rng.normal(0, 4, scene.shape), 0, 255).astype(np.uint8)
            for step in range(frames):
                view = np.ascontiguousarray(pixels[:HEIGHT, 2 * step : 2 * step + WIDTH])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(view)))
        container.mux(stream.encode())


def _repeat(clip: Path, out: Path, times: int) -> None:
    with av.open(clip) as source, av.open(out, "w") as joined:
        video = source.streams.video[0]
        stream = joined.add_stream_from_template(video)
        for copy in range(times):
            source.seek(0)
            for packet in source.demux(video):
                if packet.pts is not None and packet.dts is not None:
                    shift = copy * (video.duration or 0)
                    packet.pts += shift
                    packet.dts += shift
                    packet.stream = stream
                    joined.mux(packet)
