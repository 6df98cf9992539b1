"""The Runs page's surrogate word models: of a run, of its errors, and of two runs' difference.

A surrogate is a linear model of words that is fitted to mimic those values. If it is not stored
yet, a button fits it in a background job.
"""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core.errors import UserError
from core.evaluation.comparison import common_videos
from core.evaluation.variance import profile_errors
from core.explain.evidence import Evidence, evidence_for
from core.explain.score_format import ScoreFormat
from core.explain.term_lists import all_terms, as_means, headline_terms, leading_terms
from core.explain.word_explainer import WordExplainer
from core.explain.wording import PEOPLE_CAVEAT, accuracy_sentence, errors_sentence
from core.planning.requests import WordsRequest
from core.queries.surrogates import Of, Subject, is_ready, load_in_words, surrogate_entry
from core.render.figures import Heading, source_line, weights_svg
from core.render.html import render
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from core.text.people import PEOPLE_WORDS
from dashboard import controls, job_controls, state, store, ui
from dashboard.store import Context

LISTED = 12
ASPECTS: dict[str, Of] = {"What it has learned": "predictions", "Where it errs": "errors"}


def show(context: Context, names: list[str]) -> None:
    """Draws a choice of run, and the word model that mimics its predictions or its errors."""
    built = context.built
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        runs = [built.run(name, context.target) for name in names]
        default = next((run.name for run in runs if is_ready(built, Subject(run))), None)
        run = built.run(controls.select("Run", "run", names, default), context.target)
    with right:
        of = ASPECTS[controls.switch("Aspect", "of", list(ASPECTS))]
    if of == "errors" and built.items:
        _largest_errors(built.items, run, context.format)
    _in_words(built, Subject(run, of))


def _largest_errors(items: ItemData, run: StoredRun, shown: ScoreFormat) -> None:
    """Says where a run fails, which can be said even if no word goes with its errors."""
    dataset = items.dataset
    rows = common_videos(dataset, [run], "oof")
    human = dataset.scores(run.target)[rows]
    profile = profile_errors(human, run.predictions[rows], dataset.units[rows])
    if profile and run.on_scale:
        ui.say(errors_sentence(run.name, profile, shown))
        side = "overrated" if profile.mostly_overrates else "underrated"
        side = side if profile.is_lopsided else "all"
        ui.go_button("See those videos", "videos", run=run.name, largest_errors=side)


def show_disagreement(built: BuiltDataset, first: StoredRun, second: StoredRun) -> None:
    """Draws the words on which two runs disagree."""
    ui.section("The words on which they disagree")
    one, other = sorted([first, second], key=lambda run: run.name)
    _in_words(built, Subject(one, against=other))


def _in_words(built: BuiltDataset, subject: Subject) -> None:
    """Draws a run's word model with its fidelity, or offers to fit one."""
    if not is_ready(built, subject):
        _offer(built, subject)
        return
    model = _model(built, subject.run, subject.of, subject.against)
    ui.note(accuracy_sentence(model.facts[-1]), tone="verdict")
    ui.warn(*(f"{run.name}: {run.note('oof')}" for run in subject.runs if run.note("oof")))
    if not model.facts[-1].has_skill:
        return
    terms = headline_terms(all_terms(model.terms))
    stable = terms[terms["stable"]]
    higher, lower = (_leading(subject, terms, sign) for sign in (1, -1))
    listed = higher + lower
    is_on_scale = subject.run.on_scale and not subject.against
    shown = built.record.score_format(subject.run.target) if is_on_scale else model.facts[0].format
    sides = zip(subject.headings, (higher, lower), (lower, higher), strict=True)
    for column, (heading, rows, beside) in zip(st.columns(2, gap="large"), sides, strict=True):
        bars = render(
            "weights", rows, shown, None, _videos_url(built, subject), beside, subject.figures
        )
        with column:
            ui.html(render("minor_heading", heading) + bars)
    ui.note(
        f"{subject.figures}, from training videos. Lines are 95% intervals. {len(stable):,} of "
        f"{len(terms):,} terms are stable. A pale one could be chance, or be due to the words that "
        "come with it. These figures describe the run, not people's memory.",
        PEOPLE_CAVEAT if any(row.term in PEOPLE_WORDS for row in listed) else "",
    )
    with st.container(horizontal=True):
        ui.download("Download all terms", "memlens-run-words.csv", lambda: model.for_export(terms))
        names = (run.name for run in subject.runs)
        title = Heading(
            f"The words behind {subject.description}",
            source_line(built.title, subject.run.target, "oof", *names),
        )
        ui.download_svg("run-words", lambda: weights_svg(listed, title, subject.figures, shown))


def _leading(subject: Subject, terms: pd.DataFrame, sign: int) -> list[Evidence]:
    """Picks the terms to list.

    Weights choose the terms. Unstable ones only fill the list up.
    """
    shown = as_means(terms) if subject.mean_name else terms
    agreeing = terms[sign * shown["weight"] > 0]
    pools = (agreeing[agreeing["stable"]], agreeing)
    names = [name for pool in pools for name in leading_terms(pool, sign, LISTED)["term"]]
    return evidence_for(shown, list(dict.fromkeys(names))[:LISTED])


def _videos_url(built: BuiltDataset, subject: Subject) -> Callable[[str], str]:
    choices = videos_of(subject.runs, "oof")
    if not subject.is_word_model:
        choices["counted_by"] = surrogate_entry(built, subject).key
    return lambda term: state.link("videos", uses=term, **choices)


def videos_of(runs: list[StoredRun], split: str) -> dict[str, object]:
    """Returns the URL parameters that make Videos list the split's videos that all runs predict."""
    partial = [run.name for run in runs if not run.metrics[split].is_complete]
    compared = "train" if split == "oof" else split
    return {"run": runs[0].name, "compared": compared, "covered_by": partial}


def _offer(built: BuiltDataset, subject: Subject) -> None:
    """Offers to fit a word model to the subject, or says why that is impossible."""
    if built.items is None:
        ui.needs_videos()
        return
    try:
        subject.check_explainable()
    except UserError as error:
        ui.note(str(error), tone="verdict")
        return
    ui.say(
        f"memlens can fit a word model to {subject.description}, and say how well it mimics "
        "them. That takes under a minute, once, and adds nothing to the leaderboard."
    )
    against = subject.against.name if subject.against else None
    request = WordsRequest(built.name, subject.run.name, subject.run.target, subject.of, against)
    place = f"words {surrogate_entry(built, subject).key}"
    if job_controls.button("Put it in words", place, key="words"):
        job_controls.start(f"Explaining {subject.description}", place, request)
    job_controls.show(place, then=None)


@store.cached
def _model(built: BuiltDataset, run: StoredRun, of: Of, against: StoredRun | None) -> WordExplainer:
    return load_in_words(built, Subject(run, of, against))
