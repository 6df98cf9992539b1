"""Lists of a word model's terms."""

import pandas as pd

from core.limits import MIN_VIDEOS
from core.store.runs import StoredRun
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

COLUMNS = ["term", "weight", "videos", "low", "high", "stable", "inferred"]


def all_terms(run: StoredRun) -> pd.DataFrame:
    """Highest weight first. `videos` is missing where the starter withholds a count below four."""
    return run.terms.assign(inferred=run.terms["videos"].fillna(0).to_numpy(int) < MIN_VIDEOS)


def headline_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """Those that rest on training videos and name something."""
    return terms[~terms["inferred"] & ~terms["term"].isin(FUNCTION_WORDS)]


def search_terms(terms: pd.DataFrame, query: str) -> pd.DataFrame:
    wanted = " ".join(split_words(query)) or query
    return terms[terms["term"].str.contains(wanted, regex=False)]
