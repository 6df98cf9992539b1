"""From files and typed lines to shots."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import UserError, has_extra, how_to_add
from core.progress import Progress, silent
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.shot import Shot


def read_shots(
    items: Sequence[str | Sequence[str] | Path],
    keyframes: KeyframeCache,
    progress: Progress = silent,
) -> tuple[list[Shot], list[str]]:
    """The shots, and notes for the user. A caption, or a list of them, is one typed shot.

    All files are cut before any is captioned, so that a bad one is refused early.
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
        return shots, [*notes, how_to_add("neural", "Captioning")]
    for done, place in enumerate(seen):
        progress("captioning", done / len(seen))
        shots[place] = keyframes.captioned(shots[place].footage)
    return shots, notes
