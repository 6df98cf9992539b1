"""The taught `lexicon`: a word model with pair terms, distilled from two kernel models.

One teacher scores single captions, and the other whole videos. Gradient descent fits the saliences
and the pair terms to their scores. A ridge then gives the words' values, from what is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.models.kernel import shrunk_to_ranks
from core.models.kernel_ridge import fit_caption_kernel, fit_video_kernel
from core.models.paths import Setting
from core.models.videos import Videos
from core.models.words.lexicon import Lexicon, WordRidge, damped
from core.models.words.pairs import PairTerms, Tokens, pairable
from core.models.words.term_regressor import WordEstimator
from core.models.words.term_weighting import TermPath, TermWeighting
from core.text.english import vectors_at

# Little or noisy data needs smoother teachers, and supports fewer pair terms.
SETTINGS = (
    {"teacher_penalty": 0.8, "penalty": 2.5, "pair_share": 1.0},
    {"teacher_penalty": 1.5, "penalty": 8, "pair_share": 0.5},
    {"teacher_penalty": 3, "penalty": 30, "pair_share": 0.0},
)
# A video's error counts as this many captions.
VIDEO_WEIGHT = 12
# The least divisor, as a share of the median caption's sum of saliences.
FLOOR_SHARE = 0.8
# A lemma in this many videos has pair factors of its own, beside those from its vector.
OWN_FACTORS_FROM = 10


@dataclass(frozen=True)
class PairedPath(TermPath):
    """A word model with pair terms, of which each setting takes a share."""

    pairs: PairTerms
    pair_shares: Floats

    def predict(self, X: Videos) -> Floats:
        pool = X.caption_set.rows.pool(X.first, mean=True)[X.rows]
        of_captions = _pair_totals(X, self.counts.columns, self.weighting, self.pairs)
        return np.asarray(super().predict(X) + np.outer(pool @ of_captions, self.pair_shares))

    def pair_terms(self, column: int) -> PairTerms | None:
        """Returns the pair terms of one setting, if it has any."""
        share = self.pair_shares[column]
        return replace(self.pairs, scale=share * self.pairs.scale) if share else None


class DistilledWordRegressor(WordEstimator):
    """The word model, fitted to its teachers' predictions. Its videos must have `vectors`.

    It predicts differences from the mean training score, and needs no vectors to do so.
    """

    settings = SETTINGS
    predicts_differences = True
    extra = "neural"
    # The teachers use every core, and much memory.
    fits_in_threads = False

    def __init__(
        self, teacher_penalty: float = 0.8, penalty: float = 2.5, pair_share: float = 1.0
    ) -> None:
        self.teacher_penalty, self.penalty, self.pair_share = teacher_penalty, penalty, pair_share

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> PairedPath:
        """Fits the teachers, then saliences and pair terms once, then a ridge for each setting."""
        lexicon = Lexicon.of(X)
        captions = X.caption_rows
        teacher_penalties = [setting["teacher_penalty"] for setting in (SETTINGS[0], *settings)]
        of_captions, of_videos = _teachers_scores(X, y, np.array(teacher_penalties))
        weighting, pairs = _learn(X, of_captions[:, 0], of_videos[:, 0])

        totals = _pair_totals(X, lexicon.counts.columns, weighting, pairs)
        pool = X.caption_set.rows.pool(mean=True)[X.rows]
        shares = np.array([setting["pair_share"] for setting in settings])
        explained = np.outer(np.concatenate([totals[captions], pool @ totals]), shares)
        left_over = np.vstack([of_captions, of_videos])[:, 1:] - explained
        row_weights = np.ones((len(left_over), 1), np.float32)
        row_weights[len(captions) :] = VIDEO_WEIGHT
        ridge = WordRidge(lexicon, X.rows, weighting, captions, lambda errors: row_weights * errors)
        return PairedPath(
            **vars(ridge.fitted(left_over, settings)), pairs=pairs, pair_shares=shares
        )


def _teachers_scores(X: Videos, y: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """Fits both teachers, and returns their predictions less the mean score.

    The shapes are (captions, penalties) and (videos, penalties).
    """
    scores = shrunk_to_ranks(y)
    differences = scores - scores.mean()
    return (
        fit_caption_kernel(X, differences, penalties).predict(X.caption_vectors()),
        fit_video_kernel(X, differences, penalties).predict(X.mean_vectors()),
    )


def _learn(X: Videos, of_captions: Floats, of_videos: Floats) -> tuple[TermWeighting, PairTerms]:
    """Learns the saliences and the pair terms that best follow these scores."""
    from core.neural.student import Lemmas, TrainingData, train

    lexicon = Lexicon.of(X)
    captions = X.caption_rows
    counts = lexicon.counts.by_caption[captions]
    start = lexicon.weighting_for(X.rows)
    # Pair terms leave nothing for phrases to add.
    start = damped(replace(start, salience=start.salience * ~start.is_phrase), counts, FLOOR_SHARE)
    tokens, terms = _tokens(X, lexicon.counts.columns, start)
    caption = np.searchsorted(captions, tokens.caption)
    spread = float(of_captions.std()) or 1.0
    used, lemma = np.unique(lexicon.lemma_of[terms], return_inverse=True)
    data = TrainingData(
        lemma=lemma,
        caption=caption,
        sentence=tokens.sentence,
        salience=tokens.share * start.divisors(counts)[caption],
        floor=start.damping.floor,
        video=X.video_of_caption,
        of_captions=of_captions / spread,
        of_videos=of_videos / spread,
        video_weight=VIDEO_WEIGHT,
    )
    videos = lexicon.lemma_videos(X.rows)[used]
    rows = pairable(lexicon.english_row[used])
    has_own_factors = (videos >= OWN_FACTORS_FROM) & (rows >= 0)
    has_own = videos >= lexicon.least_videos
    learned = train(Lemmas(lexicon.vectors[used], vectors_at(rows), has_own, has_own_factors), data)

    log_factors = lexicon.vectors @ learned.shared_salience
    log_factors[used] += learned.own_salience
    salience = start.salience * np.exp(log_factors)[lexicon.lemma_of]
    order = np.argsort(rows[has_own_factors])
    pairs = PairTerms(
        projection=learned.projection.astype(np.float16),
        centre=learned.centre.astype(np.float16),
        own=learned.own_factors[order].astype(np.float16),
        own_rows=rows[has_own_factors][order],
        scale=np.array(spread),
    )
    return replace(start, salience=salience), pairs


def _tokens(X: Videos, columns: dict[str, int], weighting: TermWeighting) -> tuple[Tokens, Ints]:
    """Returns the weighted tokens of these videos, and each one's column among the terms."""
    scanned = X.caption_set.scan(weighting.form.syntax)
    term = np.array([columns.get(word, -1) for word in scanned.words], int)[scanned.term]
    has_weight = scanned.counted & (term >= 0) & (weighting.salience[term] > 0)
    places = np.flatnonzero(has_weight & np.isin(scanned.caption, X.caption_rows))
    shares = weighting.use_values(scanned.caption[places], term[places])
    return Tokens.of(scanned, places, shares), term[places]


def _pair_totals(
    X: Videos, columns: dict[str, int], weighting: TermWeighting, pairs: PairTerms
) -> Floats:
    """Returns, for each caption of the set, the sum of its pair terms.

    Zero outside these videos.
    """
    tokens, _ = _tokens(X, columns, weighting)
    captions = len(X.caption_set.rows.video)
    return np.bincount(tokens.caption, pairs.halves(tokens), captions).astype(float)
