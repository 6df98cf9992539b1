"""Converts a Word document to Markdown text, which the other readers take."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mammoth

from core.errors import UserError
from core.limits import check_size

MAX_TEXT_MB = 20


def word_as_markdown(path: Path) -> str:
    """Returns a Word file's paragraphs, lists and tables, with tracked changes accepted.

    Images are dropped. Hidden and struck text stands between `~~`, so that it is not scored.
    """
    try:
        html = mammoth.convert_to_html(
            _with_hidden_text_struck(path),
            style_map="p[style-name='Title'] => h1:fresh",
            convert_image=lambda _: [],
            ignore_empty_paragraphs=False,
        ).value
        return "\n".join(_lines(ElementTree.fromstring(f"<body>{html}</body>")))
    except UserError:
        raise
    except Exception as error:  # A damaged document can make its parser raise anything.
        raise UserError(f"{path.name} is not a valid Word document. Save it again.") from error


def _with_hidden_text_struck(path: Path) -> io.BytesIO:
    """Returns a copy of the document's XML parts. mammoth would give hidden text as plain text."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as changed:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        check_size(path.name, sum(part.file_size for part in parts), MAX_TEXT_MB)
        for part in parts:
            changed.writestr(part.filename, archive.read(part).replace(b"<w:vanish", b"<w:strike"))
    return copy


def _lines(parent: Element) -> Iterator[str]:
    """Yields the lines of the blocks inside an element."""
    number = 0
    for block in parent:
        if block.tag == "table":
            yield from _table(block)
        elif block.tag in ("ol", "ul"):
            for item in block:
                if "note" in item.get("id", ""):  # A footnote or an endnote.
                    yield f"Note: {' '.join(_text(item).split())}"
                    continue
                number += block.tag == "ol"
                yield f"{number}. {_text(item)}" if block.tag == "ol" else _text(item)
        else:
            yield "# " * bool(re.fullmatch(r"h\d", block.tag)) + _text(block)


def _text(element: Element) -> str:
    """Returns all the text inside an element, with struck text between tildes."""
    if element.get("href", "").startswith(("#footnote", "#endnote")):
        return ""
    inner = (element.text or "") + "".join(
        "\n" * (child.tag in ("br", "p", "li")) + _text(child) + (child.tail or "")
        for child in element
    )
    return re.sub(r"[^\n]+", r" ~~\g<0>~~ ", inner) if element.tag == "s" else inner


def _table(table: Element) -> list[str]:
    """Returns a table as Markdown. Rows of one cell above its header come before it."""
    rows = _rows(table)
    start = next((at for at, row in enumerate(rows) if any(row[1:])), len(rows))
    lines = [
        "| " + " | ".join(cell.replace("|", "\\|").replace("\n", "<br>") for cell in row) + " |"
        for row in rows[start:]
    ]
    lines[1:1] = ["|---|---|"] if lines else []
    return ["", *(row[0] for row in rows[:start]), *lines, ""]


def _rows(table: Element) -> list[list[str]]:
    """Returns a table's cells. A merged cell's text stands in the first place that it covers."""
    grid: dict[tuple[int, int], str] = {}
    rows = [row for one in table for row in ([one] if one.tag == "tr" else one)]
    for down, row in enumerate(rows):
        for cell in row:
            across = next(column for column in count() if (down, column) not in grid)
            spans = (range(int(cell.get(side, "1"))) for side in ("rowspan", "colspan"))
            grid |= {(down + below, across + right): "" for below, right in product(*spans)}
            grid[down, across] = _text(cell).strip()
    width = 1 + max((column for _, column in grid), default=0)
    return [[grid.get((down, column), "") for column in range(width)] for down in range(len(rows))]
