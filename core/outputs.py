"""Writes the files that `--out` names, and refuses to overwrite one without `--replace`."""

from dataclasses import dataclass
from pathlib import Path

from core.errors import Remedy, UserError
from core.files import MEDIA_SUFFIXES, remove_abandoned_drafts, replacing
from core.options import OUT, REPLACE

# A program that opens such a file expects its format.
_KNOWN_SUFFIXES = {
    *".csv .tsv .txt .json .jsonl .ndjson .parquet .xlsx .xlsm .xls .ods .numbers".split(),
    *".html .htm .pdf .docx .doc .pptx .md .tex .svg .xml .zip .gz .npz .npy .bin".split(),
    *".pkl .feather .sav .rds .py .ipynb".split(),
    *MEDIA_SUFFIXES,
}


@dataclass(frozen=True)
class OutputFormat:
    name: str
    suffixes: tuple[str, ...]

    def check(self, out: Path, replace: bool) -> None:
        """Refuses a suffix of another format, and without `replace` a file that exists."""
        if out.suffix.lower() in _KNOWN_SUFFIXES.difference(self.suffixes):
            raise UserError(
                f"This writes {self.name}, and {out.name} names another format.",
                Remedy(f"Give a name that ends in {self.suffixes[0]}", OUT),
            )
        if out.is_dir():
            raise UserError(f"{out} is a folder.", Remedy("Name a file", OUT))
        if out.exists() and not replace:
            raise exists_error(out)

    def write(self, out: Path, text: str, replace: bool) -> None:
        """Checks `out`, and writes it completely or not at all."""
        self.check(out, replace)
        remove_abandoned_drafts(out.parent)
        with replacing(out) as draft:
            draft.write_text(text, encoding="utf-8")


CSV = OutputFormat("CSV", (".csv", ".txt"))
SVG = OutputFormat("an SVG picture", (".svg",))
LATEX = OutputFormat("a LaTeX table", (".tex",))
WEB_PAGE = OutputFormat("a web page", (".html", ".htm"))


def exists_error(path: Path, why: str = "") -> UserError:
    """Returns the error for an output that would replace `path`."""
    return UserError(
        f"{path} exists already{why}. Nothing was written.",
        Remedy("Choose another place", OUT),
        Remedy("Or overwrite it", REPLACE),
    )
