"""Visual and audio vectors of a video file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from core.arrays import Floats
from core.errors import UserError
from core.media.frames import evenly_spaced_frames, mono_samples
from core.neural.checkpoint import Checkpoint
from core.neural.pretrained import device, load_model, loading

AUDIOSET_CLASSES = 527
WINDOW_SECONDS = 10
THUMBNAIL_SIZE = (320, 320)


@dataclass(frozen=True)
class Seen:
    vector: Floats
    thumbnail: Any


class VisualModel:
    """X-CLIP's video embedding, or the mean last state of a video model such as VideoMAE."""

    def __init__(self, name: str) -> None:
        with loading(name):
            self.processor = transformers.AutoImageProcessor.from_pretrained(name)
        self.model = load_model(transformers.AutoModel, Checkpoint(name))
        config = getattr(self.model.config, "vision_config", self.model.config)
        if not hasattr(config, "num_frames"):
            raise UserError(
                f"'{name}' is not a video model. Choose one such as X-CLIP or VideoMAE."
            )
        self.frames: int = config.num_frames

    @torch.inference_mode()
    def describe(self, path: Path) -> Seen:
        frames = evenly_spaced_frames(path, self.frames)
        pixels = self.processor(frames, return_tensors="pt")["pixel_values"].to(device())
        pixels = pixels.reshape(1, self.frames, *pixels.shape[-3:])
        if hasattr(self.model, "get_video_features"):
            vector = self.model.get_video_features(pixel_values=pixels).pooler_output[0]
        else:
            vector = self.model(pixel_values=pixels).last_hidden_state[0].mean(dim=0)
        thumbnail = frames[len(frames) // 2]
        thumbnail.thumbnail(THUMBNAIL_SIZE)
        return Seen(vector.cpu().numpy(), thumbnail)


class AudioModel:
    def __init__(self, name: str) -> None:
        with loading(name):
            self.extractor = transformers.AutoFeatureExtractor.from_pretrained(name)
        self.model = load_model(transformers.AutoModelForAudioClassification, Checkpoint(name))
        if (classes := self.model.config.num_labels) != AUDIOSET_CLASSES:
            raise UserError(
                f"'{name}' has {classes} classes, and AudioSet has {AUDIOSET_CLASSES}. Choose an "
                "AudioSet classifier."
            )

    @torch.inference_mode()
    def describe(self, path: Path) -> Floats | None:
        """Class probabilities, averaged over the clip. None if it has no audio track."""
        rate = self.extractor.sampling_rate
        samples = mono_samples(path, rate)
        if not len(samples):
            return None
        samples = np.pad(samples, (0, max(rate - len(samples), 0)))
        probabilities = []
        for window in np.array_split(samples, -(-len(samples) // (WINDOW_SECONDS * rate))):
            inputs = self.extractor(window, sampling_rate=rate, return_tensors="pt").to(device())
            probabilities.append(self.model(**inputs).logits[0].sigmoid().cpu().numpy())
        return np.asarray(np.mean(probabilities, axis=0))
