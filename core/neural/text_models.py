"""Captions to unit vectors, with a transformer."""

import threading
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer

from core.arrays import Floats
from core.neural.checkpoint import Checkpoint
from core.neural.pretrained import device, load_model, load_tokenizer, loading, source

BATCH = 64
# The text towers of image-text models, and how each was padded in training.
TOWER_PADDING = {"clip": "longest", "xclip": "longest", "siglip": "max_length"}
# Of the prompts that a model may declare, those that suit features for a regressor, best first.
PROMPTS = ("classification", "Classification", "query", "document", "passage")
# Fast tokenizers fail when threads share them, and each browser session is a thread.
_LOCK = threading.Lock()

Encode = Callable[[list[str]], torch.Tensor]


def encode(checkpoint: Checkpoint, prompted: bool, texts: Sequence[str]) -> Floats:
    with _LOCK, torch.inference_mode():
        encode_batch = _load(checkpoint, prompted)
        starts = range(0, len(texts), BATCH)
        vectors = torch.cat([encode_batch(list(texts[at : at + BATCH])) for at in starts])
    return np.asarray(torch.nn.functional.normalize(vectors.float(), dim=1).cpu().numpy())


@cache
def _load(checkpoint: Checkpoint, prompted: bool) -> Encode:
    with loading(checkpoint.name):
        config = transformers.AutoConfig.from_pretrained(checkpoint.name, **source(checkpoint))
    if padding := TOWER_PADDING.get(config.model_type):
        return _text_tower(checkpoint, padding)
    load_tokenizer(checkpoint)
    with loading(checkpoint.name):
        # For a model with no pooling of its own, such as BERT, this is the mean of its tokens.
        model = SentenceTransformer(checkpoint.name, device=str(device()), **source(checkpoint))
    # sentence-transformers does not say which weights it made up, so they are read once more.
    load_model(type(model.transformers_model), checkpoint)
    model.to(getattr(torch, checkpoint.precision))
    declared = next((name for name in PROMPTS if model.prompts.get(name)), None)
    prompt = model.default_prompt_name or (declared if prompted else None)
    return lambda texts: model.encode(
        texts, prompt_name=prompt, batch_size=BATCH, convert_to_tensor=True, show_progress_bar=False
    )


def _text_tower(checkpoint: Checkpoint, padding: str) -> Encode:
    tokenizer, model = load_tokenizer(checkpoint), load_model(transformers.AutoModel, checkpoint)
    window = model.config.text_config.max_position_embeddings

    def encode_batch(texts: list[str]) -> torch.Tensor:
        tokens = tokenizer(
            texts, padding=padding, truncation=True, max_length=window, return_tensors="pt"
        )
        if padding == "max_length":  # Such a tower attends to its padding, and pools on it.
            tokens.pop("attention_mask", None)
        vectors: torch.Tensor = model.get_text_features(**tokens.to(device())).pooler_output
        return vectors

    return encode_batch
