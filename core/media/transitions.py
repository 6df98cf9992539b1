"""Detects the cuts, dissolves, wipes and pushes in a clip, from tiny copies of its frames.

Frames are compared after their brightness and contrast are evened out, so a dark scene counts
like a bright one.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.arrays import Floats, Mask

SHORTEST_SHOT = 0.4
# Half the length of a dissolve or a fade, in seconds.
HALF_LENGTHS = (0.3, 0.55, 1.0)
# These three are in levels of 255.
BLACK, BLANK_CONTRAST, NOISE = 6, 2, 3
# Two unrelated frames lie about 1 apart.
CUT_DISTANCE, DISSOLVE_DISTANCE = 0.35, 0.55
# A cut changes the picture this many times as much as the motion around it does.
ABOVE_MOTION = 2.5
# Halfway through a dissolve, the frame is a mix of both ends, with about half of their detail.
MAX_UNMIXED, MAX_DETAIL = 0.52, 0.75
# In fast motion, a cut changes this share of the colours, and so many times as much as motion does.
COLOUR_DISTANCE, COLOUR_ABOVE_MOTION = 0.25, 2.0
COLOUR_LEVELS = 4
# A jolt shifts the picture by up to one part in so many.
JOLT_SHARE = 6
# Halfway through a wipe or a push, each half of the frame is much nearer to one end than to the
# other, and a straight edge that is this much stronger than the usual one lies between them.
MAX_HALF_RATIO, MIN_SEAM, SEAM_QUANTILE, SEAM_FRAMES = 0.42, 1.2, 0.3, 3


class Transitions:
    """Finds cuts and gradual transitions in a run of frames.

    `tiny` has shape (frames, height, width, colours), and `times` has each frame's start.
    """

    def __init__(self, tiny: Floats, times: Floats) -> None:
        self._times = times
        lit = tiny.max(axis=(0, 3)) > BLACK
        if lit.any():  # Black bars would make all frames look alike.
            tiny = tiny[:, lit.any(axis=1)][:, :, lit.any(axis=0)]
        edges = [np.square(np.diff(tiny, axis=side)).sum(axis=(1, 2, 3)) for side in (1, 2)]
        self._detail = np.add(*edges)
        self._contrast = tiny.std(axis=(1, 2)).max(axis=1)
        self._centred = (tiny - tiny.mean(axis=(1, 2, 3), keepdims=True)).reshape(len(tiny), -1)
        self._tiny = tiny
        self._even = self._centred / (self._centred.std(axis=1, keepdims=True) + NOISE)

    def starts(self) -> list[float]:
        """Returns the times at which a new shot starts, in order.

        A dissolve, wipe or push counts at its middle, and a long blank stretch is a shot of its
        own. A cut within `SHORTEST_SHOT` seconds of a clearer one is dropped.
        """
        found = self._blank_ends()
        for time in self._cuts():
            if all(abs(time - other) >= SHORTEST_SHOT - 1e-6 for other in found):
                found.append(time)
        for time, half in [*self._slides(), *self._dissolves()]:
            if all(abs(time - other) > half + SHORTEST_SHOT for other in found):
                found.append(time)
        return sorted(found)

    def _blank_ends(self) -> list[float]:
        """Returns the times at which long blank stretches start and end.

        A blank stretch is a shot of its own. A short one is a flash, or the middle of a fade.
        """
        is_blank: Mask = self._contrast < BLANK_CONTRAST
        edges = np.flatnonzero(np.diff(is_blank, prepend=False, append=False))
        stretches = self._times[np.minimum(edges, len(is_blank) - 1)].reshape(-1, 2)
        ends = stretches[np.diff(stretches)[:, 0] >= SHORTEST_SHOT].ravel()
        return [time for time in ends.tolist() if time > self._times[0]]

    def _cuts(self) -> list[float]:
        """Returns the times of the hard cuts, the sharpest first.

        After a flash the picture comes back, and after a cut it does not.
        """
        steps = np.append(0, np.abs(np.diff(self._even, axis=0)).mean(axis=1))
        found = []
        for at in sorted(np.flatnonzero(steps > CUT_DISTANCE).tolist(), key=lambda at: -steps[at]):
            first, last = self._around(at, SHORTEST_SHOT)
            before = self._even[first:at]
            after = self._even[at : last + 1]
            nearest = min(np.abs(after - frame).mean(axis=1).min() for frame in before)
            is_near = np.abs(self._times - self._times[at]) <= SHORTEST_SHOT
            motion = np.where(self._times == self._times[at], 0, steps)[is_near]
            stands_out = nearest > ABOVE_MOTION * np.quantile(motion, 0.7)
            if nearest <= CUT_DISTANCE or self._is_jolt(at):
                continue
            if stands_out or self._changes_colours(first, at, last):
                found.append(float(self._times[at]))
        return found

    def _is_jolt(self, at: int) -> bool:
        """Returns whether a frame is only the one before it, shifted by a jolt of the camera."""
        before, after = self._even[at - 1 : at + 1].reshape(2, *self._tiny.shape[1:])
        down, across = (side // JOLT_SHARE for side in before.shape[:2])
        middle = after[down : len(after) - down, across : after.shape[1] - across]
        shifted = sliding_window_view(before, middle.shape)
        return bool(np.abs(shifted - middle).mean(axis=(-3, -2, -1)).min() <= CUT_DISTANCE)

    def _changes_colours(self, first: int, at: int, last: int) -> bool:
        """Returns whether the colour histogram jumps at a frame. Motion changes that little."""
        histograms = _histograms(self._tiny[first : last + 1])
        distances = np.abs(histograms[:, None] - histograms).sum(axis=2) / 2
        place = at - first
        others = np.delete(distances.diagonal(1), place - 1)
        usual = np.quantile(others, 0.8) if len(others) else 1
        is_jump = distances[place - 1, place] > max(COLOUR_DISTANCE, COLOUR_ABOVE_MOTION * usual)
        return bool(is_jump and distances[:place, place:].min() > COLOUR_DISTANCE / 2)

    def _slides(self) -> list[tuple[float, float]]:
        """Returns the middle and half the length of each wipe or push, the clearest first."""
        found = []
        for frames in (self._tiny, self._tiny.swapaxes(1, 2)):
            for at, seam in _central_seams(frames):
                for half in HALF_LENGTHS:
                    first, last = self._around(at, half)
                    if np.abs(self._even[first] - self._even[last]).mean() < DISSOLVE_DISTANCE:
                        continue
                    ratio = _slide_ratio(frames[first], frames[at], frames[last], seam)
                    if ratio < MAX_HALF_RATIO:
                        found.append((ratio, float(self._times[at]), half))
        return [(time, half) for _, time, half in sorted(found)]

    def _dissolves(self) -> list[tuple[float, float]]:
        """Returns the middle and half the length of each dissolve or fade, the clearest first."""
        found = []
        for half in HALF_LENGTHS:
            for at in range(len(self._times)):
                first, last = self._around(at, half)
                usual = self._detail[[first, last]].mean()
                # A flash loses detail too, but only for a moment.
                nearby = self._detail[[at, *self._around(at, half / 3)]].max()
                if nearby < MAX_DETAIL * usual and self._is_mix(first, at, last):
                    found.append((self._detail[at] / usual, float(self._times[at]), half))
        return [(time, half) for _, time, half in sorted(found)]

    def _is_mix(self, first: int, at: int, last: int) -> bool:
        """Returns whether a frame is a mix of two others that differ."""
        ends = [first, last]
        if self._contrast[ends].min() < self._contrast[ends].max() / 4:
            return False  # One take that fades in or out.
        if np.abs(self._even[first] - self._even[last]).mean() < DISSOLVE_DISTANCE:
            return False
        amounts = np.linalg.lstsq(self._centred[ends].T, self._centred[at])[0]
        unmixed = np.linalg.norm(self._centred[at] - amounts @ self._centred[ends])
        apart = np.linalg.norm(self._centred[first] - self._centred[last])
        return bool(unmixed < MAX_UNMIXED * apart and amounts.max() < 0.7)

    def _around(self, at: int, seconds: float) -> tuple[int, int]:
        """Returns the frames that lie that long before and after one, as far as there are any."""
        first, last = np.searchsorted(self._times, self._times[at] + np.array([-seconds, seconds]))
        return max(min(int(first), at - 1), 0), min(int(last), len(self._times) - 1)


def _histograms(frames: Floats) -> Floats:
    """Returns each frame's share of pixels in each colour bin, of shape (frames, bins).

    A pixel is shared between its nearest levels, so that a slight change moves it only slightly.
    """
    levels = frames.reshape(len(frames), -1, 3) * (COLOUR_LEVELS - 1) / (frames.max() + NOISE)
    shares = np.maximum(1 - np.abs(levels[..., None] - np.arange(COLOUR_LEVELS)), 0)
    red, green, blue = shares.transpose(2, 0, 1, 3)
    counts = np.einsum("fpr,fpg,fpb->frgb", red, green, blue)
    return np.asarray(counts.reshape(len(frames), -1) / levels.shape[1])


def _central_seams(frames: Floats) -> list[tuple[int, int]]:
    """Returns the frames with a strong moving edge near their middle, each with its column."""
    width = frames.shape[2]
    if width < 8:
        return []
    edges = np.abs(frames[:, :, 2:] - frames[:, :, :-2]).mean(axis=3)
    edges = np.quantile(edges, SEAM_QUANTILE, axis=1)
    # An edge that stands still, such as a pole, is as strong in the frames around.
    padded = np.pad(edges, [(SEAM_FRAMES, SEAM_FRAMES), (0, 0)], "edge")
    moving = edges - np.minimum(padded[: len(edges)], padded[-len(edges) :])
    start = width // 2 - 1 - width // 8
    central = moving[:, start : width - 2 - start]
    has_seam = central.max(axis=1) > MIN_SEAM * np.median(edges, axis=1)
    return [(at, start + 1 + central[at].argmax()) for at in np.flatnonzero(has_seam).tolist()]


def _slide_ratio(before: Floats, middle: Floats, after: Floats, seam: int) -> float:
    """Returns how well a frame fits a wipe or a push, in either direction. A perfect fit is 0.

    For each side of the seam, it is the distance to the end that should be there, over that to
    the other end. The worse side counts.
    """
    width = middle.shape[1]
    left, right = middle[:, :seam], middle[:, seam + 1 :]

    def ratio(side: Floats, own: Floats, other: Floats, starts: list[int]) -> float:
        near, far = (
            min(np.abs(side - end[:, start : start + side.shape[1]]).mean() for start in starts)
            for end in (own, other)
        )
        return float(near / (far + NOISE))

    wipe = [0], [seam + 1]
    push = [width - seam - 1, width - seam], [0, 1]
    return min(
        max(ratio(left, one, other, of_left), ratio(right, other, one, of_right))
        for one, other in ((before, after), (after, before))
        for of_left, of_right in (wipe, push)
    )
