"""Looking at clips and pictures: the shots of a few, or the captions and vectors of a folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.dataset import NO_CAPTIONS, Dataset, check_trainable
from core.data.features import Features
from core.data.plain import with_folds
from core.errors import (
    UnreadableMediaError,
    UserError,
    counted,
    has_extra,
    how_to_add,
    require_extra,
)
from core.media.shots import Shot
from core.progress import Progress, silent
from core.store.sight import Sight

MOST_REPORTED = 20


@dataclass(frozen=True)
class Watched:
    dataset: Dataset
    features: Features
    thumbnails: dict[str, bytes]
    """By each file's `content`."""


def read_shots(
    items: Sequence[str | Path], sight: Sight, progress: Progress = silent
) -> tuple[list[Shot], list[str]]:
    """A text is one typed shot. All files are cut first, so a bad one is refused early."""
    from core.media.cutting import cut, shortfall_note

    if not items:
        raise UserError("There is no shot. Give a clip, a picture or a caption.")
    shots: list[Shot] = []
    notes: list[str] = []
    for item in items:
        if isinstance(item, str):
            shots.append(Shot(item))
        else:
            progress(f"cutting {item.name}", 0)
            shots += [replace(shot, file=str(item)) for shot in cut(item)]
            notes += filter(None, [shortfall_note(item, shots[-1])])
    seen = [place for place, shot in enumerate(shots) if shot.keyframe]
    if seen and not has_extra("neural"):
        return shots, [*notes, how_to_add("neural", "Captioning")]
    for done, place in enumerate(seen):
        progress("captioning", done / len(seen))
        shots[place] = sight.captioned(shots[place])
    return shots, notes


def watch_folder(dataset: Dataset, sight: Sight, progress: Progress) -> Watched:
    """Each result is kept as it is made, so a build that was stopped goes on from there."""
    require_extra("neural", "Building from clips or pictures")
    folder, videos = Path(dataset.media_folder), dataset.videos.copy()
    captions, writers = list(dataset.captions), [""] * len(videos)
    vectors, thumbnails, problems = {}, {}, []
    for row, (file, content) in enumerate(zip(videos["file"], videos["content"], strict=True)):
        progress(f"looking at {len(videos):,} files", row / len(videos))
        try:
            if not file:
                raise UnreadableMediaError("Its file is not there.")
            shots = sight.sample_shots(folder / file)
        except UnreadableMediaError as error:
            problems.append(f"Skipped {file or dataset.ids[row]}: {error}")
            captions[row] = captions[row] or NO_CAPTIONS
            continue
        vectors[row] = np.mean([sight.vector(shot) for shot in shots], axis=0)
        thumbnails[content] = shots[len(shots) // 2].thumbnail
        if not captions[row]:
            captions[row] = [sight.captioned(shot).caption for shot in shots]
            writers[row] = sight.captioner.name

    rows = sorted({*vectors, *np.flatnonzero(dataset.in_split("test")).tolist()})
    videos = videos.assign(captions=pd.Series(captions), captioned_by=writers).iloc[rows]
    read = replace(
        dataset,
        videos=videos.reset_index(drop=True),
        others=dataset.others.iloc[rows].reset_index(drop=True),
        notes=[*dataset.notes, *problems[:MOST_REPORTED], *_rest(problems)],
        source=_credit(writers, len(rows)),
        awaits_captions=False,
    )
    unreadable = counted(len(problems), "unreadable file")
    place = f"{folder.name}, less {unreadable}," if problems else folder.name
    check_trainable(read.scores(read.choose_target(None))[read.in_split("train")], place)
    label = f"{sight.picture_tower.name}, {sight.picture_tower.precision}"
    features = Features(
        label, [dataset.ids[row] for row in vectors], np.stack(list(vectors.values()))
    )
    return Watched(with_folds(read, folder.name), features, thumbnails)


def _rest(problems: list[str]) -> list[str]:
    rest = len(problems) - MOST_REPORTED
    return [f"Skipped {counted(rest, 'more file')} that cannot be read."] if rest > 0 else []


def _credit(writers: list[str], items: int) -> str:
    if not (machine := list(filter(None, writers))):
        return ""
    return (
        f"The captions of {len(machine):,} of {items:,} items are machine-written, by {machine[0]}."
    )
