"""Selects, orders and searches a word model's terms, for the Words page and `memlens words`."""

from collections.abc import Container

import numpy as np
import pandas as pd

from core.limits import MIN_VIDEOS
from core.models.words.word_model import OF_THINGS
from core.text.english import lemmas_of
from core.text.tokens import split_list, split_words
from core.text.withheld import categorises_people
from core.text.wordlists import FUNCTION_WORDS

COLUMNS = ["term", "weight", "videos", "low", "high", "stable", "inferred"]
COLUMNS += ["lead", "lead_low", "lead_high"]
FORMS_A_WORD = 4


def with_mean_differences(table: pd.DataFrame) -> pd.DataFrame:
    """Returns a stored table of terms with its mean differences, in the column `lead`.

    That is the mean score of a term's videos minus that of the others. A table from an earlier
    release gets it from the means that it holds.
    """
    if "lead" in table:
        return table
    lead = table["mean_with"] - table["mean_without"]
    margin = table.get("mean_margin", np.nan)
    table = table.assign(lead=lead, lead_low=lead - margin, lead_high=lead + margin, listed=True)
    return table.assign(lead_is_clear=table["stable"] | (lead.abs() > margin))


def all_terms(table: pd.DataFrame) -> pd.DataFrame:
    """Returns a model's table of terms, with `inferred` marking those that few videos use."""
    return table.assign(inferred=table["videos"].fillna(0).to_numpy(int) < MIN_VIDEOS)


def mean_columns(name: str) -> list[str]:
    """Returns the names of a mean's column and of its interval's two ends."""
    return [name, f"{name}_low", f"{name}_high"]


def as_means(terms: pd.DataFrame) -> pd.DataFrame:
    """Replaces each weight and its interval by the mean of the term's videos, in a copy."""
    means, margins = terms["mean_with"], terms["mean_margin"]
    return terms.assign(weight=means, low=means - margins, high=means + margins)


def headline_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """Returns the terms that lists may show: those of four or more videos, but no function word.

    A term that can categorise people is left out, unless the model was fitted on the user's own
    data, where its weight comes from uses that describe things.
    """
    shown = terms[terms["listed"] & ~terms["inferred"] & ~terms["term"].isin(FUNCTION_WORDS)]
    return shown[~shown["term"].map(categorises_people).astype(bool) | shown.get(OF_THINGS, False)]


def one_form_each(terms: pd.DataFrame) -> pd.DataFrame:
    """Keeps only the shortest of the forms of a lemma that share one weight."""
    ordered = terms.iloc[np.argsort(terms["term"].str.len().to_numpy(), kind="stable")]
    repeats = ordered[["weight"]].assign(lemma=lemmas_of(ordered["term"].tolist())).duplicated()
    return terms.drop(ordered.index[repeats])


def search_terms(terms: pd.DataFrame, query: str) -> pd.DataFrame:
    """Returns the terms that hold the query's words."""
    wanted = " ".join(split_words(query)) or query
    return terms[terms["term"].str.contains(wanted, regex=False)]


def terms_asked_for(known: Container[str], query: str) -> list[str]:
    """Returns the `known` terms that a query names. Commas separate terms, as they do in a search.

    A phrase is looked up without its function words, and failing that word by word.
    """
    terms = []
    for words in map(split_words, split_list(query)):
        content = [word for word in words if word not in FUNCTION_WORDS] or words
        phrase = " ".join(content)
        terms += [phrase] if phrase in known else [word for word in content if word in known]
    return list(dict.fromkeys(terms))


def common_phrases(terms: pd.DataFrame, word: str, most: int) -> list[str]:
    """Returns up to `most` phrases that start or end with `word`, the most used first.

    Phrases that categorise people are left out, unless `word` itself does so.
    """
    names = terms["term"]
    phrases = terms[names.str.startswith(f"{word} ") | names.str.endswith(f" {word}")]
    if not categorises_people(word):
        phrases = phrases[~phrases["term"].map(categorises_people).astype(bool)]
    return phrases.nlargest(most, "videos")["term"].tolist()


def leading_terms(terms: pd.DataFrame, sign: int, most: int) -> pd.DataFrame:
    """Returns up to `most` terms whose weight has this `sign`, with one form for each lemma.

    They are ranked by the size of the weight times the square root of the number of videos, so that
    common terms come before rare ones.
    """
    of_sign = one_form_each(terms[sign * terms["weight"] > 0])
    importance = of_sign["weight"].abs() * of_sign["videos"].astype(float) ** 0.5
    leading = of_sign.loc[importance.nlargest(FORMS_A_WORD * most).index]
    return leading[~pd.Index(lemmas_of(leading["term"].tolist())).duplicated()].head(most)


def stable_at_the_ends(terms: pd.DataFrame) -> pd.DataFrame:
    """Sorts terms by weight, highest first, with the unstable ones between the two stable signs."""
    side = np.sign(terms["weight"]) * terms["stable"]
    return (
        terms.assign(side=side)
        .sort_values(["side", "weight"], ascending=False)
        .drop(columns="side")
    )
