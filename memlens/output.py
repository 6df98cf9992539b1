"""Prints results to standard output as a table, JSON or CSV."""

import sys
from collections.abc import Iterable
from typing import Any

import msgspec
import pandas as pd

from core.tables.spreadsheet import to_csv
from memlens.options import Format
from memlens.terminal import printable

DIGITS = {"percentile": 0, "gain": 0, "mse": 4, "weight": 4, "contribution": 4}
WIDEST = 80


def print_json(records: Iterable[dict[str, Any]]) -> None:
    """Prints a JSON list, one record a line, as the records are made."""
    # The bracket waits for the first record, so that an error in making it leaves no output.
    before = "["
    for record in records:
        sys.stdout.write(before + msgspec.json.encode(record).decode())
        before = ",\n"
    print("[]" if before == "[" else "]")


def print_table(table: pd.DataFrame, form: Format, shown: list[str] | None = None) -> None:
    """Prints a table. `shown` narrows it for reading; JSON and CSV always have every column."""
    if form is Format.JSON:
        print_json(
            {str(k): v for k, v in row.items()}
            for row in table.astype(object).where(table.notna(), None).to_dict("records")
        )
    elif form is Format.CSV:
        sys.stdout.write(to_csv(table))
    else:
        columns = [_aligned(name, table[name]) for name in shown or table.columns]
        print("\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True)))


def _aligned(name: str, values: "pd.Series[Any]") -> list[str]:
    digits = DIGITS.get(name, 3)
    # A coefficient for each view or each second may be tiny, and must not read as zero.
    is_tiny = values.dtype == float and 0 < values[values != 0].abs().min() < 10**-digits
    form = "g" if is_tiny and name in ("estimate", "difference", "ci_low", "ci_high") else "f"
    cells = [name, *(_cell(value, f".{digits}{form}") for value in values.tolist())]
    width = min(max(map(len, cells)), WIDEST)
    justify = str.rjust if pd.api.types.is_numeric_dtype(values) else str.ljust
    return [justify(cell, width) for cell in cells]


def _cell(value: Any, number_format: str) -> str:
    if pd.isna(value):
        return "-"
    if isinstance(value, float):
        return format(value, number_format)
    return printable(" ".join(str(value).split()))
