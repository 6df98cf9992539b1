"""Embeds captions as unit vectors with a transformer, for `core.neural.encoder`."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from core.arrays import Floats
from core.neural import hub
from core.neural.checkpoint import Checkpoint
from core.neural.cores import infer_batches
from core.neural.pretrained import DEVICE_LOCK, device, load, load_model, load_tokenizer

BATCH = 32
# The text towers of image-text models, and how each was padded in training.
TOWER_PADDING = {
    "clip": "longest",
    "xclip": "longest",
    "siglip": "max_length",
    "siglip2": "max_length",
}
# Of the prompts that a model may declare, those that suit features for a regressor, best first.
PROMPTS = ("classification", "Classification", "query", "document", "passage")


class _Stages(NamedTuple):
    """Only `embed` may run in several threads."""

    tokenize: Callable[[list[str]], Any]
    embed: Callable[[Any], torch.Tensor]


def encode(checkpoint: Checkpoint, prompted: bool, texts: Sequence[str]) -> Floats:
    """Returns each text's unit vector.

    Texts longer than the model's window are truncated. A model's default prompt is always put
    before them. If it has none and `prompted` is set, the first of `PROMPTS` that it declares is.
    """
    with DEVICE_LOCK:
        stages = _load(checkpoint, prompted)
        starts = range(0, len(texts), BATCH)
        batches = [stages.tokenize(list(texts[at : at + BATCH])) for at in starts]
        vectors = torch.cat(infer_batches(stages.embed, batches))
        return np.asarray(torch.nn.functional.normalize(vectors.float(), dim=1).cpu().numpy())


@cache
def _load(checkpoint: Checkpoint, prompted: bool) -> _Stages:
    """Loads a text model, as a stage that tokenizes and a stage that embeds."""
    config = load(transformers.AutoConfig.from_pretrained, checkpoint)
    if padding := TOWER_PADDING.get(config.model_type):
        return _text_tower(checkpoint, padding)
    load_tokenizer(checkpoint)
    # With no modules.json, as in BERT, a text's vector is the mean of its tokens.
    if not checkpoint.is_local and hub.may_lack(checkpoint, "modules.json"):
        hub.download(checkpoint)
    model = load(SentenceTransformer, checkpoint, device=str(device()))
    # sentence-transformers does not say which weights it initialised at random, so they are read
    # once more.
    load_model(type(model.transformers_model), checkpoint)
    model.to(getattr(torch, checkpoint.precision)).eval()
    declared = next((name for name in PROMPTS if model.prompts.get(name)), None)
    prompt_name = model.default_prompt_name or (declared if prompted else None)

    def embed(features: dict[str, Any]) -> torch.Tensor:
        vectors: torch.Tensor = model(batch_to_device(features, device()))["sentence_embedding"]
        return vectors[:, : model.truncate_dim]

    return _Stages(partial(model.preprocess, prompt=model.prompts.get(prompt_name)), embed)


def _text_tower(checkpoint: Checkpoint, padding: str) -> _Stages:
    tokenizer = load_tokenizer(checkpoint)
    model = load_model(transformers.AutoModel, checkpoint)
    window = model.config.text_config.max_position_embeddings

    def tokenize(texts: list[str]) -> Any:
        tokens = tokenizer(
            texts, padding=padding, truncation=True, max_length=window, return_tensors="pt"
        )
        if padding == "max_length":  # Such a tower attends to its padding, and pools on it.
            tokens.pop("attention_mask", None)
        return tokens.to(device())

    return _Stages(tokenize, lambda tokens: model.get_text_features(**tokens).pooler_output)
