"""What differs between two films: the shots that they share, and those that only one has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.errors import counted, name_some
from core.storyboard.board import Board, ScoredShot
from core.text.tokens import split_words

# The cosine similarity of two shots' vectors from which they count as the same footage.
SAME_PICTURE = 0.93
MAX_LISTED = 6


@dataclass(frozen=True)
class Differences:
    """The shots that two films share, and those that only one of them has."""

    first: Board
    second: Board
    shared: list[tuple[ScoredShot, ScoredShot]]

    def only_in(self, side: int) -> list[ScoredShot]:
        """Returns the shots of the first film (0) or the second (1) that the other lacks."""
        matched = {pair[side].number for pair in self.shared}
        shots = (self.first, self.second)[side].shots
        return [
            scored for scored in shots if scored.number not in matched and _shows_something(scored)
        ]

    @property
    def sentences(self) -> list[str]:
        """Says what differs, and names no winner."""
        films = self.first, self.second
        names = [f"“{film.name}”" for film in films]
        pairs = _listed([f"{one.number} with {other.number}" for one, other in self.shared])
        shared = f"{counted(len(self.shared), 'shot')} ({pairs})" if self.shared else "no shot"
        said = [f"{' and '.join(names)} share {shared}."]
        for side, (name, film) in enumerate(zip(names, films, strict=True)):
            if own := self.only_in(side):
                said.append(f"Only in {name}: {_with_scores(film, own)}.")
        if all(film.ranked for film in films) and len({f.is_ranked_by_pictures for f in films}) > 1:
            said.append(
                "One is scored by its pictures and the other by its descriptions, so a small gap "
                "between them means nothing."
            )
        return said


def differences(boards: Sequence[Board]) -> list[Differences]:
    """Returns how each further film differs from the first."""
    return [Differences(boards[0], other, _match(boards[0], other)) for other in boards[1:]]


def _match(first: Board, second: Board) -> list[tuple[ScoredShot, ScoredShot]]:
    """Pairs each shot with at most one of the other film, the most alike first."""
    ones, others = ([_identity(scored) for scored in film.shots] for film in (first, second))
    alike = [
        (-likeness, row, column)
        for row, one in enumerate(ones)
        for column, other in enumerate(others)
        if (likeness := one.likeness(other)) >= SAME_PICTURE
    ]
    matched: dict[int, int] = {}
    for _, row, column in sorted(alike):
        if row not in matched and column not in matched.values():
            matched[row] = column
    return [(first.shots[row], second.shots[matched[row]]) for row in sorted(matched)]


@dataclass(frozen=True)
class _Identity:
    direction: Floats | None
    words: list[str]

    def likeness(self, other: "_Identity") -> float:
        """Returns the pictures' cosine. Without two, it is 1 for the very same words, else 0."""
        if self.direction is not None and other.direction is not None:
            return float(self.direction @ other.direction)
        return float(bool(self.words) and self.words == other.words)


def _identity(scored: ScoredShot) -> _Identity:
    vector = scored.shot.picture.vector if scored.shot.picture else None
    direction = None if vector is None else vector / np.linalg.norm(vector)
    return _Identity(direction, split_words(scored.shot.text))


def _shows_something(scored: ScoredShot) -> bool:
    return bool(scored.shot.footage.frames or scored.shot.text)


def _with_scores(film: Board, shots: list[ScoredShot]) -> str:
    ranked = {scored.number: scored for scored in film.ranked}
    scored = sorted((one for one in shots if one.number in ranked), key=lambda one: one.score)
    if len(shots) > MAX_LISTED and scored:
        ends = f"from {film.figure(scored[0])} (shot {scored[0].number})"
        return f"{len(shots)} shots, {ends} to {film.figure(scored[-1])} (shot {scored[-1].number})"
    figures = (film.figure(one) if one.number in ranked else "no score" for one in shots)
    return _listed(
        [f"shot {one.number} ({figure})" for one, figure in zip(shots, figures, strict=True)]
    )


def _listed(items: list[str]) -> str:
    return name_some(items, MAX_LISTED)
