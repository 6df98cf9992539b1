"""How two edits of a film differ: what was added, dropped, replaced, moved or cut to length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, pairwise

import numpy as np

from core.arrays import Floats
from core.errors import UserError, counted, name_some
from core.storyboard.alignment import Alignment, align
from core.storyboard.board import Board, ScoredShot
from core.storyboard.finding import figures_of, finding, name_shots
from core.text.tokens import split_words

# The cosine similarity of two shots' vectors from which they count as the same footage.
SAME_PICTURE = 0.89
# In seconds. A cut is not found more exactly than this.
MIN_LENGTH_CHANGE = 0.3
NOTHING_SHARED = "These two films share no shot, so there are no changes to list."
# The shots between two cuts. A long take has several.
Take = list[ScoredShot]


class ChangeKind(StrEnum):
    ADDED = "added"
    DROPPED = "dropped"
    REPLACED = "replaced"
    MOVED = "moved"
    SHORTENED = "shortened"
    LENGTHENED = "lengthened"


@dataclass(frozen=True)
class Change:
    """One change, with the shots of the first film and of the second that it is about."""

    kind: ChangeKind
    before: list[ScoredShot]
    after: list[ScoredShot]


@dataclass(frozen=True)
class Edits:
    """Two films that share something, and the changes that make the second from the first."""

    first: Board
    second: Board
    changes: list[Change]

    @property
    def summary(self) -> str:
        """Says how many changes there are, with both films' lengths."""
        first, second = f"“{self.first.name}”", f"“{self.second.name}”"
        if not self.changes:
            return f"{second} has the same shots as {first}, in the same order."
        lengths = f"It has {_size(self.second)}, against {_size(self.first)}."
        return f"{second} makes {counted(len(self.changes), 'change')} to {first}. {lengths}"

    @property
    def sentences(self) -> list[str]:
        return [self.summary, *map(self.sentence, self.changes), *self.notes]

    @property
    def notes(self) -> list[str]:
        """What to know before comparing the two films' scores."""
        kinds = {film.is_ranked_by_pictures for film in (self.first, self.second) if film.ranked}
        if len(kinds) > 1:
            return [
                "One film is scored by its pictures and the other by its descriptions, so a small "
                "gap between them means nothing."
            ]
        gap = self.first.facts.format.whole_size(self.first.jitter)
        note = f"The same footage can score up to {gap} apart in two edits, which means nothing."
        return [note] if kinds == {True} else []

    def marks(self, film: Board) -> dict[int, str]:
        """Returns what happened to each changed shot of a film, by its number."""
        kinds: dict[int, list[str]] = {}
        for change in self.changes:
            shots = change.before if film is self.first else change.after * (film is self.second)
            for shot in shots:
                kinds.setdefault(shot.number, []).append(change.kind)
        return {number: ", ".join(some) for number, some in kinds.items()}

    def sentence(self, change: Change) -> str:
        """Says what one change is, and how its shots score. It names no winner."""
        name, before, after = f"“{self.second.name}”", change.before, change.after
        old = f"{name_shots('shot', before)} of “{self.first.name}”" if before else ""
        new = name_shots("shot", after) if after else ""
        match change.kind:
            case ChangeKind.ADDED:
                return f"{name} adds {new}{_scores(self.second, after)}."
            case ChangeKind.DROPPED:
                return f"{name} drops {old}{_scores(self.first, before)}."
            case ChangeKind.MOVED:
                return f"{name} moves {old}, which becomes {new}."
            case ChangeKind.REPLACED:
                return f"{name} replaces {self._replacement(change, old, new)}"
        verb = "shortens" if change.kind is ChangeKind.SHORTENED else "lengthens"
        return f"{name} {verb} {old} from {_seconds(before):.1f} to {_seconds(after):.1f} seconds."

    def _replacement(self, change: Change, old: str, new: str) -> str:
        films, sides = (self.first, self.second), (change.before, change.after)
        was, now = map(figures_of, films, sides)
        is_opening = all(side[0] is film.shots[0] for film, side in zip(films, sides, strict=True))
        is_ending = all(side[-1] is film.shots[-1] for film, side in zip(films, sides, strict=True))
        if (is_opening or is_ending) and was and now:
            said = f"an {'opening' if is_opening else 'ending'} of {was} with one of {now}."
        else:
            said = (
                f"{old}{_scores(self.first, change.before)} with {new}"
                f"{_scores(self.second, change.after)}."
            )
        if not (was and now) or self.first.are_apart(change.before, change.after):
            return said
        return f"{said} That gap is too small to mean anything."


def compare_films(boards: Sequence[Board], names: Sequence[str] = ()) -> Edits | None:
    """Compares the two films that `names` names, or else the first two that share a shot.

    It returns None if they share nothing, as a script and a clip never do.

    It raises `UserError` if `names` is given and does not name two of the films.
    """
    by_name = {board.name: board for board in boards}
    if names and (len(set(names)) != 2 or not by_name.keys() >= set(names)):
        raise UserError(f"Name two films to compare. There are: {name_some(list(by_name), 30)}.")
    pairs = combinations([by_name[name] for name in names] or boards, 2)
    return next(filter(None, (_edits(*pair) for pair in pairs)), None)


def overall_finding(boards: Sequence[Board], names: Sequence[str] = ()) -> list[str]:
    """Returns sentences that say which shots of each film score highest and lowest.

    With several films, they follow the sentences on how two of them differ. `names` chooses those
    two, as in `compare_films`.
    """
    edits = compare_films(boards, names)
    if len(boards) == 1:
        return [finding(boards[0])]
    differing = edits.sentences if edits else [NOTHING_SHARED] * bool(names)
    return [*differing, *(f"{board.name}: {finding(board)}" for board in boards)]


def _edits(first: Board, second: Board) -> Edits | None:
    ones, others, alignment = _aligned(_takes(first), _takes(second))
    if not alignment.in_order:
        return None
    changes = list(_unshared(ones, others, alignment))
    changes += [
        Change(ChangeKind.MOVED, ones[one], others[other]) for one, other in alignment.moved
    ]
    for one, other in sorted(alignment.in_order + alignment.moved):
        longer = _seconds(others[other]) - _seconds(ones[one])
        if abs(longer) >= MIN_LENGTH_CHANGE and _seconds(ones[one]) and _seconds(others[other]):
            kind = ChangeKind.LENGTHENED if longer > 0 else ChangeKind.SHORTENED
            changes.append(Change(kind, ones[one], others[other]))
    return Edits(first, second, changes)


def _aligned(ones: list[Take], others: list[Take]) -> tuple[list[Take], list[Take], Alignment]:
    """Aligns two films' takes, after joining those that only one of the films has cut apart."""
    while True:
        likeness = _likeness(ones, others)
        alignment = align(likeness)
        pairs = alignment.in_order + alignment.moved
        joined = (
            _rejoined(ones, others, dict(pairs), likeness),
            _rejoined(others, ones, {other: one for one, other in pairs}, likeness.T),
        )
        if list(map(len, joined)) == [len(ones), len(others)]:
            return ones, others, alignment
        ones, others = joined


def _rejoined(
    takes: list[Take], others: list[Take], partners: dict[int, int], likeness: Floats
) -> list[Take]:
    """Joins two neighbouring takes where the other film has both as one.

    That is so after a false cut or the user's split: one of the two has a partner, and the other
    has none, looks like that partner, and brings the lengths closer.
    """
    joined = takes[:1]
    for left, right in pairwise(range(len(takes))):
        is_one = False
        if joined[-1] is takes[left] and (left in partners) != (right in partners):
            matched, spare = (left, right) if left in partners else (right, left)
            missing = _seconds(others[partners[matched]]) - _seconds(takes[matched])
            is_closer = abs(missing - _seconds(takes[spare])) < abs(missing)
            is_one = is_closer and likeness[spare, partners[matched]] > 0
        joined.append(joined.pop() + takes[right] if is_one else takes[right])
    return joined


def _unshared(ones: list[Take], others: list[Take], alignment: Alignment) -> Iterator[Change]:
    """Yields a change for each place between two shared takes where a film has takes of its own."""
    moved_from, moved_to = ({pair[side] for pair in alignment.moved} for side in (0, 1))
    for start, end in pairwise([(-1, -1), *alignment.in_order, (len(ones), len(others))]):
        before = [s for at in range(start[0] + 1, end[0]) if at not in moved_from for s in ones[at]]
        after = [s for at in range(start[1] + 1, end[1]) if at not in moved_to for s in others[at]]
        if before and after:
            yield Change(ChangeKind.REPLACED, before, after)
        elif before or after:
            yield Change(ChangeKind.DROPPED if before else ChangeKind.ADDED, before, after)


def _takes(film: Board) -> list[Take]:
    """Returns the film's shots that show something, with the parts of a long take together."""
    takes: list[Take] = []
    for scored in film.shots:
        footage, last = scored.shot.footage, takes[-1][-1].shot.footage if takes else None
        if not (footage.frames or scored.shot.text):
            continue
        if footage.continues_take and last and last.runs_into(footage):
            takes[-1].append(scored)
        else:
            takes.append([scored])
    return takes


def _likeness(ones: list[Take], others: list[Take]) -> Floats:
    """Returns how alike each two takes are, from 0 for different ones to 1.

    Footage is compared by its most alike parts. Takes with no picture must have the same words.
    """
    likeness = np.zeros((len(ones), len(others)))
    by_words: dict[tuple[str, ...], list[int]] = {}
    for column, take in enumerate(others):
        by_words.setdefault(_words(take), []).append(column)
    of_others = {column: _directions(take) for column, take in enumerate(others)}
    pictured = {column: found for column, found in of_others.items() if len(found)}
    for row, take in enumerate(ones):
        if words := _words(take):
            likeness[row, by_words.get(words, [])] = 1
        directions = _directions(take)
        for column, other in pictured.items() if len(directions) else ():
            cosine = (directions @ other.T).max()
            likeness[row, column] = max(cosine - SAME_PICTURE, 0) / (1 - SAME_PICTURE)
    return likeness


def _directions(take: Take) -> Floats:
    pictures = (scored.shot.picture for scored in take)
    vectors = [one.vector for one in pictures if one and one.vector is not None]
    return np.array([vector / np.linalg.norm(vector) for vector in vectors])


def _words(take: Take) -> tuple[str, ...]:
    """Returns its description's words. Those of footage never equal those of a script."""
    words = split_words(" ".join(scored.shot.text for scored in take))
    return (*words, *["with footage"] * bool(take[0].shot.footage.frames)) if words else ()


def _seconds(shots: Sequence[ScoredShot]) -> float:
    return sum((one.shot.footage.end or 0) - (one.shot.footage.start or 0) for one in shots)


def _size(film: Board) -> str:
    seconds = _seconds(film.shots)
    return counted(len(film.shots), "shot") + (f" in {seconds:.1f} seconds" if seconds else "")


def _scores(film: Board, shots: list[ScoredShot]) -> str:
    return f" ({figures})" if (figures := figures_of(film, shots)) else ""
