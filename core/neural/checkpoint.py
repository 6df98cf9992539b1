"""`Checkpoint`: a pretrained model's name and exact revision. Importing this loads no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from core.digests import digest

Precision = Literal["float32", "bfloat16"]


@dataclass(frozen=True)
class Checkpoint:
    """A pretrained model at one revision and precision.

    Attributes:
        name: A name on the model hub, or a path.
        revision: The hub's commit, or a digest of the files. Empty means whatever is there now.
    """

    name: str
    revision: str = ""
    precision: Precision = "float32"

    @property
    def key(self) -> str:
        """Identifies the weights.

        Local ones are identified by their content, and not by their path.
        """
        return digest("" if self.is_local else self.name, self.revision, self.precision)

    @property
    def is_local(self) -> bool:
        return Path(self.name).exists()
