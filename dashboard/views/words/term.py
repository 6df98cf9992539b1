"""The Words page's view of one term: its interval, fold weights, phrases and videos."""

from collections import Counter
from itertools import combinations

import numpy as np
import streamlit as st

from core.arrays import Floats
from core.data.dataset import FOLDS
from core.explain.evidence import (
    Evidence,
    evidence_for,
    rank_sentence,
    ranked_weights,
    related_evidence,
)
from core.explain.term_lists import common_phrases
from core.explain.word_explainer import WordExplainer
from core.explain.wording import PEOPLE_CAVEAT, WITHHELD, model_label
from core.queries.browsing import Filters, evenly_spread, matched_captions
from core.queries.term_videos import TermVideos, syntax_of, videos_with_term
from core.render.figures import histograms_svg
from core.render.html import render
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from core.text.scan import caption_terms
from core.text.withheld import categorises_people
from dashboard import charts, state, store, ui
from dashboard.frame import target_label
from dashboard.store import Context

LISTED = 8


def show(context: Context, model: WordExplainer, term: str) -> None:
    """Draws all that is known of one term."""
    terms = model.terms
    evidence = evidence_for(model.terms, [term])[0]
    run = context.built.run(model.origin.run, context.target)
    ui.heading(f"“{term}”")
    left, right = st.columns(2, gap="large")
    with left:
        _weight(context, model, run, evidence)
        ui.section("In each fold")
        row = terms[terms["term"] == term].iloc[0]
        weights = [context.format.difference(row.get(f"weight_{fold}")) for fold in range(FOLDS)]
        ui.table([f"#Fold {fold}" for fold in range(FOLDS)], [weights])
        ui.note(
            "Folds share most of their videos, so their agreement is no proof. A dash means too "
            "few videos."
        )
        _phrases(model, term)
    with right:
        _with_and_without(context, run, evidence)
        ui.section("Across targets and data sets")
        _elsewhere(model.origin.run, term)
    _videos(context, run, term)


def _weight(context: Context, model: WordExplainer, run: StoredRun, evidence: Evidence) -> None:
    """Draws the verdict and the weight, with those of related words if it is a word for people."""
    facts = model.facts[0]
    can_categorise_people = categorises_people(evidence.term)
    # Its weight is that of a word for things, so it is not shown with words for people.
    is_of_things = can_categorise_people and model.syntax.withholding
    related = [] if is_of_things else related_evidence(model.terms, evidence.term)
    ui.say(evidence.sentence(facts), rank_sentence(evidence, _ranked_weights(run)))
    ui.html(render("weights", related or [evidence], facts.format, evidence.term, ui.word_url))
    interval = context.format.difference_range(evidence.low, evidence.high)
    ui.note(
        model.weight_meaning + (f" Its 95% interval is {interval}." if evidence.videos else ""),
        WITHHELD if is_of_things else PEOPLE_CAVEAT if related or can_categorise_people else "",
    )


@store.cached
def _ranked_weights(run: StoredRun) -> Floats:
    return ranked_weights(run.terms)


def _phrases(model: WordExplainer, term: str) -> None:
    if common := common_phrases(model.terms, term, LISTED):
        ui.section("Phrases, on top of their words' own weights")
        rows = evidence_for(model.terms, common)
        ui.html(render("weights", rows, model.facts[0].format, None, ui.word_url))


def _with_and_without(context: Context, run: StoredRun, evidence: Evidence) -> None:
    """Draws the human scores of the videos with a term, and of those without it."""
    if not evidence.videos or np.isnan(evidence.lead):
        return
    shown = context.format
    interval = shown.difference_range(evidence.lead_low, evidence.lead_high)
    ui.section("Human scores with and without it")
    ui.say(
        f"Videos described with it average {shown.addend(evidence.mean_with)}, and the others "
        f"{shown.addend(evidence.mean_with - evidence.lead)}. The difference is "
        f"{shown.amount(evidence.lead)} (95% interval {interval})."
    )
    if items := context.built.items:
        found = _term_videos(items, run, evidence.term)
        human = items.dataset.scores(context.target)
        train = items.dataset.scored_in("train", context.target)
        counts = {form: int(np.sum(uses & train)) for form, uses in found.forms.items()}
        forms = [f"“{form}” ({count:,})" for form, count in Counter(counts).most_common() if count]
        if len(forms) > 1:
            ui.note(f"These forms are pooled, and a video may have several: {', '.join(forms)}.")
        groups = {"with": human[train & found.has_term], "without": human[train & ~found.has_term]}
        charts.draw(charts.histograms(groups, shown), "with_without")
        heading = context.heading(f"Human scores with and without “{evidence.term}”", "train")
        ui.download_svg("term", lambda: histograms_svg(groups, heading, shown))


@store.cached
def _term_videos(items: ItemData, run: StoredRun, term: str) -> TermVideos:
    return videos_with_term(items, term, syntax_of(run))


def _elsewhere(name: str, term: str) -> None:
    """Lists a term's weight in every data set and target."""
    rows = []
    datasets = store.readable_datasets()
    for built in datasets:
        for target in built.targets:
            models = Context(built, target).word_models
            for run in [run for run in models if run.name == name] or models[:1]:
                shown = built.record.score_format(target)
                url = state.link(
                    "words",
                    dataset=built.name,
                    target=target_label(target),
                    model=model_label(run.name),
                    term=term,
                )
                rows += [
                    (
                        ui.Link(f"{built.name}, {target_label(target)}", url),
                        run.name,
                        shown.amount(found.weight),
                        shown.difference_range(found.low, found.high),
                        found.verdict,
                    )
                    for found in evidence_for(run.terms, [term])
                ]
    ui.table(["Data", "Model", "#Weight", "#95% interval", ""], rows)
    ui.note(
        "Compare sizes only within one model; signs and verdicts compare across all.",
        *(
            f"{one.name} and {other.name} rest on the same videos, so one does not confirm the "
            "other."
            for one, other in combinations(datasets, 2)
            if one.record.has_videos_of(other.record)
        ),
    )


def _videos(context: Context, run: StoredRun, term: str) -> None:
    """Lists videos that are described with a term."""
    items = context.built.items
    if items is None:
        ui.section("The videos behind it")
        ui.needs_videos()
        if captions := [text for text in store.examples() if term in caption_terms(text)]:
            ui.table(
                ["Model-written examples"], [[ui.caption_link(text)] for text in captions[:LISTED]]
            )
        return
    dataset = items.dataset
    human = dataset.scores(context.target)
    rows = np.flatnonzero(
        _term_videos(items, run, term).has_term & dataset.scored_in("train", context.target)
    )
    rows = rows[np.argsort(-human[rows], kind="stable")]
    if not len(rows):
        return
    ui.section("The videos behind it, from best to least remembered")
    shown = rows[evenly_spread(len(rows), LISTED)]
    captions = matched_captions(items, shown, Filters(uses=term))
    cells = [
        (ui.video_link(dataset.ids[row]), caption, context.format.score(human[row]))
        for row, caption in zip(shown, captions, strict=True)
    ]
    ui.table(["Video", "Caption", "#Human score"], cells)
    ui.go_button(f"Browse all {len(rows):,}", "videos", uses=term, compared="train", run=run.name)
