"""Kernel ridge regression on caption vectors: the `semantic` run, and `contextual`'s teachers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from core.arrays import Floats, Sparse
from core.evaluation.correlation import ranks
from core.models.scaling import BlockScaler, unit_rows

# Past this many videos, the solution is sought among a fixed number of them (Nyström).
EXACT_UP_TO = 10_000
LANDMARKS = 4_000
# It keeps duplicate landmarks from making the system singular.
JITTER = 1e-3
CHUNK = 2_000
# The vectors' total variance. More makes the kernel narrower.
VARIANCE = 1.3
# The mean over several captions smooths the kernel, so each caption's may be narrower.
MEAN_KERNEL_VARIANCE = 2.2


@dataclass(frozen=True)
class KernelModel:
    """A fitted RBF kernel ridge regression, with a column of coefficients for each penalty.

    Attributes:
        coefficients: Of shape (support, models).
    """

    scaler: BlockScaler
    support: Floats
    coefficients: Floats
    means: Floats

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "KernelModel":
        """Makes a model from what `arrays` returned."""
        scaler = BlockScaler(arrays["centre"], arrays["gain"])
        return cls(scaler, arrays["support"], arrays["coefficients"], arrays["means"])

    def arrays(self) -> dict[str, Floats]:
        """Returns all its numbers, by name."""
        own = {"support": self.support, "coefficients": self.coefficients, "means": self.means}
        return vars(self.scaler) | own

    def predict(self, blocks: Sequence[Floats]) -> Floats:
        """Returns (videos, models), from one block of vectors for each encoder."""
        chunks = []
        for start in range(0, len(blocks[0]), CHUNK):
            points = self.scaler.transform([unit_rows(b[start : start + CHUNK]) for b in blocks])
            chunks.append(_kernel(points, self.support) @ self.coefficients)
        return np.concatenate(chunks) + self.means


def shrunk_to_ranks(scores: Floats) -> Floats:
    """Returns the mean of the scores and their rescaled ranks, which shortens a long tail."""
    order = ranks(scores)
    return np.asarray((scores + scores.mean() + order * scores.std() / (order.std() or 1)) / 2)


def fit_kernel(
    blocks: Sequence[Floats], shares: Sequence[float], scores: Floats, penalties: Floats
) -> KernelModel:
    """Fits RBF kernel ridge regression, exactly or with Nyström landmarks.

    `blocks` has, for each encoder, vectors of shape (videos, dimensions), and `shares` has each
    block's share of the total variance. `scores` has shape (videos,). Each of `penalties` gives one
    column of the result.

    Vectors are scaled to length 1 first, here and in `predict`. Above `EXACT_UP_TO` rows, the fit
    is approximate.
    """
    scaler, points = _scaled(blocks, shares, VARIANCE)
    means = np.full(len(penalties), scores.mean())
    centred = (scores - scores.mean()).astype(np.float32)[:, None]
    exact = len(points) <= EXACT_UP_TO
    support = points if exact else _landmarks(points)
    gram = _kernel(support, support)
    system, moments = (gram, centred) if exact else _normal_equations(points, support, centred)
    coefficients = np.empty((len(support), len(penalties)), np.float32)
    for penalty in np.unique(penalties).tolist():
        penalised = system.copy() if exact else system + penalty * gram
        penalised[np.diag_indices(len(gram))] += penalty if exact else JITTER
        factor = scipy.linalg.cho_factor(penalised.T, overwrite_a=True, check_finite=False)
        coefficients[:, penalties == penalty] = scipy.linalg.cho_solve(
            factor, moments, check_finite=False
        )
    return KernelModel(scaler, support, coefficients, means)


def fit_mean_kernel(
    blocks: Sequence[Floats], shares: Sequence[float], pool: Sparse, scores: Floats, penalty: float
) -> KernelModel:
    """Fits a model of captions whose mean over a video's captions predicts the video's score.

    This is ridge regression on kernel mean embeddings, with Nyström landmarks.

    `blocks` has, for each encoder, vectors of shape (captions, dimensions), and `shares` has each
    block's share of the total variance. `pool` is (videos, captions), and each of its rows takes
    the mean of one video's captions. `scores` has shape (videos,).
    """
    scaler, points = _scaled(blocks, shares, MEAN_KERNEL_VARIANCE)
    support = _landmarks(points)
    system = penalty * _kernel(support, support) + JITTER * np.eye(len(support))
    moments = np.zeros(len(support))
    for start in range(0, len(scores), CHUNK):
        videos = pool[start : start + CHUNK]
        captions = np.unique(videos.indices)
        embeddings = videos[:, captions] @ _kernel(points[captions], support)
        system += embeddings.T @ embeddings
        moments += embeddings.T @ (scores[start : start + CHUNK] - scores.mean())
    coefficients = scipy.linalg.cho_solve(scipy.linalg.cho_factor(system), moments)
    means = np.array([scores.mean()])
    return KernelModel(scaler, support, coefficients.astype(np.float32)[:, None], means)


def _scaled(
    blocks: Sequence[Floats], shares: Sequence[float], variance: float
) -> tuple[BlockScaler, Floats]:
    directions = [unit_rows(block) for block in blocks]
    scaler = BlockScaler.fit(directions, [variance * share for share in shares])
    return scaler, scaler.transform(directions)


def _landmarks(points: Floats) -> Floats:
    return np.random.default_rng(0).permutation(points)[:LANDMARKS].copy()


def _kernel(left: Floats, right: Floats) -> Floats:
    """Returns exp(-|l - r|^2 / 2) for each pair of rows, of shape (left, right)."""
    values = left @ right.T.copy()
    values -= np.einsum("ij,ij->i", left, left)[:, None] / 2
    values -= np.einsum("ij,ij->i", right, right) / 2
    return np.asarray(np.exp(values, out=values))


def _normal_equations(points: Floats, support: Floats, centred: Floats) -> tuple[Floats, Floats]:
    """Returns K'K and K'y for the kernel K between points and landmarks, in chunks."""
    system = np.zeros((len(support), len(support)))
    moments = np.zeros((len(support), centred.shape[1]))
    for start in range(0, len(points), CHUNK):
        rows = slice(start, start + CHUNK)
        similarities = _kernel(points[rows], support).astype(float)
        system += similarities.T @ similarities
        moments += similarities.T @ centred[rows]
    return system, moments
