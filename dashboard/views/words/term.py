"""One term: its interval, folds, phrases, videos, and its weight elsewhere."""

import numpy as np
import streamlit as st

from core.data.dataset import FOLDS
from core.explain.evidence import Evidence, evidence_for
from core.explain.term_lists import common_phrases
from core.explain.wording import decimals, model_label
from core.models.words.word_model import WordModel
from core.render.html import render
from core.store.browsing import Filters, evenly_spread, matched_captions, training_videos_with
from core.text.scan import caption_terms
from dashboard import charts, state, store, ui
from dashboard.frame import target_label
from dashboard.store import Context
from dashboard.views.score.word_evidence import show_evidence

LISTED = 8


def show(context: Context, model: WordModel, term: str) -> None:
    """Draws all that is known of one term."""
    terms, digits = model.terms, context.digits
    evidence = evidence_for(model.terms, [term])[0]
    ui.heading(f"“{term}”")
    left, right = st.columns(2, gap="large")
    with left:
        show_evidence(model, term, with_kin=True)
        if evidence.videos:
            ui.note(
                f"Weight {ui.figure(evidence.weight, digits, True)}, 95% interval "
                f"{ui.between(evidence.low, evidence.high, digits, True)}."
            )
        ui.section("In each fold")
        row = terms[terms["term"] == term].iloc[0]
        weights = [ui.figure(row.get(f"weight_{fold}"), digits, sign=True) for fold in range(FOLDS)]
        ui.table([f"#Fold {fold}" for fold in range(FOLDS)], [weights])
        ui.note(
            "Folds share most of their videos, so their agreement is no proof. A dash means too "
            "few videos."
        )
        _phrases(model, term)
    with right:
        _with_and_without(context, evidence)
        ui.section("Across targets and data sets")
        _elsewhere(model.origin.run, term)
    _videos(context, term, model.origin.run)


def _phrases(model: WordModel, term: str) -> None:
    if common := common_phrases(model.terms, term, LISTED):
        ui.section("Phrases, on top of their words' own weights")
        rows = evidence_for(model.terms, common)
        ui.html(render("weights", rows, model.facts[0], None, ui.word_url))


def _with_and_without(context: Context, evidence: Evidence) -> None:
    if not evidence.videos:
        return
    ui.section("Human scores with and without it")
    ui.say(
        f"Videos described with it average {ui.figure(evidence.mean_with, context.digits)}; "
        f"the others {ui.figure(evidence.mean_without, context.digits)}."
    )
    if items := context.built.items:
        dataset = items.dataset
        human, uses = dataset.scores(context.target), np.zeros(len(dataset.ids), bool)
        uses[items.index.videos_with(evidence.term)] = True
        train = dataset.in_split("train") & np.isfinite(human)
        groups = {"with": human[train & uses], "without": human[train & ~uses]}
        charts.draw(charts.histograms(groups, "Human score"), "with_without")


def _elsewhere(name: str, term: str) -> None:
    rows = []
    for built in store.readable_datasets():
        for target in built.targets:
            models = Context(built, target).word_models
            for run in [run for run in models if run.name == name] or models[:1]:
                digits = decimals(built.record.ranges[target])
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
                        ui.figure(found.weight, digits, True),
                        ui.between(found.low, found.high, digits, True),
                        found.verdict,
                    )
                    for found in evidence_for(run.terms, [term])
                ]
    ui.table(["Data", "Model", "#Weight", "#95% interval", ""], rows)
    ui.note("Compare sizes only within one model; signs and verdicts compare across all.")


def _videos(context: Context, term: str, run: str) -> None:
    if (items := context.built.items) is None:
        ui.section("The videos behind it")
        ui.needs_videos()
        if captions := [text for text in store.examples() if term in caption_terms(text)]:
            ui.table(
                ["Model-written examples"], [[ui.caption_link(text)] for text in captions[:LISTED]]
            )
        return
    dataset = items.dataset
    rows = training_videos_with(items, context.target, term)
    human = dataset.scores(context.target)
    if not len(rows):
        return
    ui.section("The videos behind it, from best to least remembered")
    shown = rows[evenly_spread(len(rows), LISTED)]
    captions = matched_captions(items, shown, Filters(uses=term))
    cells = [
        (ui.video_link(dataset.ids[row]), caption, ui.figure(human[row], context.digits))
        for row, caption in zip(shown, captions, strict=True)
    ]
    ui.table(["Video", "Caption", "#Human score"], cells)
    ui.go_button(f"Browse all {len(rows):,}", "videos", uses=term, split_filter="train", run=run)
