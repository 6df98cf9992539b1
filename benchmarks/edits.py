"""Benchmarks the comparison of two edits of a film, on real clips with known changes."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

import memlens
from benchmarks.cuts import single_takes
from benchmarks.films import Take, halves, joined, write
from benchmarks.measuring import write_table
from core.store.cache import STARTER

FILMS, SHOTS = 12, 5
# The films of lower seeds were looked at while the alignment was designed.
FIRST_SEED = 100
# The second edit is compressed more, as another export would be.
QUALITY = 28
# A kind of change, with the numbers of its shots in the first film and in the second.
Made = tuple[str, list[int], list[int]]


def second_edits(
    film: list[Take], spare: Take, at: int
) -> Iterator[tuple[str, list[Take], list[Made]]]:
    """Yields each kind of edit of the take at this position, with the changes that it makes."""
    before, take, after, shot = film[:at], film[at], film[at + 1 :], [at + 1]
    yield "None", film, []
    yield "Added", [*before, spare, take, *after], [("added", [], shot)]
    yield "Dropped", [*before, *after], [("dropped", shot, [])]
    yield "Replaced", [*before, spare, *after], [("replaced", shot, shot)]
    # Of two neighbours that change places, either may be called the one that moved.
    to = 0 if at >= 2 else len(film) - 1
    moved = [*before, *after]
    moved.insert(to, take)
    yield "Moved", moved, [("moved", shot, [to + 1])]
    half = take[: len(take) // 2] if at % 2 else take[len(take) // 2 :]
    yield "Shortened", [*before, half, *after], [("shortened", shot, shot)]


def main(clips: Path, cache: Path) -> None:
    """Rewrites the table of edits in docs/models.md, from the clips that were not tuned on."""
    takes, model = single_takes(halves(clips)[1]), memlens.load(STARTER, cache=cache)
    right, gaps = Counter[str](), list[float]()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(FIRST_SEED, FIRST_SEED + FILMS):
            order = np.random.default_rng(seed).permutation(len(takes))
            spare, *film = (takes[at] for at in order[: SHOTS + 1])
            first = write(Path(scratch) / "a.mp4", joined(film)[0])
            for name, edit, made in second_edits(film, spare, seed % SHOTS):
                second = write(Path(scratch) / "b.mp4", joined(edit)[0], QUALITY)
                board = model.storyboard([first, second])
                found = board.changes("a", "b")[["change", "first", "second"]]
                is_right = list(found.itertuples(index=False, name=None)) == made
                right[name] += is_right
                if is_right and name == "Shortened":
                    scores = board.table()["score"].to_numpy().reshape(2, -1)
                    gaps += np.abs(scores[0] - scores[1]).tolist()
    rows = [[name, f"{count} of {FILMS}"] for name, count in right.items()]
    jitter = f"{100 * np.quantile(gaps, 0.95):.1f} points, on {len(gaps)} shots"
    rows.append(["The score gap that 95% of the same shots stay within", jitter])
    write_table("models.md", "edits", ["Change", "Reported exactly as made"], rows)


if __name__ == "__main__":
    typer.run(main)
