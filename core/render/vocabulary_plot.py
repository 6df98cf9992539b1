"""Draws the Words page's scatter plot of each term's weight against its number of videos."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.explain.score_format import ScoreFormat
from core.render.figures import Heading, framed
from core.render.html import render
from core.render.scale import Scale

WIDTH, HEIGHT = 1200, 470
LEFT, BOTTOM = 64, 44
MAX_DOTS, MAX_CANDIDATES, MAX_LABELS = 3000, 900, 170
HEAVIEST = 100
LETTER_WIDTH, LINE_HEIGHT = 7.2, 15


class Mark(NamedTuple):
    """One term's point in the vocabulary plot.

    Attributes:
        kind: `up` or `down` for a stable term, else `unstable`.
        label_x: Where its label starts, if it has one.
    """

    term: str
    url: str
    x: int
    y: int
    kind: str
    label_x: int | None


def render_vocabulary(
    terms: pd.DataFrame, shown: ScoreFormat, link: Callable[[str], str] | None = None
) -> str:
    """Draws `terms`, which has `term`, `weight`, `videos` and `stable`.

    With no `link`, the result needs no style sheet.

    Of more than `MAX_DOTS` terms, the largest weights and the leading stable or common terms are
    drawn, with a random sample of the rest.
    """
    # Of the rare and unstable terms, which are most, a sample shows the shape.
    is_heavy = terms["weight"].abs().rank(ascending=False, method="first") <= HEAVIEST
    terms = terms.assign(heavy=is_heavy).sort_values(["heavy", "stable", "videos"], ascending=False)
    leading = terms.iloc[: MAX_DOTS // 2]
    rest = terms.iloc[MAX_DOTS // 2 :]
    terms = pd.concat([leading, rest.sample(min(len(rest), MAX_DOTS // 2), random_state=0)])
    logs = np.log10(terms["videos"].to_numpy(float))
    weights = terms["weight"].to_numpy(float)
    across = Scale(logs.min() - 0.02, logs.max() + 0.1)
    reach = float(np.abs(weights).max()) or 1.0
    up = Scale(min(weights.min(), -reach / 4), max(weights.max(), reach / 4))

    def x_of(log: float) -> int:
        return round(LEFT + (WIDTH - LEFT) * across.place(log) / 100)

    def y_of(weight: float) -> int:
        return round((HEIGHT - BOTTOM) * (1 - up.place(weight) / 100))

    stable = terms["stable"].to_numpy()
    prominence = np.abs(weights) * terms["videos"].to_numpy(float) ** 0.3 * np.where(stable, 1, 0.3)
    prominence[[weights.argmax(), weights.argmin()]] = np.inf  # Both ends get a label.
    names = terms["term"].tolist()
    marks = []
    taken = list[tuple[int, int, int]]()
    for rank, row in enumerate(np.argsort(-prominence).tolist()):
        x = x_of(logs[row])
        y = y_of(weights[row])
        wanted = rank < MAX_CANDIDATES and len(taken) < MAX_LABELS
        label_x = _free_place(names[row], x, y, taken) if wanted else None
        direction = "up" if weights[row] > 0 else "down"
        kind = direction if stable[row] else "unstable"
        marks.append(Mark(names[row], link(names[row]) if link else "", x, y, kind, label_x))
    counts = [step * 10**power for power in range(7) for step in (1, 3)]
    x_ticks = [
        (x_of(math.log10(n)), f"{n:,}")
        for n in counts
        if across.least <= math.log10(n) <= across.most
    ]
    y_ticks = [
        (round((HEIGHT - BOTTOM) * (1 - place / 100)), label)
        for place, label in up.difference_ticks(shown)
    ]
    return render(
        "vocabulary",
        marks[::-1],
        x_ticks,
        y_ticks,
        (WIDTH, HEIGHT, LEFT, HEIGHT - BOTTOM),
        shown.with_unit("Weight"),
        not link,
    )


def vocabulary_svg(terms: pd.DataFrame, shown: ScoreFormat, heading: Heading) -> str:
    """Draws the same as a file with a heading."""
    return framed(heading, render_vocabulary(terms, shown), WIDTH, HEIGHT)


def _free_place(term: str, x: int, y: int, taken: list[tuple[int, int, int]]) -> int | None:
    """Finds room for a label beside its dot, right or else left, and returns where it starts.

    `taken` holds each label's start, end and line, and gains this one's. None means no room.
    """
    width = round(LETTER_WIDTH * len(term))
    for start in (x + 6, x - 6 - width):
        left = min(start, x) - 4
        right = max(start + width, x) + 4
        crowded = any(
            left < b and a < right and abs(y - line) < LINE_HEIGHT for a, b, line in taken
        )
        if left > LEFT and right < WIDTH and not crowded:
            taken.append((left, right, y))
            return start
    return None
