"""Finds and downloads a pretrained model's files from the Hugging Face hub.

Loaders read a folder on disk, and only `download` and `pin` contact the hub.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import huggingface_hub as hub
from httpx2 import HTTPError
from huggingface_hub.errors import CachedRepoTreeNotFoundError, GatedRepoError, XetDownloadError
from huggingface_hub.utils.tqdm import disable_progress_bars

from core.errors import UserError
from core.neural.checkpoint import Checkpoint

# Numbered folders hold the pooling and dense layers of sentence-transformers.
SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.codes", "*.jinja", "[0-9]_*/*"]
# The first form that a repository offers is taken.
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def pin(name: str) -> str:
    """Returns the revision that is on disk, or else the hub's newest."""
    with _asking_hub(name):
        config = hub.try_to_load_from_cache(name, "config.json")
        path = config if isinstance(config, str) else hub.hf_hub_download(name, "config.json")
    return Path(path).parent.name


def model_type(checkpoint: Checkpoint) -> str:
    """Returns the type that a pinned model's config declares. Empty if it cannot be read."""
    config: object = Path(checkpoint.name) / "config.json"
    if not checkpoint.is_local:
        config = hub.try_to_load_from_cache(
            checkpoint.name, "config.json", revision=_commit(checkpoint)
        )
    with suppress(OSError, ValueError, KeyError, TypeError):  # Loading it will say what is wrong.
        return str(json.loads(Path(str(config)).read_bytes())["model_type"])
    return ""


def downloaded(checkpoint: Checkpoint) -> Path | None:
    """Returns the model's folder in the hub's cache, if its weights have arrived."""
    config = hub.try_to_load_from_cache(
        checkpoint.name, "config.json", revision=_commit(checkpoint)
    )
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and any(_holds(folder, form) for form in WEIGHTS) else None


def download(checkpoint: Checkpoint) -> Path:
    """Fetches what is missing. The weights come last, so a folder that has them is complete."""
    commit = _commit(checkpoint)
    with _asking_hub(checkpoint.name):
        hub.snapshot_download(checkpoint.name, revision=commit, allow_patterns=SMALL_FILES)
        for form in WEIGHTS:
            folder = Path(
                hub.snapshot_download(checkpoint.name, revision=commit, allow_patterns=form)
            )
            if _holds(folder, form):
                break
    return folder


def may_lack(checkpoint: Checkpoint, file: str) -> bool:
    """Returns whether the hub may hold `file` though the disk does not.

    That happens after another program has loaded only a part of the model.
    """
    commit = _commit(checkpoint)
    if hub.try_to_load_from_cache(checkpoint.name, file, revision=commit) is not None:
        return False  # It is there, or the hub has said that there is none.
    try:
        listed = hub.get_cached_repo_tree(checkpoint.name, revision=commit)
    except CachedRepoTreeNotFoundError:
        return True
    return any(entry.path == file for entry in listed)


def _commit(checkpoint: Checkpoint) -> str:
    return checkpoint.revision or pin(checkpoint.name)


def _holds(folder: Path, pattern: str) -> bool:
    return any(folder.glob(pattern))


@contextmanager
def _asking_hub(name: str) -> Iterator[None]:
    """Turns a failed request to the hub into an error that names a remedy."""
    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield
    except UserError:
        raise
    except GatedRepoError as error:
        raise UserError(
            f"The model '{name}' is gated. Accept its terms on its page of the hub, sign in with "
            "`hf auth login`, and try again."
        ) from error
    except (OSError, ValueError, RuntimeError, HTTPError, XetDownloadError) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UserError(
            f"The model '{name}' could not be loaded from the hub. Check its name and your "
            "connection and try again, or give the path of a complete copy. Finished files are "
            "kept. "
            f"Cause: {cause}"
        ) from error
