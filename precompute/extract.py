"""Feature files and thumbnails from a folder of videos."""

from collections import Counter
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.data.clips import THUMBNAILS
from core.errors import UnreadableMediaError, UserError, name_some, require_extra
from core.files import VIDEO_SUFFIXES, is_users_file, replacing
from core.progress import Progress

VISUAL_FILE, AUDIO_FILE = "visual.npz", "audio.npz"


def extract(
    folder: Path, out: Path, visual_model: str, audio_model: str | None, progress: Progress
) -> list[str]:
    """Writes the features of each clip, whose id is its file's stem. Returns notes for the user."""
    files = filter(is_users_file, folder.rglob("*"))
    clips = sorted(path for path in files if path.suffix.lower() in VIDEO_SUFFIXES)
    if not clips:
        raise UserError(
            f"{folder} holds no video files ({', '.join(VIDEO_SUFFIXES)}). Check the path."
        )
    if twins := [stem for stem, uses in Counter(clip.stem for clip in clips).items() if uses > 1]:
        raise UserError(
            f"Several videos in {folder} are named {name_some(twins)}. Give each its own name."
        )
    require_extra("neural", "memlens extract")
    from core.neural.video_models import AudioModel, VisualModel

    of_sound, audio_failure = None, None
    try:
        of_sound = AudioModel(audio_model) if audio_model else None
    except UserError as error:
        audio_failure = error
        progress(f"{audio_model} could not be loaded; computing visual features only", 0)
    of_frames = VisualModel(visual_model)
    visual, audio, notes = {}, {}, []
    for done, clip in enumerate(clips):
        progress(clip.name, done / len(clips))
        try:
            seen, heard = (
                of_frames.describe(clip),
                of_sound.describe(clip) if of_sound else None,
            )
        except UnreadableMediaError as error:
            notes.append(f"Skipped {clip.name}: {error}")
            continue
        visual[clip.stem] = seen.vector
        with replacing(out / THUMBNAILS / f"{clip.stem}.jpg") as draft:
            draft.write_bytes(seen.thumbnail)
        if heard is not None:
            audio[clip.stem] = heard
        elif of_sound:
            notes.append(f"{clip.name} has no audio track, so it has visual features only.")
    if not visual:
        raise UserError(f"No video in {folder} could be read. {' '.join(notes[:5])}")
    notes.append(_save(out / VISUAL_FILE, visual, visual_model, len(clips)))
    if audio and audio_model:
        notes.append(_save(out / AUDIO_FILE, audio, audio_model, len(clips)))
    if audio_failure:
        raise UserError(f"There are no audio features. {audio_failure} {' '.join(notes)}")
    return notes


def _save(path: Path, vectors: dict[str, Floats], model: str, clips: int) -> str:
    with replacing(path) as draft, draft.open("wb") as stream:
        np.savez(stream, ids=list(vectors), vectors=np.stack(list(vectors.values())), model=model)
    return f"Wrote {path}: {len(vectors):,} of {clips:,} videos, from {model}."
