"""From cross-validated fits to what a model needs to score new text, and to show its evidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Sparse
from core.data.dataset import Dataset
from core.evaluation.discoveries import margins_and_discoveries
from core.evaluation.metrics import Metrics, evaluate
from core.evaluation.own_videos import own_effects
from core.evaluation.resampling import Noise, unit_members
from core.explain.text_model import Scoring
from core.explain.vocabulary import Vocabulary
from core.explain.word_model import WordArithmetic
from core.limits import MIN_VIDEOS
from core.models.held_out import predict_all
from core.models.term_learner import FittedTerms, WordLearner
from core.models.threads import side_by_side
from core.models.validation import FULL, Problem, Tuned, Validated

WEIGHT_REPLICATES = 50
LEVEL_REPLICATES = 300
SAMPLE_VIDEOS = 1000


def describe_scoring(
    dataset: Dataset,
    target: str,
    validated: Validated[Any],
    problem: Problem,
    metrics: dict[str, Metrics],
    terms: pd.DataFrame,
) -> Scoring:
    """`metrics` are those from all captions. `terms` has each known `term` and its `videos`."""
    scored = np.isfinite(dataset.scores(target))
    from_fewer = [
        evaluate(
            dataset,
            target,
            predict_all(validated, problem, scored, level),
            on_scale=True,
            cross_validated=True,
            draws=LEVEL_REPLICATES,
        ).metrics
        for level in problem.levels[:-1]
    ]
    sample = np.random.default_rng(0).permutation(problem.videos_outside([]))[:SAMPLE_VIDEOS]
    vocabulary = Vocabulary(
        dict(zip(terms["term"].tolist(), terms["videos"].tolist(), strict=True))
    )
    return Scoring(
        calibrations={part: tuned.calibrations for part, tuned in validated.parts.items()},
        by_captions=[*from_fewer, metrics],
        step=float(np.nanstd(problem.scores)) / 4,
        bounds=vocabulary.measure_bounds([c for video in sample for c in dataset.captions[video]]),
        baseline_is_average=validated.from_average,
    )


def describe_weights(validated: Validated[FittedTerms]) -> tuple[pd.DataFrame, WordArithmetic]:
    """The table of a `WordModel`, in the learner's order of terms and with no evidence yet."""
    parts, full = validated.parts, validated.full
    arithmetic = WordArithmetic(
        form=full.fitted.weighing.form,
        intercepts={part: float(one.fitted.intercepts[one.column]) for part, one in parts.items()},
        dampings={part: one.fitted.weighing.damping for part, one in parts.items()},
        typical_divisor=_typical_divisor(full) if full.fitted.weighing.form.per_caption else None,
    )
    table = pd.DataFrame({"term": full.fitted.counts.terms})
    for part, tuned in parts.items():
        suffix, salience = "" if part == FULL else f"_{part}", tuned.fitted.weighing.salience
        listed = tuned.fitted.weights[:, tuned.column] * arithmetic.listing_factors(salience)
        table[f"weight{suffix}"] = np.where(salience > 0, listed, np.nan)
        table[f"idf{suffix}"] = salience
        table[f"videos{suffix}"] = pd.array(tuned.fitted.videos_with, "Int32")
    return table, arithmetic


def with_evidence(
    table: pd.DataFrame,
    arithmetic: WordArithmetic,
    learner: WordLearner,
    full: Tuned[FittedTerms],
    problem: Problem,
    held_out: Floats,
) -> pd.DataFrame:
    """Adds each weight's interval and verdict. `held_out` are the videos' predictions.

    A term is stable if its weight is clear of noise, and its own videos bear that out.
    """
    videos = problem.videos_outside([])
    scores, units = problem.scores[videos], problem.units[videos]
    residuals = scores - held_out[videos]
    noises = Noise(residuals - residuals.mean(), units).simulate(WEIGHT_REPLICATES)
    # Weights are linear in the scores, so those fitted to noise alone are their errors.
    fits = side_by_side(
        lambda noise: learner.refit(videos, noise, full.setting, full.fitted.weighing), noises
    )
    squares = np.array([np.mean(weights**2, axis=1) for weights in fits])
    errors = np.sqrt(squares.max(axis=0)) * arithmetic.listing_factors(table["idf"].to_numpy())

    observed = np.flatnonzero(full.fitted.videos_with >= MIN_VIDEOS)
    uses = (full.fitted.counts.by_video[videos][:, observed] > 0).astype(float)
    weights = table["weight"].to_numpy()[observed]
    units_with = (unit_members(units) @ uses > 0).sum(axis=0)
    degrees = np.maximum(units_with - 1, 1)
    margins, is_clear = margins_and_discoveries(
        weights, errors[observed], np.minimum(degrees, WEIGHT_REPLICATES)
    )
    evidence = _means(uses, scores, units, degrees)
    evidence = evidence.assign(low=weights - margins, high=weights + margins).set_axis(observed)

    clear = np.flatnonzero(is_clear & (units_with >= MIN_VIDEOS))
    is_phrase = full.fitted.counts.is_phrase[observed[clear]]
    effects, effect_errors = own_effects(uses[:, clear], is_phrase, scores, units)
    _, is_borne_out = margins_and_discoveries(effects, effect_errors, degrees[clear])
    leads = (evidence["mean_with"] - evidence["mean_without"]).to_numpy()[clear]
    stable = is_borne_out & (effects * weights[clear] > 0) & (leads * weights[clear] > 0)
    table = table.join(evidence).assign(stable=table.index.isin(observed[clear[stable]]))
    return table[table["weight"].notna()].sort_values(["weight", "term"], ascending=[False, True])


def human_quantiles(scores: Sequence[float] | Floats) -> list[float]:
    """One for each percent, so that the number below a score is the share that it beats."""
    return list(np.nanquantile(scores, np.linspace(0.005, 0.995, 100), method="nearest").tolist())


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


def _typical_divisor(full: Tuned[FittedTerms]) -> float:
    divisors = full.fitted.weighing.divisors(full.fitted.counts.by_caption)
    return float(np.median(divisors)) / full.calibrations[0].scale
