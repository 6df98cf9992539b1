"""One page for stakeholders that opens offline and prints."""

from collections.abc import Sequence

from core.errors import UserError
from core.explain.evidence import strongest_terms
from core.explain.explanation import Explanation
from core.explain.text_model import TextModel, Videos
from core.explain.word_model import WordModel
from core.render.html import environment

EXAMPLES = (
    "A woman in a red dress juggles oranges on a mountain.",
    "Clouds drift slowly over a distant mountain range.",
)
MOST_CAPTIONS = 200
TOP_TERMS = 10


def explain_for_report(model: TextModel, videos: Videos) -> list[Explanation]:
    """With no videos, two examples stand in."""
    if len(videos) > MOST_CAPTIONS:
        raise UserError(
            f"A report holds up to {MOST_CAPTIONS} captions, and there are {len(videos):,}. "
            "Use `memlens score --file` for the rest."
        )
    return list(model.explain_all(videos or EXAMPLES))


def render_report(model: TextModel, explanations: Sequence[Explanation]) -> str:
    """The data set's own captions appear only if the explanations hold similar videos."""
    scored = [one for one in explanations if one.score is not None and one.model.has_skill]
    ranked = sorted(scored, key=lambda one: -(one.score or 0))
    terms = strongest_terms(model.terms, TOP_TERMS) if isinstance(model, WordModel) else []
    return (
        environment()
        .get_template("report.html")
        .render(
            explanations=explanations,
            ranked=[(one, model.chance_of_winning(ranked[0], one)) for one in ranked],
            model=model.facts[0],
            terms=terms,
        )
    )
