"""Warns of text that describes no scene, and of score gaps that may come from wording alone."""

from itertools import combinations, pairwise

from core.explain.vocabulary import NOT_A_SCENE
from core.explain.wording import wording_sentence
from core.storyboard.board import Board, ScoredShot
from core.storyboard.finding import name_shots

# Among many rivals, some pairs would read alike by chance.
MAX_RIVALS = 8
MAX_PAIRS = 3

Pair = tuple[ScoredShot, ScoredShot]


def same_scene_pairs(board: Board) -> list[Pair]:
    """Returns the pairs of rivals whose captions read like one scene."""
    check = board.model.origin.guidance.scenes
    if board.is_film or not check or len(board.ranked) > MAX_RIVALS:
        return []
    in_order = sorted(board.ranked, key=lambda scored: scored.number)
    pairs = [p for p in combinations(in_order, 2) if check.reads_alike(*(s.shot.text for s in p))]
    return pairs[:MAX_PAIRS]


def caveats(board: Board) -> list[str]:
    """Warns of text that is no scene, pairs that read like one scene, left-out rows, small gaps."""
    nouns = f"{board.noun}s"
    said = [
        f"{nouns.capitalize()} {one.number} and {other.number} read like one scene. If they are, "
        "their gap is only wording, and their chances mean nothing."
        for one, other in same_scene_pairs(board)
    ]
    if doubted := [one for one in board.shots if NOT_A_SCENE in one.explanation.flags]:
        so = "it is not ranked" if board.noun == "video" else "do not rely on its score"
        text = f"The text of {name_shots(board.noun, doubted)}"
        said.insert(0, f"{text} does not read like a description of a scene, so {so}.")
    if board.unscored_left_out:
        said.append(f"Rows with no score are left out of this report: {board.unscored_left_out:,}.")
    if board.is_film or len(board.ranked) > MAX_RIVALS:
        return said
    close = [
        f"{nouns} {one.number} and {other.number}"
        for one, other in pairwise(board.ranked)
        if board.model.is_within_wording(one.explanation, other.explanation)
    ]
    if close:
        why = wording_sentence(board.model.origin.guidance.wording_gap, board.facts)
        said.append(f"The gap is small between {', and between '.join(close)}. {why}")
    return said
