"""The leaderboard and the paper's findings as LaTeX tables, which need the package booktabs."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from core.data.dataset import TARGET_LABELS
from core.evaluation.findings import Review

SPLITS = {"oof": "train (out-of-fold)", "dev": "dev"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"−": "$-$", "“": "``", "”": "''", "’": "'", "–": "--", "…": r"\ldots{}", "\n": " "}
)


def leaderboard_latex(board: pd.DataFrame, dataset: str) -> str:
    """Returns a leaderboard's table. What all its rows share appears below it, with any caveats."""
    labels = (TARGET_LABELS.get(name, name) for name in board["target"])
    described = {
        "Target": _texts(label.removesuffix(" memorability") for label in labels),
        "Split": _texts(board["split"].map(SPLITS)),
        "Videos": [f"{count:,}" for count in board["n"]],
    }
    shared = {name: cells[0] for name, cells in described.items() if len(set(cells)) == 1}
    caveats = _texts(board["note"])
    letters = {
        text: chr(ord("a") + n) for n, text in enumerate(dict.fromkeys(filter(None, caveats)))
    }
    runs = [
        f"{run}$^{{{letters[caveat]}}}$" if caveat else run
        for run, caveat in zip(_texts(board["run"]), caveats, strict=True)
    ]
    tabular = _tabular(
        ("Run", "l", runs),
        *((name, "l", cells) for name, cells in described.items() if name not in shared),
        ("Spearman", "r", _figures(board["spearman"])),
        ("95% interval", "r", _intervals(board)),
        ("Pearson", "r", _figures(board["pearson"])),
        ("MSE", "r", _figures(board["mse"], 4)),
    )
    facts = [f"{name}: {text}." for name, text in ({"Data": _texts([dataset])[0]} | shared).items()]
    return _with_notes(tabular, [*facts, *(f"$^{{{a}}}${text}" for text, a in letters.items())])


def findings_latex(review: Review) -> str:
    """Returns the table of the paper's claims, with notes on any substituted inputs."""
    table = review.table()
    letters = {text: chr(ord("a") + place) for place, text in enumerate(review.stand_ins)}
    marks = [",".join(letters[text] for text in one.stand_ins) for one in review.findings]
    datasets = [
        f"{name}$^{{{mark}}}$" if mark else name
        for name, mark in zip(_texts(table["dataset"]), marks, strict=True)
    ]
    claims = table["finding"].mask(table["finding"].duplicated(), "")
    tabular = _tabular(
        ("Claim", r"p{0.20\linewidth}", _texts(claims)),
        ("Data", r"p{0.165\linewidth}", datasets),
        ("Measure", r"p{0.165\linewidth}", _texts(table["measure"])),
        ("Paper", "r", _figures(table["paper"])),
        ("Ours", "r", _figures(table["ours"])),
        ("95% interval", "r", _intervals(table)),
        ("Verdict", r"p{0.07\linewidth}", _texts(table["verdict"])),
    )
    notes = [f"$^{{{letter}}}${text.translate(_ESCAPES)}" for text, letter in letters.items()]
    return _with_notes(tabular, notes)


def _with_notes(tabular: str, notes: list[str]) -> str:
    """Sets a table above its notes, in type that is small enough for one page."""
    return "\n".join(
        [r"{\scriptsize\setlength{\tabcolsep}{2pt}\noindent", tabular, *notes, "\\par}\n"]
    )


def _texts(cells: Iterable[Any]) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).translate(_ESCAPES) for cell in cells]


def _figures(values: Iterable[Any], digits: int = 3) -> list[str]:
    return ["" if pd.isna(value) else f"${value:z.{digits}f}$" for value in values]


def _intervals(table: pd.DataFrame) -> list[str]:
    ends = zip(_figures(table["ci_low"]), _figures(table["ci_high"]), strict=True)
    return [f"{low} to {high}" if low else "" for low, high in ends]


def _tabular(*columns: tuple[str, str, list[str]]) -> str:
    """Lays out columns, each a heading, an alignment and its cells. An empty one is left out."""
    headings, alignments, cells = zip(*(one for one in columns if any(one[2])), strict=True)
    header, *rows = (
        " & ".join(row) + r" \\" for row in [_texts(headings), *zip(*cells, strict=True)]
    )
    lines = [
        rf"\begin{{tabular}}{{{''.join(alignments)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
    ]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
