"""Visual and audio vectors of a video file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch
import transformers

from core.arrays import Floats
from core.errors import UserError
from core.neural.loading import device, loading

AUDIOSET_CLASSES = 527
WINDOW_SECONDS = 10
THUMBNAIL_SIZE = (320, 320)
# Whatever its content, a video file may name no other file or address for FFmpeg to open.
_LOCAL_ONLY = {"format_whitelist": "mov,mp4,matroska,webm,avi,ogg,mpeg,mpegts,flv,asf,gif"}


class BrokenClipError(Exception):
    """The file cannot be decoded."""


@dataclass(frozen=True)
class Seen:
    vector: Floats
    thumbnail: Any


class VisualModel:
    """X-CLIP's video embedding, or the mean last state of a video model such as VideoMAE."""

    def __init__(self, name: str) -> None:
        with loading(name):
            self.processor = transformers.AutoImageProcessor.from_pretrained(name)
            self.model = transformers.AutoModel.from_pretrained(name).to(device()).eval()
        config = getattr(self.model.config, "vision_config", self.model.config)
        if not hasattr(config, "num_frames"):
            raise UserError(
                f"'{name}' is not a video model. Choose one such as X-CLIP or VideoMAE."
            )
        self.frames: int = config.num_frames

    @torch.inference_mode()
    def describe(self, path: Path) -> Seen:
        frames = _evenly_spaced_frames(path, self.frames)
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
            self.model = (
                transformers.AutoModelForAudioClassification.from_pretrained(name)
                .to(device())
                .eval()
            )
        if (classes := self.model.config.num_labels) != AUDIOSET_CLASSES:
            raise UserError(
                f"'{name}' has {classes} classes, and AudioSet has {AUDIOSET_CLASSES}. Choose an "
                "AudioSet classifier."
            )

    @torch.inference_mode()
    def describe(self, path: Path) -> Floats | None:
        """Class probabilities, averaged over the clip. None if it has no audio track."""
        rate = self.extractor.sampling_rate
        samples = _mono_samples(path, rate)
        if not len(samples):
            return None
        samples = np.pad(samples, (0, max(rate - len(samples), 0)))
        probabilities = []
        for window in np.array_split(samples, -(-len(samples) // (WINDOW_SECONDS * rate))):
            inputs = self.extractor(window, sampling_rate=rate, return_tensors="pt").to(device())
            probabilities.append(self.model(**inputs).logits[0].sigmoid().cpu().numpy())
        return np.asarray(np.mean(probabilities, axis=0))


def _evenly_spaced_frames(path: Path, count: int) -> list[Any]:
    """Decodes twice, to count and to pick, so a long video is never held in memory."""
    try:
        with av.open(path, container_options=_LOCAL_ONLY) as clip:
            total = sum(1 for _ in clip.decode(video=0)) if clip.streams.video else 0
        if not total:
            raise BrokenClipError("it has no video frames")
        wanted = np.linspace(0, total - 1, count).round().astype(int).tolist()
        with av.open(path, container_options=_LOCAL_ONLY) as clip:
            frames: Any = clip.decode(video=0)
            picked = {
                index: frame.to_image() for index, frame in enumerate(frames) if index in wanted
            }
    except av.FFmpegError as error:
        raise BrokenClipError(error.strerror) from error
    return [picked[index] for index in wanted]


def _mono_samples(path: Path, rate: int) -> Floats:
    resampler = av.AudioResampler("flt", "mono", rate)
    try:
        with av.open(path, container_options=_LOCAL_ONLY) as clip:
            frames = [*clip.decode(audio=0), None] if clip.streams.audio else []
            parts = [part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)]
    except av.FFmpegError as error:
        raise BrokenClipError(error.strerror) from error
    return np.concatenate([np.empty(0, np.float32), *parts])
