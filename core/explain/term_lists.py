"""Lists of a word model's terms."""

import pandas as pd

from core.limits import MIN_VIDEOS
from core.text.english import english_words
from core.text.people import names_ethnicity
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

COLUMNS = ["term", "weight", "videos", "low", "high", "stable", "inferred"]
FORMS_A_WORD = 4


def all_terms(table: pd.DataFrame) -> pd.DataFrame:
    """A model's table of terms, with `inferred` marking those that few videos use."""
    return table.assign(inferred=table["videos"].fillna(0).to_numpy(int) < MIN_VIDEOS)


def mean_columns(name: str) -> list[str]:
    """The names of a mean's column and of its interval's two ends."""
    return [name, f"{name}_low", f"{name}_high"]


def as_means(terms: pd.DataFrame) -> pd.DataFrame:
    """The table with each weight and its interval replaced by the mean of the term's videos."""
    means, margins = terms["mean_with"], terms["mean_margin"]
    return terms.assign(weight=means, low=means - margins, high=means + margins)


def headline_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """Those that rest on training videos and name something. Ethnicity needs a search."""
    shown = terms[~terms["inferred"] & ~terms["term"].isin(FUNCTION_WORDS)]
    return shown[~shown["term"].map(names_ethnicity).astype(bool)]


def search_terms(terms: pd.DataFrame, query: str) -> pd.DataFrame:
    """The terms that hold the query's words."""
    wanted = " ".join(split_words(query)) or query
    return terms[terms["term"].str.contains(wanted, regex=False)]


def common_phrases(terms: pd.DataFrame, word: str, most: int) -> list[str]:
    """The phrases with `word` that most videos use. Only a word of ethnicity shows such ones."""
    names = terms["term"]
    phrases = terms[names.str.startswith(f"{word} ") | names.str.endswith(f" {word}")]
    if not names_ethnicity(word):
        phrases = phrases[~phrases["term"].map(names_ethnicity).astype(bool)]
    return phrases.nlargest(most, "videos")["term"].tolist()


def leading_terms(terms: pd.DataFrame, sign: int, most: int) -> pd.DataFrame:
    """Observed terms of this sign that are both strong and common.

    A large weight on a handful of videos does not lead, and a word appears in one form only.
    """
    of_sign = terms[sign * terms["weight"] > 0]
    importance = of_sign["weight"].abs() * of_sign["videos"].astype(float) ** 0.5
    leading = of_sign.loc[importance.nlargest(FORMS_A_WORD * most).index]
    lemmas = leading["term"].map(english_words()["lemma"]).fillna(leading["term"])
    return leading[~lemmas.duplicated()].head(most)
