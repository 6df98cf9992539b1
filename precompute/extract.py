"""`memlens extract`: writes or extends the feature files and thumbnails of a folder of videos."""

import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from core.arrays import Floats
from core.data.clips import THUMBNAILS
from core.errors import UnreadableMediaError, UserError, counted, name_some, require_extra
from core.files import VIDEO_SUFFIXES, is_users_file, remove_abandoned_drafts, replacing
from core.outputs import exists_error
from core.progress import Progress

VISUAL_FILE, AUDIO_FILE = "visual.npz", "audio.npz"
# What reading a missing file, or one that `extract` did not write, can raise.
_NOT_OURS = (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile)


@dataclass
class _VectorFile:
    """One model's vectors by id, beginning with those that its file already holds."""

    path: Path
    model: str
    vectors: dict[str, Floats]
    added: int = 0

    @classmethod
    def open(cls, path: Path, model: str, replace: bool) -> Self:
        """Opens a file of features to add to, or starts a new one.

        Without `replace`, refuses a file that this model did not make.
        """
        with suppress(*_NOT_OURS), np.load(path) as stored:
            if str(stored["model"]) == model:
                vectors = zip(stored["ids"].tolist(), stored["vectors"], strict=True)
                return cls(path, model, dict(vectors))
        if path.exists() and not replace:
            raise exists_error(path, f", and was not made with {model}")
        return cls(path, model, {})

    def add(self, item: str, vector: Floats) -> None:
        self.vectors[item] = vector
        self.added += 1

    def save(self) -> list[str]:
        """Writes the file if it has gained a vector. Returns a note on that."""
        if not self.added:
            return []
        stacked = np.stack(list(self.vectors.values()))
        with replacing(self.path) as draft, draft.open("wb") as stream:
            np.savez(stream, ids=list(self.vectors), vectors=stacked, model=self.model)
        videos = counted(self.added, "video")
        return [f"Wrote {videos} from {self.model} to {self.path}. It holds {len(stacked):,}."]


def extract(
    folder: Path,
    out: Path,
    visual_model: str,
    audio_model: str | None,
    replace: bool,
    progress: Progress,
) -> list[str]:
    """Adds the features of each clip, whose id is its file's stem. Returns notes for the user.

    An id that `out` already holds keeps its vectors, unless `replace` is given. Unreadable clips
    are skipped. If the audio model cannot be loaded, the visual features are still written, and
    then it raises `UserError`.
    """
    clips = _find_clips(folder)
    visual = _VectorFile.open(out / VISUAL_FILE, visual_model, replace)
    audio = _VectorFile.open(out / AUDIO_FILE, audio_model, replace) if audio_model else None
    kept = [] if replace else [clip.stem for clip in clips if clip.stem in visual.vectors]
    require_extra("neural", "memlens extract")
    from core.neural.video_models import AudioModel, VisualModel

    of_sound, audio_failure = None, None
    try:
        of_sound = AudioModel(audio_model) if audio_model else None
    except UserError as error:
        audio_failure = error
        progress(f"{audio_model} could not be loaded; computing visual features only", 0)
    of_frames = VisualModel(visual_model)
    notes = []
    for done, clip in enumerate(clips):
        progress(clip.name, done / len(clips))
        try:
            if replace or clip.stem not in visual.vectors:
                seen = of_frames.describe(clip)
                visual.add(clip.stem, seen.vector)
                _save_thumbnail(out / THUMBNAILS / f"{clip.stem}.jpg", seen.thumbnail, replace)
            if audio and of_sound and (replace or clip.stem not in audio.vectors):
                heard = of_sound.describe(clip)
                if heard is None:
                    notes.append(f"{clip.name} has no audio track, so it has visual features only.")
                else:
                    audio.add(clip.stem, heard)
        except UnreadableMediaError as error:
            notes.append(f"Skipped {clip.name}: {error}")
    if not (visual.added or kept):
        raise UserError(f"No video in {folder} could be read. {' '.join(notes[:5])}")
    if kept:
        notes.append(
            f"Kept the vectors that {out} already holds for {counted(len(kept), 'id')}: "
            f"{name_some(kept)}. To compute them again, give --replace."
        )
    for place in (out, out / THUMBNAILS):
        remove_abandoned_drafts(place)
    notes += visual.save() + (audio.save() if audio else [])
    if audio_failure:
        raise UserError(f"There are no audio features. {audio_failure} {' '.join(notes)}")
    return notes


def _find_clips(folder: Path) -> list[Path]:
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
    return clips


def _save_thumbnail(path: Path, jpeg: bytes, replace: bool) -> None:
    if replace or not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(jpeg)
