"""Scores photographs and clips, and rewrites their tables in docs/models.md.

Each folder of photographs holds its pictures and a `scores.csv` of `file,score`.
"""

import tempfile
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from PIL import Image
from sklearn.metrics import roc_auc_score

import memlens
from benchmarks import cuts
from benchmarks.measuring import write_table
from benchmarks.result_cells import cell
from core.arrays import Floats
from core.data.media_folder import media_files
from core.evaluation.metrics import correlate
from core.evaluation.resampling import draws
from core.media.frames import read_frames
from core.media.pictures import read_picture
from core.store.cache import STARTER, Cache

CROPPED_ONE_IN = 10


def main(scenes: Path, things: Path, clips: Path, cache: Path) -> None:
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
    rows = [["`scenes`", "The starter, on the words seen", f"{len(table)}", auc]]

    table = scored(things)
    human, guessed = table["score"].to_numpy(), table["predicted"].to_numpy()
    figures, _ = correlate(human, guessed, np.arange(len(table)), None)
    rows.append(["`things`", "The same", f"{figures.n}", f"Spearman {cell(figures)}"])

    memlens.build(things, "things", scores=things / "scores.csv", cache=cache)
    for name in ("lexicon", "explainable", "visual-ridge"):
        figures = Cache.locate(cache).open("things").run(name).metrics["oof"]
        route = f"`{name}`, built on them, out-of-fold"
        rows.append(["`things`", route, f"{figures.n}", f"Spearman {cell(figures)}"])

    takes = [clips / file for file in sorted(media_files(clips))]
    photographs = [
        f / file for f in (scenes, things) for file in sorted(media_files(f))[::CROPPED_ONE_IN]
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for name, route, triples in (
            ("Clips", "Three frames, half a second apart", chain(*map(_nearby_frames, takes))),
            ("Both", "Three crops, shifted by a tenth", map(_crops, photographs)),
        ):
            pictures = list(chain(*triples))
            files = [Path(scratch, f"{name}-{number}.png") for number in range(len(pictures))]
            for picture, file in zip(pictures, files, strict=True):
                picture.save(file, compress_level=1)
            scores = starter.score(files)["score"].to_numpy().reshape(-1, 3)
            rows.append([name, route, f"{len(scores)}", f"Steadiness {_intraclass(scores):.2f}"])
        found = list(cuts.rows(takes, Path(scratch)))
    write_table("models.md", "pictures", ["Pictures", "Route", "n", "Result"], rows)
    write_table("models.md", "cuts", ["Edit", "Found", "False cuts"], found)


def _nearby_frames(clip: Path) -> list[list[Image.Image]]:
    """From up to four stretches that do not overlap."""
    times = np.arange(12) / 2
    shown = [f.picture() for f in read_frames(clip) for time in times if f.start <= time < f.end]
    return [shown[first : first + 3] for first in range(0, len(shown) - 2, 3)]


def _crops(photograph: Path) -> list[Image.Image]:
    picture = read_picture(photograph)
    width, height = picture.size
    return [
        picture.crop((x * width, x * height, (x + 0.8) * width, (x + 0.8) * height))
        for x in (0, 0.1, 0.2)
    ]


def _intraclass(scores: Floats) -> float:
    """The share of the variance that lies between rows, and not within them."""
    within, repeats = scores.var(axis=1, ddof=1).mean(), scores.shape[1]
    between = repeats * scores.mean(axis=1).var(ddof=1)
    return float((between - within) / (between + (repeats - 1) * within))


if __name__ == "__main__":
    typer.run(main)
