"""Darkness and blur, measured from a shot's pixels."""

from enum import StrEnum

import numpy as np
from PIL import Image

from core.arrays import Floats

# Frames are measured at this size, so that grain and compression count for little.
SIDE = 320
# In levels of 255. Nine tenths of a dark frame lie below the first, and a bar below the second.
DARK_BELOW, BAR_BELOW = 110, 12
# The strongest edges decide, so a sharp subject before a soft background is sharp.
STRONGEST_EDGES, COARSE_SIGMA = 0.995, 2.5
BLURRED_BELOW = 1.7


class Fault(StrEnum):
    """A fault of a picture that pixels show. Each value is the name of an attribute."""

    DARKNESS = "darkness"
    BLUR = "blur"


def find_faults(frame: Image.Image) -> tuple[Fault, ...]:
    """Returns which of darkness and blur one frame shows. Black bars are ignored."""
    small = frame.convert("RGB")
    small.thumbnail((SIDE, SIDE))
    pixels = _without_bars(np.asarray(small, np.float32))
    has_fault = {
        Fault.DARKNESS: np.quantile(pixels.max(axis=2), 0.9) < DARK_BELOW,
        Fault.BLUR: sharpness(pixels.mean(axis=2)) < BLURRED_BELOW,
    }
    return tuple(fault for fault, applies in has_fault.items() if applies)


def _without_bars(pixels: Floats) -> Floats:
    """Crops black bars and the sharp edge that they make. `pixels` is (height, width, 3)."""
    for axis in (0, 1):
        lit = np.flatnonzero(pixels.max(axis=(1 - axis, 2)) > BAR_BELOW)
        if len(lit) > SIDE / 10:
            pixels = pixels.take(range(lit[0] + 3, lit[-1] - 2), axis)
    return pixels


def sharpness(grey: Floats) -> float:
    """Returns the finest detail against the coarse gradient, across or down, whichever is less.

    The ratio does not depend on contrast, and motion blur lowers it in one direction.
    """
    from scipy.ndimage import gaussian_filter1d

    ratios = [np.inf]
    for axis in (axis for axis in (0, 1) if grey.shape[axis] > 2):
        fine = np.quantile(np.abs(np.diff(grey, 2, axis)), STRONGEST_EDGES)
        gradient = gaussian_filter1d(grey, COARSE_SIGMA, axis, order=1)
        coarse = np.quantile(np.abs(gradient), STRONGEST_EDGES)
        ratios += [fine / coarse] if coarse > 0.5 else []  # A flat direction has nothing to blur.
    return float(min(ratios))
