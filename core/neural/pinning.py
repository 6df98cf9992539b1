"""Resolves a model's name to a `Checkpoint` with an exact revision."""

from pathlib import Path

from core.digests import digest_files
from core.errors import require_extra
from core.neural.checkpoint import Checkpoint, Precision


def find_checkpoint(name: str, bulk: bool = True) -> Checkpoint:
    """Pins `name` to the revision on disk. A `bulk` job gets the device's fastest precision."""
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
