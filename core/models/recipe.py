"""How an additive model turns term counts into the values that its weights multiply."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    normalised: bool
    """Values are count times idf, over their Euclidean norm. Otherwise they are counts."""
    per_caption: bool = False
    """Each caption is scored alone, with counts damped to 1 + log, and the scores are averaged.
    Otherwise a video's captions count as one text."""


BAG_OF_WORDS = Recipe(normalised=False)
TF_IDF = Recipe(normalised=True)
LEXICON = Recipe(normalised=True, per_caption=True)
