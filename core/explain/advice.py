"""Advice on how a shot is made. It gives differences between real videos, and promises nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.data.dataset import TARGET_LABELS
from core.explain.attributes import attributes
from core.explain.explanation import Advice, ModelFacts
from core.explain.wording import decimals

MOST_ADVICE = 3


@dataclass(frozen=True)
class Effect:
    """How training videos with an attribute differ in human score, with the others held fixed."""

    attribute: str
    videos: int
    difference: float
    ci_low: float
    ci_high: float
    stable: bool


def advise(effects: Sequence[Effect], present: Collection[str], model: ModelFacts) -> list[Advice]:
    """First what the shot has that goes with forgetting, then what it could add."""
    stable = [one for one in effects if one.stable and one.attribute in attributes()]
    has = [one for one in stable if one.difference < 0 and one.attribute in present]
    lacks = [one for one in stable if one.difference > 0 and one.attribute not in present]
    # What could be added is ranked by how many videos bear it out, so that no oddity leads.
    chosen = sorted(has, key=lambda one: one.difference) + sorted(
        lacks, key=lambda one: -one.videos
    )
    return [
        Advice(
            one.attribute, _text(one, model), one.difference, one.ci_low, one.ci_high, one.videos
        )
        for one in chosen[:MOST_ADVICE]
    ]


def _text(effect: Effect, model: ModelFacts) -> str:
    attribute, size = attributes()[effect.attribute], abs(effect.difference)
    if model.target in TARGET_LABELS:
        points = max(round(100 * size), 1)
        how = "more" if effect.difference > 0 else "less"
        noun, gap = "videos", f"were recognised {points} point{'s' * (points > 1)} {how} often"
    else:
        how = "higher" if effect.difference > 0 else "lower"
        noun, gap = "items", f"scored {size:.{max(decimals(model.limits) - 1, 0)}f} {how}"
    opening = attribute.lacks if effect.difference > 0 else attribute.has
    return f"{opening} {noun.capitalize()} {attribute.videos} {gap} ({effect.videos:,} {noun})."
