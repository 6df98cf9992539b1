"""From cross-validated fits to a word model's table of terms, with the evidence for each."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Sparse
from core.evaluation.discoveries import margins_and_discoveries
from core.evaluation.own_videos import own_effects
from core.evaluation.resampling import Noise, unit_members
from core.limits import MIN_VIDEOS
from core.models.calibration import FULL
from core.models.threads import side_by_side
from core.models.validation import Tuned, Validated
from core.models.words.word_model import WordArithmetic

WEIGHT_REPLICATES = 50


def describe_weights(validated: Validated) -> tuple[pd.DataFrame, WordArithmetic]:
    """The table of a `WordModel`, in the estimator's order of terms and with no evidence yet."""
    parts, full = validated.parts, validated.full
    arithmetic = WordArithmetic(
        form=full.path.weighting.form,
        intercepts={part: float(one.path.intercepts[one.column]) for part, one in parts.items()},
        dampings={part: one.path.weighting.damping for part, one in parts.items()},
        typical_divisor=_typical_divisor(full) if full.path.weighting.form.per_caption else None,
    )
    table = pd.DataFrame({"term": full.path.counts.terms})
    for part, tuned in parts.items():
        suffix, salience = "" if part == FULL else f"_{part}", tuned.path.weighting.salience
        listed = tuned.path.weights[:, tuned.column] * arithmetic.listing_factors(salience)
        table[f"weight{suffix}"] = np.where(salience > 0, listed, np.nan)
        table[f"idf{suffix}"] = salience
        table[f"videos{suffix}"] = pd.array(tuned.path.videos_with, "Int32")
    return table, arithmetic


def with_evidence(
    table: pd.DataFrame,
    arithmetic: WordArithmetic,
    validated: Validated,
    held_out: Floats,
) -> pd.DataFrame:
    """Adds each weight's interval and verdict. `held_out` are the videos' predictions.

    A term is stable if its weight is clear of noise, and its own videos bear that out.
    """
    problem, full = validated.problem, validated.full
    videos = problem.videos_outside()
    scores, units = problem.scores[videos], problem.units[videos]
    residuals = scores - held_out[videos]
    noises = Noise(residuals - residuals.mean(), units).simulate(WEIGHT_REPLICATES)
    # Weights are linear in the scores, so those fitted to noise alone are their errors.
    fits = side_by_side(
        lambda noise: validated.estimator.refit(
            validated.X[videos], noise, full.setting, full.path.weighting
        ),
        noises,
    )
    squares = np.array([np.mean(weights**2, axis=1) for weights in fits])
    errors = np.sqrt(squares.max(axis=0)) * arithmetic.listing_factors(table["idf"].to_numpy())

    observed = np.flatnonzero(full.path.videos_with >= MIN_VIDEOS)
    uses = (full.path.counts.by_video[videos][:, observed] > 0).astype(float)
    weights = table["weight"].to_numpy()[observed]
    units_with = (unit_members(units) @ uses > 0).sum(axis=0)
    degrees = np.maximum(units_with - 1, 1)
    margins, is_clear = margins_and_discoveries(
        weights, errors[observed], np.minimum(degrees, WEIGHT_REPLICATES)
    )
    evidence = _means(uses, scores, units, degrees)
    evidence = evidence.assign(low=weights - margins, high=weights + margins).set_axis(observed)

    clear = np.flatnonzero(is_clear & (units_with >= MIN_VIDEOS))
    is_phrase = full.path.counts.is_phrase[observed[clear]]
    effects, effect_errors = own_effects(uses[:, clear], is_phrase, scores, units)
    _, is_borne_out = margins_and_discoveries(effects, effect_errors, degrees[clear])
    leads = (evidence["mean_with"] - evidence["mean_without"]).to_numpy()[clear]
    stable = is_borne_out & (effects * weights[clear] > 0) & (leads * weights[clear] > 0)
    table = table.join(evidence).assign(stable=table.index.isin(observed[clear[stable]]))
    return table[table["weight"].notna()].sort_values(["weight", "term"], ascending=[False, True])


def _means(uses: Sparse, scores: Floats, units: Ints, degrees: Floats) -> pd.DataFrame:
    """For each term: the mean score of its videos, that mean's 95% margin, and that of the rest."""
    with_it, totals = uses.sum(axis=0), scores @ uses
    without = np.where(with_it < len(scores), len(scores) - with_it, np.nan)
    errors = Noise(scores - scores.mean(), units).errors_of(uses) / with_it
    margins, _ = margins_and_discoveries(totals / with_it, errors, degrees)
    return pd.DataFrame(
        {
            "mean_with": totals / with_it,
            "mean_margin": margins,
            "mean_without": (scores.sum() - totals) / without,
        }
    )


def _typical_divisor(full: Tuned) -> float:
    divisors = full.path.weighting.divisors(full.path.counts.by_caption)
    return float(np.median(divisors)) / full.calibrations[0].scale
