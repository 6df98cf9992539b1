"""From a clip to its shots, in one pass that holds a few frames at a time."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from core.data.clips import is_picture
from core.media.footage import Footage
from core.media.frames import Frame, clip_facts, read_frames
from core.media.pictures import read_picture, to_jpeg, to_thumbnail

# The length of the training videos. A shot's last part takes the rest, up to half as long again.
PART_SECONDS = 3
LONGEST_PART = 1.5 * PART_SECONDS
SHORTEST_SHOT = 0.2
KEYFRAME_SPACING = 0.5
# FFmpeg's scene score. Cuts between photographs reach 15, and the start of a fast pan about 4.
CUT_SCORE = 7
SAMPLED, AVERAGED = (256, 144), "32:18"
# A clip that ends this much earlier than it says is reported.
MISSING_SECONDS = 1


def cut(path: Path) -> Iterator[Footage]:
    """The shots of a clip as they are found. A picture is one shot."""
    if is_picture(path):
        yield _shot(path, read_picture(path))
        return
    detector, start, now = _CutDetector(), 0.0, 0.0
    candidates: list[Frame] = []
    for frame in read_frames(path):
        if detector.is_cut(frame) and frame.start - start >= SHORTEST_SHOT:
            yield _part(path, candidates, start, frame.start)
            candidates, start = [], frame.start
        if not candidates or frame.end - candidates[-1].end >= KEYFRAME_SPACING:
            candidates.append(frame)
        now = frame.end
        while now - start > LONGEST_PART:
            yield _part(path, candidates, start, start + PART_SECONDS)
            start += PART_SECONDS
            candidates = [kept for kept in candidates if kept.end > start]
    yield _part(path, candidates, start, now)


def shortfall_note(path: Path, last: Footage) -> str:
    """A note for the user if the clip ends before its header says, else nothing."""
    if last.end is None or (stated := clip_facts(path).seconds or 0) < last.end + MISSING_SECONDS:
        return ""
    return f"{path.name} is damaged: only {last.end:.1f} of its {stated:.1f} seconds could be read."


def _part(path: Path, candidates: list[Frame], start: float, end: float) -> Footage:
    middle = (start + end) / 2
    nearest = min(candidates, key=lambda frame: max(frame.start - middle, middle - frame.end))
    return _shot(path, nearest.picture(), round(start, 3), round(end, 3))


def _shot(
    path: Path, picture: Image.Image, start: float | None = None, end: float | None = None
) -> Footage:
    keyframe, thumbnail = to_jpeg(picture), to_thumbnail(picture)
    return Footage(file=path.name, start=start, end=end, keyframe=keyframe, thumbnail=thumbnail)


class _CutDetector:
    """FFmpeg's `scdet`, on tiny colour frames: there motion counts for little, and hue counts."""

    def __init__(self) -> None:
        self._reformatter, self._graph = VideoReformatter(), av.filter.Graph()
        width, height = SAMPLED
        self._graph.link_nodes(
            self._graph.add_buffer(
                width=width, height=height, format=av.VideoFormat("rgb24"), time_base=Fraction(1)
            ),
            self._graph.add("scale", f"{AVERAGED}:flags=area"),
            self._graph.add("scdet"),
            self._graph.add("buffersink"),
        ).configure()

    def is_cut(self, frame: Frame) -> bool:
        # Sampling first is several times faster than averaging the whole frame.
        small = self._reformatter.reformat(frame.raw, *SAMPLED, "rgb24", interpolation="POINT")
        self._graph.vpush(small)
        return float(self._graph.vpull().metadata["lavfi.scd.score"]) >= CUT_SCORE
