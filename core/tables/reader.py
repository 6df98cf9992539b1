"""Reads a table in any supported format into text cells, indexed by row number in the file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from core.errors import Remedy, UserError
from core.limits import MAX_FILE_MB, check_cells, check_file
from core.tables.cells import Rows, as_cell, is_code
from core.tables.choices import Choices, skipping
from core.tables.decoding import read_text
from core.tables.delimited import text_grid
from core.tables.headers import SAMPLE_ROWS, TITLE_ROWS, count_labels, find_header, show_row
from core.tables.records import frame_grid, json_grid, parquet_grid
from core.tables.row_filter import keep_rows
from core.tables.sheets import WORKBOOKS, sheet_grid
from core.tables.table import Table, skipping_few

SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, ".json", ".jsonl", ".ndjson", ".parquet")


def read_table(
    source: Path | pd.DataFrame,
    choices: Choices = Choices(),
    part: str = "",
    max_mb: int = MAX_FILE_MB,
    keeps_empty_rows: bool = False,
) -> Table:
    """Reads any format of `SUFFIXES`, or a DataFrame, whose rows are then numbered from 1.

    It drops title rows above the header, and the rows that `choices` skips or filters out. Empty
    rows under a header are dropped too, unless `keeps_empty_rows` is set or there is only one
    column. `part` names a data set's additional table, such as `dev`. It raises `UserError` where
    the header, sheet or encoding is unclear.
    """
    return keep_rows([read_all_rows(source, choices, part, max_mb, keeps_empty_rows)])[0]


def read_all_rows(
    source: Path | pd.DataFrame,
    choices: Choices,
    part: str = "",
    max_mb: int = MAX_FILE_MB,
    keeps_empty_rows: bool = False,
) -> Table:
    """Reads a table as `read_table` does, but leaves `keep_rows` to be applied by the caller."""
    if isinstance(source, pd.DataFrame):
        name = f"the {part} DataFrame" if part else "the DataFrame"
        return _named(Table(name, frame_grid(source), choices, part), keeps_empty_rows)
    check_file(source, max_mb)
    try:
        grid, notes = _grid(source, choices, part, max_mb)
    except UserError:
        raise
    except (ValueError, TypeError, RecursionError, pa.ArrowException) as error:
        cause = f"{source.name} is not a valid {source.suffix} table ({error}). Save it again."
        raise UserError(cause) from error
    return _named(Table(source.name, grid, choices, part, source, notes), keeps_empty_rows)


def _grid(path: Path, choices: Choices, part: str, max_mb: int) -> tuple[pd.DataFrame, list[str]]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} is not a table. Save it as one of: {', '.join(SUFFIXES)}.")
    if suffix == ".parquet":
        return parquet_grid(path, max_mb), []
    if suffix in WORKBOOKS:
        grid, sheet = sheet_grid(path, choices.sheet, max_mb, part)
        return grid, [f"Read the sheet '{sheet}'."]
    text, notes = read_text(path, choices.encoding)
    if "json" in suffix:
        return json_grid(path, text, choices.column_names, max_mb), notes
    check_cells(path.name, max(text.count("\n"), text.count("\r")), 1, max_mb)
    return text_grid(path.name, text, choices, suffix == ".txt", max_mb), notes


def _named(table: Table, keeps_empty_rows: bool) -> Table:
    """Turns a grid of any values into text under column names. These rules serve every format."""
    grid = table.cells
    skipped = table.choices.skipped_rows(table.part) or []
    asked = [n for n in grid.index if skipped and any(n in span for span in skipped)]
    table = replace(table, cells=_as_text(grid)).without(asked, "as asked")
    is_filled = (table.cells != "").any(axis=1)
    sample = table.cells[is_filled].head(SAMPLE_ROWS)
    rows: Rows = dict(zip(sample.index, sample.to_numpy().tolist(), strict=True))
    start = 0 if 0 in grid.index else find_header(table.name, rows, table.choices, table.part)
    header = rows[start] if start in rows else [""] * grid.shape[1]
    if start:
        table = _below_header(table, rows, start, int(grid.loc[[start]].count().sum()))
    # In records and in a list an empty row is always an item with no caption.
    has_empty_items = start and (keeps_empty_rows or len(header) == 1)
    is_item = is_filled[::-1].cummax() if has_empty_items else is_filled
    cells = table.cells.drop(0) if start == 0 else table.cells[is_item.loc[table.cells.index]]
    if not is_filled.loc[cells.index].any():
        raise UserError(f"{table.name} has no rows of data. Check that it is the right file.")
    uses = Counter(header)
    names = {
        at: given if given and uses[given] == 1 else f"{given} column {at + 1}".strip()
        for at, given in enumerate(header)
        if given or cells[at].any()
    }
    values = grid.loc[cells.index].where(cells != "")
    typed = frozenset(names[at] for at in names if "float" in infer_dtype(values[at]))
    cells = cells[list(names)].rename(columns=names)
    return replace(table, cells=cells, has_header=start is not None, typed=typed)


def _as_text(grid: pd.DataFrame) -> pd.DataFrame:
    """Returns the grid with every value as a `str`."""
    # `DataFrame.map` goes through Arrow, which gives each repeat of a caption its own copy.
    cells = np.frompyfunc(as_cell, 1, 1)(grid.astype(object).to_numpy())
    return pd.DataFrame(cells, grid.index, grid.columns, dtype=object)


def _below_header(table: Table, rows: Rows, start: int, width: int) -> Table:
    """Returns the rows under the header, and refuses those that do not fit it."""
    below = [number for number in rows if number > start][:TITLE_ROWS]
    # Qualtrics repeats its header as questions, and then as import ids.
    end = max([start, *(n for n in below[:2] if rows[n][0].startswith('{"ImportId"'))])
    table = table.without([n for n in rows if n <= end and n != start], "around its header")
    table = replace(table, title=tuple(" ".join(rows[n]).strip() for n in rows if n < start))
    cells = table.cells.loc[end + 1 :]
    worded = [n for n in below if n > end and not any(map(is_code, rows[n]))]
    doubtful = {n for n in worded if count_labels(rows, n) and not table.choices.header}
    doubtful |= set(cells.index[cells.eq(rows[start]).all(axis=1)] if width > 1 else [])
    if doubtful and table.choices.skipped_rows(table.part) is None:
        last = max(doubtful)
        is_preamble = last in below and last - 1 not in rows and rows[last] != rows[start]
        surplus = [n for n in rows if start <= n < last] if is_preamble else sorted(doubtful)
        raise UserError(
            f"In {table.name}, rows {start} ('{show_row(rows[start])}') and {last} "
            f"('{show_row(rows.get(last, rows[start]))}') both read like a header.",
            skipping(table.part, surplus, "Leave out what is not data"),
            skipping(table.part, [], "Or keep all rows"),
        )
    # A separator inside a cell would move the cells after it under the wrong names.
    if wide := cells.index[(cells.iloc[:, width:] != "").any(axis=1)].tolist():
        raise UserError(
            f"{table.name}, row {wide[0]} has more cells than the {width} of its header. "
            "Put a cell that was split in quotation marks, or name the further column.",
            *skipping_few(table, wide, "Or leave out such rows"),
            Remedy(
                "If the cells were split wrongly, name the right mark", Choices.option("separator")
            ),
        )
    return replace(table, cells=cells)
