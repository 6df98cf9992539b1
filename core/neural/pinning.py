"""From a model's name to the exact weights that it means today."""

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
    if (path := Path(name).expanduser()).exists():
        return Checkpoint(str(path.resolve()), digest_files(path), precision)
    return Checkpoint(name, pin(name), precision)
