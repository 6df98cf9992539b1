"""Predict how memorable a video is from its captions, and see why."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.errors import UserError
    from memlens.api import Model, findings, leaderboard, load
    from memlens.estimator import WordRegressor
    from memlens.notebook import Check, Comparison, Contrast, Explanation, Storyboard
    from memlens.workbench import Dataset, build, dataset

__all__ = [
    "Check",
    "Comparison",
    "Contrast",
    "Dataset",
    "Explanation",
    "Model",
    "Storyboard",
    "UserError",
    "WordRegressor",
    "build",
    "dataset",
    "findings",
    "leaderboard",
    "load",
]
_MODULES = {
    "WordRegressor": "memlens.estimator",
    **dict.fromkeys(("Dataset", "build", "dataset"), "memlens.workbench"),
    **dict.fromkeys(
        ("Check", "Comparison", "Contrast", "Explanation", "Storyboard"), "memlens.notebook"
    ),
}


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that `memlens serve` starts without it."""
    if name not in __all__:
        raise AttributeError(f"module 'memlens' has no attribute '{name}'")
    return getattr(import_module(_MODULES.get(name, "memlens.api")), name)


def __dir__() -> list[str]:
    return __all__
