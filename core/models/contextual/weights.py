"""Builds the table of word weights for `contextual`, from its held-out contributions."""

from itertools import chain

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.limits import MIN_VIDEOS
from core.models.contextual.model import ContextualRecord
from core.models.contextual.regressor import ContextualPath
from core.models.validation import CrossValidationResult
from core.text.scan import scan

# The spread of a word's values needs this many videos.
MIN_VIDEOS_FOR_SPREAD = 10


def describe_contextual(validated: CrossValidationResult) -> tuple[pd.DataFrame, ContextualRecord]:
    """Returns a table with a row for each term of the lexicon, and the run's record.

    A lemma's `weight` is its mean contribution to a held-out caption that is scored alone, and
    `weight_0` is that mean without fold 0. A lemma in few videos gets an estimate from its value as
    a single word. A term that gets no share has no weight.
    """
    path: ContextualPath = validated.full.penalty_path
    reading, lexicon, cv = path.reading, path.reading.lexicon, validated.cv
    typical = max(float(np.median(reading.words_in_caption[reading.in_train])), 1)
    uses = _held_out_uses(validated)
    videos = lexicon.lemma_videos(cv.videos_outside())

    def of_terms(by_lemma: "pd.Series[float]", least_videos: int = MIN_VIDEOS) -> Floats:
        values = by_lemma.reindex(range(len(videos))).where(videos >= least_videos).to_numpy()
        return np.where(reading.is_known, values[lexicon.lemma_of], np.nan)

    by_lemma = uses.groupby("lemma")
    table = pd.DataFrame(
        {
            "term": path.counts.terms,
            "weight": of_terms(by_lemma["contribution"].mean()),
            "usual_value": of_terms(by_lemma["value"].mean(), MIN_VIDEOS_FOR_SPREAD),
            "value_spread": of_terms(by_lemma["value"].std(), MIN_VIDEOS_FOR_SPREAD),
        }
    )
    for fold in validated.by_fold:
        outside = uses[uses["fold"] != fold].groupby("lemma")["contribution"].mean()
        table[f"weight_{fold}"] = of_terms(outside)
        of_fold = lexicon.lemma_videos(cv.videos_outside([fold]))[lexicon.lemma_of]
        table[f"videos_{fold}"] = pd.array(of_fold, "Int32")

    is_rare = reading.is_known & table["weight"].isna().to_numpy()
    lemmas = path.counts.lemmas[is_rare]
    values = _values_alone(path, lemmas.unique().tolist())
    scale = validated.full.calibrations[0].scale
    table.loc[is_rare, "weight"] = scale * values[lemmas].to_numpy() / typical
    return table, ContextualRecord(path.syntax, reading.least_words, typical)


def held_out_parts(validated: CrossValidationResult) -> pd.DataFrame:
    """Returns the `parts` that each `fold`'s network gave the tokens of each held-out `caption`."""
    caption_set, rows = validated.X.caption_set, []
    texts = list(chain.from_iterable(caption_set.captions))
    for fold, tuned in validated.by_fold.items():
        path: ContextualPath = tuned.penalty_path
        captions = np.flatnonzero((validated.cv.folds == fold)[caption_set.rows.video])
        path.values(captions)
        starts, ends = np.searchsorted(path.reading.scanned.caption, [captions, captions + 1])
        rows += [
            (fold, texts[caption], path.parts[start:end].ravel())
            for caption, start, end in zip(captions, starts, ends, strict=True)
        ]
    return pd.DataFrame(rows, columns=["fold", "caption", "parts"])


def _held_out_uses(validated: CrossValidationResult) -> pd.DataFrame:
    """Returns a row for each use of a word in a training caption, by the model that never saw it.

    `value` is its `contribution` times its caption's number of words, so that lengths compare.
    """
    reading = validated.full.penalty_path.reading
    scanned, lexicon = reading.scanned, reading.lexicon
    term = np.array([lexicon.counts.columns.get(word, -1) for word in scanned.words])[scanned.term]
    has_share = scanned.counted & (term >= 0) & reading.is_known[term]
    words = np.maximum(reading.words_in_caption, reading.least_words)[scanned.caption]
    tables = []
    for fold, tuned in validated.by_fold.items():
        captions = validated.X[validated.cv.videos_in(fold)].caption_rows
        tuned.penalty_path.values(captions)
        tokens = has_share & np.isin(scanned.caption, captions)
        contributions = tuned.calibrations[0].scale * tuned.penalty_path.parts[tokens, 0]
        columns = {"lemma": lexicon.lemma_of[term[tokens]], "contribution": contributions}
        tables.append(
            pd.DataFrame(columns | {"value": contributions * words[tokens], "fold": fold})
        )
    return pd.concat(tables)


def _values_alone(path: ContextualPath, words: list[str]) -> "pd.Series[float]":
    """Returns the value that the full network gives each word as a caption by itself."""
    scanned = scan(words)
    parts = path.network.word_parts(scanned, frozenset(scanned.words))[:, 0]
    return pd.Series(
        np.bincount(scanned.caption, parts, len(words)) * path.network.least_words, words
    )
