"""The Words page: which words go with being remembered, and how reliable each weight is.

It lists the strongest words, looks up any word or phrase, and charts the effects of scene
attributes such as a crowd. A second view tests whether the videos that two sets of words describe
differ in human score.
"""

from functools import partial

import pandas as pd
import streamlit as st

from core.explain.evidence import Evidence, evidence_for
from core.explain.score_format import ScoreFormat
from core.explain.term_lists import (
    COLUMNS,
    all_terms,
    headline_terms,
    leading_terms,
    one_form_each,
    search_terms,
    terms_asked_for,
)
from core.explain.word_explainer import WordExplainer
from core.explain.wording import PEOPLE_CAVEAT, WITHHELD
from core.render.figures import weights_svg
from core.render.html import render
from core.render.vocabulary_plot import render_vocabulary, vocabulary_svg
from core.store.run_records import StoredRun
from core.text.people import PEOPLE_WORDS
from core.text.tokens import split_words
from core.text.withheld import categorises_people
from core.text.wordlists import FUNCTION_WORDS
from dashboard import controls, frame, state, store, ui
from dashboard.store import Context
from dashboard.views.words import attributes, hypothesis, term

LISTED = 15
NO_SKILL_AXIS = "Weight in a model that has shown no skill"
VIEWS = ["All words", "Test a hypothesis"]


def show() -> None:
    """Draws the page."""
    context = frame.start("What goes with being remembered?")
    if controls.switch("View", "words_view", VIEWS) == "Test a hypothesis":
        hypothesis.show(context)
        return
    if not context.word_models:
        ui.warn("This target has no word model yet.")
        ui.go_button("Build one", "data")
        return
    top = st.container()
    search, choice = st.columns([3, 1])
    with choice:
        run = frame.choose_run(context.word_models)
    model = store.model(context.built, run)
    assert isinstance(model, WordExplainer)
    with search:
        query = controls.text(
            "Find a word or phrase", "term", placeholder="dog, playing guitar, zeppelin"
        )
    ui.note(run.update_note)
    ui.warn(run.skill_warning)
    if not query.strip():
        with top:
            attributes.show(context)
        _overview(context, model, run)
        return
    ui.links(ui.Link("Back to all words", state.change(term="")))
    _look_up(context, model, run, query)


def _look_up(context: Context, model: WordExplainer, run: StoredRun, query: str) -> None:
    """Draws all that is known of one term, or the weights of several."""
    asked = terms_asked_for(model.vocabulary.videos, query)
    words = split_words(query)
    with_weight = {word for one in asked for word in one.split()}
    lacking = [word for word in words if word not in with_weight | FUNCTION_WORDS]
    withheld = [word for word in lacking if model.syntax.withholding and categorises_people(word)]
    unknown = [word for word in lacking if word not in withheld]
    if withheld:
        ui.say(f"{WITHHELD} The paper's model keeps every word.")
    if unknown or not (asked or withheld):
        ui.say(f"The model has no weight for “{', '.join(unknown) or query}”.")
    if len(asked) == 1:
        term.show(context, model, asked[0])
        return
    if asked:
        ui.say(f"In “{query}”, each of these has a weight of its own. Click one for its evidence.")
    elif not withheld:
        holding = search_terms(run.terms, query).sort_values("videos", ascending=False)
        asked = holding["term"].head(2 * LISTED).tolist()
        ui.say("These terms hold it:" if asked else "Try another word.")
    if asked:
        rows = evidence_for(run.terms, asked)
        ui.html(render("weights", rows, model.facts[0].format, None, ui.word_url))
    if len(asked) > 1 and not PEOPLE_WORDS.isdisjoint(with_weight):
        ui.note(PEOPLE_CAVEAT)


def _overview(context: Context, model: WordExplainer, run: StoredRun) -> None:
    """Draws the model's strongest terms, and its whole vocabulary."""
    terms = _observed(run)
    stable = terms[terms["stable"]]
    ui.say(
        f"Of {len(terms):,} terms seen in four or more videos, {len(stable):,} are stable: their "
        "videos differ from the rest by more than chance, and the model's weight agrees. Up to "
        "about one in twenty of those may still be chance."
    )
    if terms.empty:
        ui.note("Every weight is estimated from similar words. Look one up above.")
    else:
        ui.html(_picture(run, model.facts[0].format), "vocabulary")
        listed = _strongest(model, terms, stable)
    with st.container(horizontal=True):
        ui.download("Download all weights", "memlens-words.csv", lambda: _all_weights(model))
        if not terms.empty:
            shown = model.facts[0].format
            axis = "Weight" if model.facts[-1].has_skill else NO_SKILL_AXIS
            of_all = context.heading("Each term's weight, by how common it is", "train", run.name)
            of_lists = of_all._replace(title="The terms that are both strong and common")
            plot = partial(vocabulary_svg, terms, shown, of_all)
            ui.download_svg("vocabulary", plot, "Download the plot as SVG")
            lists = partial(weights_svg, listed, of_lists, axis, shown)
            ui.download_svg("words", lists, "Download the lists as SVG")


def _all_weights(model: WordExplainer) -> pd.DataFrame:
    """Returns every weight for download. The words that no training video uses come last."""
    return model.for_export(all_terms(model.terms).sort_values("inferred", kind="stable"))


def _strongest(model: WordExplainer, terms: pd.DataFrame, stable: pd.DataFrame) -> list[Evidence]:
    """Draws the terms that raise and lower the score most, and returns their evidence."""
    only_stable = controls.toggle("Stable terms only", "stable", default=len(stable) >= LISTED)
    pool = stable if only_stable else terms
    more, less = (
        evidence_for(model.terms, leading_terms(pool, sign, LISTED)["term"].tolist())
        for sign in (1, -1)
    )
    sides = [("more", more, less), ("less", less, more)]
    for column, (how, rows, beside) in zip(st.columns(2, gap="large"), sides, strict=True):
        with column:
            ui.section(f"Videos described with these are remembered {how}")
            if rows:
                ui.html(
                    render("weights", rows, model.facts[0].format, links=ui.word_url, beside=beside)
                )
            else:
                ui.note("There is no such term.")
    ui.note(
        "Listed terms are both strong and common. Lines are 95% intervals. Words describe a video; "
        "they do not cause memory."
    )
    return more + less


@store.cached
def _picture(run: StoredRun, shown: ScoreFormat) -> str:
    return render_vocabulary(_observed(run), shown, lambda word: state.change(term=word))


@store.cached
def _observed(run: StoredRun) -> pd.DataFrame:
    return one_form_each(headline_terms(all_terms(run.terms)))[COLUMNS]
