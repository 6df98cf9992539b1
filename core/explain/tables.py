"""Many explanations as one table."""

from collections.abc import Iterable
from operator import attrgetter

import pandas as pd

from core.explain.explanation import Explanation
from core.text.wordlists import FUNCTION_WORDS

NUMBERS = ["score", "low", "high", "percentile", "baseline"]
COLUMNS = ["text", *NUMBERS, "raises", "lowers", "flags", "dataset", "target", "run"]


def strongest_words(explanation: Explanation, most: int = 3) -> tuple[list[str], list[str]]:
    """The content words that raise the score most, and those that lower it most."""
    words = sorted(
        (w for w in explanation.words if w.term not in FUNCTION_WORDS),
        key=attrgetter("contribution"),
    )
    raising = dict.fromkeys(word.text for word in reversed(words) if word.contribution > 0)
    lowering = dict.fromkeys(word.text for word in words if word.contribution < 0)
    return list(raising)[:most], list(lowering)[:most]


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
