"""Predict how memorable a video is from its captions, and see why."""

from core.errors import UserError
from core.explain.explanation import Explanation
from memlens.api import Model, leaderboard, load

__all__ = ["Explanation", "Model", "UserError", "leaderboard", "load"]
