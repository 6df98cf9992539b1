"""Results to standard output; progress and notes to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any

import pandas as pd

from core.data.spreadsheet import to_csv
from core.progress import Progress

# Control characters in a caption would otherwise drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(*messages: str) -> None:
    for message in messages:
        print(printable(message), file=sys.stderr, flush=True)


def print_json(records: Iterable[dict[str, Any]]) -> None:
    lines = [json.dumps(record, allow_nan=False) for record in records]
    print("[" + ",\n".join(lines) + "]")


def print_table(table: pd.DataFrame, form: Format, shown: list[str] | None = None) -> None:
    """`shown` narrows the table for reading. JSON and CSV always have every column."""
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
    digits = 0 if name == "percentile" else 4 if name in ("mse", "weight", "contribution") else 3
    cells = [name] + [
        "-"
        if pd.isna(value)
        else f"{value:.{digits}f}"
        if isinstance(value, float)
        else printable(" ".join(str(value).split()))
        for value in values.tolist()
    ]
    width = min(max(map(len, cells)), 80)
    return [
        cell.rjust(width) if pd.api.types.is_numeric_dtype(values) else cell.ljust(width)
        for cell in cells
    ]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, lines like `[ 40%] step`, which the dashboard reads."""
    if not sys.stderr.isatty():
        last = [""]

        def report(message: str, fraction: float) -> None:
            if (line := f"[{int(fraction * 50) * 2:3d}%] {message}") != last[0]:
                say(line)
                last[0] = line

        yield report
        return
    from rich import console, progress

    columns = progress.BarColumn(20), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    label = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(
        *columns, label, console=console.Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("reading", total=1)
        yield lambda message, fraction: bar.update(
            task, description=printable(message), completed=fraction
        )
