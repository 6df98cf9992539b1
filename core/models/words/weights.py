"""Builds a `WordModel`'s table of terms from a cross-validation, with each weight's evidence."""

from functools import partial

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.evaluation.mean_differences import measure_mean_differences
from core.evaluation.resampling import jackknife_margins
from core.limits import MIN_VIDEOS
from core.models.calibration import FULL
from core.models.validation import CrossValidationResult, FoldModel
from core.models.words.linear_model import WordArithmetic
from core.models.words.word_model import OF_THINGS
from core.text.counts import lemma_uses
from core.text.english import lemmas_of


def describe_weights(validated: CrossValidationResult) -> tuple[pd.DataFrame, WordArithmetic]:
    """Returns each term's weight, idf and video count in the full model and in each fold's.

    The second result says how those weights give a score. A term outside a model's vocabulary has
    the weight NaN.
    """
    parts, full = validated.parts, validated.full
    arithmetic = WordArithmetic(
        form=full.penalty_path.weighting.form,
        intercepts={
            part: float(one.penalty_path.intercepts[one.column]) for part, one in parts.items()
        },
        dampings={part: one.penalty_path.weighting.damping for part, one in parts.items()},
        typical_divisor=_typical_divisor(full)
        if full.penalty_path.weighting.form.per_caption
        else None,
    )
    table = pd.DataFrame({"term": full.penalty_path.counts.terms})
    for part, tuned in parts.items():
        suffix = "" if part == FULL else f"_{part}"
        salience = tuned.penalty_path.weighting.salience
        listed = tuned.penalty_path.weights[:, tuned.column] * arithmetic.listing_factors(salience)
        table[f"weight{suffix}"] = np.where(salience > 0, listed, np.nan)
        table[f"idf{suffix}"] = salience
        table[f"videos{suffix}"] = pd.array(tuned.penalty_path.videos_with, "Int32")
    return table, arithmetic


def with_evidence(table: pd.DataFrame, validated: CrossValidationResult) -> pd.DataFrame:
    """Returns the terms that have a weight, highest first, with the evidence for each.

    `low` and `high` are the weight's 95% jackknife interval over the folds. `lead` is the mean
    score of the videos that use the term's lemma, minus that of the others, and `videos` is
    replaced by their number. A lemma is `stable` if `lead` is significant, and its weight has that
    sign in every fold's model and in the full one. `listed` marks the terms that are common enough
    for lists of words.
    """
    cv = validated.cv
    videos = cv.videos_outside()
    has_weight = table["weight"].notna().to_numpy()
    table = table[has_weight].reset_index(drop=True)
    lemma, lemmas = pd.factorize(pd.Index(lemmas_of(table["term"].tolist())))
    path = validated.full.penalty_path
    syntax = path.syntax
    counts = path.caption_set.counts(syntax)
    # Runs that weigh the same terms share this.
    key = ("lemma uses", syntax, tuple(lemmas.tolist()))
    uses = path.caption_set.once(key, partial(lemma_uses, counts, lemmas))[videos]
    differences = measure_mean_differences(uses, cv.scores[videos], cv.units[videos])
    table = table.join(differences.reindex(lemma).reset_index(drop=True))
    table["lead_is_clear"] = table["lead_is_clear"].eq(True)
    table["videos"] = pd.array(uses.sum(axis=0)[lemma], "Int32")

    own_videos = pd.Series(path.counts.videos_with(videos)[has_weight])
    is_most_used = table.index.isin(own_videos.groupby(lemma).idxmax())
    table["listed"] = (own_videos >= MIN_VIDEOS) | (is_most_used & (table["videos"] >= MIN_VIDEOS))

    by_fold = table[[f"weight_{fold}" for fold in validated.by_fold]].fillna(0)
    alike = _on_scale_of(table["weight"].to_numpy(), by_fold.to_numpy(), own_videos.to_numpy())
    margins = pd.Series(jackknife_margins(alike)).where(table["videos"] >= MIN_VIDEOS)
    # Where the forms have weights of their own, each counts by its videos.
    pooled = by_fold.assign(full=table["weight"]).mul(own_videos, axis=0).groupby(lemma).sum()
    agrees = (pooled.to_numpy()[lemma] * table[["lead"]].to_numpy() > 0).all(axis=1)
    table = table.assign(
        low=table["weight"] - margins,
        high=table["weight"] + margins,
        stable=table["lead_is_clear"] & agrees,
    )
    if syntax.counts_names:
        table[OF_THINGS] = True
    return table.sort_values(["weight", "term"], ascending=[False, True])


def _on_scale_of(full: Floats, by_fold: Floats, videos: Floats) -> Floats:
    """Returns each fold's weights, scaled to the size of the full model's.

    `by_fold` is (terms, folds). Each fold chooses its own penalty, which scales all its weights and
    says nothing about the uncertainty of any one.
    """
    sizes = videos @ by_fold**2
    return np.asarray(by_fold * np.sqrt(videos @ full**2 / np.where(sizes > 0, sizes, 1)))


def _typical_divisor(full: FoldModel) -> float:
    divisors = full.penalty_path.weighting.divisors(full.penalty_path.counts.by_caption)
    return float(np.median(divisors)) / full.calibrations[0].scale
