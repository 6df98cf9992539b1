"""How much each word should count in a caption's weighted mean, given the words' values."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.words.lexicon import Lexicon
from core.models.words.term_weighting import TermWeighting

PENALTY = 2.0
STEPS = 25


def learn_salience(
    lexicon: Lexicon,
    videos: Ints,
    weighting: TermWeighting,
    values: Floats,
    targets: Floats,
    video_weight: float,
    start: Floats | None,
) -> tuple[Floats, Floats]:
    """Returns each term's salience, and the parameters to start the next round from.

    A word's salience in `weighting` is multiplied by exp(a linear function of its lemma's vector,
    plus a part of the lemma's own). `targets` has the captions of `videos`, then the videos.
    """
    from scipy.optimize import minimize

    all_counts, damping = lexicon.counts, weighting.damping
    pool = all_counts.rows.pool(mean=True)[videos]
    captions = np.unique(pool.indices)
    counts, pool = all_counts.by_caption[captions], pool[:, captions]
    used = np.unique(counts.indices)
    counts = counts[:, used]
    counts.data = 1 + np.log(counts.data)
    lemmas = np.unique(lexicon.to_lemma[used].indices)
    to_lemma, vectors = lexicon.to_lemma[used][:, lemmas], lexicon.vectors[lemmas]
    has_own = lexicon.lemma_videos(videos)[lemmas] >= lexicon.least_videos
    is_word, values, scale = ~weighting.is_phrase[used], values[used], float(targets.var()) or 1.0
    of_captions, of_videos = np.split(targets, [len(captions)])

    def loss(parameters: Floats) -> tuple[float, Floats]:
        shared, of_lemmas = np.split(parameters, [vectors.shape[1]])
        logs = to_lemma @ (vectors @ shared.astype(np.float32) + has_own * of_lemmas)
        salience = weighting.salience[used] * np.exp(is_word * logs)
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
    logs = lexicon.vectors @ shared
    logs[lemmas] += has_own * of_lemmas
    return weighting.salience * np.exp(~weighting.is_phrase * (lexicon.to_lemma @ logs)), found
