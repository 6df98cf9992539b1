"""Every run that memlens can build. A new run is one more entry."""

from collections.abc import Iterable
from typing import Literal

from core.errors import UserError
from core.models.linear import Regressor
from core.models.weighing import BAG_OF_WORDS, TF_IDF
from core.neural.encoder import ENCODERS
from core.store.cache import check_name
from precompute.covariate_runs import CovariateRun
from precompute.prediction_runs import BlendRun, PerplexityRun, VectorRun
from precompute.recipe import Run
from precompute.text_runs import LexiconRun, SemanticRun, TermRun

_REGRESSORS: dict[Regressor | Literal["network"], str] = {
    "svr": "LinearSVR",
    "ridge": "ridge",
    "network": "the paper's network",
}


def _fusion(name: str, summary: str, *features: str, combined: bool = False) -> Run:
    return VectorRun(
        name=name,
        summary=summary,
        regressor="network",
        text=True,
        features=features,
        long_from_short=True,
        needs_two_datasets=combined,
    )


def _with_each_regressor(
    name: str, label: str, encoder: str | None = None, features: tuple[str, ...] = ()
) -> list[Run]:
    return [
        VectorRun(
            name=f"{name}-{regressor}",
            summary=f"{label} and {regressor_label}",
            regressor=regressor,
            text=not features,
            encoder=encoder,
            features=features,
            long_from_short=True,
        )
        for regressor, regressor_label in _REGRESSORS.items()
    ]


_DEFAULTS = [
    LexiconRun(name="lexicon", summary="One exact weight a word", preference=1),
    TermRun(
        name="explainable",
        summary="TF-IDF and LinearSVR: the paper's run 1",
        form=TF_IDF,
        regressor="svr",
        preference=2,
    ),
    TermRun(name="tfidf-ridge", summary="TF-IDF and ridge", form=TF_IDF, regressor="ridge"),
    TermRun(
        name="bow-svr", summary="Bag of words and LinearSVR", form=BAG_OF_WORDS, regressor="svr"
    ),
    TermRun(
        name="bow-ridge", summary="Bag of words and ridge", form=BAG_OF_WORDS, regressor="ridge"
    ),
    VectorRun(name="lda-svr", summary="LDA topics and LinearSVR", topics=True, regressor="svr"),
    VectorRun(name="lda-ridge", summary="LDA topics and ridge", topics=True, regressor="ridge"),
]
_OTHERS = [
    SemanticRun(name="semantic", summary="Kernel ridge on text vectors", preference=3),
    _fusion("fusion-tva", "Text, video and audio: the paper's run 2", "visual", "audio"),
    _fusion("fusion-tv", "Text and video: the paper's run 3", "visual"),
    PerplexityRun(name="perplexity", summary="Masked-language-model surprise: the paper's run 4"),
    _fusion(
        "fusion-combined",
        "Text and video of two data sets: the paper's run 5",
        "visual",
        combined=True,
    ),
    _fusion("fusion-text", "The paper's network on text alone"),
    BlendRun(name="blend", summary="A weighted average of other runs"),
    CovariateRun(name="covariates", summary="Ridge on your columns", with_words=False),
    CovariateRun(name="lexicon+covariates", summary="Words and your columns", with_words=True),
    *_with_each_regressor("text", "Text vectors"),
    *_with_each_regressor("visual", "Visual features", features=("visual",)),
    *_with_each_regressor("audio", "Audio features", features=("audio",)),
    *(run for key, known in ENCODERS.items() for run in _with_each_regressor(key, known.name, key)),
]
CATALOGUE = {run.name: run for run in [*_DEFAULTS, *_OTHERS]}
DEFAULT_RUNS = tuple(run.name for run in _DEFAULTS)
COVARIATE_RUNS = ("covariates", "lexicon+covariates")
PAPER_FEATURES = ("visual", "audio")


def catalogue_with(feature_sets: Iterable[str]) -> dict[str, Run]:
    """The catalogue, and three runs for each of the user's own sets of features."""
    runs = dict(CATALOGUE)
    for name in set(feature_sets).difference(PAPER_FEATURES):
        if "@" in check_name(name, "set of features") or f"{name}-ridge" in CATALOGUE:
            raise UserError(f"'{name}' is taken by built-in runs. Give the features another name.")
        of_features = _with_each_regressor(name, f"The features '{name}'", features=(name,))
        runs |= {run.name: run for run in of_features}
    return runs
