"""Global surrogate models: word models that mimic another run.

They are fitted to its predictions, its errors, or the difference between two runs.

Each comes with its fidelity, the out-of-fold correlation with what it mimics.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.data.dataset import VideoDataset
from core.errors import UnfittableError
from core.evaluation.correlation import pearson_with_interval
from core.evaluation.fidelity import Fidelity
from core.models.calibration import FULL
from core.models.paths import penalties
from core.models.scoring import describe_scoring
from core.models.text_model import human_quantiles
from core.models.validation import CrossValidation, CrossValidationResult, cross_validate
from core.models.videos import CaptionSet, Videos
from core.models.words.lexicon import syntax_for
from core.models.words.linear_model import LinearWordModel
from core.models.words.regressor import LexiconRegressor
from core.models.words.term_regressor import TermRegressor, WordEstimator
from core.models.words.term_weighting import Form
from core.models.words.weights import describe_weights, with_evidence
from core.progress import Progress, part_of, silent

# A run is less noisy than people are, so lighter penalties are tried than for human scores.
SETTINGS = penalties(0.05, 0.4, 1.5, 7, 50)
# A run may add up its words where the lexicon averages them.
OTHER_FORMS = (Form("none", once=True), Form("none"))
# The lexicon's form also weighs words that no video uses, so another must beat it by this much.
MIN_FIDELITY_GAIN = 0.01
_VALUES = "values"


class Surrogate(NamedTuple):
    """A fitted word model, how closely it follows its values, and those values' percentiles."""

    model: LinearWordModel
    fidelity: Fidelity
    quantiles: list[float]


class _Candidate(NamedTuple):
    validated: CrossValidationResult
    fidelity: Fidelity


def fit_surrogate(
    dataset: VideoDataset, values: Floats, of: str, progress: Progress = silent
) -> Surrogate:
    """Fits the most faithful of several word models to `values`, of shape (videos,).

    Only training videos whose value is not NaN are used. `of` names the values, for the screen.

    The default word model wins unless another is clearly more faithful. If the winner's fidelity
    could be chance, no term is marked `stable`. Constant or too few values raise `UnfittableError`.
    """
    values = np.where(dataset.in_split("train"), values, np.nan)
    known = values[np.isfinite(values)]
    if len(known) and np.ptp(known) <= 1e-12 * np.abs(known).max():
        raise UnfittableError(f"There is nothing to explain: {of} do not vary.")
    limits = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    videos = dataset.videos.assign(**{_VALUES: values})
    dataset = replace(dataset, videos=videos, ranges={_VALUES: limits})
    is_own = not dataset.layout.is_published
    X = Videos.of(CaptionSet(dataset.captions, dataset.in_split("train"), is_own))
    cv = CrossValidation.of(dataset, _VALUES)

    best = _try(LexiconRegressor(), X, cv, of, part_of(progress, 0, 0.6))
    syntax = syntax_for(X.caption_set)
    for form in OTHER_FORMS:
        try:
            other = _try(TermRegressor(replace(form, syntax=syntax)), X, cv, of, silent)
        except UnfittableError:  # No word repeats.
            break
        if (
            other.fidelity.value > best.fidelity.value + MIN_FIDELITY_GAIN
            and other.fidelity.is_clear
        ):
            best = other

    progress("weighing the evidence", 0.8)
    weights, arithmetic = describe_weights(best.validated)
    terms = with_evidence(weights, best.validated)
    # Words that together mimic nothing cannot be significant individually.
    terms["stable"] &= best.fidelity.is_clear
    scoring = describe_scoring(dataset, _VALUES, best.validated)
    scoring = replace(scoring, calibrations={FULL: scoring.calibrations[FULL]})
    # The columns that end in a fold's number serve only that fold's model.
    model = LinearWordModel(terms.filter(regex=r"\D$"), arithmetic, scoring)
    return Surrogate(model, best.fidelity, human_quantiles(known))


def _try(
    estimator: WordEstimator, X: Videos, cv: CrossValidation, of: str, progress: Progress
) -> _Candidate:
    validated = cross_validate(estimator, X, cv, SETTINGS, cv.levels, progress=progress)
    held_out = validated.predictions(cv.trainable)["score"].to_numpy()
    rows = cv.trainable
    figures = pearson_with_interval(cv.scores[rows], held_out[rows], cv.units[rows], cv.folds[rows])
    return _Candidate(validated, Fidelity(of, *figures, n=int(rows.sum())))
