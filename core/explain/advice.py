"""Turns a shot's attributes into advice, which quotes differences between training videos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.explain.attributes import attributes
from core.explain.explanation import Advice, ModelFacts
from core.explain.wording import difference_phrase, item_noun

MAX_ADVICE = MAX_WORDS = 3
MEASURED = "measured from the pixels"


@dataclass(frozen=True)
class Effect:
    """How training videos with an attribute differ in human score, with the others held fixed."""

    attribute: str
    videos: int
    difference: float
    ci_low: float
    ci_high: float
    stable: bool


def advise(
    effects: Sequence[Effect], words: Mapping[str, Sequence[str]], model: ModelFacts
) -> list[Advice]:
    """Returns advice on the stable attributes that a shot has, the largest difference first.

    `words` has, for each of its attributes, the words that show it, or none if pixels do.
    """
    present = [one for one in effects if one.stable and one.attribute in words]
    present.sort(key=lambda one: -abs(one.difference))
    return [_advice(one, words[one.attribute], model) for one in present[:MAX_ADVICE]]


def _advice(effect: Effect, words: Sequence[str], model: ModelFacts) -> Advice:
    attribute = attributes()[effect.attribute]
    things = f"{item_noun(model)}s"
    quoted = ", ".join(f"“{word}”" for word in words[:MAX_WORDS])
    text = (
        f"{attribute.has} ({quoted or MEASURED}). {things.capitalize()} {attribute.videos} "
        f"{difference_phrase(effect.difference, model)} ({effect.videos:,} {things})."
    )
    figures = effect.difference, effect.ci_low, effect.ci_high, effect.videos
    return Advice(effect.attribute, text, *figures, words=list(words))
