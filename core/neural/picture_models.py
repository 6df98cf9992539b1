"""Captions and embeds pictures with pretrained models, for `core.storyboard.keyframe_cache`."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from core.arrays import Floats
from core.errors import UserError
from core.neural.checkpoint import Checkpoint
from core.neural.cores import batches_at_once, infer_batches
from core.neural.pretrained import DEVICE_LOCK, device, load, load_model

PROMPT = "Write a short caption for this image."
# Starting the answer keeps it from opening with "In this image we can see".
OPENING = "A"
MAX_TOKENS = 32
SIDE = 512
BATCH = 3


def caption(checkpoint: Checkpoint, picture: Image.Image) -> str:
    """Returns one short sentence. The same picture always gets the same one."""
    with DEVICE_LOCK, torch.inference_mode():
        processor, model = _captioner(checkpoint)
        request = [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}
        ]
        prompt = processor.apply_chat_template(request, add_generation_prompt=True)
        inputs = processor(text=f"{prompt} {OPENING}", images=[picture], return_tensors="pt")
        tokens = model.generate(
            **inputs.to(device(), model.dtype), max_new_tokens=MAX_TOKENS, do_sample=False
        )
        answer = processor.decode(
            tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True
        )
    return first_sentence(OPENING + answer)


def first_sentence(answer: str) -> str:
    """Returns the answer's first sentence, without any clause that was cut off."""
    sentence, stop, _ = f"{' '.join(answer.split())} ".partition(". ")
    return f"{sentence if stop else sentence.rsplit(',', 1)[0].strip()}."


def vectors(checkpoint: Checkpoint, pictures: Sequence[Image.Image]) -> Floats:
    """Returns each picture's unit vector in an image-text model. Only its image tower runs."""
    with DEVICE_LOCK:
        processor, model = _picture_tower(checkpoint)

        def embed(batch: list[Image.Image]) -> torch.Tensor:
            inputs = processor(batch, return_tensors="pt").to(device(), model.dtype)
            found: torch.Tensor = model.get_image_features(**inputs).pooler_output
            return found.float()

        size = min(BATCH, math.ceil(len(pictures) / batches_at_once()))
        batches = [list(pictures[at : at + size]) for at in range(0, len(pictures), size)]
        found = torch.cat(infer_batches(embed, batches))
        return np.asarray(torch.nn.functional.normalize(found, dim=1).cpu().numpy())


@cache
def _captioner(checkpoint: Checkpoint) -> tuple[Any, Any]:
    model = load_model(transformers.AutoModelForImageTextToText, checkpoint)
    # Enlarged and split into tiles, one picture costs as much as seventeen.
    processor = load(
        transformers.AutoProcessor.from_pretrained,
        checkpoint,
        do_image_splitting=False,
        size={"longest_edge": SIDE},
    )
    if not processor.chat_template:
        raise UserError(f"'{checkpoint.name}' takes no instructions. Choose one such as SmolVLM.")
    return processor, model


@cache
def _picture_tower(checkpoint: Checkpoint) -> tuple[Any, Any]:
    model = load_model(transformers.AutoModel, checkpoint)
    if not hasattr(model, "get_image_features"):
        raise UserError(f"'{checkpoint.name}' is not an image-text model. Choose SigLIP or CLIP.")
    return load(transformers.AutoImageProcessor.from_pretrained, checkpoint), model
