"""Scores a picture with a linear model of its vector, and explains it by the words seen in it.

The words seen are zero-shot tags from `words_seen`. The average score, the words' parts and "the
rest of the picture" add up to the score exactly.

The module also loads the model that ships, and fits the words' values for a new one.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.explain.advice import MAX_ADVICE
from core.explain.attributes import attributes, attributes_in
from core.explain.batches import NO_SKILL_FLAG
from core.explain.explainer import Explainer
from core.explain.explanation import ModelFacts, VideoExplanation, Word
from core.media.quality import Fault
from core.models.picture_ridge import PictureFit, PictureRidge
from core.storyboard.shot import Picture
from core.storyboard.words_seen import Dictionary, dictionary

FILE = Path(__file__).with_name("picture_ridge.npz")
STARTER_PHOTOGRAPHS = "MemCat and LNSIM"
STARTER_TERMS = (
    "The picture model was fitted on photographs and human scores of MemCat (Goetschalckx and "
    "Wagemans 2019) and LNSIM (Lu, Xu, Yang and Wang 2020). It is for non-commercial research and "
    "education."
)
REST = "the rest of the picture"
NOTHING_SEEN = "Nothing is seen here, so there is no score."
SEPARATOR = ", "
VALUE_PENALTY = 0.3


@dataclass(frozen=True)
class PictureModel:
    """Scores and explains a picture from its vector.

    Attributes:
        ridge: The linear model.
        facts: What it was fitted on, and its accuracy.
        explainer: That of captions, which lends its baseline and its advice.
        is_own: Whether it was fitted on the chosen data set.
        why_not_own: Why a data set of the user's has no model of its own.
    """

    ridge: PictureRidge
    facts: ModelFacts
    explainer: Explainer
    is_own: bool = True
    why_not_own: str = ""

    def explain(self, picture: Picture, struck: Collection[str] = ()) -> VideoExplanation:
        """Explains a picture's score by the words seen in it, and the rest.

        The part of a word that is `struck` goes to the rest, so the score stays.
        """
        baseline, seen = self.explainer.average, picture.words
        if picture.vector is None:
            return self.unscored(NOTHING_SEEN)
        raw = self.ridge.intercept + self.ridge.weights @ picture.vector
        score = float(np.clip(raw, *self.facts.limits))
        words, start = [], 0
        for text in (word for word in seen if word not in struck):
            part = seen[text] * self.ridge.word_values.get(text, 0)
            words.append(Word(text, start, start + len(text), part, text, "observed"))
            start += len(text) + len(SEPARATOR)
        shown = [word.text for word in words]
        end = len(SEPARATOR.join(shown))
        rest = score - baseline - sum(word.contribution for word in words)
        words.append(Word(REST, end, end, rest, REST, "rest"))
        scored = replace(
            self.unscored(*[NO_SKILL_FLAG] * (not self.facts.has_skill)),
            captions=[SEPARATOR.join(shown)],
            score=score,
            words=words,
        )
        return self._with_advice(scored, shown, picture.faults)

    def unscored(self, *flags: str) -> VideoExplanation:
        """Returns the explanation of a shot that has no picture score."""
        return VideoExplanation(
            captions=[""],
            score=None,
            low=None,
            high=None,
            percentile=None,
            baseline=self.explainer.average,
            words=[],
            phrases=[],
            exact=True,
            flags=list(flags),
            model=self.facts,
            never_named=frozenset([REST]),
            from_pixels=True,
        )

    def _with_advice(
        self, scored: VideoExplanation, shown: list[str], faults: Collection[Fault]
    ) -> VideoExplanation:
        """Adds advice for the words shown and the faults.

        A fault is always stated: as advice where the data set has a figure, else as a flag.
        """
        advice = self.explainer.advise(dict.fromkeys(faults, ()))
        advised = {one.attribute for one in advice}
        flags = [f"{attributes()[fault].has}." for fault in faults if fault not in advised]
        of_words = attributes_in(". ".join(shown))
        advice += self.explainer.advise(
            {name: words for name, words in of_words.items() if name not in tuple(Fault)}
        )
        return replace(scored, advice=advice[:MAX_ADVICE], flags=[*flags, *scored.flags])


def own_picture_model(explainer: Explainer, fit: PictureFit) -> PictureModel:
    """Returns the picture model of a data set that was built from pictures."""
    facts = replace(
        explainer.facts[0],
        **{name: value for name, value in vars(fit).items() if name != "ridge"},
        captions=0,
        baseline_is_average=True,
        fidelity=None,
    )
    return PictureModel(fit.ridge, facts, explainer)


def starter_picture_model(explainer: Explainer, why: str = "") -> PictureModel:
    """Returns the picture model that ships, on the scale of the explainer's data."""
    fit, deviation = starter_fit(), float(np.std(explainer.origin.human_quantiles))
    fit = replace(fit, ridge=fit.ridge.rescaled(explainer.average, deviation))
    return replace(own_picture_model(explainer, fit), is_own=False, why_not_own=why)


@cache
def starter_fit() -> PictureFit:
    """Returns the model that ships. Its scores are in standard deviations of human scores."""
    with np.load(FILE) as stored:
        spearman, low, high = stored["accuracy"].tolist()
        return PictureFit(
            ridge=PictureRidge.from_arrays(stored),
            dataset=STARTER_PHOTOGRAPHS,
            run="picture-ridge",
            n=int(stored["photographs"]),
            spearman=spearman,
            ci_low=low,
            ci_high=high,
            terms_of_use=STARTER_TERMS,
        )


def with_word_values(
    weights: Floats,
    intercept: float,
    pictures: Floats,
    average: float,
    words: Dictionary | None = None,
) -> PictureRidge:
    """Completes a linear model with word values whose parts mimic its scores of `pictures`.

    A word's value starts as the model's own value of the word's direction, times one factor. A
    ridge regression on the words' amounts then corrects the values of the words that were seen.

    Args:
        weights: The model's weights, of shape (dimensions,).
        intercept: Its intercept.
        pictures: Vectors of shape (pictures, dimensions).
        average: The baseline that the parts are added to.
        words: By default the dictionary that ships.
    """
    from sklearn.linear_model import Ridge

    words = words or dictionary()
    seen = [words.amounts(picture) for picture in pictures]
    amounts = np.array([[one.get(word, 0) for word in words.words] for one in seen])
    departures = intercept + pictures @ weights - average
    values = words.directions @ weights
    sums = amounts @ values
    values *= max(sums @ departures, 0) / (sums @ sums or 1)
    values += Ridge(VALUE_PENALTY).fit(amounts, departures - amounts @ values).coef_
    return PictureRidge(weights, intercept, dict(zip(words.words, values.tolist(), strict=True)))
