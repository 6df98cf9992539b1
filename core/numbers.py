"""Formats a number for reading, with no scientific notation."""

import math

import numpy as np


def plain_number(value: float, digits: int = 4) -> str:
    """Formats a value to `digits` significant digits or a whole number, and never as 1.2e+04."""
    if not value or not math.isfinite(value):
        return f"{value:z.0f}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    return np.format_float_positional(value, decimals, trim="-")
