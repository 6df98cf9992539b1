"""Figures in plain words, the same on every page, in reports and on the command line."""

import math

from core.data.dataset import TARGET_LABELS
from core.explain.explanation import ModelFacts

PEOPLE_CAVEAT = (
    "These weights describe videos in one data set, as its caption writers saw them. They do not "
    "show that casting changes recall: such videos also differ in framing, setting and action."
)


def meaning_sentence(target: str) -> str:
    if target == "score":
        return "The score predicts the value in this data set's score column from an item's text."
    delay = "days" if target == "long" else "minutes"
    return (
        "A memorability score is the share of people who recognise a video when they see it "
        f"again {delay} later."
    )


def accuracy_sentence(model: ModelFacts) -> str:
    given = "one caption" if model.captions == 1 else f"{model.captions} captions"
    source = (
        f"The model '{model.run}' was fitted on {model.dataset} ({TARGET_LABELS[model.target]})."
    )
    if model.spearman is None:
        return f"{source} Its accuracy is undefined, because its predictions do not vary."
    return (
        f"{source} From {given}, its rank correlation with human scores is {model.spearman:.2f} "
        f"(95% interval {model.ci_low:.2f} to {model.ci_high:.2f}, {model.n:,} held-out videos)."
    )


def ordinal(value: float) -> str:
    number = min(max(round(value), 1), 99)
    suffix = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def decimals(limits: tuple[float, float]) -> int:
    """Enough to tell a thousandth of the scale: 3 for proportions, 1 for percentages."""
    return max(3 - round(math.log10(limits[1] - limits[0])), 0)
