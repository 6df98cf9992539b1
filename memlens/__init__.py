"""Predict how memorable a video is from its captions, and see why."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.errors import UserError
    from memlens.api import Model, findings, leaderboard, load
    from memlens.estimator import WordRegressor
    from memlens.notebook import Check, Comparison, Contrast, Explanation, Storyboard
    from memlens.workbench import Dataset, build, dataset

__version__ = "0.6.0"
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
    _check_that_core_is_ours()
    return getattr(import_module(_MODULES.get(name, "memlens.api")), name)


def _check_that_core_is_ours() -> None:
    """Names the cause if a module of the user's hides one of the packages that memlens installs."""
    for package in ("core", "precompute"):
        found, ours = find_spec(package), Path(__file__).resolve().parents[1] / package
        if found and found.origin and Path(found.origin).resolve().parent != ours:
            raise ImportError(
                f"{found.origin} hides the package '{package}' of memlens. Rename it, or start "
                "Python in another folder."
            )


def __dir__() -> list[str]:
    return __all__
