"""Predict how memorable a video is from its captions, and see why."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memlens.api import Explanation, Model, UserError, leaderboard, load

__all__ = ["Explanation", "Model", "UserError", "leaderboard", "load"]


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that `memlens serve` starts without it."""
    if name not in __all__:
        raise AttributeError(f"module 'memlens' has no attribute '{name}'")
    return getattr(import_module("memlens.api"), name)


def __dir__() -> list[str]:
    return __all__
