"""Scores photographs that have human memorability, and rewrites their table in docs/models.md.

Each folder holds its pictures and a `scores.csv` of `file,score`.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import typer
from sklearn.metrics import roc_auc_score

import memlens
from benchmarks.measuring import write_table
from benchmarks.result_cells import cell
from core.evaluation.metrics import correlate
from core.evaluation.resampling import draws
from core.store.cache import STARTER, Cache


def main(scenes: Path, things: Path, cache: Path) -> None:
    starter = memlens.load(STARTER, cache=cache)

    def scored(folder: Path) -> pd.DataFrame:
        table = pd.read_csv(folder / "scores.csv")
        predicted = starter.score([folder / file for file in table["file"]])["score"]
        return table.assign(predicted=predicted).dropna()

    table = scored(scenes)
    high, predicted, units = table["score"], table["predicted"], np.arange(len(table))
    resampled = [roc_auc_score(high, predicted, sample_weight=counts) for counts in draws(units)]
    low, top = np.quantile(resampled, [0.025, 0.975])
    auc = f"AUC {roc_auc_score(high, predicted):.3f} [{low:.2f}, {top:.2f}]"
    rows = [["`scenes`", "The starter, on machine captions", f"{len(table)}", auc]]

    table = scored(things)
    human, guessed = table["score"].to_numpy(), table["predicted"].to_numpy()
    figures, _ = correlate(human, guessed, np.arange(len(table)), None)
    rows.append(["`things`", "The same", f"{figures.n}", f"Spearman {cell(figures)}"])

    memlens.build(things, "things", scores=things / "scores.csv", cache=cache)
    for name in ("lexicon", "explainable", "visual-ridge"):
        figures = Cache.locate(cache).open("things").run(name).metrics["oof"]
        route = f"`{name}`, built on them, out-of-fold"
        rows.append(["`things`", route, f"{figures.n}", f"Spearman {cell(figures)}"])
    write_table("models.md", "pictures", ["Photographs", "Route", "n", "Result"], rows)


if __name__ == "__main__":
    typer.run(main)
