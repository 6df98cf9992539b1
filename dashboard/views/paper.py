"""The Paper page: which of the paper's findings hold, and how much variance words explain.

The paper is the study of memorability that memlens reproduces. The page also offers to build the
runs that a finding lacks, which may download TRECVid or a neural model.
"""

import streamlit as st

from core.evaluation.findings import SHIPPED, Finding, Review
from core.explain.wording import OUR_FIGURES, THE_PAPER, VERDICT_RULE
from core.paper.claims import CLAIMS, ClaimCheck, checks
from core.paper.needs import Copies, Study, missing
from core.paper.review import EXPLAINERS, find_copies, review
from core.planning.requests import FindingRequest
from core.render.figures import Heading, variance_svg
from core.render.html import render
from core.render.latex import findings_latex
from core.render.paper import evidence, evidence_svg, findings_table, paper_page, source_sentence
from core.store.cache import STARTER
from dashboard import frame, job_controls, state, store, ui


def show() -> None:
    """Draws the page. It spans both of the paper's data sets, so it has no choice of one."""
    row = frame.heading_row("Which of the paper's findings hold?")
    found, copies = _review(str(store.cache().root), store.stamp())
    row.space("stretch")
    with row:
        ui.download("Download as one page", "memlens-paper.html", lambda: paper_page(found))
        ui.download("Download CSV", "memlens-findings.csv", found.table)
        ui.download("Download LaTeX", "memlens-findings.tex", lambda: findings_latex(found))
    claim = {claim.key: claim for claim in CLAIMS}.get(asked := state.get("finding"))
    if claim is None:
        if asked:
            state.report_gone("finding", f"There is no claim '{asked}' here. Showing all of them.")
        _overview(found)
        return
    ui.links(ui.Link("Back to all findings", state.change(finding="")))
    ui.heading(claim.text)
    ui.note(f"{claim.rule} Otherwise the evidence cannot tell.")
    of_claim = [check for check in checks() if check.claim == claim]
    for check, finding in zip(of_claim, found.by_claim[claim], strict=True):
        with st.container(border=True):
            _evidence(check, finding, copies)


@store.cached
def _review(cache: str, version: str) -> tuple[Review, Copies]:  # noqa: ARG001 - they are its key
    return review(store.cache()), find_copies(store.cache())


def _overview(found: Review) -> None:
    job_controls.mention_elsewhere()
    ui.say(f"{found.tally} Click a claim for its evidence.")
    ui.html(findings_table(found, lambda claim: state.change(finding=claim.key)))
    ui.note(f"{THE_PAPER} {OUR_FIGURES} {VERDICT_RULE} {source_sentence(found)}")
    ui.section("How much can words explain?")
    ui.html(render("paper.variance", found.explained))
    ui.note(
        f"{_source(found.explained.source)} The black box is the run semantic, and the video "
        "model is the authors' I3D. Beside each share is its 95% interval."
    )
    source = (
        f"Data: Memento10k, out-of-fold on {found.explained.videos:,} training videos. Runs: "
        f"{', '.join(need.base for need in EXPLAINERS.values())}, each on top of those before it."
    )
    heading = Heading("How much of memorability can words explain?", source)
    ui.download_svg("variance", lambda: variance_svg(found.explained, heading))


def _source(source: str) -> str:
    if source == SHIPPED:
        return "These figures ship with memlens."
    return f"Worked out from your runs of {source}."


def _evidence(check: ClaimCheck, finding: Finding, copies: Copies) -> None:
    ui.html(render("paper.title", finding))
    if measurement := finding.measurement:
        ui.html(evidence(finding))
        ui.note(
            f"{_source(finding.source)} They rest on {measurement.videos:,} videos.",
            f"The paper states {finding.paper}. {OUR_FIGURES}" if finding.paper else "",
            *measurement.notes,
            *measurement.stand_ins,
        )
        with st.container(horizontal=True):
            ui.download_svg(check.key.replace(" ", "-"), lambda: evidence_svg(finding))
            _link_to_runs(check, finding, copies)
    if finding.source in (SHIPPED, ""):
        _offer_build(check, copies)
    job_controls.show(check.key, then=None)


def _link_to_runs(check: ClaimCheck, finding: Finding, copies: Copies) -> None:
    """Draws a link to the runs behind a finding.

    The starter has the runs of Memento10k, and only the findings of TRECVid.
    """
    for study in sorted({need.study for need in check.needs}):
        if finding.source != SHIPPED:
            ui.go_button(f"All runs of {study}", "runs", dataset=copies[study].name)
        elif study is Study.MEMENTO:
            ui.go_button(f"All runs of {study}", "runs", dataset=STARTER)


def _offer_build(check: ClaimCheck, copies: Copies) -> None:
    """Offers to build the runs that a finding lacks, or says what the user must supply first."""
    lacking = missing(check.needs, copies)
    if obstacle := next(filter(None, (need.obstacle(copies) for need in lacking)), ""):
        ui.note(f"To work this out yourself: {obstacle[0].lower()}{obstacle[1:]}")
        return
    fetches = any(Study.TRECVID in need.studies - copies.keys() for need in lacking)
    runs = ", ".join(dict.fromkeys(need.label for need in lacking))
    steps = f"fetches TRECVid from GitHub, and builds {runs}" if fetches else f"builds {runs}"
    is_slow = any(need.is_neural for need in lacking)
    cost = "It may download a neural model, and take many minutes." if is_slow else ""
    study = lacking[0].study
    with st.container(horizontal=True, vertical_alignment="center"):
        if job_controls.button("Work it out here", check.key):
            request = FindingRequest(
                copies[study].name if study in copies else "trecvid", check.key
            )
            job_controls.start(f"Checking “{check.claim.text}”", check.key, request)
        ui.note(f"This {steps}. {cost}")
