"""The API's result types, which draw themselves as HTML in a notebook.

A `Storyboard` can also be edited, which returns a copy that is scored again, and write a report.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from core.errors import UserError, counted
from core.evaluation import comparison, contrast
from core.explain import explanation
from core.explain.score_format import ScoreFormat
from core.outputs import WEB_PAGE
from core.render.figures import check_svg, comparison_svg, contrast_svg
from core.render.html import render
from core.render.report import render_report
from core.storyboard import check
from core.storyboard.board import Board, ScoredShot
from core.storyboard.edits import NOTHING_SHARED, compare_films, overall_finding
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.recutting import merged, split_at
from core.storyboard.shot import Shot


class Explanation(explanation.VideoExplanation):
    """One video's captions, words and figures, with the fields of `score --format json`."""

    def _repr_html_(self) -> str:
        return render("standalone", self)


@dataclass(frozen=True, kw_only=True)
class Comparison(comparison.PairedComparison):
    """Two runs, paired: `difference`, `ci_low`, `ci_high`, `n`, and a `verdict` in words.

    Attributes:
        additions: For each run, its `partial` correlation with the other one held fixed.
        videos: If they were asked for, the videos on which each run most beats the other.
        source: The data that they were compared on.
    """

    additions: list[comparison.Addition] = field(compare=False)
    videos: pd.DataFrame | None = field(compare=False, repr=False)
    source: str = field(compare=False, repr=False)

    def _repr_html_(self) -> str:
        sentences = [one.sentence for one in self.additions]
        return render("figures.result", self.verdict, sentences, comparison_svg(self, self.source))


@dataclass(frozen=True, kw_only=True, repr=False)
class Contrast(contrast.WordContrast):
    """Two sets of videos: the fields of `memlens contrast`, a `verdict`, and their `videos`."""

    source: str
    format: ScoreFormat

    def __repr__(self) -> str:
        return f"<memlens.Contrast {self.verdict}>"

    def _repr_html_(self) -> str:
        svg = contrast_svg(self, self.source, self.format)
        return render("figures.result", self.verdict_in(self.format), self.notes, svg)


class Check(check.PanelCheck):
    """A model's scores against measured ones: the fields of `memlens check`, and the `items`."""

    def __repr__(self) -> str:
        return f"<memlens.Check {self.verdict}>"

    def _repr_html_(self) -> str:
        return render("figures.result", self.verdict, self.notes, self.svg())

    def svg(self) -> str:
        """Returns the picture of measured against predicted scores, as an SVG file's text."""
        return check_svg(self)


class Storyboard:
    """One or more films, with their shots' keyframes, captions and scores.

    Get one from `Model.storyboard`. A `shot` is a row of `table()`, counted from 1; or with
    `board`, the shot of that number in that film.
    """

    def __init__(self, boards: list[Board], keyframes: KeyframeCache) -> None:
        self._boards, self._keyframes = boards, keyframes

    def __repr__(self) -> str:
        return f"<memlens.Storyboard of {counted(len(self.explanations), 'shot')}. {self.finding}>"

    def _repr_html_(self) -> str:
        return render("storyboard.standalone", self._boards)

    @property
    def finding(self) -> str:
        """Which shots score lowest and highest, and what differs between the films."""
        return " ".join(overall_finding(self._boards))

    @property
    def explanations(self) -> list[Explanation]:
        """For each shot, the one that ranks it."""
        return [Explanation(**vars(one)) for board in self._boards for one in board.explanations]

    def table(self) -> pd.DataFrame:
        """Returns a table with one row a shot.

        It has `board`, `shot`, `file`, `start`, `end`, `captioned_by`, and the shot's figures.
        `chance_weakest` and `chance_strongest` are NaN if a machine read any scored shot of a film.
        """
        return pd.concat([board.table() for board in self._boards], ignore_index=True)

    def edit(
        self, shot: int, caption: str | Sequence[str], board: str | None = None
    ) -> "Storyboard":
        """Returns a copy in which one shot has your description: a caption, or several."""
        return self._changed(shot, board, lambda one: [one.shot.described_as(caption)])

    def strike(self, shot: int, *words: str, board: str | None = None) -> "Storyboard":
        """Returns a copy in which these words are no longer seen in one shot. Its score stays."""

        def struck(one: ScoredShot) -> list[Shot]:
            if absent := [word for word in words if word not in one.words_seen]:
                raise UserError(
                    f"'{absent[0]}' is not among the words seen in the picture of shot {shot}."
                )
            return [one.shot.without(words)]

        return self._changed(shot, board, struck)

    def split(self, shot: int, seconds: float, board: str | None = None) -> "Storyboard":
        """Returns a copy in which a clip's shot is cut in two, at this time in the clip."""
        return self._changed(shot, board, lambda one: split_at(one.shot, seconds, self._keyframes))

    def merge(self, shot: int, board: str | None = None) -> "Storyboard":
        """Returns a copy in which a shot and the next one of its film are one."""
        film, chosen = self._find(shot, board)
        if chosen is film.shots[-1]:
            raise UserError(f"Shot {shot} is the last of its film, so there is none to merge with.")
        shots = [one.shot for one in film.shots]
        pair = slice(chosen.number - 1, chosen.number + 1)
        shots[pair] = [merged(shots[pair][0], shots[pair][1], self._keyframes)]
        return self._with(film, shots)

    def changes(self, first: str, second: str) -> pd.DataFrame:
        """Returns a row for each change between two films: `change`, `first`, `second`, `text`.

        The arguments name the films. The columns `first` and `second` list the numbers of the
        changed shots in each. It raises `UserError` if the films share no shot.
        """
        edits = compare_films(self._boards, [first, second])
        if not edits:
            raise UserError(NOTHING_SHARED)
        rows = [
            (
                str(one.kind),
                *([shot.number for shot in side] for side in (one.before, one.after)),
                edits.sentence(one),
            )
            for one in edits.changes
        ]
        return pd.DataFrame(rows, columns=["change", "first", "second", "text"])

    def report(
        self,
        out: str | Path,
        title: str | None = None,
        replace: bool = False,
        note: str = "",
        compare: Sequence[str] = (),
    ) -> None:
        """Writes one offline HTML page, as `memlens report` does. `replace` lets it overwrite."""
        WEB_PAGE.write(Path(out), render_report(self._boards, title, note, compare), replace)

    def _find(self, shot: int, board: str | None) -> tuple[Board, ScoredShot]:
        films = [film for film in self._boards if board in (None, film.name)]
        rows = [(film, one) for film in films for one in film.shots]
        if not rows:
            names = ", ".join(film.name for film in self._boards)
            raise UserError(f"There is no board '{board}'. Choose from: {names}.")
        if not 1 <= shot <= len(rows):
            raise UserError(f"There is no shot {shot}. They are numbered 1 to {len(rows)}.")
        return rows[shot - 1]

    def _changed(
        self, shot: int, board: str | None, change: Callable[[ScoredShot], list[Shot]]
    ) -> "Storyboard":
        film, chosen = self._find(shot, board)
        shots = [one.shot for one in film.shots]
        shots[chosen.number - 1 : chosen.number] = change(chosen)
        return self._with(film, shots)

    def _with(self, film: Board, shots: list[Shot]) -> "Storyboard":
        assert film.pictures
        changed = Board.of_shots(film.model, film.pictures, shots, film.name)
        boards = [changed if one is film else one for one in self._boards]
        return Storyboard(boards, self._keyframes)
