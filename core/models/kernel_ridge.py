"""The kernel ridge estimator of the `semantic` run. `core.models.kernel` has its arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.kernel import KernelModel, fit_kernel, shrunk_to_ranks
from core.models.paths import PathRegressor, Setting, penalties
from core.models.videos import Videos

# A caption is a noisy view of its video, so a model of single captions is penalised more.
CAPTION_PENALTY = 3.75


@dataclass(frozen=True)
class KernelPath:
    """Kernel models with a column for each penalty.

    Attributes:
        of_captions: It scores a single caption. None if every training video has just one.
    """

    of_videos: KernelModel
    of_captions: KernelModel | None

    def predict(self, X: Videos) -> Floats:
        vectors = X.mean_vectors()
        scores = self.of_videos.predict(vectors)
        alone = (X.caption_set.rows.per_video[X.rows] == 1) | (X.first == 1)
        if self.of_captions and alone.any():
            scores[alone] = self.of_captions.predict([block[alone] for block in vectors])
        return scores


class KernelRegressor(PathRegressor):
    """RBF kernel ridge on the mean vectors of each video's captions, and on single captions.

    The second model scores any video that has only one caption. Both are fitted to
    `shrunk_to_ranks(y)`, the mean of the scores and their rescaled ranks, and not to `y` itself.
    """

    settings = penalties(0.35, 0.8, 2.5)

    def __init__(self, penalty: float = 0.8) -> None:
        self.penalty = penalty

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> KernelPath:
        """Fits the video and the caption kernel. The penalties share the kernel matrices."""
        tried = np.array([setting["penalty"] for setting in settings])
        scores = shrunk_to_ranks(y)
        has_several = len(X.caption_rows) > len(X)
        return KernelPath(
            fit_video_kernel(X, scores, tried),
            fit_caption_kernel(X, scores, tried) if has_several else None,
        )


def fit_video_kernel(X: Videos, scores: Floats, penalties: Floats) -> KernelModel:
    """Learns each video's score from the mean of its captions' vectors."""
    return fit_kernel(X.mean_vectors(), X.shares, scores, penalties)


def fit_caption_kernel(X: Videos, scores: Floats, penalties: Floats) -> KernelModel:
    """Learns each video's score from each of its captions alone."""
    of_captions = scores[X.video_of_caption]
    return fit_kernel(X.caption_vectors(), X.shares, of_captions, CAPTION_PENALTY * penalties)
