"""Other things that a video could show, and exactly what each would do to its score."""

from dataclasses import dataclass
from functools import cache
from heapq import nlargest

import numpy as np
import pandas as pd
import regex

from core.explain.explanation import Explanation, Word
from core.explain.word_model import WordModel
from core.text.english import FOLDER, english_kinds
from core.text.people import APPEARANCE_WORDS, PEOPLE_WORDS
from core.text.wordlists import FUNCTION_WORDS, GRAMMAR_WORDS

MOST = 5
MOST_BEST, MOST_BEST_A_WORD = 4, 2
# As a share of a large contribution.
LEAST_GAIN = 0.2
# Each word costs several scorings of the whole text.
MOST_WORDS = 100
_BEFORE_NOUNS = frozenset("a an the his her its their my our your some this these those".split())
_BEFORE_VERBS = frozenset("is are was were be been being he she it they we who while".split())
# In "a photograph shows a stream", the photograph is not something that is shown.
_MEDIUM = frozenset("photograph photo picture image video clip footage shot scene view".split())
PERSON = "memlens does not suggest changing a person's sex, race, age or body."
_ARTICLE = regex.compile(r"\b(a)n?(\s+)$", regex.IGNORECASE)


@dataclass(frozen=True)
class WhatIf:
    replaced: str
    word: str
    captions: list[str]
    score: float
    change: float
    within_noise: bool


@cache
def _alternatives() -> dict[tuple[str, str], str]:
    """For each English word and part of speech, other things of its kind. No score shaped it."""
    table = pd.read_parquet(FOLDER / "alternatives.parquet")
    return {(word, kind): others for word, kind, others in table.itertuples(index=False, name=None)}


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


def what_ifs(model: WordModel, explanation: Explanation, position: int) -> list[WhatIf]:
    """Swaps for the word at `position`, the largest gain first."""
    word, terms = explanation.words[position], [one.term for one in explanation.words]
    if explanation.score is None or not word.known or describes_a_person(explanation, position):
        return []
    if word.term in _MEDIUM:
        return []
    listed = _alternatives().get((word.term, _part_of_speech(terms, position)), "").split()
    # A word that training videos use is something that such videos can show.
    others = [o for o in listed if o not in terms and model.vocabulary.status(o) == "observed"]
    if not others:
        return []
    videos = [_swap(explanation.captions, word, other) for other in others[:MOST]]
    before = model.values(explanation.captions)
    scale = model.calibrations[explanation.model.captions - 1].scale
    results = []
    for other, captions, score in zip(others, videos, model.predict(videos).tolist(), strict=False):
        # A 95% margin, from the error of each weight whose part in the score changes.
        noise = 1.96 * scale * np.linalg.norm((model.values(captions) - before) * model.errors)
        change = score - explanation.score
        within_noise = word.status != "observed" or not abs(change) > noise
        results.append(WhatIf(word.term, other, captions, score, change, within_noise))
    return sorted(results, key=lambda result: -result.change)


def best_what_ifs(model: WordModel, explanation: Explanation) -> list[WhatIf]:
    """The swaps of any word that raise the score most."""
    options = [
        option
        for position in range(min(len(explanation.words), MOST_WORDS))
        for option in what_ifs(model, explanation, position)[:MOST_BEST_A_WORD]
        if option.change > LEAST_GAIN * explanation.model.step
    ]
    return nlargest(MOST_BEST, options, key=lambda option: option.change)


def _part_of_speech(terms: list[str], position: int) -> str:
    """The word's usual one, unless its neighbours decide: "a wave", but "a man waves"."""
    kinds = english_kinds()
    word = terms[position]
    before = terms[position - 1] if position else ""
    after = terms[position + 1] if position + 1 < len(terms) else ""
    usual = kinds.get(word, "")
    has_more = bool(after) and after not in GRAMMAR_WORDS
    if (word, "adjective") in _alternatives() and (has_more or usual == "adjective"):
        return "adjective"
    follows_subject = before in _BEFORE_VERBS or before in PEOPLE_WORDS
    follows_article = before in _BEFORE_NOUNS or kinds.get(before) == "adjective"
    if follows_subject or (usual == "verb" and not follows_article):
        # The verbs on offer are ways to move, which take no object.
        return "" if after in _BEFORE_NOUNS or kinds.get(after) in ("noun", "adjective") else "verb"
    # In "a soccer ball" or "a garbage truck", neither word names a thing by itself.
    leads_name = (
        has_more and not word.endswith("s") and not after.endswith(("s", "ing", "ed", "ly"))
    )
    ends_name = kinds.get(before) == "noun" and before not in GRAMMAR_WORDS
    return "" if leads_name or ends_name or (has_more and kinds.get(after) == "noun") else "noun"


def _swap(captions: list[str], word: Word, other: str) -> list[str]:
    typed = other.capitalize() if word.text[0].isupper() else other
    swapped, offset = list(captions), 0
    for index, caption in enumerate(captions):
        start, end = word.start - offset, word.end - offset
        if 0 <= start < len(caption):
            before = _ARTICLE.sub(r"\1n\2" if other[0] in "aeiou" else r"\1\2", caption[:start])
            swapped[index] = before + typed + caption[end:]
        offset += len(caption) + 1
    return swapped
