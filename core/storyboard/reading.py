"""From files and typed lines to shots."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import UserError, has_extra, how_to_add
from core.files import unused_name
from core.models.text_model import TextModel
from core.progress import Progress, silent
from core.storyboard.board import Board
from core.storyboard.keyframe_cache import SHOTS_AT_ONCE, KeyframeCache
from core.storyboard.script_files import read_script
from core.storyboard.shot import Shot
from core.tables.choices import Choices


def read_shots(
    items: Sequence[str | Sequence[str] | Path],
    keyframes: KeyframeCache,
    progress: Progress = silent,
) -> tuple[list[Shot], list[str]]:
    """The shots, and notes for the user. A caption, or a list of them, is one typed shot.

    All files are cut before any is looked at, so that a bad one is refused early.
    """
    from core.media.cutting import cut, shortfall_note

    if not items:
        raise UserError("There is no shot. Give a clip, a picture or a caption.")
    shots: list[Shot] = []
    notes: list[str] = []
    for item in items:
        if isinstance(item, Path):
            progress(f"cutting {item.name}", 0)
            shots += [Shot(footage=replace(part, file=str(item))) for part in cut(item)]
            notes += filter(None, [shortfall_note(item, shots[-1].footage)])
        else:
            shots.append(Shot().described_as(item))
    seen = [place for place, shot in enumerate(shots) if shot.footage.keyframe]
    if seen and not has_extra("neural"):
        return shots, [*notes, how_to_add("neural", "Reading pictures")]
    for done in range(0, len(seen), SHOTS_AT_ONCE):
        progress("looking at the shots", done / len(seen))
        places = seen[done : done + SHOTS_AT_ONCE]
        read = keyframes.read([shots[place].footage for place in places])
        for place, shot in zip(places, read, strict=True):
            shots[place] = shot
    return shots, notes


def boards_of_scripts(
    model: TextModel, paths: Sequence[Path], choices: Choices = Choices()
) -> list[Board]:
    """A board for each script in these files, under a name of its own."""
    boards: list[Board] = []
    for path in paths:
        for name, shots in read_script(path, choices).items():
            free = unused_name(name, [board.name for board in boards])
            boards.append(Board.of_shots(model, [lines.shot() for lines in shots], free))
    return boards
