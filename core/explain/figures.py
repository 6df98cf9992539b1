"""Prepares an explanation for display: rounds it so that it still adds up, and sums by word."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from operator import itemgetter

import numpy as np

from core.explain.explanation import ModelFacts, VideoExplanation
from core.text.people import is_about_people
from core.text.wordlists import MINOR_WORDS

# As a share of a large contribution.
SLIGHT = 1 / 8
# How many words a list of those that raise a score, or lower it, holds.
STRONGEST = 3


def is_slight(contribution: float, model: ModelFacts) -> bool:
    """Returns whether a word adds too little for a figure or a bar of its own."""
    return abs(contribution) < SLIGHT * model.step


def rounded(explanation: VideoExplanation, digits: int) -> VideoExplanation:
    """Rounds the explanation to `digits` decimals, so that the contributions still add up."""
    if explanation.score is None:
        return explanation
    score = round(explanation.score, digits)
    baseline = round(explanation.baseline, digits)
    exact = np.array([word.contribution for word in explanation.words]) * 10**digits
    steps = np.round(exact)
    if explanation.exact:
        short = round((score - baseline) * 10**digits - steps.sum())
        # Those that rounding moved furthest the wrong way are adjusted, but never a word that adds
        # 0.
        order = np.argsort(np.where(exact == 0, np.inf, np.sign(short) * (steps - exact)))
        np.add.at(
            steps, np.resize(order[: max(np.count_nonzero(exact), 1)], abs(short)), np.sign(short)
        )
    words = [
        word._replace(contribution=step / 10**digits + 0.0)
        for word, step in zip(explanation.words, steps.tolist(), strict=True)
    ]
    return replace(explanation, score=score, baseline=baseline, words=words)


def word_totals(
    explanation: VideoExplanation, without: Collection[str] = ()
) -> list[tuple[str, float]]:
    """Returns each content word as first typed, with all that it contributes, highest first."""
    totals: dict[str, tuple[str, float]] = {}
    for word in explanation.words:
        if word.contribution and word.term not in MINOR_WORDS and word.term not in without:
            text, total = totals.get(word.term, (word.text, 0.0))
            totals[word.term] = text, total + word.contribution
    return sorted(totals.values(), key=itemgetter(1), reverse=True)


def repeats_with_both_signs(explanation: VideoExplanation) -> bool:
    """Returns whether some word raises the score in one place, and lowers it in another."""
    notable = [
        one for one in explanation.words if not is_slight(one.contribution, explanation.model)
    ]
    totals = {text.casefold(): total for text, total in word_totals(explanation)}
    return any(one.contribution * totals.get(one.text.casefold(), 0) < 0 for one in notable)


def strongest_words(explanation: VideoExplanation) -> tuple[list[str], list[str]]:
    """Returns the words that raise the score most, and those that lower it most.

    Each list has at most three, and no word that categorises people.
    """
    totals = word_totals(explanation, without=explanation.never_named)
    return (
        [text for text, total in totals[:STRONGEST] if total > 0],
        [text for text, total in totals[::-1][:STRONGEST] if total < 0],
    )


def headline_words(explanation: VideoExplanation) -> tuple[str, str]:
    """Returns the word with the largest contribution, as `(word, "")` if it raises the score.

    If it lowers the score, the result is `("", word)`. Both are empty if that word adds little, is
    a word for people, or is not in `explanation.well_supported`. No other word takes its place.
    """
    text, total = max(word_totals(explanation), key=lambda pair: abs(pair[1]), default=("", 0))
    term = next((word.term for word in explanation.words if word.text == text), "")
    is_supported = term in explanation.well_supported - explanation.never_named
    if not is_supported or is_slight(total, explanation.model) or is_about_people(term):
        return "", ""
    return (text, "") if total > 0 else ("", text)


@dataclass(frozen=True)
class Edit:
    """Words that were replaced. Either side may be empty."""

    before: str
    after: str


def edits_between(before: VideoExplanation, after: VideoExplanation) -> list[Edit]:
    """Returns the words that changed. Empty if the second caption is a new one, and not an edit."""
    old, new = ([word.term for word in one.words] for one in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if matcher.ratio() < 0.5:
        return []
    return [
        Edit(" ".join(old[old_start:old_end]), " ".join(new[new_start:new_end]))
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]
