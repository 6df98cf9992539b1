"""From JSON or Parquet to records, one a row."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from core.errors import UserError
from core.limits import check_rows, check_size
from core.tables.headers import count_known

MOST_BATCH_ROWS = 4096
LEAST_CELL_BYTES = 4


def json_records(path: Path, text: str, names: list[str]) -> list[Any]:
    """The records of a JSON or JSON Lines file."""
    if path.suffix.lower() != ".json":
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    content = json.loads(text)
    if isinstance(content, dict):
        content = _records_of_object(content, names)
    if not isinstance(content, list):
        raise UserError(f"{path.name} holds no table. Save it as a list of objects, one a row.")
    return content


def _records_of_object(content: dict[str, Any], names: list[str]) -> list[Any] | None:
    """An object may wrap a list of rows, or be keyed by column, or by id."""
    values = list(content.values())
    wrapped = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    inner = list(values[0]) if values and isinstance(values[0], dict) else []
    # A table has more rows than columns, which settles it where no name is known.
    size = len(values[0]) if values and isinstance(values[0], list | dict) else 0
    outer_rating = count_known(list(content), names), size > len(content) or len(content) == 1
    if outer_rating > (count_known(inner, names), False):
        try:
            return pd.DataFrame(content, dtype=object).to_dict("records")
        except ValueError:
            return [content]
    return [
        {"id": key} | (value if isinstance(value, dict) else {"value": value})
        for key, value in content.items()
    ]


def parquet_records(path: Path, max_mb: int) -> list[Any]:
    """The records of a Parquet file. It is measured in pieces first, as it may unpack huge."""
    with pq.ParquetFile(path) as file:
        about = file.metadata
        check_rows(path.name, about.num_rows)
        stored = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        least = about.num_rows * about.num_columns * LEAST_CELL_BYTES
        check_size(path.name, max(stored, least), max_mb)
        # No row is larger than all the stored values together.
        rows = min(max(max_mb * 1_000_000 // max(stored, 1), 1), MOST_BATCH_ROWS)
        unpacked = 0
        for batch in file.iter_batches(rows):
            for column in batch.columns:
                decode = getattr(column, "dictionary_decode", None)
                unpacked += (decode() if decode else column).nbytes
            check_size(path.name, unpacked, max_mb)
        return list(file.read().to_pylist())
