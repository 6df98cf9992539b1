"""Words: which go with being remembered, and which of those are solid?"""

from functools import partial

import pandas as pd
import streamlit as st

from core.explain.additive import AdditiveScorer
from core.explain.evidence import evidence_for
from core.explain.html import render
from core.explain.terms import COLUMNS, all_terms, headline_terms, search_terms
from core.store.runs import StoredRun
from core.text.tokens import split_words
from dashboard import charts, state, store, ui
from dashboard.store import Context
from dashboard.views import term

LISTED = 15
PLOTTED = 4000


def show(context: Context) -> None:
    if not (models := {run.name: run for run in context.word_models}):
        ui.warn("This target has no word model yet.")
        ui.go_button("Build one", "data")
        return
    search, choice = st.columns([3, 1])
    with choice:
        run = models[state.select("Model", "model", list(models))]
    scorer = store.scorer(context.built, run)
    assert isinstance(scorer, AdditiveScorer)
    with search:
        query = state.text(
            "Find a word or phrase", "term", placeholder="dog, playing guitar, zeppelin"
        )
    if not query.strip():
        _overview(scorer)
        return
    st.button("Back to all words", on_click=state.forget, args=("term",))
    if (wanted := " ".join(split_words(query))) in scorer.weights:
        term.show(context, scorer, wanted)
        return
    matches = (
        search_terms(run.terms, query)
        .sort_values("videos", ascending=False)["term"]
        .head(2 * LISTED)
        .tolist()
    )
    ui.say(
        f"The model has no weight for “{query}”. "
        + ("These terms hold it:" if matches else "Try another word.")
    )
    if matches:
        ui.html(render("weights", evidence_for(run, matches), scorer.facts[0], None, ui.word_url))


def _overview(scorer: AdditiveScorer) -> None:
    run, terms = scorer.run, _observed(scorer.run)
    stable = terms[terms["stable"]]
    ui.say(
        f"Of {len(terms):,} terms seen in four or more videos, {len(stable):,} have a stable "
        "weight. "
        "At most about one in twenty of those is expected to be chance."
    )
    only_stable = state.toggle("Stable terms only", "stable", default=len(stable) >= 2 * LISTED)
    listed = stable if only_stable else terms
    ends = {
        "Videos described with these are remembered more": listed[listed["weight"] > 0].head(
            LISTED
        ),
        "Videos described with these are remembered less": listed[listed["weight"] < 0].tail(
            LISTED
        )[::-1],
    }
    for column, (title, rows) in zip(st.columns(2, gap="large"), ends.items(), strict=True):
        with column:
            ui.section(title)
            if rows.empty:
                ui.note("There is no such term.")
            else:
                ui.html(
                    render(
                        "weights",
                        evidence_for(run, rows["term"].tolist()),
                        scorer.facts[0],
                        None,
                        ui.word_url,
                    )
                )
    ui.note(
        "Lines are 95% intervals from resampling videos. Words describe a video; they do not "
        "cause memory."
    )
    ui.section("Weight against frequency")
    groups = {
        "unstable": terms[~terms["stable"]].nlargest(PLOTTED, "videos"),
        "stable": stable.nlargest(PLOTTED, "videos"),
    }
    charts.draw(
        charts.weights_by_frequency(groups),
        "term_chart",
        on_select=partial(_open_clicked, groups),
        selection_mode="points",
    )
    ui.note(
        f"Click a point to open its term. Each kind shows at most its {PLOTTED:,} most frequent "
        "terms."
    )
    ui.download("Download all weights", "memlens-words.csv", lambda: all_terms(run)[COLUMNS])


def _open_clicked(groups: dict[str, pd.DataFrame]) -> None:
    for point in st.session_state["term_chart"]["selection"]["points"][:1]:
        state.put(
            "term", list(groups.values())[point["curve_number"]]["term"].iloc[point["point_index"]]
        )


@store.cached
def _observed(run: StoredRun) -> pd.DataFrame:
    return headline_terms(all_terms(run))[COLUMNS]
