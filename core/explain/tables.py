"""Many explanations as one table."""

from collections.abc import Iterable
from operator import attrgetter, itemgetter

import pandas as pd

from core.explain.explanation import Explanation
from core.text.wordlists import FUNCTION_WORDS

NUMBERS = ["score", "low", "high", "percentile", "baseline"]
COLUMNS = ["text", *NUMBERS, "raises", "lowers", "flags", "dataset", "target", "run"]


def word_totals(explanation: Explanation) -> list[tuple[str, float]]:
    """Each content word as first typed, with all that it contributes, highest first."""
    totals: dict[str, tuple[str, float]] = {}
    for word in explanation.words:
        if word.contribution and word.term not in FUNCTION_WORDS:
            text, total = totals.get(word.term, (word.text, 0.0))
            totals[word.term] = text, total + word.contribution
    return sorted(totals.values(), key=itemgetter(1), reverse=True)


def strongest_words(explanation: Explanation, most: int = 3) -> tuple[list[str], list[str]]:
    """The words that raise the score most, and those that lower it most."""
    totals = word_totals(explanation)
    return (
        [text for text, total in totals[:most] if total > 0],
        [text for text, total in totals[::-1][:most] if total < 0],
    )


def score_table(explanations: Iterable[Explanation]) -> pd.DataFrame:
    figures, model = attrgetter("text", *NUMBERS), attrgetter("dataset", "target", "run")
    rows = [
        (
            *figures(one),
            *map(", ".join, strongest_words(one)),
            " ".join(one.flags),
            *model(one.model),
        )
        for one in explanations
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float))


def beside_input(cells: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then the scores, row for row. A clashing name is prefixed `input_`."""
    taken = {*cells.columns, *scores.columns}
    renamed = {}
    for name in cells.columns.intersection(scores.columns):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] = f"input_{renamed[name]}"
    return pd.concat([cells.rename(columns=renamed), scores.set_axis(cells.index)], axis=1)
