"""Renders the replication of the paper as HTML: the table, one claim's evidence, and a slide."""

from collections.abc import Callable, Sequence

from core.evaluation.findings import SHIPPED, Claim, Finding, Review
from core.evaluation.verdicts import Estimate, Rule
from core.render.figures import Heading, forest_svg
from core.render.forest import ForestRow, forest_html
from core.render.html import environment, render, signed
from core.render.scale import Scale

DATASETS = ("Memento10k", "TRECVid")


def figures(estimate: Estimate, is_difference: bool) -> tuple[str, str]:
    """Formats an estimate and its interval, with enough decimals to show an end that is near 0."""
    ends = abs(estimate.low), abs(estimate.high)
    digits = 4 if 0 < min(ends) < 0.0005 else 2 if max(ends) > 0.5 and is_difference else 3

    def text(value: float) -> str:
        return signed(value, digits) if is_difference else signed(value, digits).lstrip("+")

    return text(estimate.value), f"{text(estimate.low)} to {text(estimate.high)}"


def is_difference(claim: Claim) -> bool:
    """Returns whether the claim's figure is a difference, which is shown with its sign."""
    return claim.rule in (Rule.GAIN, Rule.NO_GAIN)


def source_sentence(review: Review) -> str:
    """Says where the figures come from."""
    own = [one for one in review.findings if one.source not in (SHIPPED, "")]
    if not own:
        return "The figures ship with memlens."
    return "Figures marked “yours” are worked out from your runs. The others ship with memlens."


def findings_table(review: Review, link: Callable[[Claim], str] | None = None) -> str:
    """Returns one row for each claim, with a column for each data set."""
    return render("paper.table", review, DATASETS, SHIPPED, figures, is_difference, link)


def evidence(finding: Finding) -> str:
    """Returns the tests behind a finding, and the runs behind those."""
    assert finding.measurement
    tests, runs = finding.measurement.tests, finding.measurement.runs
    differences = is_difference(finding.claim)
    rows = [_forest_row(test, differences) for test in tests]
    if len(tests) > 1:
        for place, test in enumerate(tests):
            verdict = finding.claim.rule.decide(test, finding.paper)
            style = f"ml-verdict {verdict.name.lower()}"
            rows[place] = rows[place]._replace(tag=verdict, tag_class=style)
    markup = forest_html(rows, _scale(tests), {0: "0"}, "ml-intervals")
    if runs:
        rows = [_forest_row(run, False) for run in runs]
        markup += render("minor_heading", "Each run's Spearman correlation")
        markup += forest_html(rows, _scale(runs), {0: "0"}, "ml-intervals")
    return markup


def evidence_svg(finding: Finding) -> str:
    """Returns the tests behind a finding, as a file."""
    assert finding.measurement
    measurement = finding.measurement
    runs = ", ".join(run.label for run in measurement.runs)
    source = f"Data: {finding.dataset}, {measurement.videos:,} videos." + (
        f" Runs: {runs}." if runs else ""
    )
    note = " ".join([f"Verdict: {finding.verdict}.", *measurement.stand_ins])
    heading = Heading(finding.claim.text, source)
    return forest_svg(measurement.tests, heading, finding.claim.measure, note=note)


def _forest_row(estimate: Estimate, is_difference: bool) -> ForestRow:
    return ForestRow(estimate.label, estimate, *figures(estimate, is_difference))


def paper_page(review: Review) -> str:
    """Returns one self-contained page, in the shape of a slide, that prints on one sheet."""
    template = environment().get_template("paper_page.html")
    return template.render(
        review=review, table=findings_table(review), sources=source_sentence(review)
    )


def _scale(estimates: Sequence[Estimate]) -> Scale:
    least = min(0, *(one.low for one in estimates))
    return Scale(least, max(least + 0.01, 0, *(one.high for one in estimates)))
