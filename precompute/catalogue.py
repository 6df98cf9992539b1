"""The catalogue of runs: every pairing of inputs and estimator that memlens can build.

A new run, or a new regressor, is one more line.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.errors import UserError
from core.models.contextual.regressor import ContextualRegressor
from core.models.covariate_ridge import CovariateRidge, WordsAndCovariates
from core.models.kernel_ridge import KernelRegressor
from core.models.linear import SquaredSVR
from core.models.network import NetworkRegressor
from core.models.words.regressor import LexiconRegressor
from core.models.words.term_regressor import TermRegressor
from core.models.words.term_weighting import BAG_OF_WORDS, TF_IDF
from core.neural.encoder import ENCODERS, SEMANTIC_ENCODERS
from core.queries.loading import PICTURE_RUN
from core.store.cache import check_name
from precompute.runs.inputs import (
    Captions,
    CaptionsAndTransformer,
    Columns,
    OtherRuns,
    Pictures,
    SurpriseInputs,
    Vectors,
)
from precompute.runs.run import Run

ALPHAS = {"alpha": (1, 4, 15, 60)}
# Each is paired with every kind of vector, as in `visual-ridge`: its label, estimator and grid.
REGRESSORS: dict[str, tuple[str, Any, dict[str, Any]]] = {
    "ridge": ("ridge", Ridge(), ALPHAS),
    "svr": ("LinearSVR", SquaredSVR(), ALPHAS),
    "network": ("the paper's network", NetworkRegressor(), {}),
}
PAPER_FEATURES = ("visual", "audio")

_fusion = partial(Run, estimator=NetworkRegressor(), long_from_short=True)
_TEXT = Vectors(text=True)
_TEXT_AND_VIDEO = Vectors(("visual",), text=True)
CONTEXTUAL = Run(
    "contextual",
    "Exact contributions of words in their sentence",
    CaptionsAndTransformer(SEMANTIC_ENCODERS),
    ContextualRegressor(),
    preference=0,
    work=500,
)
DEFAULTS = [
    Run("lexicon", "One exact weight a word", Captions(), LexiconRegressor(), preference=1),
    Run(
        "explainable",
        "TF-IDF and LinearSVR",
        Captions(),
        TermRegressor(TF_IDF, SquaredSVR()),
        preference=2,
    ),
    Run("tfidf-ridge", "TF-IDF and ridge", Captions(), TermRegressor(TF_IDF)),
    Run(
        "bow-svr",
        "Bag of words and LinearSVR",
        Captions(),
        TermRegressor(BAG_OF_WORDS, SquaredSVR()),
    ),
    Run("bow-ridge", "Bag of words and ridge", Captions(), TermRegressor(BAG_OF_WORDS)),
    Run("lda-svr", "LDA topics and LinearSVR", Vectors(topics=True), SquaredSVR(), ALPHAS),
    Run("lda-ridge", "LDA topics and ridge", Vectors(topics=True), Ridge(), ALPHAS),
]
OF_COLUMNS = [
    Run("covariates", "Ridge on your columns", Columns(), CovariateRidge()),
    Run("lexicon+covariates", "Words and your columns", Columns(), WordsAndCovariates()),
]
BLEND = Run(
    "blend",
    "A weighted average of other runs",
    OtherRuns(),
    make_pipeline(StandardScaler(), LinearRegression(positive=True)),
)
OTHERS = [
    CONTEXTUAL,
    Run(
        "semantic",
        "Kernel ridge on text vectors",
        Captions(SEMANTIC_ENCODERS),
        KernelRegressor(),
        preference=3,
    ),
    _fusion("fusion-tva", "Text, video and audio", Vectors(PAPER_FEATURES, True)),
    _fusion("fusion-tv", "Text and video", _TEXT_AND_VIDEO),
    Run("perplexity", "Masked-language-model surprise", SurpriseInputs()),
    _fusion(
        "fusion-combined",
        "Text and video of two data sets",
        _TEXT_AND_VIDEO,
        needs_two_datasets=True,
    ),
    _fusion("fusion-text", "The paper's network on text alone", _TEXT),
]
VECTORS = {
    "text": ("Text vectors", _TEXT),
    **{kind: (f"{kind.capitalize()} features", Vectors((kind,))) for kind in PAPER_FEATURES},
    **{key: (known.name, Vectors(text=True, encoder=key)) for key, known in ENCODERS.items()},
}


def with_each_regressor(name: str, label: str, inputs: Vectors) -> list[Run]:
    """Returns the runs `name-ridge`, `name-svr` and so on."""
    return [
        Run(f"{name}-{key}", f"{label} and {method}", inputs, estimator, grid, long_from_short=True)
        for key, (method, estimator, grid) in REGRESSORS.items()
    ]


def runs_of_features(name: str) -> list[Run]:
    """Returns the runs on one of the user's own sets of features."""
    return with_each_regressor(name, f"The features '{name}'", Vectors((name,)))


def catalogue(feature_sets: Iterable[str] = ()) -> dict[str, Run]:
    """Returns every run by name, with those on the user's own `feature_sets`."""
    paired = [run for name, pair in VECTORS.items() for run in with_each_regressor(name, *pair)]
    runs = {run.name: run for run in [*DEFAULTS, *OTHERS, BLEND, *OF_COLUMNS, *paired]}
    runs[PICTURE_RUN] = replace(runs[PICTURE_RUN], inputs=Pictures())
    for name in set(feature_sets).difference(PAPER_FEATURES):
        own = {run.name: run for run in runs_of_features(check_name(name, "set of features"))}
        if "@" in name or not own.keys().isdisjoint(runs):
            raise UserError(f"'{name}' is taken by built-in runs. Give the features another name.")
        runs |= own
    return runs
