"""Reads one sheet of a workbook into a grid of cells, for `reader`."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from core.errors import NoSuchPartError, Remedy, UserError, name_some
from core.limits import MAX_FILE_MB, check_cells, check_size
from core.tables.choices import Choices

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
# A cell that is only formatted has nothing inside its tag, and takes no memory.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def visible_sheets(path: Path, max_mb: int = MAX_FILE_MB) -> list[str]:
    """Returns the sheets that hold data and that the user can see."""
    with _refusing_damage(path):
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path, max_mb)
        with CalamineWorkbook.from_path(path) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            return [name for name in shown if book.get_sheet_by_name(name).height]


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    """Turns any failure to read the workbook into an error for the user.

    A damaged archive can raise anything, and calamine's panics are no `Exception`.
    """
    try:
        yield
    except (UserError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise UserError(
            f"{path.name} is not a valid {path.suffix} table ({error}). Save it again."
        ) from error


def sheet_grid(path: Path, chosen: str | None, max_mb: int, part: str) -> tuple[pd.DataFrame, str]:
    """Returns one sheet's cells by row number, with merged cells filled, and the sheet's name.

    `chosen` is a name or a number from 1, and is required if several sheets hold data. `part` says
    which of a data set's tables this is, such as scores or dev.
    """
    names = visible_sheets(path, max_mb)
    if not names:
        return pd.DataFrame(), ""
    if chosen is None and len(names) > 1:
        raise UserError(
            f"{path.name} has data on several sheets: {name_some(names, 30)}.",
            Remedy(
                "Choose one",
                Choices.option("scores_sheet") if part == "scores" else Choices.option("sheet"),
            ),
        )
    by_choice = {str(number): name for number, name in enumerate(names, 1)}
    by_choice |= {name.casefold(): name for name in names}
    # One choice serves the train, dev and test workbooks, of which some may have one sheet.
    lone = names[0] if part in ("dev", "test") and len(names) == 1 else None
    name = by_choice.get((chosen or "1").casefold(), lone)
    if name is None:
        raise NoSuchPartError(
            f"{path.name} has no sheet '{chosen}'. Choose from: {name_some(names, 30)}."
        )
    with _refusing_damage(path), CalamineWorkbook.from_path(path) as book:
        sheet = book.get_sheet_by_name(name)
        grid = np.array(sheet.to_python(skip_empty_area=False), object)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
            merged = grid[top : bottom + 1, left : right + 1]
            merged[:] = merged[:1, :1]
    return pd.DataFrame(grid, range(1, len(grid) + 1), dtype=object), name


def _check_unpacked_size(path: Path, max_mb: int) -> None:
    """Refuses a workbook that unpacks to too many bytes or cells.

    A sheet is read as a full grid, so one far cell costs as much as a huge table.
    """
    with zipfile.ZipFile(path) as archive:
        check_size(path.name, sum(part.file_size for part in archive.infolist()), max_mb)
        for part in archive.infolist():
            letters, height = {b""}, 0
            for cell in _FILLED_CELL.finditer(archive.read(part)):
                letters.add(cell[1])
                height = max(height, int(cell[2]))
            last = max(letters, key=lambda name: (len(name), name))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(last[::-1]))
            check_cells(f"A sheet of {path.name}", height, width, max_mb)
