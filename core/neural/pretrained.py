"""Loading pretrained models whole, and where and at what precision they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError

from core.errors import UserError, name_some
from core.neural.checkpoint import Checkpoint, Precision

# A half-made or foreign checkpoint fails in any of these ways.
_FAILURES = (OSError, ValueError, TypeError, RuntimeError, SafetensorError, UnpicklingError)


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def bulk_precision() -> Precision:
    """bfloat16 is several times faster where the hardware has it, and slower elsewhere."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "bfloat16" if native else "float32"


def hub_revision(name: str) -> str:
    """Offline, this is the revision that was last downloaded."""
    with loading(name):
        return Path(hf_hub_download(name, "config.json")).parent.name


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turns a failure to load a model into a message. No other model stands in."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except _FAILURES as error:
        cause = str(error).strip().partition("\n")[0]
        if Path(name).exists():
            cause += " If it is a git clone, its weights may be pointers: run `git lfs pull`."
        raise _unloadable(name, cause) from error


def source(checkpoint: Checkpoint) -> dict[str, Any]:
    """The arguments that make a loader take this very revision."""
    return {} if checkpoint.is_local else {"revision": checkpoint.revision or None}


def load_model(kind: Any, checkpoint: Checkpoint) -> Any:
    """`kind` is a transformers class. Left alone, it would fill missing weights at random."""
    with loading(checkpoint.name):
        model, report = kind.from_pretrained(
            checkpoint.name,
            dtype=getattr(torch, checkpoint.precision),
            output_loading_info=True,
            **source(checkpoint),
        )
    # BERT's pooler is often left out, and nothing here reads it.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise UserError(
            f"The model '{checkpoint.name}' lacks weights that a {type(model).__name__} needs "
            f"({name_some(missing, 2)}), so its figures would be random. Choose a model that was "
            "trained for this task."
        )
    return model.to(device()).eval()


def load_tokenizer(checkpoint: Checkpoint) -> Any:
    """Left alone, transformers would make an empty tokenizer where the files are missing."""
    with loading(checkpoint.name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            checkpoint.name, **source(checkpoint)
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise _unloadable(checkpoint.name, "it has no tokenizer files.")
    return tokenizer


def _unloadable(name: str, cause: str) -> UserError:
    return UserError(
        f"The model '{name}' could not be loaded. Check its name and your connection, or give "
        f"the path of a whole copy. Cause: {cause}"
    )
