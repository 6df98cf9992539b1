"""Extracts the visual and audio features of a video file, for `memlens extract`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers

from core.arrays import Floats
from core.errors import UserError
from core.media.frames import evenly_spaced_pictures, sound_windows
from core.media.pictures import to_thumbnail
from core.neural.checkpoint import Checkpoint
from core.neural.pretrained import device, load, load_model

AUDIOSET_CLASSES = 527
WINDOW_SECONDS = 10


@dataclass(frozen=True)
class Seen:
    vector: Floats
    thumbnail: bytes


class VisualModel:
    """X-CLIP's video embedding, or the mean last state of a video model such as VideoMAE."""

    def __init__(self, name: str) -> None:
        self.processor = load(transformers.AutoImageProcessor.from_pretrained, Checkpoint(name))
        self.model = load_model(transformers.AutoModel, Checkpoint(name))
        config = getattr(self.model.config, "vision_config", self.model.config)
        if not hasattr(config, "num_frames"):
            raise UserError(
                f"'{name}' is not a video model. Choose one such as X-CLIP or VideoMAE."
            )
        self.frames: int = config.num_frames

    @torch.inference_mode()
    def describe(self, path: Path) -> Seen:
        """Returns a clip's vector, and a thumbnail of its middle."""
        frames = evenly_spaced_pictures(path, self.frames)
        pixels = self.processor(frames, return_tensors="pt")["pixel_values"].to(device())
        pixels = pixels.reshape(1, self.frames, *pixels.shape[-3:])
        if hasattr(self.model, "get_video_features"):
            vector = self.model.get_video_features(pixel_values=pixels).pooler_output[0]
        else:
            vector = self.model(pixel_values=pixels).last_hidden_state[0].mean(dim=0)
        return Seen(vector.cpu().numpy(), to_thumbnail(frames[len(frames) // 2]))


class AudioModel:
    def __init__(self, name: str) -> None:
        self.extractor = load(transformers.AutoFeatureExtractor.from_pretrained, Checkpoint(name))
        self.model = load_model(transformers.AutoModelForAudioClassification, Checkpoint(name))
        classes = self.model.config.num_labels
        if classes != AUDIOSET_CLASSES:
            raise UserError(
                f"'{name}' has {classes} classes, and AudioSet has {AUDIOSET_CLASSES}. Choose an "
                "AudioSet classifier."
            )

    @torch.inference_mode()
    def describe(self, path: Path) -> Floats | None:
        """Returns class probabilities, averaged over the clip. None if it has no audio track."""
        rate = self.extractor.sampling_rate
        probabilities, lengths = [], []
        for window in sound_windows(path, rate, WINDOW_SECONDS):
            padded = np.pad(window, (0, max(rate - len(window), 0)))
            inputs = self.extractor(padded, sampling_rate=rate, return_tensors="pt").to(device())
            probabilities.append(self.model(**inputs).logits[0].sigmoid().cpu().numpy())
            lengths.append(len(window))
        return np.average(probabilities, axis=0, weights=lengths) if lengths else None
