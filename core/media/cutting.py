"""Cuts a clip into shots with keyframes, in one pass that holds a few seconds at a time.

A take (the footage between two cuts) of more than 4.5 seconds is also split into parts of about 3
seconds, the length of the training videos.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from PIL import Image

from core.arrays import Floats
from core.data.clips import is_picture
from core.media.footage import Footage
from core.media.frames import Frame, clip_facts, read_frames
from core.media.pictures import is_blank, read_picture, to_jpeg, to_thumbnail
from core.media.transitions import HALF_LENGTHS, SHORTEST_SHOT, Transitions

# The length of the training videos. A shot's last part takes the rest, up to half as long again.
PART_SECONDS = 3
LONGEST_PART = 1.5 * PART_SECONDS
# A transition is judged with this many seconds on each side of it in view.
CONTEXT = 2 * max(HALF_LENGTHS)
HELD_SECONDS = LONGEST_PART + CONTEXT + PART_SECONDS
PICTURE_SPACING, MAX_PICTURES = 0.3, 30
# A shot gets a frame for each second, up to this many.
MAX_FRAMES = 3
# A frame with less of its shot's usual contrast is in a fade, a dissolve or a flash.
MIN_CONTRAST = 0.85
# A clip that ends this much earlier than it says is reported.
MISSING_SECONDS = 1


@dataclass(frozen=True)
class _Glimpse:
    """What is held of a frame. Only some have their picture."""

    start: float
    end: float
    tiny: Floats
    picture: Image.Image | None


def cut(path: Path) -> Iterator[Footage]:
    """Yields the shots of a clip as they are found. A picture is one shot.

    A take of more than 4.5 seconds comes back as several shots of 3 seconds, the last of which has
    the rest. Each of them but the first is marked `continues_take`.
    """
    if is_picture(path):
        yield _footage(path, [read_picture(path)])
        return
    held = list[_Glimpse]()
    start, continues = 0.0, False
    for frame in _glimpses(read_frames(path), PICTURE_SPACING):
        held.append(frame)
        if frame.start - start > HELD_SECONDS:
            for end, is_cut in _ends(held, start, frame.start - CONTEXT):
                yield replace(_part(path, held, start, end), continues_take=continues)
                start, continues = end, not is_cut
            held = [glimpse for glimpse in held if glimpse.end > start - CONTEXT]
    for end, is_cut in [*_ends(held, start, held[-1].end), (held[-1].end, True)]:
        yield replace(_part(path, held, start, end), continues_take=continues)
        start, continues = end, not is_cut


def footage_between(path: Path, start: float, end: float) -> Footage:
    """Returns the shot that lies between two times of a clip, whatever cuts it holds."""
    spacing = max(PICTURE_SPACING, (end - start) / MAX_PICTURES)
    until_end = takewhile(lambda frame: frame.start < end, read_frames(path))
    frames = (frame for frame in until_end if frame.end > start + 1e-6)
    return _part(path, [one for one in _glimpses(frames, spacing) if one.picture], start, end)


def _glimpses(frames: Iterable[Frame], spacing: float) -> Iterator[_Glimpse]:
    """Yields what is held of each frame, with a picture every `spacing` seconds."""
    pictured = -math.inf
    for frame in frames:
        is_due = frame.end - pictured >= spacing - 1e-6
        pictured = frame.end if is_due else pictured
        yield _Glimpse(frame.start, frame.end, frame.tiny(), frame.picture() if is_due else None)


def shortfall_note(path: Path, last: Footage) -> str:
    """Returns a warning if the clip ends a second or more before its header says, else "".

    `last` is the last shot that `cut` yielded.
    """
    if last.end is None or (stated := clip_facts(path).seconds or 0) < last.end + MISSING_SECONDS:
        return ""
    return f"{path.name} is damaged: only {last.end:.1f} of its {stated:.1f} seconds could be read."


def _ends(held: Sequence[_Glimpse], start: float, until: float) -> Iterator[tuple[float, bool]]:
    """Yields the end of each part that is whole between these times, and whether it is a cut."""
    tiny = np.stack([one.tiny for one in held])
    times = np.array([one.start for one in held])
    least = SHORTEST_SHOT - 1e-6
    latest = min(until - 1e-6, held[-1].end - least)
    found = [time for time in Transitions(tiny, times).starts() if time <= latest]
    for end in [*found, until]:
        while end - start > LONGEST_PART + 1e-6:
            start += PART_SECONDS
            yield start, False
        if end != until and end - start >= least:
            start = end
            yield start, True


def _part(path: Path, held: Sequence[_Glimpse], start: float, end: float) -> Footage:
    shown = [one for one in held if one.picture and one.end > start + 1e-6 and one.start < end]
    contrasts = np.array([one.tiny.std(axis=(0, 1)).max() for one in shown])
    least = MIN_CONTRAST * np.quantile(contrasts, 0.7)
    clear = [one for one, contrast in zip(shown, contrasts, strict=True) if contrast >= least]
    count = min(max(round(end - start), 1), MAX_FRAMES)
    nearest = [
        min(clear, key=lambda one: max(one.start - time, time - one.end))
        for time in start + (np.arange(count) + 0.5) * (end - start) / count
    ]
    pictures = [one.picture for one in nearest if one.picture]
    return _footage(path, pictures, round(start, 3), round(end, 3))


def _footage(
    path: Path, pictures: list[Image.Image], start: float | None = None, end: float | None = None
) -> Footage:
    key = pictures[len(pictures) // 2]
    frames = dict.fromkeys(to_jpeg(picture) for picture in pictures if not is_blank(picture))
    return Footage(path.name, start, end, to_jpeg(key), to_thumbnail(key), tuple(frames))
