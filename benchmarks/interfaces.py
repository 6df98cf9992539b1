"""Times the commands and the API's calls, on a small and a large simulated data set."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import memlens as api
from benchmarks.inputs import simulated
from benchmarks.measuring import memlens, seconds, write_table

SIZES = (300, 15_000)
CAPTION = "A chef flips a burning pancake."


def main() -> None:
    """Rewrites the table of commands and calls in docs/performance.md."""
    with tempfile.TemporaryDirectory() as scratch:
        columns = [_measure(Path(scratch, str(videos)), videos) for videos in SIZES]
    header = ["", *(f"{videos:,} videos" for videos in SIZES)]
    rows = [[name, *(f"{1000 * one[name]:,.0f} ms" for one in columns)] for name in columns[0]]
    write_table("performance.md", "interfaces", header, rows)


def _measure(folder: Path, videos: int) -> dict[str, float]:
    """Returns the seconds of each command and call, on this many simulated videos."""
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
        "remove": ["data", "--run", "theirs", "--force"],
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


if __name__ == "__main__":
    main()
