"""What was made of a file or a keyframe, kept by its content so that nothing is done twice."""

import os
from collections.abc import Callable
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
from core.neural.checkpoint import Checkpoint
from core.neural.encoder import ENCODERS
from core.neural.pinning import find_checkpoint
from core.storyboard.shot import Shot

Kept = TypeVar("Kept")
CAPTION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PICTURE_MODEL = ENCODERS["siglip"].name
MOST_KEYFRAMES = 3


@dataclass
class KeyframeCache:
    """Each model is loaded when it is first needed."""

    cache: Path
    caption_model: str | None = None
    """By default `MEMLENS_CAPTION_MODEL`, else `CAPTION_MODEL`."""
    picture_model: str = PICTURE_MODEL

    @cached_property
    def captioner(self) -> Checkpoint:
        name = self.caption_model or os.environ.get("MEMLENS_CAPTION_MODEL") or CAPTION_MODEL
        return find_checkpoint(name)

    @cached_property
    def picture_tower(self) -> Checkpoint:
        return find_checkpoint(self.picture_model)

    def captioned(self, footage: Footage) -> Shot:
        """The shot, with the machine's caption of its keyframe."""
        model = self.captioner
        from core.media.pictures import from_jpeg
        from core.neural import picture_models

        caption = self._kept(
            f"captions-{digest(model.key, picture_models.PROMPT)}/{digest(footage.keyframe)}",
            str,
            lambda: picture_models.caption(model, from_jpeg(footage.keyframe)),
        )
        return Shot((caption,), model.name, footage)

    def vector(self, footage: Footage) -> Floats:
        """The keyframe's unit vector in the picture model."""
        model = self.picture_tower
        from core.media.pictures import from_jpeg
        from core.neural import picture_models

        values = self._kept(
            f"pictures-{model.key}/{digest(footage.keyframe)}",
            list[float],
            lambda: picture_models.vector(model, from_jpeg(footage.keyframe)).tolist(),
        )
        return np.array(values, np.float32)

    def sample_shots(self, path: Path) -> list[Footage]:
        """A few shots, spread over the file, that stand for it as a whole."""
        from core.media.cutting import cut

        def sample() -> list[Footage]:
            shots = list(cut(path))
            count = min(len(shots), MOST_KEYFRAMES)
            return [shots[int((place + 0.5) * len(shots) / count)] for place in range(count)]

        return self._kept(f"keyframes/{digest_files(path)}", list[Footage], sample)

    def _kept(self, name: str, kind: type[Kept], make: Callable[[], Kept]) -> Kept:
        file = self.cache / "texts" / f"{name}.json"
        with suppress(FileNotFoundError, msgspec.DecodeError):  # Damaged counts as not done.
            return msgspec.json.decode(file.read_bytes(), type=kind)
        made = make()
        with replacing(file) as draft:
            draft.write_bytes(msgspec.json.encode(made))
        return made
