"""Predict how memorable a video is from its captions, and see why."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memlens.api import Explanation, Model, Storyboard, UserError, leaderboard, load
    from memlens.estimator import WordRegressor

__all__ = [
    "Explanation",
    "Model",
    "Storyboard",
    "UserError",
    "WordRegressor",
    "leaderboard",
    "load",
]


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that `memlens serve` starts without it."""
    if name not in __all__:
        raise AttributeError(f"module 'memlens' has no attribute '{name}'")
    module = "memlens.estimator" if name == "WordRegressor" else "memlens.api"
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return __all__
