"""Every run that memlens can build, as data. A new run is one more entry."""

from dataclasses import dataclass

from core.errors import UserError
from core.text.vectors import ENCODERS


@dataclass(frozen=True)
class Run:
    name: str
    summary: str
    features: tuple[str, ...]
    regressor: str
    encoder: str | None = None
    """A fixed text model. Otherwise `text` means the build's --text-model."""
    long_from_short: bool = False
    """As in the paper, the short-term model also ranks long-term scores."""
    needs_two_datasets: bool = False
    preference: int = 9
    """Among the runs that score text, the lowest is the default."""

    @property
    def is_neural(self) -> bool:
        return self.regressor == "network" or bool({"text", "surprise"} & set(self.features))


_LINEAR = {"svr": "LinearSVR", "ridge": "ridge"}
_REGRESSORS = _LINEAR | {"network": "the paper's network"}
_STUDY = {"tfidf": "TF-IDF", "bow": "Bag of words", "lda": "LDA topics"}
_VECTORS = {"text": "Text vectors", "visual": "Visual features", "audio": "Audio features"}


def _fusion(name: str, summary: str, *features: str, combined: bool = False) -> Run:
    return Run(
        name, summary, features, "network", long_from_short=True, needs_two_datasets=combined
    )


_RUNS = [
    Run("explainable", "TF-IDF and LinearSVR: the paper's run 1", ("tfidf",), "svr", preference=2),
    *(
        Run(f"{features}-{regressor}", f"{kind} and {label}", (features,), regressor)
        for features, kind in _STUDY.items()
        for regressor, label in _LINEAR.items()
        if (features, regressor) != ("tfidf", "svr")
    ),
    Run(
        "lexicon",
        "One exact weight a word, taught by a neural model",
        ("text",),
        "lexicon",
        preference=1,
    ),
    Run("semantic", "Kernel ridge on text vectors", ("text",), "kernel", preference=3),
    _fusion("fusion-tva", "Text, video and audio: the paper's run 2", "text", "visual", "audio"),
    _fusion("fusion-tv", "Text and video: the paper's run 3", "text", "visual"),
    Run("perplexity", "Masked-language-model surprise: the paper's run 4", ("surprise",), "none"),
    _fusion(
        "fusion-combined",
        "Text and video of two data sets: the paper's run 5",
        "text",
        "visual",
        combined=True,
    ),
    _fusion("fusion-text", "The paper's network on text alone", "text"),
    Run("blend", "A weighted average of other runs", ("runs",), "blend"),
    *(
        Run(
            f"{features}-{regressor}",
            f"{kind} and {label}",
            (features,),
            regressor,
            long_from_short=True,
        )
        for features, kind in _VECTORS.items()
        for regressor, label in _REGRESSORS.items()
    ),
    *(
        Run(
            f"{name}-{regressor}",
            f"{model} and {label}",
            ("text",),
            regressor,
            model,
            long_from_short=True,
        )
        for name, model in ENCODERS.items()
        for regressor, label in _REGRESSORS.items()
    ),
]
CATALOGUE = {run.name: run for run in _RUNS}
DEFAULT_RUNS = tuple(run.name for run in _RUNS if run.features[0] in _STUDY)


def find_run(name: str) -> Run:
    if name not in CATALOGUE:
        raise UserError(f"There is no run '{name}'. Choose from: {', '.join(CATALOGUE)}.")
    return CATALOGUE[name]
