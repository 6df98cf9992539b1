"""How much each word should count in a caption's weighted mean, given the words' values."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.words.lexicon import Lexicon
from core.models.words.term_weighting import TermWeighting

PENALTY = 2.0
STEPS = 25


class SalienceProblem:
    """The fit of saliences to `targets`: those of the captions of `videos`, then of the videos.

    A word's salience in `weighting` is multiplied by exp(a linear function of its lemma's vector,
    plus a part of the lemma's own).
    """

    def __init__(
        self,
        lexicon: Lexicon,
        videos: Ints,
        weighting: TermWeighting,
        values: Floats,
        targets: Floats,
        video_weight: float,
    ) -> None:
        self.lexicon, self.weighting, self.video_weight = lexicon, weighting, video_weight
        pool = lexicon.counts.rows.pool(mean=True)[videos]
        captions = np.unique(pool.indices)
        counts, self.pool = lexicon.counts.by_caption[captions], pool[:, captions]
        used = np.unique(counts.indices)
        self.counts = counts[:, used]
        self.counts.data = 1 + np.log(self.counts.data)
        self.lemmas = lemmas = np.unique(lexicon.to_lemma[used].indices)
        self.to_lemma, self.vectors = lexicon.to_lemma[used][:, lemmas], lexicon.vectors[lemmas]
        self.has_own = lexicon.lemma_videos(videos)[lemmas] >= lexicon.least_videos
        self.is_word, self.start = ~weighting.is_phrase[used], weighting.salience[used]
        self.values, self.variance = values[used], float(targets.var()) or 1.0
        self.of_captions, self.of_videos = np.split(targets, [len(captions)])
        self.size = self.vectors.shape[1] + len(lemmas)

    def loss(self, parameters: Floats) -> tuple[float, Floats]:
        """The penalised squared error and its gradient, at `size` parameters."""
        counts, is_word, floor = self.counts, self.is_word, self.weighting.damping.floor
        shared, of_lemmas = np.split(parameters, [self.vectors.shape[1]])
        logs = self.to_lemma @ (self.vectors @ shared.astype(np.float32) + self.has_own * of_lemmas)
        salience = self.start * np.exp(is_word * logs)
        sums = counts @ (salience * is_word)
        divisors = np.maximum(sums, floor)
        scores = counts @ (salience * self.values) / divisors
        errors, video_errors = scores - self.of_captions, self.pool @ scores - self.of_videos
        squares = errors @ errors + self.video_weight * video_errors @ video_errors

        slopes = (errors + self.video_weight * (self.pool.T @ video_errors)) / divisors
        through_divisor = counts.T @ (slopes * scores * (sums > floor))
        by_term = is_word * salience * (self.values * (counts.T @ slopes) - through_divisor)
        by_lemma = self.to_lemma.T @ by_term / self.variance
        gradient = np.append(self.vectors.T @ by_lemma.astype(np.float32), self.has_own * by_lemma)
        total = squares / self.variance + PENALTY * parameters @ parameters
        return total / 2, gradient + PENALTY * parameters

    def solve(self) -> Floats:
        """Each term's salience."""
        from scipy.optimize import minimize

        start, options = np.zeros(self.size), {"maxiter": STEPS}
        found = minimize(self.loss, start, jac=True, method="L-BFGS-B", options=options).x
        shared, of_lemmas = np.split(found, [self.vectors.shape[1]])
        logs = self.lexicon.vectors @ shared
        logs[self.lemmas] += self.has_own * of_lemmas
        factors = np.exp(~self.weighting.is_phrase * (self.lexicon.to_lemma @ logs))
        return np.asarray(self.weighting.salience * factors)
