"""Lays out a filmstrip: keyframes above, and their scores below on a common axis."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass

from core.media.footage import Footage
from core.render.scale import Scale
from core.storyboard.board import Board, ScoredShot

MAX_IN_A_ROW = 12
MIN_IN_A_ROW = 3
# A shot with no times is drawn as long as a training video, and a flash wide enough to click.
UNTIMED_SECONDS, MIN_SECONDS = 3.0, 1.0


@dataclass(frozen=True)
class Strip:
    """The layout of a whole filmstrip, which may wrap onto several rows.

    Attributes:
        rows: Each shot with its width in percent. A second is as wide in every row.
    """

    rows: list[list[tuple[ScoredShot, float]]]
    scale: Scale
    average: float | None


def filmstrip(board: Board, beside: Sequence[Board] = ()) -> Strip:
    """Lays a board's shots out in rows, on one scale with the boards `beside` it."""
    shots = board.shots
    in_a_row = math.ceil(len(shots) / math.ceil(len(shots) / MAX_IN_A_ROW))
    rows = [shots[start : start + in_a_row] for start in range(0, len(shots), in_a_row)]
    longest = max(sum(_seconds(scored.shot.footage) for scored in row) for row in rows)
    longest *= max(MIN_IN_A_ROW / in_a_row, 1)
    average = board.model.average
    ranked = [scored.explanation for one in (board, *beside) for scored in one.ranked]
    ends = [end for one in ranked for end in (one.low, one.high, one.score)]
    known = [value for value in [*ends, average] if value is not None]
    # For the figure above the highest line, and below the lowest.
    room = max((max(known) - min(known)) / 5, board.facts.step / 2)
    return Strip(
        [
            [(scored, 100 * _seconds(scored.shot.footage) / longest) for scored in row]
            for row in rows
        ],
        Scale(min(known) - room, max(known) + room) if ends else Scale(*board.facts.limits),
        average if ends else None,
    )


def clock(seconds: float) -> str:
    """Returns a time such as 1:05.2."""
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"


def jpeg_url(jpeg: bytes) -> str:
    """Returns a data URL, so that a page needs no other file."""
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _seconds(shot: Footage) -> float:
    if shot.start is None or shot.end is None:
        return UNTIMED_SECONDS
    return max(shot.end - shot.start, MIN_SECONDS)
