"""The score of a picture, as an exact sum over the words seen in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from core.explain.attributes import attributes_in
from core.explain.explanation import Explanation, Status, Word
from core.models.text_model import NO_SKILL, TextModel
from core.storyboard.words_seen import dictionary

NOTHING_SEEN = "Nothing is seen here, so there is no score."
NONE_KNOWN = "The model knows none of the words seen here, so it gives no score."
MOSTLY_UNKNOWN = "The model does not know most of the words seen, so the score rests on little."
# Weaker words are wrong too often to give advice about.
ADVISING_WORDS = 3
SEPARATOR = ", "


@dataclass(frozen=True)
class _Scale:
    baseline: float
    effects: dict[str, float]
    """What each word would add, were it all that is seen."""
    statuses: dict[str, Status]


def explain_seen(model: TextModel, amounts: Mapping[str, float]) -> Explanation:
    """`amounts` says how much of each word is seen, strongest first."""
    text, total = SEPARATOR.join(amounts), sum(amounts.values())
    empty = replace(model.explain(""), flags=[NOTHING_SEEN])
    if not amounts:
        return empty
    scale, calibration = _scale(model), model.calibrations[0]
    shares = {word: amount / total for word, amount in amounts.items()}
    added = np.array([share * scale.effects.get(word, 0) for word, share in shares.items()])
    score = float(np.clip(scale.baseline + added.sum(), *empty.model.limits))
    if added.sum():  # Past the range, all contributions shrink by one factor.
        added *= (score - scale.baseline) / added.sum()
    words, start = [], 0
    for word, contribution in zip(shares, added.tolist(), strict=True):
        status = scale.statuses.get(word, "unknown")
        words.append(Word(word, start, start + len(word), contribution, word, status))
        start += len(word) + len(SEPARATOR)
    listed = replace(
        empty,
        captions=[text],
        baseline=scale.baseline,
        words=words,
        from_company=[0.0] * len(words),
        exact=True,
        model=replace(empty.model, baseline_is_average=False),
        from_pixels=True,
    )
    if not (known := sum(shares[word.text] for word in words if word.known)):
        return replace(listed, flags=[NONE_KNOWN])
    (low,), (high,) = calibration.intervals(np.array([score]))
    doubts = {MOSTLY_UNKNOWN: known < 0.5, NO_SKILL: not empty.model.has_skill}
    clearest = list(shares)[:ADVISING_WORDS]
    return replace(
        listed,
        score=score,
        low=float(low),
        high=float(high),
        percentile=float(np.searchsorted(model.origin.human_quantiles, score)),
        flags=[flag for flag, applies in doubts.items() if applies],
        advice=model.advise(attributes_in(". ".join(clearest))),
    )


@lru_cache(maxsize=8)
def _scale(model: TextModel) -> _Scale:
    """Gives the reference photographs the mean and the spread of typed shots' scores."""
    words, alone = dictionary().words, list(model.explain_all(dictionary().words))
    effects = np.array([0 if one.score is None else one.score - one.baseline for one in alone])
    means = dictionary().reference @ effects
    # Calibrated scores spread as far as human ones do, times their correlation with them.
    spread = max(model.facts[0].spearman or 0, 0) * np.std(model.origin.human_quantiles)
    stretch = spread / means.std() if means.std() else 0
    return _Scale(
        float(np.clip(model.average - stretch * means.mean(), *model.facts[0].limits)),
        dict(zip(words, (stretch * effects).tolist(), strict=True)),
        {word: one.words[0].status for word, one in zip(words, alone, strict=True)},
    )
