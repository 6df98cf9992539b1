"""A store of embeddings and log probabilities by text, shared by all data sets in a cache."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from core.arrays import Floats
from core.digests import digest
from core.files import replacing


class TextStore:
    """Maps texts to float32 rows. Each batch is a file, so an interrupted job loses none."""

    def __init__(self, cache: Path, kind: str, model_key: str) -> None:
        self.folder = cache / "texts" / f"{kind}-{model_key}"

    def get(self, texts: Sequence[str]) -> dict[str, Floats]:
        """Returns the stored rows of those texts that have one."""
        wanted = pa.array(texts, pa.string())
        found: dict[str, Floats] = {}
        for file in sorted(self.folder.glob("*.parquet")):
            try:
                table = pq.read_table(file)
            except (pa.ArrowInvalid, OSError):
                continue  # A damaged batch counts as not done, and is computed again.
            table = table.filter(pc.is_in(table["text"], wanted))
            rows = table["values"].to_numpy(zero_copy_only=False)
            found.update(zip(table["text"].to_pylist(), rows, strict=True))
        return found

    def put(self, texts: Sequence[str], rows: Sequence[Floats]) -> None:
        """Stores one batch."""
        values = pa.array([np.asarray(row, np.float32) for row in rows], pa.list_(pa.float32()))
        with replacing(self.folder / f"{digest(list(texts))}.parquet") as draft:
            pq.write_table(pa.table({"text": texts, "values": values}), draft, use_dictionary=False)
