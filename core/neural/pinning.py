"""Resolves a model's name to a `Checkpoint` with an exact revision."""

from pathlib import Path

from core.digests import digest_files
from core.errors import require_extra
from core.neural.checkpoint import Checkpoint, Precision


def find_checkpoint(name: str, bulk: bool = True) -> Checkpoint:
    """Returns the checkpoint of a local path or a hub name, at an exact revision.

    A path is identified by a digest of its files. A hub name gets the cached revision, and the hub
    is contacted for its newest only if none is cached. With `bulk`, the precision is bfloat16 where
    the hardware has it, and otherwise float32. The extra `neural` must be installed.
    """
    require_extra("neural", f"The model '{name}'")
    from core.neural.hub import pin
    from core.neural.pretrained import bulk_precision

    precision: Precision = bulk_precision() if bulk else "float32"
    path = Path(name).expanduser()
    if path.exists():
        return Checkpoint(str(path.resolve()), digest_files(path), precision)
    return Checkpoint(name, pin(name), precision)


def needs_lower_case(checkpoint: Checkpoint) -> bool:
    """Returns whether text must be lower-cased for this model.

    SigLIP 2's tokenizer does not do so.
    """
    from core.neural.hub import model_type
    from core.neural.pretrained import load_tokenizer

    if not model_type(checkpoint).startswith("siglip"):
        return False
    tokenizer = load_tokenizer(checkpoint)
    return bool(tokenizer("Dog")["input_ids"] != tokenizer("dog")["input_ids"])
