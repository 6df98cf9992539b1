"""Reads clips, pictures, scripts and typed lines into films, and scores each as a `Board`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from core.data.clips import is_picture
from core.errors import UserError, has_extra, how_to_add, name_some
from core.explain.explainer import Explainer
from core.files import unused_name
from core.progress import Progress, silent
from core.storyboard.board import Board
from core.storyboard.keyframe_cache import SHOTS_AT_ONCE, KeyframeCache
from core.storyboard.picture_model import PictureModel
from core.storyboard.scripts.files import read_script
from core.storyboard.scripts.script import ScriptChoices
from core.storyboard.shot import Shot

PICTURES, TYPED = "Pictures", "Typed shots"
Item = str | Sequence[str] | Path
Films = dict[str, list[Shot]]


def read_films(
    items: Sequence[Item], keyframes: KeyframeCache, progress: Progress = silent
) -> tuple[Films, list[str]]:
    """Returns each film's shots by its name, and notes for the user.

    A clip is a film. So are pictures that follow each other, and captions that do.
    All files are cut before any is looked at, so that a bad one is refused early.
    """
    from core.media.cutting import cut, shortfall_note

    if not items:
        raise UserError("There is no shot. Give a clip, a picture or a caption.")
    films: Films = {}
    notes: list[str] = []
    for name, of_film in _by_film(items):
        shots = films[unused_name(name, films)] = []
        for item in of_film:
            if isinstance(item, Path):
                progress(f"cutting {item.name}", 0)
                shots += [Shot(footage=replace(part, file=str(item))) for part in cut(item)]
                notes += filter(None, [shortfall_note(item, shots[-1].footage)])
            else:
                shots.append(Shot().described_as(item))
    seen = [
        (shots, at)
        for shots in films.values()
        for at, one in enumerate(shots)
        if one.footage.keyframe
    ]
    if seen and not has_extra("neural"):
        return films, [*notes, how_to_add("neural", "Reading pictures")]
    for done in range(0, len(seen), SHOTS_AT_ONCE):
        progress("looking at the shots", done / len(seen))
        places = seen[done : done + SHOTS_AT_ONCE]
        read = keyframes.read([shots[at].footage for shots, at in places])
        for (shots, at), shot in zip(places, read, strict=True):
            shots[at] = shot
    return films, notes


def film_name(file: Path) -> str:
    """Returns the name of the film which a clip is, or which a picture joins."""
    return PICTURES if is_picture(file) else file.stem


def _by_film(items: Sequence[Item]) -> Iterator[tuple[str, list[Item]]]:
    def film(place: int) -> tuple[str, int | None]:
        item = items[place]
        if not isinstance(item, Path):
            return TYPED, None
        return film_name(item), None if is_picture(item) else place

    for (name, _), places in groupby(range(len(items)), film):
        yield name, [items[place] for place in places]


def read_script_films(paths: Sequence[Path], choices: ScriptChoices = ScriptChoices()) -> Films:
    """Returns the films of these scripts, each under a name of its own.

    It raises `UserError` if `choices` names a label that no script has, if it is unclear whether a
    label describes the picture, or if nothing in a script does.
    """
    scripts = [read_script(path, choices) for path in paths]
    answers = choices.answers
    known = list(dict.fromkeys(label for script in scripts for label in script.examples()))
    if unknown := [label for label in answers if label not in known]:
        raise UserError(f"There is no label '{unknown[0]}'. There are: {name_some(known, 30)}.")
    films: Films = {}
    for script in scripts:
        for name, shots in script.settled(answers).items():
            films[unused_name(name, films)] = [lines.shot() for lines in shots]
    return films


def boards_of(model: Explainer, pictures: PictureModel, films: Films) -> list[Board]:
    """Scores and explains the shots of each film, and returns one `Board` for each."""
    return [Board.of_shots(model, pictures, shots, name) for name, shots in films.items()]
