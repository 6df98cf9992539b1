"""Conjugate gradients for several ridge regressions on one design, as `lexicon` needs."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats

TOLERANCE = 1e-3
MAX_STEPS = 500

Product = Callable[[Floats], Floats]


def solve_ridges(forward: Product, backward: Product, targets: Floats, penalties: Floats) -> Floats:
    """Solves (X'X + penalty I) w = X'y for each column y, by conjugate gradients.

    SciPy's solvers take one column at a time, which is several times slower.

    `forward` multiplies by X, from (features, n) to (rows, n), and `backward` by its transpose.
    `targets` has shape (rows, problems), and `penalties` (problems,). Returns the weights, of shape
    (features, problems).

    The solution is approximate: it works in float32, and stops at a relative residual of
    `TOLERANCE`, or without warning after `MAX_STEPS`.
    """
    residual = backward(targets.astype(np.float32))
    solutions = np.zeros_like(residual)
    unsolved = np.arange(len(penalties))
    weights = solutions.copy()
    direction = residual.copy()
    squared_norm = _dots(residual, residual)
    converged_at = TOLERANCE**2 * squared_norm
    for _ in range(MAX_STEPS):
        keep = squared_norm > converged_at[unsolved]
        if not keep.all():
            solutions[:, unsolved] = weights
            unsolved, squared_norm = unsolved[keep], squared_norm[keep]
            weights, direction, residual = (
                part.compress(keep, axis=1) for part in (weights, direction, residual)
            )
        if not len(unsolved):
            break
        product = backward(forward(direction)) + penalties[unsolved].astype(np.float32) * direction
        step = squared_norm / _dots(direction, product)
        weights += step * direction
        residual -= step * product
        earlier = squared_norm
        squared_norm = _dots(residual, residual)
        direction = residual + squared_norm / earlier * direction
    solutions[:, unsolved] = weights
    return solutions


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", first, second))
