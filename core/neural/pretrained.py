"""Loads pretrained models and tokenizers, and chooses their device and precision."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from core.errors import UserError, name_some
from core.neural import hub
from core.neural.checkpoint import Checkpoint, Precision

# Held for all work with a model, since each browser session is a thread. Two threads on Apple's
# MPS can abort the process, fast tokenizers fail when shared, and torch has one thread count.
DEVICE_LOCK = threading.RLock()
# An incomplete or incompatible checkpoint fails in any of these ways.
_FAILURES = (OSError, ValueError, TypeError, RuntimeError, SafetensorError, UnpicklingError)


def device() -> torch.device:
    """Returns the accelerator if there is one, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def bulk_precision() -> Precision:
    """Returns the precision for long jobs: bfloat16 where the hardware has it, else float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "bfloat16" if native else "float32"


def load(loader: Callable[..., Any], checkpoint: Checkpoint, **options: Any) -> Any:
    """Calls `loader` on the model's folder, and downloads the model first if files are missing.

    A failure raises `UserError`, and no other model is substituted. It also turns off the warnings
    and progress bars of `transformers` for the whole process.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def read(folder: Path) -> Any:
        with DEVICE_LOCK:
            return loader(str(folder), local_files_only=True, **options)

    if not checkpoint.is_local and (folder := hub.downloaded(checkpoint)):
        with suppress(*_FAILURES):  # Whatever fetched it may have needed only some of its files.
            return read(folder)
    try:
        return read(Path(checkpoint.name) if checkpoint.is_local else hub.download(checkpoint))
    except _FAILURES as error:
        cause = str(error).strip().partition("\n")[0]
        if checkpoint.is_local:
            cause += " If it is a git clone, its weights may be pointers: run `git lfs pull`."
        raise UserError(
            f"The model '{checkpoint.name}' could not be loaded. Check its name, or give the path "
            f"of a complete copy. Cause: {cause}"
        ) from error


def load_model(kind: Any, checkpoint: Checkpoint) -> Any:
    """Loads a model of the transformers class `kind`, and refuses one with missing weights."""
    dtype = getattr(torch, checkpoint.precision)
    model, report = load(kind.from_pretrained, checkpoint, dtype=dtype, output_loading_info=True)
    # BERT's pooler is often left out, and nothing here reads it.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise UserError(
            f"The model '{checkpoint.name}' lacks weights that a {type(model).__name__} needs "
            f"({name_some(missing, 2)}), so its figures would be random. Choose a model that was "
            "trained for this task."
        )
    with DEVICE_LOCK:
        return model.to(device()).eval()


def load_tokenizer(checkpoint: Checkpoint) -> Any:
    """Loads the tokenizer, and refuses the empty one that missing files would give."""

    def whole_tokenizer(folder: str, **options: Any) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
            raise ValueError("it has no tokenizer files.")
        return tokenizer

    return load(whole_tokenizer, checkpoint)
