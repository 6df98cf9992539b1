"""Captions and embeds a folder of clips or pictures, and makes its thumbnails."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.dataset import NO_CAPTIONS, VideoDataset, check_trainable
from core.data.features import Features
from core.data.folds import with_folds
from core.errors import (
    UnreadableMediaError,
    counted,
    require_extra,
)
from core.progress import Progress
from core.storyboard.keyframe_cache import PICTURE_MODEL, KeyframeCache
from core.storyboard.shot import Shot
from core.storyboard.words_seen import dictionary

MAX_REPORTED = 20
# A model that is fitted on these captions gains from words that are too uncertain to show.
CAPTION_WORDS = 12


@dataclass(frozen=True)
class CaptionedFolder:
    """The image features and thumbnails of a folder of clips or pictures.

    Attributes:
        thumbnails: By each file's `content`.
    """

    dataset: VideoDataset
    features: Features
    thumbnails: dict[str, bytes]


def caption_folder(
    dataset: VideoDataset, keyframes: KeyframeCache, progress: Progress
) -> CaptionedFolder:
    """Embeds each file, captions those that have no caption, and assigns the folds.

    With no caption model, a caption is a list of zero-shot tags. Missing, blank and unreadable
    files are dropped with a note, except in the test split. It raises `UserError` if too few remain
    to train on. Results are cached as they are made, so a stopped build resumes.
    """
    require_extra("neural", "Building from clips or pictures")
    folder = Path(dataset.media_folder)
    videos = dataset.videos.copy()
    captions = list(dataset.captions)
    writers = [""] * len(videos)
    vectors, thumbnails, problems = {}, {}, []
    for row, (file, content) in enumerate(zip(videos["file"], videos["content"], strict=True)):
        progress(f"looking at {len(videos):,} files", row / len(videos))
        try:
            if not file:
                raise UnreadableMediaError("Its file is not there.")
            shots = keyframes.sample_shots(folder / file)
            if not shots:
                raise UnreadableMediaError("It is blank.")
        except UnreadableMediaError as error:
            problems.append(f"Skipped {file or dataset.ids[row]}: {error}")
            captions[row] = captions[row] or NO_CAPTIONS
            continue
        vectors[row] = keyframes.vectors(shots).mean(axis=0)
        thumbnails[content] = shots[len(shots) // 2].thumbnail
        if not captions[row]:
            described = keyframes.read(shots)
            captions[row] = list(map(_caption, described))
            writers[row] = described[0].captioned_by or PICTURE_MODEL

    rows = sorted({*vectors, *np.flatnonzero(dataset.in_split("test")).tolist()})
    videos = videos.assign(captions=pd.Series(captions), captioned_by=writers).iloc[rows]
    read = replace(
        dataset,
        videos=videos.reset_index(drop=True),
        others=dataset.others.iloc[rows].reset_index(drop=True),
        notes=[*dataset.notes, *problems[:MAX_REPORTED], *_rest(problems)],
        source=_credit(writers, len(rows)),
        awaits_captions=False,
    )
    unreadable = counted(len(problems), "unreadable file")
    place = f"{folder.name}, without {unreadable}," if problems else folder.name
    check_trainable(read.scores(read.choose_target(None))[read.in_split("train")], place)
    label = f"{keyframes.picture_tower.name}, {keyframes.picture_tower.precision}"
    features = Features(
        label, [dataset.ids[row] for row in vectors], np.stack(list(vectors.values()))
    )
    return CaptionedFolder(with_folds(read, folder.name), features, thumbnails)


def _caption(shot: Shot) -> str:
    """Returns a machine's caption, or else the words that best match the picture."""
    assert shot.picture and shot.picture.vector is not None
    # Full stops keep two words from reading as a phrase.
    return shot.text or ". ".join(dictionary().ranked(shot.picture.vector, CAPTION_WORDS))


def _rest(problems: list[str]) -> list[str]:
    rest = len(problems) - MAX_REPORTED
    return [f"Skipped {counted(rest, 'more file')} that cannot be read."] if rest > 0 else []


def _credit(writers: list[str], items: int) -> str:
    machine = list(filter(None, writers))
    if not machine:
        return ""
    return (
        f"The captions of {len(machine):,} of {items:,} items are machine-written, by {machine[0]}."
    )
