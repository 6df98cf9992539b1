"""The default word model: a caption's score is the average plus a weighted mean of word values.

A word's value is a linear function of its lemma's vector, which also covers words that no caption
contains, plus an offset for that lemma.

The mean weighs words by inverse document frequency. Its divisor is at least that of the median
training caption, so short text stays near the average. Negated words count for nothing, and neither
do words that categorise people, as by race or religion (withheld words).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.errors import counted
from core.limits import MIN_VIDEOS
from core.models.paths import Setting
from core.models.videos import CaptionSet, Videos
from core.models.words.solver import Product, solve_ridges
from core.models.words.term_weighting import AVERAGE, Damping, TermPath, TermWeighting, smooth_idf
from core.text.english import (
    WordClass,
    english_words,
    lemmas_of,
    vectors_at,
    words_of,
)
from core.text.scan import Syntax
from core.text.withheld_lists import ABOUT_ORIGIN, BY_DEFAULT, MAY_DESCRIBE_A_THING

# Scaling a feature down penalises it more. A lemma's own offset and its vector have scale 1.
FREQUENCY_SCALE = 0.3
KIND_SCALE = 0.3
COMMON_SCALE = 0.5
FUNCTION_WORD_SALIENCE = 0.7
# From this many videos, terms rarer than MIN_VIDEOS add size and no accuracy.
LARGE = 3000
KINDS = ("noun", "verb", "adjective", "adverb")
MIDDLE_ZIPF = 4.5


class Lexicon:
    """The terms of a caption set and of English, with lemmas and vectors. It sees no score."""

    @classmethod
    def of(cls, X: Videos) -> "Lexicon":
        """Returns the lexicon that all folds of these videos share."""
        return X.caption_set.once("lexicon", lambda: cls(X.caption_set))

    def __init__(self, caption_set: CaptionSet) -> None:
        english = english_words()
        videos = len(caption_set.captions)
        self.least_videos = _least_videos(caption_set)
        syntax = syntax_for(caption_set)
        self.form = replace(AVERAGE, syntax=syntax)
        self.caption_set, counts = caption_set, caption_set.counts(self.form.syntax)
        least = np.maximum(self.least_videos, 1 + counts.is_phrase)
        seen = pd.Index(counts.terms)
        is_english = english.index.get_indexer(seen) >= 0
        keep = (counts.videos_with(np.arange(videos)) >= least) | is_english
        is_counted = counts.videos_with(np.arange(videos)) > 0
        unread = _never_read(syntax).difference(seen[is_counted])
        candidates = (
            seen[keep].tolist() + english.index[seen.get_indexer(english.index) < 0].tolist()
        )
        self.counts = counts.of_terms([term for term in candidates if term not in unread])

        terms = pd.Index(self.counts.terms)
        self.is_english = english.index.get_indexer(terms) >= 0
        self.lemma_of, lemmas = pd.factorize(pd.Index(lemmas_of(self.counts.terms)))
        rows = np.arange(len(terms))
        self.to_lemma = sparse.csr_array((np.ones(len(rows)), (rows, self.lemma_of)))
        self.english_row = english["row"].reindex(lemmas, fill_value=-1).to_numpy(int)
        self.vectors = _lemma_features(lemmas)
        self.has_vector = self.english_row >= 0
        self.lemmas_by_video = self.counts.by_video @ self.to_lemma

    def fit(
        self,
        videos: Ints,
        scores: Floats,
        settings: Sequence[Setting],
        weigh: Product | None = None,
    ) -> TermPath:
        """Fits the words' values by ridge regression, once for each setting.

        `videos` are the training videos' rows in the caption set. `scores` has shape (videos,
        settings), and the model predicts deviations from their mean. Each of `settings` has a
        `penalty`. For `weigh`, see `WordRidge`.
        """
        ridge = WordRidge(self, videos, self.weighting_for(videos), weigh=weigh)
        return ridge.fitted(scores - scores.mean(axis=0), settings)

    def lemma_videos(self, videos: Ints) -> Ints:
        """Returns, for each lemma, how many of `videos` use any form of it."""
        uses = self.lemmas_by_video[videos]
        return np.bincount(uses.indices, minlength=uses.shape[1])

    def weighting_for(self, videos: Ints) -> TermWeighting:
        """Returns the weighting for these training videos. A term's salience is its lemma's idf."""
        counts = self.counts
        videos_with = self.to_lemma @ self.lemma_videos(videos)
        salience = smooth_idf(np.maximum(videos_with, MIN_VIDEOS), len(videos))
        least = np.maximum(self.least_videos, 1 + counts.is_phrase)
        salience *= self.is_english | (videos_with >= least)
        salience[counts.is_function_word] *= FUNCTION_WORD_SALIENCE
        captions = counts.by_caption[counts.rows.pool()[videos].indices]
        return damped(TermWeighting(self.form, salience, counts.is_phrase), captions)


def describe_withheld(caption_set: CaptionSet) -> str:
    """Says how many words of these captions count for nothing, and which are most common."""
    scanned = caption_set.scan(syntax_for(caption_set))
    parts = []
    for kind, tokens in (("withheld word", scanned.categorises_people), ("name", scanned.is_name)):
        if uses := Counter(scanned.words[term] for term in scanned.term[tokens].tolist()):
            most_common_words = ", ".join(
                f"{word} {count:,}" for word, count in uses.most_common(5)
            )
            parts.append(f"{counted(uses.total(), kind)} (most often {most_common_words})")
    if not parts:
        return "No word of the captions was withheld."
    return (
        f"Of the captions' {len(scanned.term):,} words, our word models give nothing for "
        f"{' and '.join(parts)}. A word is withheld where it could categorise a person, and "
        "`explainable` keeps them all."
    )


def _least_videos(caption_set: CaptionSet) -> int:
    return MIN_VIDEOS if len(caption_set.captions) >= LARGE else 1


def syntax_for(caption_set: CaptionSet) -> Syntax:
    """Returns the tokenizer's settings for these captions.

    Every proper name can be a term in a user's own data. In public data, only a name that occurs
    in enough videos can.
    """
    if caption_set.is_users_own:
        return replace(AVERAGE.syntax, counts_names=True)
    least = max(_least_videos(caption_set), 2)
    names = caption_set.once("names", lambda: _names_in_use(caption_set, least))
    return replace(AVERAGE.syntax, known_names=names)


def _never_read(syntax: Syntax) -> frozenset[str]:
    """Returns the words that are almost always withheld, and so get no estimated weight."""
    unread = BY_DEFAULT - MAY_DESCRIBE_A_THING | {"an"}  # "An" is read as "a".
    if syntax.counts_names:
        return unread
    names = words_of(WordClass.NAME) - ABOUT_ORIGIN - words_of(WordClass.COMPOUND)
    return unread | names - syntax.known_name_set


def _names_in_use(caption_set: CaptionSet, least_videos: int) -> tuple[str, ...]:
    """Finds the words that at least this many training videos' captions use as proper names."""
    scanned = caption_set.scan(AVERAGE.syntax)
    video = caption_set.rows.video[scanned.caption]
    named = scanned.is_name & caption_set.in_train[video]
    uses = pd.DataFrame({"word": scanned.term[named], "video": video[named]}).drop_duplicates()
    videos = np.bincount(uses["word"], minlength=len(scanned.words))
    return tuple(sorted(scanned.words[word] for word in np.flatnonzero(videos >= least_videos)))


def damped(weighting: TermWeighting, captions: Sparse) -> TermWeighting:
    """Returns the weighting with a floor on its divisor: the median in `captions`."""
    typical = float(np.median(replace(weighting, damping=Damping()).divisors(captions)))
    return replace(weighting, damping=Damping(floor=typical))


def _lemma_features(lemmas: "pd.Index[str]") -> Floats:
    """Returns each lemma's vector, frequency and part of speech, and a constant.

    Zeros if not English.
    """
    english = english_words().reindex(lemmas)
    rows = english["row"].fillna(-1).to_numpy(int)
    others: list[ArrayLike] = [
        FREQUENCY_SCALE * (english["zipf"].fillna(0) - MIDDLE_ZIPF),
        *(KIND_SCALE * (english["kind"] == kind) for kind in KINDS),
        np.full(len(lemmas), COMMON_SCALE),
    ]
    is_english = (rows >= 0)[:, None]
    return np.hstack([vectors_at(rows), np.column_stack(others) * is_english], dtype=np.float32)


class WordRidge:
    """The ridge problem on some training videos.

    The loss is `residuals @ weigh(residuals)`. That can weigh rows, or discount what other
    columns explain.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        videos: Ints,
        weighting: TermWeighting,
        weigh: Product | None = None,
    ) -> None:
        self.caption_set = lexicon.caption_set
        self.counts = counts = lexicon.counts
        self.to_lemma, self.vectors = lexicon.to_lemma, lexicon.vectors
        self.weighting, self.weigh = weighting, weigh
        lemma_videos = lexicon.lemma_videos(videos)
        self.videos_with = (self.to_lemma @ lemma_videos).astype(int)
        pool = counts.rows.pool(mean=True)[videos]
        values = self.weighting.values(counts.by_caption)
        rows = pool @ values
        # Penalties are in units of a caption's squared length, whatever the kind of text.
        self.unit = float((values[pool.indices] ** 2).sum()) / len(pool.indices) or 1.0

        has_own = lemma_videos >= lexicon.least_videos
        has_vector = (lemma_videos > 0) & lexicon.has_vector
        used = np.flatnonzero(has_own | has_vector)
        self.to_own = self.to_lemma[:, np.flatnonzero(has_own)]
        self.used_vectors = self.vectors[has_vector]
        self.by_lemma = (rows @ self.to_lemma[:, used]).astype(np.float32)
        # The columns of `by_lemma` whose lemmas have an offset of their own, and a vector.
        self.own_columns = np.flatnonzero(has_own[used])
        self.vector_columns = np.flatnonzero(has_vector[used])

    def fitted(self, targets: Floats, settings: Sequence[Setting]) -> TermPath:
        """Solves for each setting, which has a column of `targets`."""
        weights = self.solve(targets, np.array([setting["penalty"] for setting in settings]))
        intercepts = np.zeros(len(settings))
        return TermPath(
            self.caption_set, self.counts, self.weighting, self.videos_with, weights, intercepts
        )

    def solve(self, targets: Floats, penalties: Floats) -> Floats:
        """Returns the terms' values (terms, problems) for `targets` (rows, problems).

        The design is applied as a product of sparse and dense factors, and is never formed.
        """
        own = self.to_own.shape[1]

        def forward(parameters: Floats) -> Floats:
            of_lemmas = np.zeros((self.by_lemma.shape[1], parameters.shape[1]), np.float32)
            of_lemmas[self.vector_columns] = self.used_vectors @ parameters[own:]
            of_lemmas[self.own_columns] += parameters[:own]
            return np.asarray(self.by_lemma @ of_lemmas)

        def backward(residuals: Floats) -> Floats:
            of_lemmas = self.by_lemma.T @ (self.weigh(residuals) if self.weigh else residuals)
            of_vectors = self.used_vectors.T @ of_lemmas.take(self.vector_columns, axis=0)
            return np.vstack([of_lemmas.take(self.own_columns, axis=0), of_vectors])

        found = solve_ridges(forward, backward, targets, penalties * self.unit)
        # BLAS is faster with the long side last.
        from_vectors = (found[own:].T @ self.vectors.T).T
        values = self.to_own @ found[:own] + self.to_lemma @ from_vectors
        return np.asarray(values * (self.weighting.salience > 0)[:, None])
