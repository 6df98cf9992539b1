"""What lies behind one term's weight."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from core.explain.term_lists import all_terms, headline_terms, leading_terms
from core.limits import MIN_VIDEOS
from core.text.people import PEOPLE_WORDS, people_group

RELATED = 10


@dataclass(frozen=True)
class Evidence:
    term: str
    weight: float
    videos: int | None
    """None for an inferred term, which has none of the figures below."""
    low: float
    high: float
    stable: bool
    mean_with: float
    mean_without: float

    @property
    def verdict(self) -> str:
        if self.videos is None:
            return "inferred"
        return "stable" if self.stable else "unstable"

    @property
    def sentence(self) -> str:
        if self.videos is None:
            return (
                f"Fewer than {MIN_VIDEOS} training videos use this word, so its weight is a "
                "guess: inferred from any that do, and from words of similar meaning."
            )
        if not self.stable:
            return (
                f"Its {self.videos:,} videos do not show clearly that the word itself, apart from "
                "those that come with it, goes with higher or lower scores: its weight is unstable."
            )
        return (
            "Other words being equal, videos described with it have "
            f"{'higher' if self.weight > 0 else 'lower'} scores. The pattern is stable, and rests "
            f"on {self.videos:,} videos."
        )


def evidence_for(table: pd.DataFrame, terms: list[str]) -> list[Evidence]:
    """The evidence for each of `terms` that has a weight, in the order given."""
    rows: dict[Any, Any] = table[table["term"].isin(terms)].set_index("term").to_dict("index")
    return [
        Evidence(
            term,
            row["weight"],
            int(row["videos"]) if pd.notna(row["videos"]) and row["videos"] >= MIN_VIDEOS else None,
            *(row[name] for name in ("low", "high", "stable", "mean_with", "mean_without")),
        )
        for term in terms
        if (row := rows.get(term))
    ]


def related_evidence(table: pd.DataFrame, term: str) -> list[Evidence]:
    """The evidence for the words in a word for people's group. Empty for any other word."""
    if not (group := people_group(term)):
        return []
    related = list(dict.fromkeys([term, *group]))[:RELATED]
    return sorted(evidence_for(table, related), key=lambda evidence: -evidence.weight)


def strongest_terms(table: pd.DataFrame, most: int) -> list[Evidence]:
    """The `most` highest and lowest stable terms. Words for people appear only on request."""
    terms = headline_terms(all_terms(table))
    stable = terms[terms["stable"]]
    things = stable[stable["term"].str.split().map(PEOPLE_WORDS.isdisjoint).astype(bool)]
    ends = pd.concat([leading_terms(things, 1, most), leading_terms(things, -1, most)])
    return evidence_for(table, ends.sort_values("weight", ascending=False)["term"].tolist())
