"""Cuts, embeds and captions clips and pictures, and caches each result by its content."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from core.arrays import Floats
from core.digests import digest, digest_files
from core.files import replacing
from core.media.footage import Footage
from core.media.quality import Fault, find_faults
from core.neural.checkpoint import Checkpoint
from core.neural.encoder import ENCODERS
from core.neural.pinning import find_checkpoint
from core.storyboard.shot import Picture, Shot

Kept = TypeVar("Kept")
PICTURE_MODEL = ENCODERS["siglip"].name
MAX_KEYFRAMES = 3
# Shots are read this many at a time, which keeps the cores busy and still shows progress.
SHOTS_AT_ONCE = 4


@dataclass
class KeyframeCache:
    """Cuts files into shots, and embeds or captions them. Each model loads on first use.

    Attributes:
        cache: The cache folder.
        caption_model: By default `MEMLENS_CAPTION_MODEL`. With neither, no caption is written.
        picture_model: For `vectors`. Shots are always read with `PICTURE_MODEL`.
    """

    cache: Path
    caption_model: str | None = None
    picture_model: str = PICTURE_MODEL

    @cached_property
    def captioner(self) -> Checkpoint | None:
        name = self.caption_model or os.environ.get("MEMLENS_CAPTION_MODEL")
        return find_checkpoint(name) if name else None

    @cached_property
    def picture_tower(self) -> Checkpoint:
        return find_checkpoint(self.picture_model)

    def read(self, footage: Sequence[Footage]) -> list[Shot]:
        """Returns a `Shot` for each piece of `footage`, with its vector and any darkness or blur.

        If there is a caption model, it also writes a caption for each shot that is not blank.
        """
        captions = [self._caption(one) for one in footage]
        seeing = self if self.picture_model == PICTURE_MODEL else KeyframeCache(self.cache)
        vectors = iter(seeing.vectors([one for one in footage if one.frames]))
        shots = []
        for one, caption in zip(footage, captions, strict=True):
            picture = Picture(next(vectors), _faults(one)) if one.frames else Picture(None)
            writer = self.captioner.name if self.captioner and caption else ""
            shots.append(Shot((caption,) if caption else (), writer, one, picture=picture))
        return shots

    def vectors(self, footage: Sequence[Footage]) -> Floats:
        """Returns, for each shot, which must not be blank, the mean unit vector of its frames."""
        names = {
            frame: f"pictures-{self.picture_tower.key}/{digest(frame)}"
            for one in footage
            for frame in one.frames
        }
        known = {frame: self._stored(name, list[float]) for frame, name in names.items()}
        if new := [frame for frame, vector in known.items() if vector is None]:
            from core.media.pictures import from_jpeg
            from core.neural import picture_models

            made = picture_models.vectors(self.picture_tower, list(map(from_jpeg, new)))
            for frame, vector in zip(new, made.tolist(), strict=True):
                known[frame] = self._store(names[frame], vector)
        means = [np.array([known[frame] for frame in one.frames]).mean(axis=0) for one in footage]
        return np.array(means, np.float32)

    def sample_shots(self, path: Path) -> list[Footage]:
        """Picks a few shots that are not blank, spread over the file, to stand for all of it."""
        from core.media.cutting import cut

        def sample() -> list[Footage]:
            shots = [shot for shot in cut(path) if shot.frames]
            count = min(len(shots), MAX_KEYFRAMES)
            return [shots[int((place + 0.5) * len(shots) / count)] for place in range(count)]

        return self._kept(f"shots/{digest_files(path)}", list[Footage], sample)

    def _caption(self, footage: Footage) -> str:
        model = self.captioner
        if not model or not footage.frames:
            return ""
        from core.media.pictures import from_jpeg
        from core.neural import picture_models

        name = f"captions-{digest(model.key, picture_models.PROMPT)}/{digest(footage.keyframe)}"
        return self._kept(
            name, str, lambda: picture_models.caption(model, from_jpeg(footage.keyframe))
        )

    def _kept(self, name: str, kind: type[Kept], make: Callable[[], Kept]) -> Kept:
        stored = self._stored(name, kind)
        return self._store(name, make()) if stored is None else stored

    def _stored(self, name: str, kind: type[Kept]) -> Kept | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):  # Damaged counts as not done.
            return msgspec.json.decode(self._file(name).read_bytes(), type=kind)
        return None

    def _store(self, name: str, made: Kept) -> Kept:
        with replacing(self._file(name)) as draft:
            draft.write_bytes(msgspec.json.encode(made))
        return made

    def _file(self, name: str) -> Path:
        return self.cache / "texts" / f"{name}.json"


def _faults(footage: Footage) -> tuple[Fault, ...]:
    from core.media.pictures import from_jpeg

    return find_faults(from_jpeg(footage.frames[len(footage.frames) // 2]))
