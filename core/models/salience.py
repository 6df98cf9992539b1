"""How much each word should count in a caption's weighted mean, given the words' values."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.lexicon import LexiconLearner
from core.models.weighing import Weighing

PENALTY = 2.0
STEPS = 25


def learn_salience(
    learner: LexiconLearner,
    videos: Ints,
    weighing: Weighing,
    values: Floats,
    targets: Floats,
    video_weight: float,
    start: Floats | None,
) -> tuple[Floats, Floats]:
    """Returns each term's salience, and the parameters to start the next round from.

    A word's salience in `weighing` is multiplied by exp(a linear function of its lemma's vector,
    plus a part of the lemma's own). `targets` has the captions of `videos`, then the videos.
    """
    from scipy.optimize import minimize

    all_counts, damping = learner.counts, weighing.damping
    pool = all_counts.rows.pool(mean=True)[videos]
    captions = np.unique(pool.indices)
    counts, pool = all_counts.by_caption[captions], pool[:, captions]
    used = np.unique(counts.indices)
    counts = counts[:, used]
    counts.data = 1 + np.log(counts.data)
    lemmas = np.unique(learner.to_lemma[used].indices)
    to_lemma, vectors = learner.to_lemma[used][:, lemmas], learner.vectors[lemmas]
    has_own = learner.lemma_videos(videos)[lemmas] >= learner.least_videos
    is_word, values, scale = ~weighing.is_phrase[used], values[used], float(targets.var()) or 1.0
    of_captions, of_videos = np.split(targets, [len(captions)])

    def loss(parameters: Floats) -> tuple[float, Floats]:
        shared, of_lemmas = np.split(parameters, [vectors.shape[1]])
        logs = to_lemma @ (vectors @ shared.astype(np.float32) + has_own * of_lemmas)
        salience = weighing.salience[used] * np.exp(is_word * logs)
        sums = counts @ (salience * is_word) + damping.prior
        divisors = np.maximum(sums, damping.floor)
        scores = counts @ (salience * values) / divisors
        errors, video_errors = scores - of_captions, pool @ scores - of_videos
        squares = errors @ errors + video_weight * video_errors @ video_errors

        slopes = (errors + video_weight * (pool.T @ video_errors)) / divisors / scale
        through_divisor = counts.T @ (slopes * scores * (sums > damping.floor))
        by_lemma = to_lemma.T @ (
            is_word * salience * (values * (counts.T @ slopes) - through_divisor)
        )
        gradient = np.concatenate([vectors.T @ by_lemma.astype(np.float32), has_own * by_lemma])
        total = squares / scale + PENALTY * parameters @ parameters
        return total / 2, gradient + PENALTY * parameters

    start = np.zeros(vectors.shape[1] + len(lemmas)) if start is None else start
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    shared, of_lemmas = np.split(found, [vectors.shape[1]])
    logs = learner.vectors @ shared
    logs[lemmas] += has_own * of_lemmas
    return weighing.salience * np.exp(~weighing.is_phrase * (learner.to_lemma @ logs)), found
