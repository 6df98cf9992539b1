"""Converts rows, JSON, Parquet or a DataFrame into a grid whose row 0 holds any column names."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from core.errors import UserError
from core.limits import check_cells, check_size
from core.tables.headers import count_known

MAX_BATCH_ROWS = 4096


def padded_grid(name: str, rows: Mapping[int, Sequence[Any]], max_mb: int) -> pd.DataFrame:
    """Returns the grid of numbered rows, with None past a row's end."""
    width = max(map(len, rows.values()), default=0)
    check_cells(name, len(rows), width, max_mb)
    padded = [tuple(row) + (None,) * (width - len(row)) for row in rows.values()]
    return pd.DataFrame(padded, list(rows), dtype=object)


def frame_grid(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns the grid of a table whose column names are known."""
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return pd.DataFrame([list(map(str, frame.columns)), *values], dtype=object)


def json_grid(path: Path, text: str, names: Sequence[str], max_mb: int) -> pd.DataFrame:
    """Returns the grid of a JSON or JSON Lines file. A list of lists or of texts has no row 0."""
    if path.suffix.lower() == ".json":
        content = json.loads(text)
    else:
        content = [json.loads(line) for line in text.split("\n") if line.strip()]
    rows = _rows_of_object(content, names) if isinstance(content, dict) else content
    if not isinstance(rows, list):
        raise UserError(f"{path.name} holds no table. Save it as a list of objects, one a row.")
    if any(isinstance(row, dict) for row in rows):
        rows = [row if isinstance(row, dict) else {"text": row} for row in rows]
        check_cells(path.name, len(rows), len(set().union(*rows)), max_mb)
        return frame_grid(pd.DataFrame(rows, dtype=object))
    lists = (row if isinstance(row, list) else [row] for row in rows)
    return padded_grid(path.name, dict(enumerate(lists, 1)), max_mb).fillna("")


def _rows_of_object(content: dict[str, Any], names: Sequence[str]) -> Any:
    """Returns the rows that a JSON object holds.

    An object may wrap a list of rows, or be keyed by column, or by id.
    """
    if {"columns", "data"} <= content.keys():  # pandas' orient="split"
        return pd.DataFrame(content["data"], None, content["columns"], object).to_dict("records")
    values = list(content.values())
    wrapped = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    first = values[0] if values and isinstance(values[0], list | dict) else []
    # A table has more rows than columns, which settles it where no name is known.
    by_column = count_known(list(content), names), len(first) > len(content)
    if by_column > (count_known(list(first), names) if isinstance(first, dict) else 0, False):
        return pd.DataFrame(content, dtype=object).to_dict("records") if first else [content]
    return [
        {"id": key} | (value if isinstance(value, dict) else {"value": value})
        for key, value in content.items()
    ]


def parquet_grid(path: Path, max_mb: int) -> pd.DataFrame:
    """Returns the grid of a Parquet file. It is measured in pieces first, as it may unpack huge."""
    with pq.ParquetFile(path) as file:
        about = file.metadata
        check_cells(path.name, about.num_rows, about.num_columns, max_mb)
        stored = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_size(path.name, stored, max_mb)
        # No row is larger than all the stored values together.
        rows = min(max(max_mb * 1_000_000 // max(stored, 1), 1), MAX_BATCH_ROWS)
        unpacked = 0
        for batch in file.iter_batches(rows):
            for column in batch.columns:
                decode = getattr(column, "dictionary_decode", None)
                unpacked += (decode() if decode else column).nbytes
            check_size(path.name, unpacked, max_mb)
        return frame_grid(pd.DataFrame(file.read().to_pydict(), dtype=object))
