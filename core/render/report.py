"""One page for a client that opens offline, prints, and fits a phone."""

from collections.abc import Sequence
from pathlib import Path

from core.errors import UserError
from core.explain.evidence import strongest_terms
from core.models.text_model import TextModel
from core.models.words.word_model import WordModel
from core.render.html import environment
from core.storyboard.board import Board

EXAMPLES = (
    "A woman in a red dress juggles oranges on a mountain.",
    "Clouds drift slowly over a distant mountain range.",
)
DEFAULT_TITLE = "How memorable, and why"
MOST_CAPTIONS = 200
TOP_TERMS = 10


def check_report_name(out: Path) -> None:
    """Refuses a name that is not a web page's, so that no table or clip is overwritten."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise UserError(
            f"A report is a web page, and {out.name} does not end in .html. Choose such a name."
        )


def rival_videos(model: TextModel, videos: Sequence[Sequence[str]]) -> Board:
    """Videos are numbered by their place, and one with no caption is left out. With none at all,
    two examples stand in."""
    videos = videos or [[example] for example in EXAMPLES]
    numbered = {number: video for number, video in enumerate(videos, 1) if video}
    if len(numbered) > MOST_CAPTIONS:
        raise UserError(
            f"A report holds up to {MOST_CAPTIONS} captions, and there are {len(numbered):,}. "
            "Use `memlens score --file` for the rest."
        )
    explanations = model.explain_all(list(numbered.values()))
    return Board.of_videos(model, dict(zip(numbered, explanations, strict=True)))


def render_report(board: Board, title: str | None = None) -> str:
    """The data set's own captions appear only if the explanations hold similar videos."""
    model = board.model
    terms = strongest_terms(model.terms, TOP_TERMS) if isinstance(model, WordModel) else []
    template = environment().get_template("report.html")
    return template.render(board=board, title=(title or "").strip() or DEFAULT_TITLE, terms=terms)
