"""One page for stakeholders that opens offline and prints."""

from collections.abc import Sequence

from core.errors import UserError
from core.explain.evidence import evidence_for, related_evidence
from core.explain.html import environment
from core.explain.loading import with_similar
from core.explain.scorer import Scorer
from core.explain.terms import all_terms, headline_terms
from core.store.built import BuiltDataset
from core.text.people import people_group

EXAMPLES = (
    "A woman in a red dress juggles oranges on a mountain road.",
    "Clouds drift slowly over a distant mountain range.",
)
MOST_CAPTIONS = 200
TOP_TERMS = 10


def render_report(
    built: BuiltDataset,
    scorer: Scorer,
    videos: Sequence[Sequence[str]],
    include_captions: bool = False,
) -> str:
    """The data set's own captions appear only with `include_captions`."""
    if len(videos) > MOST_CAPTIONS:
        raise UserError(
            f"A report holds up to {MOST_CAPTIONS} captions, and there are {len(videos):,}. "
            "Use `memlens score --file` for the rest."
        )
    explanations = [
        scorer.explain(captions) for captions in videos or [[text] for text in EXAMPLES]
    ]
    if include_captions:
        explanations = [with_similar(explanation, built) for explanation in explanations]
    highest, lowest, people = [], [], []
    if scorer.exact:
        terms = headline_terms(all_terms(scorer.run))
        terms = terms[terms["stable"]] if terms["stable"].any() else terms
        highest = evidence_for(
            scorer.run, terms["term"][terms["weight"] > 0].head(TOP_TERMS).tolist()
        )
        lowest = evidence_for(
            scorer.run, terms["term"][terms["weight"] < 0].tail(TOP_TERMS).tolist()[::-1]
        )
        shown = [word.term for one in explanations for word in one.words] + [
            e.term for e in highest + lowest
        ]
        # One comparison for each group of words for people, led by the first of them that is shown.
        leaders = {people_group(term): term for term in reversed(shown) if people_group(term)}
        people = [
            related for term in leaders.values() if (related := related_evidence(scorer.run, term))
        ]
    ranked = sorted(
        (one for one in explanations if one.score is not None), key=lambda one: -(one.score or 0)
    )
    return (
        environment()
        .get_template("report.html")
        .render(
            explanations=explanations,
            ranked=[(one, scorer.chance_of_winning(ranked[0], one)) for one in ranked],
            model=scorer.facts[0],
            highest=highest,
            lowest=lowest,
            people=people,
        )
    )
