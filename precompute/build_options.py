"""What a build is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path

from core.data.sources import Source
from core.storyboard.keyframe_cache import PICTURE_MODEL
from core.text.perplexity import PAPER_MODEL


@dataclass(frozen=True)
class BuildOptions:
    runs: tuple[str, ...] = ()
    """Empty means the default runs."""
    run_name: str | None = None
    """The user's name for the one run that is built."""
    target: str | None = None
    replace: bool = False
    """Whether a stored data set of this name may go, if it holds other items."""
    media: Path | None = None
    splits: dict[str, Source] = field(default_factory=dict)
    """Further tables, as `dev` and `test`."""
    features: dict[str, list[Path]] = field(default_factory=dict)
    covariates: tuple[str, ...] = ()
    train_on: tuple[str, ...] = ()
    blend: tuple[str, ...] = ()
    fit_on_dev: bool = False
    text_models: tuple[str, ...] = ()
    caption_model: str | None = None
    picture_model: str = PICTURE_MODEL
    perplexity_model: str = PAPER_MODEL
    time_budget: float | None = None
    max_videos: int | None = None
    scheduler: str | None = None
