"""Renders storyboards as one self-contained HTML report, which opens offline and prints."""

from collections.abc import Sequence

from core.data.caption_file import CaptionFile
from core.explain.evidence import strongest_terms
from core.explain.explainer import Explainer
from core.explain.score_table import score_table
from core.explain.word_explainer import WordExplainer
from core.render.html import environment
from core.storyboard.board import Board, ScoredShot, facts_in_use
from core.storyboard.edits import compare_films
from core.storyboard.shot import Shot

EXAMPLES = (
    "A woman in a red dress juggles oranges on a mountain.",
    "Clouds drift slowly over a distant mountain range.",
)
DEFAULT_TITLE = "How memorable, and why"
MAX_VIDEOS = 200
TOP_TERMS = 10


def rival_videos(model: Explainer, videos: Sequence[Sequence[str]]) -> Board:
    """Scores the videos, and returns them as a `Board` for a report, numbered from 1.

    If `videos` is empty, the two captions of `EXAMPLES` are scored instead.
    """
    explanations = model.explain_all(videos or [[example] for example in EXAMPLES])
    return Board.of_videos(model, dict(enumerate(explanations, 1)))


def rows_of_file(model: Explainer, file: CaptionFile) -> Board:
    """Scores the file's rows that have a caption, and returns them in the file's order.

    With more than 200 such rows, only the 100 highest and 100 lowest scores are kept. The board
    counts the rest, and the rows that get no score.
    """
    places = [place for place, captions in enumerate(file.captions) if captions]
    captioned, left_out = len(places), 0
    if len(places) > MAX_VIDEOS:
        ranked = score_table(model, file.captions)["score"].dropna().sort_values().index.tolist()
        left_out = max(len(ranked) - MAX_VIDEOS, 0)
        del ranked[MAX_VIDEOS // 2 : MAX_VIDEOS // 2 + left_out]
        places = sorted(ranked) or places[:MAX_VIDEOS]
    labels = file.cells[file.label_columns].to_numpy()
    shots = [
        ScoredShot(
            int(file.cells.index[place]),
            Shot(tuple(one.captions), label=" · ".join(filter(None, labels[place]))),
            one,
        )
        for place, one in zip(
            places, model.explain_all([file.captions[p] for p in places]), strict=True
        )
    ]
    unscored = captioned - len(shots) - left_out
    return Board(model, shots, "row", left_out, unscored_left_out=unscored)


def render_report(
    boards: Sequence[Board], title: str | None = None, note: str = "", compare: Sequence[str] = ()
) -> str:
    """Renders the report, with the user's own `note`. `compare` names the two films to compare.

    The data set's captions appear only as explanations' similar videos.
    """
    model, text_facts = boards[0].model, facts_in_use(boards)
    terms = []
    if isinstance(model, WordExplainer) and text_facts:
        terms = strongest_terms(model.terms, TOP_TERMS)
    template = environment().get_template("report.html")
    title = (title or "").strip() or DEFAULT_TITLE
    return template.render(
        boards=boards,
        title=title,
        note=note.strip(),
        edits=compare_films(boards, compare),
        terms=terms,
        text_facts=text_facts,
    )
