"""Many ridge problems on one design, solved together."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats

TOLERANCE = 1e-3
MOST_STEPS = 500

Product = Callable[[Floats], Floats]


def solve_ridges(forward: Product, backward: Product, targets: Floats, penalties: Floats) -> Floats:
    """Weights for each column of `targets`. The two products apply the design and its transpose.

    This is conjugate gradients on the normal equations. SciPy's solvers take one column at a
    time, which is several times slower for the hundred columns behind a run's intervals.
    """
    residual = backward(targets.astype(np.float32))
    solutions, unsolved = np.zeros_like(residual), np.arange(len(penalties))
    weights, direction, size = solutions.copy(), residual.copy(), _dots(residual, residual)
    enough = TOLERANCE**2 * size
    for _ in range(MOST_STEPS):
        if not (keep := size > enough[unsolved]).all():
            solutions[:, unsolved] = weights
            unsolved, size = unsolved[keep], size[keep]
            weights, direction, residual = (
                part.compress(keep, axis=1) for part in (weights, direction, residual)
            )
        if not len(unsolved):
            break
        product = backward(forward(direction)) + penalties[unsolved].astype(np.float32) * direction
        step = size / _dots(direction, product)
        weights += step * direction
        residual -= step * product
        earlier, size = size, _dots(residual, residual)
        direction = residual + size / earlier * direction
    solutions[:, unsolved] = weights
    return solutions


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", first, second))
