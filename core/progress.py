"""`Progress`, the callback by which long steps report to a terminal or a job."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, message: str, fraction: float) -> None:
        """Reports that `fraction` of the step that `message` describes is done."""


def silent(message: str, fraction: float) -> None:
    """Reports to nobody."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Returns a `Progress` for one step, which takes `progress` from `start` to `end`."""
    return lambda message, fraction: progress(message, start + (end - start) * fraction)


def roughly(seconds: float) -> str:
    """Returns a duration in words, such as "about 5 minutes"."""
    minutes = round(seconds / 60)
    return {0: "under a minute", 1: "about a minute"}.get(minutes, f"about {minutes} minutes")
