"""Benchmarks shot-boundary detectors on real clips joined with known transitions."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks.films import RATE, Film, Pixels, Take, halves, joined, read_take, write
from benchmarks.measuring import write_table
from core.media.cutting import cut

# In frames: from a third of a second to a second.
LENGTHS = (8, 12, 18, 25)
SHUFFLES, SPEED_UP, MIN_FRAMES = 4, 4, 45
# In seconds. A gradual transition may be found anywhere within it.
TOLERANCE = {True: 0.1, False: 0.55}


def ours(path: Path) -> list[float]:
    return [shot.start or 0 for shot in cut(path) if not shot.continues_take][1:]


def scdet(path: Path) -> list[float]:
    """Returns the cuts that FFmpeg's filter finds, with its default threshold."""
    with av.open(path) as container:
        graph = av.filter.Graph()
        source = graph.add_buffer(template=container.streams.video[0])
        graph.link_nodes(source, graph.add("scdet"), graph.add("buffersink")).configure()
        times = []
        for frame in container.decode(video=0):
            graph.vpush(frame)
            times += [frame.time] * ("lavfi.scd.time" in graph.vpull().metadata)
    return times


def pyscenedetect(detector: str, min_frames: int = 15) -> Callable[[Path], list[float]]:
    import scenedetect

    def detect(path: Path) -> list[float]:
        scenes = scenedetect.detect(
            str(path), getattr(scenedetect, detector)(min_scene_len=min_frames)
        )
        return [start.seconds for start, _ in scenes[1:]]

    return detect


def single_takes(clips: list[Path]) -> list[Take]:
    """Returns each clip's longest stretch without a cut on which both other detectors agree."""
    takes = []
    for clip in clips:
        frames, others = read_take(clip), np.array(pyscenedetect("ContentDetector", 1)(clip))
        cuts = [time for time in scdet(clip) if (np.abs(others - time) < 0.1).any()]
        edges = [0, *(round(time * RATE) for time in cuts), len(frames) + 2]
        stretches = (frames[start + 2 : max(end - 2, 0)] for start, end in pairwise(edges))
        takes.append(max(stretches, key=len))
    return [take for take in takes if len(take) >= MIN_FRAMES]


def films(takes: list[Take], seed: int) -> Iterator[tuple[str, bool, Film]]:
    """Yields each kind of edit of the shuffled takes, and whether its cuts are hard."""
    takes = [takes[at] for at in np.random.default_rng(seed).permutation(len(takes))]
    hard = joined(takes)
    fast = [(take + take[::-1]) * 2 if at % 2 else take for at, take in enumerate(takes)]
    fast = [take[::SPEED_UP] if at % 2 else take for at, take in enumerate(fast)]
    bars = [(150, 150), (0, 0), (0, 0)]
    yield "Hard cuts", True, hard
    yield "Into and out of fast motion", True, joined(fast)
    yield "Letterboxed", True, ([np.pad(frame, bars) for frame in hard[0]], hard[1])
    yield "Dark", True, ([frame // 5 for frame in hard[0]], hard[1])
    yield "With flashes", True, joined([list(map(_flash, range(len(t)), t)) for t in takes])
    for name, mix in (
        ("Dissolves", _dissolve),
        ("Fades through black", _fade),
        ("Wipes", _wipe),
        ("Pushes", _push),
    ):
        yield name, False, joined(takes, _turned(mix, seed), LENGTHS)


def count(found: list[float], joins: list[int], is_hard: bool) -> NDArray[np.int_]:
    """Returns the transitions that were found, the false cuts, and all transitions."""
    is_near = np.abs(np.array(found)[:, None] - np.array(joins) / RATE) <= TOLERANCE[is_hard]
    hits = is_near.any(axis=0).sum()
    return np.array([hits, len(found) - hits, len(joins)])


def main(clips: Path) -> None:
    """Rewrites the table of cuts in docs/models.md, from the clips that were not tuned on."""
    takes = single_takes(halves(clips)[1])
    detectors = {
        "memlens": ours,
        "`scdet`": scdet,
        "PySceneDetect, adaptive": pyscenedetect("AdaptiveDetector"),
        "PySceneDetect, content": pyscenedetect("ContentDetector"),
    }
    totals: dict[str, NDArray[np.int_]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(SHUFFLES):
            for name, is_hard, (frames, joins) in films(takes, seed):
                path = write(Path(scratch) / "film.mp4", frames)
                counts = [count(detect(path), joins, is_hard) for detect in detectors.values()]
                totals[name] = totals.get(name, 0) + np.array(counts)
    rows = (
        [name, str(counts[0, 2]), *(f"{hits} ({false})" for hits, false, _ in counts)]
        for name, counts in totals.items()
    )
    write_table("models.md", "cuts", ["Edit", "Transitions", *detectors], rows)


def _turned(
    mix: Callable[[Pixels, Pixels, float], NDArray[np.number]], quarters: int
) -> Callable[[Pixels, Pixels, float], NDArray[np.number]]:
    """Returns a transition that runs in another direction."""
    return lambda one, other, share: np.rot90(
        mix(np.rot90(one, quarters), np.rot90(other, quarters), share), -quarters
    )


def _dissolve(one: Pixels, other: Pixels, share: float) -> NDArray[np.number]:
    return (1 - share) * one + share * other


def _fade(one: Pixels, other: Pixels, share: float) -> NDArray[np.number]:
    return abs(1 - 2 * share) * (one if share < 0.5 else other)


def _wipe(one: Pixels, other: Pixels, share: float) -> Pixels:
    edge = round(share * one.shape[1])
    return np.hstack([other[:, :edge], one[:, edge:]])


def _push(one: Pixels, other: Pixels, share: float) -> Pixels:
    edge = round(share * one.shape[1])
    return np.hstack([one[:, edge:], other[:, :edge]])


def _flash(number: int, frame: Pixels) -> Pixels:
    light = {20: 120, 38: 255, 39: 150, 55: 90, 56: 60, 57: 30}.get(number, 0)
    return np.asarray(np.clip(frame.astype(int) + light, 0, 255), np.uint8)


if __name__ == "__main__":
    typer.run(main)
