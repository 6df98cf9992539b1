"""Measures the picture model's accuracy and stability, for the tables of docs/models.md.

The folder of photographs holds memcat, lnsim, things and scenes. Each has its pictures and a
`scores.csv` of `file,score`.
"""

import tempfile
from collections.abc import Callable, Iterator
from itertools import chain, product
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from PIL import Image, ImageEnhance, ImageFilter
from sklearn.metrics import roc_auc_score

import memlens
from benchmarks.measuring import write_table
from benchmarks.result_cells import cell
from core.arrays import Floats
from core.data.media_folder import media_files
from core.evaluation.metrics import correlate
from core.evaluation.resampling import bootstrap_counts
from core.media.frames import read_frames
from core.media.pictures import from_jpeg, read_picture, to_jpeg
from core.media.quality import Fault, find_faults
from core.store.cache import STARTER, Cache
from tools.make_pictures import out_of_fold, read_photographs

CROPPED_ONE_IN, DEGRADED_ONE_IN = 10, 5
# A cosine similarity that a rescaled or cropped copy still reaches.
SAME_PHOTOGRAPH = 0.92
SETS = ("memcat", "lnsim", "things", "scenes")
DEGRADATIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "None": lambda picture: picture,
    "A third as bright": lambda picture: ImageEnhance.Brightness(picture).enhance(1 / 3),
    "Gaussian blur, 0.5% of the length": lambda picture: picture.filter(
        ImageFilter.GaussianBlur(max(picture.size) / 200)
    ),
    "Motion blur, 4% of the length": lambda picture: picture.filter(
        ImageFilter.BoxBlur((max(picture.size) / 50, 0))
    ),
}


def main(photographs: Path, clips: Path, cache: Path) -> None:
    """Rewrites the tables on pictures and faults in docs/models.md."""
    starter = memlens.load(STARTER, cache=cache)
    takes = [clips / file for file in sorted(media_files(clips))]
    unseen = [
        photographs / name / file
        for name in ("scenes", "things")
        for file in sorted(media_files(photographs / name))
    ]
    header = ["Pictures", "Measure", "n", "Ours"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            *_accuracy(starter, photographs, cache),
            *_steadiness(starter, takes, unseen[::CROPPED_ONE_IN], Path(scratch)),
        ]
        write_table("models.md", "pictures", header, rows)
    frames = [picture for take in takes for triple in _nearby_frames(take) for picture in triple]
    pictures = {"Frames": frames, "Photographs": list(map(read_picture, unseen[::DEGRADED_ONE_IN]))}
    header = ["Pictures", "Degraded by", "Called dark", "Called blurred"]
    write_table("models.md", "faults", header, _faults(pictures))


def _accuracy(starter: memlens.Model, photographs: Path, cache: Path) -> Iterator[list[str]]:
    """Yields the table rows on the picture model's accuracy, and on its word contributions."""
    fitted = read_photographs([photographs / "memcat", photographs / "lnsim"], cache)
    held_out, explained = out_of_fold(fitted), list[memlens.Explanation]()
    for number, name in enumerate(SETS):
        table = pd.read_csv(photographs / name / "scores.csv")
        shots = starter.storyboard([photographs / name / file for file in table["file"]])
        explained += shots.explanations
        human, predicted = table["score"].to_numpy(), shots.table()["score"].to_numpy()
        is_fitted = number in fitted.sets
        if not is_fitted:
            similarity = read_photographs([photographs / name], cache).vectors @ fitted.vectors.T
            is_new = similarity.max(axis=1) < SAME_PHOTOGRAPH
            human, predicted = human[is_new], predicted[is_new]
        if name == "scenes":
            measure, ours = "AUC", _auc(human, predicted)
        else:
            predicted = held_out[fitted.sets == number] if is_fitted else predicted
            measure = "Spearman, out-of-fold" if is_fitted else "Spearman"
            ours = cell(correlate(human, predicted, np.arange(len(human)), None)[0])
        yield [f"`{name}`", measure, f"{len(human):,}", ours]
    parts = np.array([sum(word.contribution for word in one.words[:-1]) for one in explained])
    scores = np.array([one.score for one in explained])
    for label, start in (("All four", 0), ("`things` and `scenes`", len(held_out))):
        together = f"{np.corrcoef(parts[start:], scores[start:])[0, 1]:.2f}"
        measure = "Pearson, of the words' parts with the score"
        yield [label, measure, f"{len(scores) - start:,}", together]
    things = photographs / "things"
    memlens.build(things, "things", scores=things / "scores.csv", cache=cache)
    own = Cache.locate(cache).open("things").run("visual-ridge").metrics["oof"]
    yield ["`things`", "Spearman of its own `visual-ridge`, out-of-fold", str(own.n), cell(own)]


def _auc(is_high: Floats, predicted: Floats) -> str:
    resamples = bootstrap_counts(np.arange(len(is_high)))
    resampled = [roc_auc_score(is_high, predicted, sample_weight=counts) for counts in resamples]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{roc_auc_score(is_high, predicted):.3f} [{low:.2f}, {high:.2f}]"


def _steadiness(
    starter: memlens.Model, takes: list[Path], photographs: list[Path], scratch: Path
) -> Iterator[list[str]]:
    """Yields the table rows on how little a score changes between views of one scene."""
    for name, views, triples in (
        ("Clips", "frames half a second apart", chain(*map(_nearby_frames, takes))),
        ("`things` and `scenes`", "crops shifted by a tenth", map(_crops, photographs)),
    ):
        pictures = list(chain(*triples))
        files = [scratch / f"{views}-{number}.png" for number in range(len(pictures))]
        for picture, file in zip(pictures, files, strict=True):
            picture.save(file, compress_level=1)
        scores = starter.score(files)["score"].to_numpy().reshape(-1, 3)
        yield [
            name,
            f"Steadiness over three {views}",
            str(len(scores)),
            f"{_intraclass(scores):.2f}",
        ]


def _faults(pictures: dict[str, list[Image.Image]]) -> Iterator[list[str]]:
    for (kind, some), (name, degrade) in product(pictures.items(), DEGRADATIONS.items()):
        found = [find_faults(from_jpeg(to_jpeg(degrade(picture)))) for picture in some]
        counts = [sum(fault in faults for faults in found) for fault in Fault]
        yield [kind, name, *(f"{count} of {len(some)}" for count in counts)]


def _nearby_frames(clip: Path) -> list[list[Image.Image]]:
    """Returns three frames, half a second apart, from each of up to four separate stretches."""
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
    """Returns the share of the variance that lies between rows, and not within them."""
    within, repeats = scores.var(axis=1, ddof=1).mean(), scores.shape[1]
    between = repeats * scores.mean(axis=1).var(ddof=1)
    return float((between - within) / (between + (repeats - 1) * within))


if __name__ == "__main__":
    typer.run(main)
