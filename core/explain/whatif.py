"""Other things that a video could show, and exactly what each would do to its score."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache

import regex

from core.explain.additive import AdditiveScorer
from core.explain.explanation import Explanation, Word
from core.store.cache import STARTER, Cache
from core.text.people import APPEARANCE_WORDS, PEOPLE_WORDS
from core.text.tokens import caption_terms
from core.text.wordlists import FUNCTION_WORDS

PERSON = "memlens does not suggest changing a person's sex, race, age or body."
_ARTICLE = regex.compile(r"\b(a)n?(\s+)$", regex.IGNORECASE)


@dataclass(frozen=True)
class WhatIf:
    word: str
    text: str
    score: float
    change: float
    within_noise: bool


@cache
def _alternatives() -> dict[str, str]:
    """For each English word, the things that captions put in its place. No score shaped it."""
    table = Cache.locate().open(STARTER).entry("alternatives").table("alternatives")
    return dict(zip(table["word"].tolist(), table["alternatives"].tolist(), strict=True))


def describes_a_person(explanation: Explanation, position: int) -> bool:
    """A word for people, or a word that qualifies one, as in "red hair" or "hair is red"."""
    terms = [word.term for word in explanation.words]
    if terms[position] in PEOPLE_WORDS | APPEARANCE_WORDS:
        return True
    after, before = terms[position + 1 : position + 3], terms[max(position - 2, 0) : position]
    if (
        after
        and after[0] not in FUNCTION_WORDS
        and not PEOPLE_WORDS.isdisjoint(after[:1] if after[-1] in FUNCTION_WORDS else after)
    ):
        return not terms[position].endswith(("ing", "s"))
    copula = (
        len(before) == 2
        and before[0] in PEOPLE_WORDS
        and before[1] in ("is", "are", "was", "looks")
    )
    return copula and not terms[position].endswith("ing")


def what_ifs(scorer: AdditiveScorer, explanation: Explanation, position: int) -> list[WhatIf]:
    """Swaps for the word at `position`, the largest gain first."""
    word = explanation.words[position]
    if explanation.score is None or describes_a_person(explanation, position):
        return []
    captions = explanation.model.captions
    present = {own.term for own in explanation.words}
    results = []
    for other in _alternatives().get(word.term, "").split():
        if other in present or scorer.vocabulary.status(other) != "observed":
            continue
        text = _swap(explanation.text, word, other)
        score = scorer.explain(text.split("\n") if captions > 1 else text).score
        assert score is not None
        change = score - explanation.score
        noise = _noise(scorer, explanation.text, text, captions)
        results.append(
            WhatIf(other, text, score, change, word.status != "observed" or abs(change) <= noise)
        )
    return sorted(results, key=lambda result: -result.change)


def _swap(text: str, word: Word, other: str) -> str:
    before: str = _ARTICLE.sub(r"\1n\2" if other[0] in "aeiou" else r"\1\2", text[: word.start])
    return before + (other.capitalize() if word.text[0].isupper() else other) + text[word.end :]


def _noise(scorer: AdditiveScorer, before: str, after: str, captions: int) -> float:
    """A 95% margin for the change, from the resampling error of each weight that it involves."""
    moved: dict[str, float] = {}
    for sign, text in ((-1, before), (1, after)):
        lines = [caption_terms(line) for line in (text.split("\n") if captions > 1 else [text])]
        groups = lines if scorer.recipe.per_caption else [[term for line in lines for term in line]]
        for terms in groups:
            uses = Counter(terms)
            for term, factor in scorer.factors(terms).items():
                moved[term] = moved.get(term, 0) + sign * factor * uses[term] / len(groups)
    scale = scorer.calibrations[captions - 1].scale
    return (
        1.96 * scale * math.hypot(*[amount * scorer.errors[term] for term, amount in moved.items()])
    )
