"""From one sheet of a workbook to rows of cells."""

import re
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from core.errors import NoSuchPartError, Remedy, UserError, name_some
from core.limits import MAX_FILE_MB, MAX_SHEET_CELLS, check_rows, check_size
from core.tables.cells import Rows, as_cell

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def visible_sheets(path: Path, max_mb: int = MAX_FILE_MB) -> list[str]:
    """The sheets that hold data and that the user can see."""
    try:
        _check_unpacked_size(path, max_mb)
        with CalamineWorkbook.from_path(path) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            return [name for name in shown if book.get_sheet_by_name(name).height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path.name} is not a valid .xlsx table ({error}). Save it again."
        ) from error


def sheet_rows(path: Path, chosen: str | None, max_mb: int, option: str) -> tuple[Rows, str]:
    """The rows and the sheet's name. `chosen` is a name or a number; `option` gave it."""
    names = visible_sheets(path, max_mb)
    by_choice = {str(number): name for number, name in enumerate(names, 1)}
    by_choice |= {name.casefold(): name for name in names}
    if not names:
        return {}, ""
    if chosen is None and len(names) > 1:
        raise UserError(
            f"{path.name} has data on several sheets: {name_some(names, 30)}.",
            Remedy("Choose one", option),
        )
    if (name := by_choice.get((chosen or "1").casefold())) is None:
        raise NoSuchPartError(
            f"{path.name} has no sheet '{chosen}'. Choose from: {name_some(names, 30)}."
        )
    with CalamineWorkbook.from_path(path) as book:
        sheet = book.get_sheet_by_name(name)
        check_rows(path.name, sheet.height - 1)
        rows = sheet.to_python(skip_empty_area=False)
    return {number: list(map(as_cell, row)) for number, row in enumerate(rows, 1)}, name


def _check_unpacked_size(path: Path, max_mb: int) -> None:
    """A sheet is read as a full grid, so one far cell costs as much as a huge table."""
    with zipfile.ZipFile(path) as archive:
        check_size(path.name, sum(part.file_size for part in archive.infolist()), max_mb)
        for part in archive.infolist():
            with archive.open(part) as stream:
                last = _LAST_CELL.search(stream.read(4096))
            if not last:
                continue
            width = sum((letter - 64) * 26**power for power, letter in enumerate(last[1][::-1]))
            if width * int(last[2]) > MAX_SHEET_CELLS:
                raise UserError(
                    f"A sheet of {path.name} reaches the cell {(last[1] + last[2]).decode()}; the "
                    f"limit is {MAX_SHEET_CELLS:,} cells. Delete the far rows and columns."
                )
