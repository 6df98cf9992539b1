"""Gathers the evidence for a term's weight: its interval, its mean difference and a verdict."""

import math
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.explain.explanation import ModelFacts
from core.explain.term_lists import all_terms, headline_terms, leading_terms, one_form_each
from core.explain.wording import difference_phrase, item_noun
from core.limits import MIN_VIDEOS
from core.text.people import is_about_people, people_group

RELATED = 10


class TermVerdict(StrEnum):
    """How far a term's weight can be trusted. Each value is the wording that lists use."""

    STABLE = "stable"
    CONFOUNDED = "may be due to other words"
    CHANCE = "could be chance"
    ESTIMATED = "estimated from similar words"


@dataclass(frozen=True)
class Evidence:
    """A term's weight and mean difference, with their confidence intervals.

    Attributes:
        videos: How many training videos use its lemma. None if fewer than four do, and the term
            then has no intervals and no mean difference.
        stable: Whether the mean difference is significant, and the weight has its sign in every
            fold's model.
        lead: The mean difference: the mean score of the videos that use the term, minus that of the
            others. Like the fields around it, it is named after a column of the table of terms.
    """

    term: str
    weight: float
    videos: int | None
    low: float
    high: float
    stable: bool
    lead: float = math.nan
    lead_low: float = math.nan
    lead_high: float = math.nan
    lead_is_clear: bool = False
    mean_with: float = math.nan

    @property
    def verdict(self) -> TermVerdict:
        if self.videos is None:
            return TermVerdict.ESTIMATED
        if self.stable:
            return TermVerdict.STABLE
        return TermVerdict.CONFOUNDED if self.lead_is_clear else TermVerdict.CHANCE

    def videos_sentence(self, model: ModelFacts) -> str:
        """Says in everyday words how the term's videos scored."""
        things = f"{item_noun(model)}s"
        if self.videos is None:
            return f"That {_is_estimated(model)}"
        if math.isnan(self.lead):
            return f"All {self.videos:,} training {things} use it, so it tells none of them apart."
        doubt = ", which could be chance" if self.verdict is TermVerdict.CHANCE else ""
        return (
            f"{things.capitalize()} described with it {difference_phrase(self.lead, model)} than "
            f"the rest ({self.videos:,} {things}){doubt}."
        )

    def sentence(self, model: ModelFacts) -> str:
        """Says how the term's videos scored, and what to make of its weight."""
        if self.videos is None:
            return f"Its weight {_is_estimated(model)}"
        opening = self.videos_sentence(model).removesuffix(".")
        if math.isnan(self.lead) or self.verdict is TermVerdict.CHANCE:
            return f"{opening}."
        if self.verdict is TermVerdict.STABLE and self.weight * self.lead > 0:
            return f"{opening}. The pattern is stable."
        if self.weight * self.lead < 0:
            return (
                f"{opening}. Its own weight points the other way: the words that come with it "
                "account for the difference."
            )
        return (
            f"{opening}. Its own weight is uncertain: the words that come with it may account "
            "for that."
        )


def _is_estimated(model: ModelFacts) -> str:
    things = f"{item_noun(model)}s"
    why = f"fewer than {MIN_VIDEOS} training {things} use it"
    return f"is estimated from similar words, since {why}."


def evidence_for(table: pd.DataFrame, terms: list[str]) -> list[Evidence]:
    """Returns the evidence for each of `terms` that has a weight, in the order given."""
    rows: dict[Any, Any] = table[table["term"].isin(terms)].set_index("term").to_dict("index")
    figures = [one.name for one in fields(Evidence)][3:]
    return [
        Evidence(
            term,
            row["weight"],
            int(row["videos"]) if pd.notna(row["videos"]) and row["videos"] >= MIN_VIDEOS else None,
            *(row[name] for name in figures),
        )
        for term in terms
        if (row := rows.get(term))
    ]


def ranked_weights(table: pd.DataFrame) -> Floats:
    """Returns the weights of the listed single words, one for each lemma, lowest first."""
    terms = headline_terms(all_terms(table))
    return np.sort(one_form_each(terms[~terms["term"].str.contains(" ")])["weight"].to_numpy())


def rank_sentence(evidence: Evidence, weights: Floats) -> str:
    """States a word's rank among `ranked_weights`, counted from the nearer end."""
    if evidence.videos is None or " " in evidence.term or not len(weights):
        return ""
    higher = int(np.sum(weights > evidence.weight))
    lower = int(np.sum(weights < evidence.weight))
    place, end = (higher, "top") if higher <= lower else (lower, "bottom")
    return f"By weight it is number {place + 1:,} from the {end}, of {len(weights):,} words."


def related_evidence(table: pd.DataFrame, term: str) -> list[Evidence]:
    """Returns the evidence for a word for people and those of its group, highest weight first.

    It holds at most `RELATED` terms, and is empty if `term` is not a word for people.
    """
    group = people_group(term)
    if not group:
        return []
    related = list(dict.fromkeys([term, *group]))[:RELATED]
    return sorted(evidence_for(table, related), key=lambda evidence: -evidence.weight)


def strongest_terms(table: pd.DataFrame, most: int) -> list[Evidence]:
    """Returns up to `most` stable terms of each sign, highest weight first.

    They are chosen by both weight and frequency, as in `leading_terms`. Words for people are always
    left out.
    """
    terms = headline_terms(all_terms(table))
    stable = terms[terms["stable"]]
    things = stable[~stable["term"].map(is_about_people).astype(bool)]
    ends = pd.concat([leading_terms(things, 1, most), leading_terms(things, -1, most)])
    return evidence_for(table, ends.sort_values("weight", ascending=False)["term"].tolist())
