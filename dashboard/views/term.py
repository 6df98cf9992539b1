"""One term: its interval, folds, phrases, videos, and its weight elsewhere."""

import numpy as np
import streamlit as st

from core.data.dataset import FOLDS, TARGET_LABELS
from core.explain.additive import AdditiveScorer
from core.explain.evidence import Evidence, evidence_for
from core.explain.html import render
from core.explain.wording import decimals
from core.text.tokens import caption_terms
from dashboard import charts, state, store, ui
from dashboard.store import Context
from dashboard.views.score_word import show_evidence

LISTED = 8


def show(context: Context, scorer: AdditiveScorer, term: str) -> None:
    terms, digits = scorer.run.terms, context.digits
    evidence = evidence_for(scorer.run, [term])[0]
    ui.heading(f"“{term}”")
    left, right = st.columns(2, gap="large")
    with left:
        show_evidence(scorer, term)
        if evidence.videos:
            ui.note(
                f"Weight {ui.figure(evidence.weight, digits, True)}, 95% interval "
                f"{ui.between(evidence.low, evidence.high, digits, True)}."
            )
        ui.section("In each fold")
        row = terms[terms["term"] == term].iloc[0]
        weights = [ui.figure(row.get(f"weight_{fold}"), digits, sign=True) for fold in range(FOLDS)]
        ui.table([f"#Fold {fold + 1}" for fold in range(FOLDS)], [weights])
        ui.note(
            "Folds share most of their videos, so their agreement is no proof. A dash means too "
            "few videos."
        )
        phrases = terms[
            terms["term"].str.startswith(f"{term} ") | terms["term"].str.endswith(f" {term}")
        ]
        if len(phrases):
            ui.section("Phrases, on top of their words' own weights")
            common = phrases.nlargest(LISTED, "videos")["term"].tolist()
            ui.html(
                render(
                    "weights", evidence_for(scorer.run, common), scorer.facts[0], None, ui.word_url
                )
            )
    with right:
        _with_and_without(context, evidence)
        ui.section("Across targets and data sets")
        _elsewhere(scorer.run.name, term)
    _videos(context, term)


def _with_and_without(context: Context, evidence: Evidence) -> None:
    if not evidence.videos:
        return
    ui.section("Human scores with and without it")
    ui.say(
        f"Videos described with it average {ui.figure(evidence.mean_with, context.digits)}; "
        f"the others {ui.figure(evidence.mean_without, context.digits)}."
    )
    if context.built.has_videos:
        dataset = context.built.dataset
        human, uses = dataset.scores(context.target), np.zeros(len(dataset.ids), bool)
        uses[context.built.index.videos_with(evidence.term)] = True
        train = dataset.in_split("train") & np.isfinite(human)
        groups = {"with": human[train & uses], "without": human[train & ~uses]}
        charts.draw(charts.histograms(groups, "Human score"), "with_without")


def _elsewhere(model: str, term: str) -> None:
    rows = []
    for built in store.readable_datasets():
        for target in built.targets:
            models = Context(built, target).word_models
            for run in [run for run in models if run.name == model] or models[:1]:
                digits = decimals(built.facts["ranges"][target])
                url = state.link(
                    "words", dataset=built.name, target=target, model=run.name, term=term
                )
                rows += [
                    (
                        ui.Link(
                            f"{built.name}, {TARGET_LABELS[target].removesuffix(' memorability')}",
                            url,
                        ),
                        run.name,
                        ui.figure(found.weight, digits, True),
                        ui.between(found.low, found.high, digits, True),
                        found.verdict,
                    )
                    for found in evidence_for(run, [term])
                ]
    ui.table(["Data", "Model", "#Weight", "#95% interval", ""], rows)
    ui.note("Compare sizes only within one model; signs and verdicts compare across all.")


def _videos(context: Context, term: str) -> None:
    if not context.built.has_videos:
        ui.section("The videos behind it")
        ui.needs_videos()
        if captions := [text for text in store.examples() if term in caption_terms(text)]:
            ui.table(
                ["Model-written examples"], [[ui.caption_link(text)] for text in captions[:LISTED]]
            )
        return
    dataset = context.built.dataset
    rows, human = context.built.index.videos_with(term), dataset.scores(context.target)
    rows = rows[dataset.in_split("train")[rows] & np.isfinite(human[rows])]
    if not len(rows):
        return
    rows = rows[np.argsort(-human[rows], kind="stable")]
    ui.section("The videos behind it, from best to least remembered")
    shown = rows[np.unique(np.linspace(0, len(rows) - 1, LISTED).round().astype(int))]
    cells = [
        (
            ui.video_link(dataset.ids[row]),
            next(text for text in dataset.captions[row] if term in caption_terms(text)),
            ui.figure(human[row], context.digits),
        )
        for row in shown
    ]
    ui.table(["Video", "Caption", "#Human score"], cells)
    ui.go_button(
        f"Browse all {len(rows):,}", "videos", video="", uses=term, split_filter="train", page=1
    )
