"""Captions to unit vectors, with a transformer."""

import threading
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoTokenizer, PretrainedConfig

from core.arrays import Floats
from core.neural.loading import device, loading

BATCH = 64
# Fast tokenizers fail when threads share them, and each browser session is a thread.
_LOCK = threading.Lock()

Encode = Callable[[list[str]], Floats]


def encode(model: str, texts: Sequence[str]) -> Floats:
    """Returns (texts, dimensions). Texts past the model's window are cut to it."""
    with _LOCK, torch.inference_mode():
        return _load(model)(list(texts))


@cache
def _load(model: str) -> Encode:
    with loading(model):
        config, _ = PretrainedConfig.get_config_dict(model)
        if config.get("model_type") in {"xclip", "clip"}:
            return _text_tower(model)
        # For a model with no pooling of its own, such as BERT, this is the mean of its tokens.
        encoder = SentenceTransformer(model, device=str(device()))
    return lambda texts: np.asarray(
        encoder.encode(texts, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False)
    )


def _text_tower(model: str) -> Encode:
    tokenizer = AutoTokenizer.from_pretrained(model)
    whole = AutoModel.from_pretrained(model).to(device()).eval()
    tower, projection = whole.text_model, whole.text_projection
    window = tower.config.max_position_embeddings

    def encode_batch(texts: list[str]) -> Floats:
        tokens = tokenizer(
            texts, padding=True, truncation=True, max_length=window, return_tensors="pt"
        )
        vectors = projection(tower(**tokens.to(device())).pooler_output)
        return torch.nn.functional.normalize(vectors, dim=1).cpu().numpy()

    return lambda texts: np.concatenate(
        [encode_batch(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
    )
