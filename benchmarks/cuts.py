"""Joins real takes with twelve transitions of each kind, and counts those that are found."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from PIL import ImageOps

from core.arrays import Floats
from core.media.cutting import cut
from core.media.frames import read_frames

RATE, TAKE, TRANSITIONS, SIZE = 25, 75, 12, (320, 180)
# In frames: from half a second to a second and a half.
LENGTHS = (12, 20, 25, 38)
Film = tuple[list[Floats], list[int]]


def rows(clips: list[Path], scratch: Path) -> Iterator[list[str]]:
    """Yields a table row for each kind of edit: the transitions found, and the false cuts.

    Each of `clips` must open with three seconds of one take. Other crops make further takes.
    """
    places = enumerate(islice(cycle(clips), TRANSITIONS + 1))
    takes = [_take(clip, place // len(clips)) for place, clip in places]
    hard = _joined(takes, lambda ending, opening, _: [*ending, *opening], (0,))
    films = {
        "Hard cuts": hard,
        "Letterboxed": _filtered(
            hard, lambda _, frame: np.pad(frame, [(150, 150), (0, 0), (0, 0)])
        ),
        "Dark": _filtered(hard, lambda _, frame: frame / 5),
        "Dissolves": _joined(takes, _dissolve, LENGTHS),
        "Fades through black": _joined(takes, _fade, LENGTHS),
        "Hard cuts, with flashes in each take": _filtered(hard, _flash),
    }
    for name, (frames, joins) in films.items():
        _write(scratch / "film.mp4", frames)
        starts = np.array([shot.start for shot in cut(scratch / "film.mp4")][1:], float)
        is_near = np.abs(starts[:, None] - np.array(joins) / RATE) <= 0.5
        yield [
            name,
            f"{is_near.any(axis=0).sum()} of {len(joins)}",
            f"{(~is_near.any(axis=1)).sum()}",
        ]


def _take(clip: Path, crop: int) -> list[Floats]:
    frames: list[Floats] = []
    for frame in read_frames(clip):
        picture = ImageOps.fit(frame.picture(), SIZE, bleed=0.06 * crop)
        pixels = np.asarray(ImageOps.mirror(picture) if crop % 2 else picture, np.float32)
        frames += [pixels] * (round(frame.end * RATE) - len(frames))
        if len(frames) >= TAKE:
            break
    return frames[:TAKE]


def _joined(
    takes: list[list[Floats]],
    join: Callable[[list[Floats], list[Floats], Floats], list[Floats]],
    lengths: tuple[int, ...],
) -> Film:
    frames, joins = list(takes[0]), []
    for take, length in zip(takes[1:], cycle(lengths)):
        kept = len(frames) - length
        frames[kept:] = join(frames[kept:], take[:length], np.linspace(0, 1, length + 2)[1:-1])
        frames += take[length:]
        joins.append(kept + length // 2)
    return frames, joins


def _dissolve(ending: list[Floats], opening: list[Floats], amounts: Floats) -> list[Floats]:
    steps = zip(ending, opening, amounts.tolist(), strict=True)
    return [(1 - amount) * one + amount * other for one, other, amount in steps]


def _fade(ending: list[Floats], opening: list[Floats], amounts: Floats) -> list[Floats]:
    steps = zip(ending, opening, amounts.tolist(), strict=True)
    return [abs(1 - 2 * amount) * (one if amount < 0.5 else other) for one, other, amount in steps]


def _flash(number: int, frame: Floats) -> Floats:
    return frame + {20: 120, 38: 255, 39: 150, 55: 90, 56: 60, 57: 30}.get(number % TAKE, 0)


def _filtered(film: Film, change: Callable[[int, Floats], Floats]) -> Film:
    return [
        change(*numbered).clip(0, 255).astype(np.uint8) for numbered in enumerate(film[0])
    ], film[1]


def _write(path: Path, frames: list[Floats]) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.astype(np.uint8))))
        container.mux(stream.encode())
