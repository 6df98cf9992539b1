"""Results in the forms that leave memlens: submissions, folds and LaTeX."""

import numpy as np
import pandas as pd

from core.data.spreadsheet import to_csv
from core.errors import UserError, name_some
from core.store.built import BuiltDataset
from core.store.runs import StoredRun

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


def submission(built: BuiltDataset, run: StoredRun, split: str = "test") -> str:
    """MediaEval's `video_id,score,confidence`. A narrow prediction interval is high confidence."""
    dataset = built.dataset
    rows = dataset.in_split(split)
    if not rows.any():
        present = ", ".join(dataset.videos["split"].unique())
        raise UserError(
            f"{built.name} has no videos in the split '{split}'. Choose from: {present}."
        )
    predictions, ids = run.entry.table("predictions")[rows], dataset.videos["id"][rows]
    if lacking := ids[predictions["score"].isna()].tolist():
        raise UserError(
            f"{run.name} has no prediction for {len(lacking):,} of the {len(ids):,} {split} videos "
            f"({name_some(lacking)}), and a submission needs all. Choose another run or split."
        )
    widths = predictions["high"] - predictions["low"] if "low" in predictions else 0.0
    confidence = 1 - widths / np.ptp(dataset.ranges[run.target])
    return to_csv(
        pd.DataFrame({"id": ids, "score": predictions["score"], "confidence": confidence}),
        header=False,
    )


def folds_csv(built: BuiltDataset) -> str:
    train = built.dataset.videos[built.dataset.in_split("train")]
    return to_csv(train[["id", "fold"]].rename(columns={"id": "video_id"}))


def to_latex(leaderboard: pd.DataFrame) -> str:
    """A booktabs table. Each run's caveats go with it."""

    def cell(value: float, digits: int = 3) -> str:
        return "--" if pd.isna(value) else f"${value:.{digits}f}$"

    lines = [r"\begin{tabular}{lllrrrrrp{4cm}}", r"\toprule"]
    lines += [
        r"Run & Target & Split & $n$ & Spearman & 95\% interval & Pearson & MSE & Note \\",
        r"\midrule",
    ]
    for row in leaderboard.to_dict("records"):
        cells = [row[name].translate(_LATEX) for name in ("run", "target", "split")]
        cells += [
            str(row["n"]),
            cell(row["spearman"]),
            f"[{cell(row['ci_low'])}, {cell(row['ci_high'])}]",
        ]
        cells += [cell(row["pearson"]), cell(row["mse"], 4), row["note"].translate(_LATEX)]
        lines.append(" & ".join(cells) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
