"""Times the commands and the API's calls, on a small and a large simulated data set."""

from collections.abc import Callable
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import memlens as api
from benchmarks.inputs import simulated
from benchmarks.measuring import memlens, seconds

SIZES = (300, 15_000)
CAPTION = "A chef flips a burning pancake."


def interface_rows(scratch: Path) -> list[list[str]]:
    """Returns a header, and then a row of times for each command and call."""
    columns = [_measure(scratch / f"interfaces-{videos}", videos) for videos in SIZES]
    header = ["", *(f"{videos:,} videos" for videos in SIZES)]
    return [
        header,
        *([name, *(f"{1000 * one[name]:,.0f} ms" for one in columns)] for name in columns[0]),
    ]


def _measure(folder: Path, videos: int) -> dict[str, float]:
    """Returns the seconds of each command and call, on so many simulated videos."""
    folder.mkdir()
    cache = folder / "cache"
    table = simulated(videos)
    table.to_csv(folder / "data.csv", index=False)
    items = table.drop_duplicates("id")
    items[["caption"]].to_csv(folder / "captions.csv", index=False)
    items[["id"]].assign(score=items["score"].round(1)).to_csv(folder / "theirs.csv", index=False)
    commands: dict[str, list[object]] = {
        "build": [folder / "data.csv"],
        "datasets": [],
        "catalogue": [],
        "runs": [],
        "findings": [],
        "words": [],
        "words --of errors": [],
        "attributes": [],
        "compare": ["lexicon", "explainable"],
        "contrast": ["--words", "dog,cat", "--adjust", "length"],
        "score": [CAPTION],
        "score --file": [folder / "captions.csv", "--format", "csv"],
        "report": [CAPTION, "--out", folder / "report.html"],
        "import-run": [folder / "theirs.csv", "--dataset", "data", "--run", "theirs"],
        "export --videos": [],
        "remove": ["data", "--run", "theirs"],
    }
    times = {
        f"`memlens {name}`": memlens(cache, *name.split(), *arguments).seconds
        for name, arguments in commands.items()
    }

    model = api.load("data", cache=cache)
    data = api.dataset("data", cache=cache)
    captions = items["caption"].tolist()
    calls: dict[str, Callable[[], object]] = {
        "load": lambda: api.load("data", cache=cache),
        "Model.explain": lambda: model.explain(CAPTION),
        "Model.score": lambda: model.score(captions),
        "Model.words": model.words,
        "Model.storyboard": lambda: model.storyboard(captions[:50]).finding,
        "Dataset.predictions": data.predictions,
        "Dataset.leaderboard": data.leaderboard,
        "Dataset.compare": lambda: data.compare("lexicon", "explainable"),
        "Dataset.contrast": lambda: data.contrast("dog,cat", adjust="length"),
        "Dataset.related": lambda: data.related("dog"),
        "Dataset.add_run": lambda: data.add_run("mine", make_pipeline(TfidfVectorizer(), Ridge())),
        "WordRegressor.fit": lambda: api.WordRegressor().fit(captions, items["score"]),
    }
    return times | {f"`{name}`": seconds(call) for name, call in calls.items()}
