"""Turns a shot's attributes into advice, which quotes differences between training videos.

An attribute is a feature of the scene, such as a crowd. The advice reports how such videos scored.
It does not predict what a change to the shot would do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.explain.attributes import attributes
from core.explain.explanation import Advice, ModelFacts
from core.explain.wording import difference_phrase, item_noun

MAX_ADVICE = MAX_WORDS = 3
MEASURED = "measured from the pixels"
# The least difference that is worth advice: two points, or else this share of a large contribution.
MIN_POINTS, MIN_STEPS = 2, 0.8


@dataclass(frozen=True)
class Effect:
    """How training videos with an attribute differ in human score from those without it.

    Attributes:
        difference: With the other attributes held fixed. The interval is of this one.
        stable: Whether `difference` is significant, by the rule of `attribute_effects`.
        raw_difference: With nothing held fixed.
    """

    attribute: str
    videos: int
    difference: float
    ci_low: float
    ci_high: float
    stable: bool
    raw_difference: float

    def earns_advice(self, model: ModelFacts) -> bool:
        """Returns whether it is stable, large enough, and of one sign both raw and adjusted."""
        least = MIN_STEPS * model.step
        if model.format.is_percent:
            least = MIN_POINTS * 10.0**-model.format.score_digits
        agrees = self.difference * self.raw_difference > 0
        return self.stable and agrees and abs(self.difference) >= least


def advise(
    effects: Sequence[Effect], words: Mapping[str, Sequence[str]], model: ModelFacts
) -> list[Advice]:
    """Returns advice on up to three attributes that pass `earns_advice`, largest difference first.

    `words` has, for each of its attributes, the words that show it, or none if pixels do.
    """
    present = [one for one in effects if one.attribute in words and one.earns_advice(model)]
    present.sort(key=lambda one: -abs(one.difference))
    return [_advice(one, words[one.attribute], model) for one in present[:MAX_ADVICE]]


def _advice(effect: Effect, words: Sequence[str], model: ModelFacts) -> Advice:
    attribute = attributes()[effect.attribute]
    things = f"{item_noun(model)}s"
    quoted = ", ".join(f"“{word}”" for word in words[:MAX_WORDS])
    text = (
        f"{attribute.has} ({quoted or MEASURED}). With the other attributes held fixed, {things} "
        f"{attribute.videos} {difference_phrase(effect.difference, model)} "
        f"({effect.videos:,} {things})."
    )
    figures = effect.difference, effect.ci_low, effect.ci_high, effect.videos
    return Advice(effect.attribute, text, *figures, words=list(words))
