"""Sums up a board in words: which shots score highest and lowest. It scores no whole film."""

from collections.abc import Sequence

from core.explain.wording import percent
from core.storyboard.board import Board, ScoredShot

MAX_NAMED = 4


def finding(board: Board) -> str:
    """Says which shots score lowest and highest, then how sure that is."""
    noun, ranked = board.noun, board.ranked
    if not ranked:
        if board.facts.has_skill:
            return f"No {noun} has a score. Each needs a caption that says what is seen."
        return f"This model has shown no skill. It cannot rank these {noun}s."
    high = board.figure(ranked[0])
    low = board.figure(ranked[-1])
    if len(ranked) == 1:
        only = name_shots(noun.capitalize(), ranked)
        return f"{only} scores {high}. There is no other scored {noun} to compare it with."
    if not board.lowest:
        scores = f"all score {low}" if low == high else f"score from {low} to only {high}"
        return f"These {noun}s cannot be told apart. They {scores}."
    verb = "scores" if len(board.lowest) == 1 else "score"
    low, high = figures_of(board, board.lowest), figures_of(board, board.highest)
    return (
        f"{name_shots(noun.capitalize(), board.lowest)} {verb} lowest ({low}), and "
        f"{name_shots(noun, board.highest)} highest ({high}). {_certainty(board)}"
    ).rstrip()


def figures_of(board: Board, shots: Sequence[ScoredShot]) -> str:
    """Returns the score of these shots, or its range. Empty if none of them is ranked."""
    numbers = {shot.number for shot in shots}
    ranked = [board.figure(one) for one in reversed(board.ranked) if one.number in numbers]
    return " to ".join(dict.fromkeys(ranked[:1] + ranked[-1:]))


def _until_described(board: Board) -> str:
    """Says why the descriptions that a film has do not rank it yet."""
    if not any(scored.shot.text for scored in board.shots):
        return ""
    waiting = [scored for scored in board.shots if scored.shot.awaits_description]
    return f"That is by their pictures, until you describe {name_shots('shot', waiting)}."


def _certainty(board: Board) -> str:
    """Returns a sentence on how likely the lowest and highest shots are to really be so."""
    if board.left_out:
        return (
            f"These are the top and the bottom of {len(board.ranked) + board.left_out:,} scored "
            f"{board.noun}s. Among so many, no single one is likely to be really the weakest."
        )
    if board.is_ranked_by_pictures:
        return _until_described(board)
    if not board.chances:
        return "No chance is given: none has been checked for captions that a machine wrote."
    top, bottom = (name_shots(board.noun, ends[:1]) for ends in (board.highest, board.lowest))
    strongest = percent(board.chances[board.highest[0].number].strongest)
    weakest = percent(board.chances[board.lowest[0].number].weakest)
    if len(board.ranked) == 2:
        return f"The chance that {top} is remembered better than {bottom} is {strongest}."
    scored = "" if len(board.ranked) == len(board.shots) else " that have a score"
    return (
        f"Of the {len(board.ranked)} {board.noun}s{scored}, the chance that {bottom} is really the "
        f"weakest is {weakest}, and the chance that {top} is really the strongest is {strongest}."
    )


def name_shots(noun: str, shots: list[ScoredShot]) -> str:
    """Names the shots in words, such as "shots 2 and 5"."""
    *others, last = map(str, sorted(shot.number for shot in shots))
    if len(shots) > MAX_NAMED:
        return f"{noun} {others[0]} and {len(others)} others"
    return f"{noun}s {', '.join(others)} and {last}" if others else f"{noun} {last}"
