"""What a run stores so that it can score new text: weights, their intervals and calibration."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import Dataset
from core.evaluation.correlation import draws
from core.evaluation.discoveries import judge
from core.evaluation.metrics import evaluate
from core.explain.vocabulary import Vocabulary
from core.limits import MIN_VIDEOS
from core.models.kernel import FittedKernel
from core.models.lexicon import lexicon_terms
from core.models.predictions import predict_all
from core.models.terms import FittedTerms
from core.models.validation import Problem, Tuned, Validated
from core.progress import Progress
from core.store.entries import Content
from core.text.vectors import english_words
from precompute.corpus import Corpus

WEIGHT_REPLICATES = 50
LEVEL_REPLICATES = 300
SAMPLE_VIDEOS = 1000


def describe_calibration(
    dataset: Dataset,
    target: str,
    validated: Validated[Any],
    problem: Problem,
    metrics: dict[str, Any],
) -> Content:
    """Calibrations, and the accuracy from each video's first one, two or more captions."""
    scored = np.isfinite(dataset.scores(target))
    by_captions = [
        evaluate(
            dataset, target, predict_all(validated, problem, scored, level), True, LEVEL_REPLICATES
        ).facts["metrics"]
        for level in problem.levels[:-1]
    ]
    parts = {str(fold): tuned for fold, tuned in validated.by_fold.items()} | {
        "full": validated.full
    }
    return Content(
        {
            "calibrations": {
                part: list(map(asdict, tuned.calibrations)) for part, tuned in parts.items()
            },
            "by_captions": [*by_captions, metrics],
            "step": float(np.nanstd(problem.scores)) / 4,
        }
    )


def describe_terms(
    learner: Any,
    parts: dict[str, Tuned[FittedTerms]],
    problem: Problem,
    corpus: Corpus,
    progress: Progress,
) -> Content:
    final = parts["full"]
    counts, videos = final.fitted.counts, problem.videos_outside([])
    reference_norm = _reference_norm(final) if final.fitted.recipe.per_caption else None

    def units(fitted: FittedTerms) -> Floats:
        """Puts a lexicon weight in the form of its effect on one caption of typical length."""
        return np.where(
            fitted.idf > 0, fitted.idf / reference_norm if reference_norm else 1, np.nan
        )

    table = pd.DataFrame({"term": counts.terms})
    for part, tuned in parts.items():
        suffix = "" if part == "full" else f"_{part}"
        table[f"weight{suffix}"] = tuned.fitted.weights[:, tuned.column] * units(tuned.fitted)
        table[f"idf{suffix}"] = tuned.fitted.idf
        table[f"videos{suffix}"] = pd.array(tuned.fitted.videos_with, "Int32")

    replicates = []
    for weights in learner.refit(
        videos, problem.scores[videos], final.setting, draws(len(videos), WEIGHT_REPLICATES)
    ):
        replicates.append(weights)
        progress("resampling videos", len(replicates) / WEIGHT_REPLICATES)
    table["error"] = np.std(replicates, axis=0, ddof=1) * units(final.fitted)
    support = final.fitted.videos_with
    observed = support >= MIN_VIDEOS
    weights, errors = (table[name].to_numpy()[observed] for name in ("weight", "error"))
    margins, stable = judge(weights, errors, np.minimum(support[observed], WEIGHT_REPLICATES) - 1)
    table["stable"] = False
    table.loc[observed, "stable"] = stable
    table.loc[observed, "low"], table.loc[observed, "high"] = weights - margins, weights + margins
    totals = problem.scores[videos] @ (counts.by_video[videos] > 0)
    table.loc[observed, "mean_with"] = totals[observed] / support[observed]
    rest = np.where(support < len(videos), len(videos) - support, np.nan)
    table.loc[observed, "mean_without"] = ((problem.scores[videos].sum() - totals) / rest)[observed]

    table = table[table["weight"].notna()].sort_values(["weight", "term"], ascending=[False, True])
    facts = {
        "recipe": asdict(final.fitted.recipe),
        "reference_norm": reference_norm,
        "intercepts": {part: float(t.fitted.intercepts[t.column]) for part, t in parts.items()},
        "bounds": _bounds(table, problem, corpus),
    }
    return Content(facts, {"terms": table})


def describe_kernel(
    fitted: FittedKernel, problem: Problem, corpus: Corpus, encoders: dict[str, float]
) -> Content:
    counts, is_english = lexicon_terms(corpus.counts, english_words())
    support = counts.videos_with(problem.trainable)
    known = ~counts.is_phrase & (is_english | (support >= MIN_VIDEOS))
    vocabulary = pd.DataFrame({"term": counts.terms, "videos": support})[known]
    model = fitted.model
    arrays = {name: getattr(model, name) for name in ("support", "coefficients", "means")}
    return Content(
        {"encoders": list(encoders), "bounds": _bounds(vocabulary, problem, corpus)},
        {"vocabulary": vocabulary},
        {"kernel": arrays | asdict(model.scaler)},
    )


def _reference_norm(final: Tuned[FittedTerms]) -> float:
    squares = (final.fitted.counts.by_caption > 0) @ final.fitted.idf**2
    typical = np.sqrt(np.median(squares[squares > 0])) if squares.any() else 1.0
    return float(typical) / final.calibrations[0].scale


def _bounds(terms: pd.DataFrame, problem: Problem, corpus: Corpus) -> dict[str, float]:
    sample = np.random.default_rng(0).permutation(problem.videos_outside([]))[:SAMPLE_VIDEOS]
    vocabulary = Vocabulary(
        dict(zip(terms["term"].tolist(), terms["videos"].tolist(), strict=True))
    )
    return vocabulary.bounds(caption for video in sample for caption in corpus.captions[video])
