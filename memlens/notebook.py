"""Results that draw themselves in a notebook."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from core.errors import UserError, counted
from core.evaluation import comparison, contrast
from core.evaluation.verdicts import Estimate
from core.explain import explanation
from core.outputs import WEB_PAGE
from core.render.forest import contrast_svg, forest_svg
from core.render.html import render
from core.render.report import render_report
from core.storyboard.board import Board
from core.storyboard.finding import finding
from core.storyboard.shot import Shot


class Explanation(explanation.Explanation):
    """One video's captions, words and figures, with the fields of `score --format json`."""

    def _repr_html_(self) -> str:
        return render("standalone", self)


class Comparison(comparison.Comparison):
    """Two runs, paired: `difference`, `ci_low`, `ci_high`, `n`, and a `verdict` in words."""

    def _repr_html_(self) -> str:
        row = Estimate(f"{self.first} − {self.second}", self.difference, self.ci_low, self.ci_high)
        svg = forest_svg([row], "Difference in Spearman correlation, with 95% interval")
        return render("figures.result", self.verdict, [], svg)


class Contrast(contrast.Contrast):
    """Two sets of videos: the fields of `memlens contrast`, a `verdict`, and their `videos`."""

    def __repr__(self) -> str:
        return f"<memlens.Contrast {self.verdict}>"

    def _repr_html_(self) -> str:
        return render("figures.result", self.verdict, self.notes, contrast_svg(self))


class Storyboard:
    """Shots with their keyframes, captions and scores. Get one from `Model.storyboard`."""

    def __init__(self, board: Board) -> None:
        self._board = board

    def __repr__(self) -> str:
        shots = counted(len(self._board.shots), "shot")
        return f"<memlens.Storyboard of {shots}. {self.finding}>"

    def _repr_html_(self) -> str:
        return render("storyboard.standalone", self._board)

    @property
    def finding(self) -> str:
        """Which shots score lowest and highest, and how sure that is."""
        return finding(self._board)

    @property
    def explanations(self) -> list[Explanation]:
        """One for each shot."""
        return [Explanation(**vars(scored.explanation)) for scored in self._board.shots]

    def table(self) -> pd.DataFrame:
        """One row a shot: `shot`, `file`, `start`, `end`, `captioned_by`, and its figures.

        `chance_weakest` and `chance_strongest` are NaN if a machine read any scored shot.
        """
        return self._board.table()

    def edit(self, shot: int, caption: str | Sequence[str]) -> "Storyboard":
        """A copy in which one shot, numbered from 1, has your caption, or several."""
        return self._changed(shot, lambda one: one.described_as(caption))

    def strike(self, shot: int, *words: str) -> "Storyboard":
        """A copy in which these words are no longer seen in one shot, numbered from 1."""

        def struck(one: Shot) -> Shot:
            if absent := [word for word in words if word not in (one.words_seen or ())]:
                raise UserError(f"'{absent[0]}' is not among the words seen in shot {shot}.")
            return one.without(words)

        return self._changed(shot, struck)

    def _changed(self, shot: int, change: Callable[[Shot], Shot]) -> "Storyboard":
        shots = [scored.shot for scored in self._board.shots]
        if not 1 <= shot <= len(shots):
            raise UserError(f"There is no shot {shot}. They are numbered 1 to {len(shots)}.")
        shots[shot - 1] = change(shots[shot - 1])
        return Storyboard(Board.of_shots(self._board.model, shots, self._board.name))

    def report(self, out: str | Path, title: str | None = None, replace: bool = False) -> None:
        """Writes one offline HTML page, as `memlens report` does. `replace` lets it overwrite."""
        WEB_PAGE.write(Path(out), render_report([self._board], title), replace)
