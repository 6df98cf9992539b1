"""What a build is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path

from core.text.surprise import PAPER_MODEL
from core.text.vectors import DEFAULT_SHARES, resolve_encoder
from precompute.catalogue import DEFAULT_RUNS, Run


@dataclass(frozen=True)
class BuildOptions:
    runs: tuple[str, ...] = DEFAULT_RUNS
    target: str | None = None
    features: dict[str, Path] = field(default_factory=dict)
    train_on: tuple[str, ...] = ()
    blend: tuple[str, ...] = ()
    fit_on_dev: bool = False
    text_models: tuple[str, ...] = ()
    perplexity_model: str = PAPER_MODEL
    time_budget: float | None = None
    max_videos: int | None = None
    scheduler: str | None = None

    def encoders(self, run: Run) -> dict[str, float]:
        """The text models that `run` uses, each with its share of the variance."""
        if "text" not in run.features:
            return {}
        names = [run.encoder] if run.encoder else list(map(resolve_encoder, self.text_models))
        return dict.fromkeys(names, 1 / len(names)) if names else DEFAULT_SHARES
