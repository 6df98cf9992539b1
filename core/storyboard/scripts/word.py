"""Converts a Word document to Markdown text, which the other readers take."""

import zipfile
from pathlib import Path

import docx
from docx.table import Table
from docx.text.paragraph import Paragraph

from core.errors import UserError
from core.limits import check_size

MAX_UNPACKED_MB = 200


def word_as_markdown(path: Path) -> str:
    """Returns a Word file's paragraphs, headings and tables as Markdown, in order."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        check_size(path.name, unpacked, MAX_UNPACKED_MB)
        blocks = list(docx.Document(str(path)).iter_inner_content())
        return "\n".join(
            _table(one) if isinstance(one, Table) else _paragraph(one) for one in blocks
        )
    except UserError:
        raise
    except Exception as error:  # A damaged document can make its parser raise anything.
        raise UserError(f"{path.name} is not a valid Word document. Save it again.") from error


def _paragraph(paragraph: Paragraph) -> str:
    style = (paragraph.style.name if paragraph.style else "") or ""
    if style == "Title":
        return f"Title: {paragraph.text}"
    level = style.removeprefix("Heading ")
    return f"{'#' * min(int(level), 6)} {paragraph.text}" if level.isdecimal() else paragraph.text


def _table(table: Table) -> str:
    """Returns a Word table as lines of Markdown.

    Rows above the header, such as a title that is merged across, come before the table.
    """
    rows = [
        [cell.text.replace("|", "\\|").replace("\n", "<br>") for cell in row.cells]
        for row in table.rows
    ]
    start = next((at for at, row in enumerate(rows) if len(set(row)) > 1), len(rows))
    above = [row[0].replace("<br>", "\n") for row in rows[:start] if row]
    lines = [f"| {' | '.join(row)} |" for row in rows[start:]]
    lines[1:1] = ["|---|---|"] if lines else []
    return "\n".join(["", *above, *lines, ""])
