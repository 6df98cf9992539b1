"""Measures how well the starter's two word models tell word senses apart, for docs/results.md."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from core.explain.explanation import VideoExplanation
from core.explain.word_explainer import WordExplainer
from core.queries.loading import load_word_explainer
from core.store.built import BuiltDataset
from core.text.wordlists import MINOR_WORDS

RUNS = ("contextual", "lexicon")
HEADER = ["", *(f"`{run}`" for run in RUNS)]
PAIRS = Path(__file__).parent / "captions" / "senses.tsv"
POINT = 0.01


def rows(starter: BuiltDataset, dev_captions: list[str]) -> Iterator[list[str]]:
    """Yields one row for each measure, with a cell for each run."""
    columns = []
    for run in RUNS:
        model = load_word_explainer(starter, starter.run(run))
        columns.append(senses(model) | on_dev(model, dev_captions))
    for name in columns[0]:
        yield [name, *(column[name] for column in columns)]


def senses(model: WordExplainer) -> dict[str, str]:
    """Counts the pairs of captions in which a word's two senses are told apart."""
    pairs = pd.read_csv(PAIRS, sep="\t")
    found = []
    for term, *captions in pairs.to_numpy():
        for one in map(model.explain, captions):
            position = next(at for at, word in enumerate(one.words) if word.term == term)
            found.append((one.words[position].contribution, term in one.used_differently))
    (harmless, costly), (noted, noted_wrongly) = np.array(found).reshape(-1, 2, 2).T
    counts = {
        "The harmless sense costs under a point": harmless > -POINT,
        "The costly sense costs a point or more": costly <= -POINT,
        "The harmless sense contributes more than the costly one": harmless > costly,
        "The card says “used differently”: of the harmless sense": noted,
        "of the costly sense": noted_wrongly,
    }
    return {name: f"{passed.sum():.0f} of {len(pairs)}" for name, passed in counts.items()}


def on_dev(model: WordExplainer, captions: list[str]) -> dict[str, str]:
    """Compares each word's contribution with what the score loses when the word is deleted."""
    explained = [one for one in model.explain_all(captions) if one.score is not None]
    uses = [
        (one, at)
        for one in explained
        for at, word in enumerate(one.words)
        if word.contribution and word.term not in MINOR_WORDS
    ]
    without = model.model.predict([_without_word(one, at) for one, at in uses])
    losses = np.array([one.score for one, _ in uses], float) - without
    contributions = [one.words[at].contribution for one, at in uses]
    noted = np.mean([one.words[at].term in one.used_differently for one, at in uses])
    return {
        "of the words in dev captions": f"{noted:.1%}",
        "Correlation of a contribution with the effect of deleting its word, on dev": (
            f"{np.corrcoef(contributions, losses)[0, 1]:.2f}"
        ),
    }


def _without_word(explanation: VideoExplanation, position: int) -> str:
    word = explanation.words[position]
    return explanation.text[: word.start] + explanation.text[word.end :]
