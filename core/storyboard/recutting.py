"""Splits a shot at a time, or merges two, where the detector of cuts was wrong."""

from dataclasses import replace
from pathlib import Path

from core.errors import UserError, has_extra
from core.media.footage import Footage
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.shot import Shot


def split_at(shot: Shot, seconds: float, keyframes: KeyframeCache) -> list[Shot]:
    """Returns the two parts of a clip's shot. The first keeps a person's description."""
    shot.footage.check_split(seconds)
    first = _read_again(shot, replace(shot.footage, end=seconds), keyframes)
    rest = replace(shot.footage, start=seconds, continues_take=False)
    return [first, _read_again(Shot(), rest, keyframes)]


def merged(first: Shot, second: Shot, keyframes: KeyframeCache) -> Shot:
    """Returns one shot in the place of two, with the descriptions that a person gave them.

    Captions that a machine wrote are dropped, and a clip's pictures are read again. It raises
    `UserError` unless the two follow each other in one clip or script.
    """
    if not first.footage.runs_into(second.footage):
        raise UserError("Only shots that follow each other in one clip or script can be merged.")
    text = " ".join(one.text for one in (first, second) if one.text and not one.captioned_by)
    both = Shot(
        (text,) if text else (),
        unscored=first.unscored + second.unscored,
        doubted=first.doubted + second.doubted,
    )
    if not first.footage.file:
        return both
    return _read_again(both, replace(first.footage, end=second.footage.end), keyframes)


def _read_again(shot: Shot, place: Footage, keyframes: KeyframeCache) -> Shot:
    """Returns the shot with the pictures that lie between the times of `place`."""
    from core.media.cutting import footage_between

    footage = footage_between(Path(place.file), place.start or 0, place.end or 0)
    footage = replace(footage, file=place.file, continues_take=place.continues_take)
    read = keyframes.read([footage])[0] if has_extra("neural") else Shot(footage=footage)
    if shot.captioned_by or not shot.text:
        return read
    return replace(shot, footage=footage, picture=read.picture)
