"""Summary tables across the runs of a data set, or across the data sets of a cache."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from core.data.clips import local_video
from core.data.covariates import own_columns
from core.errors import Remedy, UserError
from core.evaluation.comparison import PairedComparison, compare, compare_stored, winning_videos
from core.evaluation.export import Submission, submission
from core.evaluation.metrics import Metrics
from core.explain.score_table import apart_from
from core.store.built import BuiltDataset
from core.store.item_data import ItemData
from core.store.recipe import RunOptions
from core.store.run_records import StoredRun

# By the data trained on, then by the data tested on.
Matrix = dict[str, dict[str, Metrics]]
DETAILS = ("group", "action", "url", "file", "captioned_by")


def generalisation(datasets: Iterable[BuiltDataset], target: str, split: str) -> dict[str, Matrix]:
    """Returns cross-data-set accuracy, as `result[run][trained on][tested on]`.

    Only runs that were trained on another data set at least once are included. A data set that
    lacks `target` is reported on its first target, which its column then names. If variants of a
    run fit one cell, the one with the shortest name fills it, which is the plain run if it exists.
    """
    matrices: dict[str, Matrix] = defaultdict(lambda: defaultdict(dict))
    crossed = set()
    for built in datasets:
        name = built.name if built.items else built.title.lower()
        shown = target if target in built.targets else built.targets[0]
        tested = name if shown == target else f"{name} ({shown})"
        for run in sorted(built.runs_for(shown), key=lambda run: len(run.name)):
            if split not in run.metrics:
                continue
            trained = " + ".join(run.trained_on) or name
            matrices[run.base][trained].setdefault(tested, run.metrics[split])
            if run.trained_on:
                crossed.add(run.base)
    return {name: matrix for name, matrix in matrices.items() if name in crossed}


def submission_of(items: ItemData, run: StoredRun, split: str = "test") -> Submission:
    """Returns a run's MediaEval submission, with what the user must know about it."""
    text, notes = submission(
        items.dataset,
        run.target,
        run.entry.table("predictions"),
        split,
        out_of_fold=run.out_of_fold,
        on_scale=run.on_scale,
    )
    return Submission(text, [*notes, *filter(None, [run.skill_warning])])


def compare_runs(
    built: BuiltDataset, first: str, second: str, target: str | None, split: str
) -> PairedComparison:
    """Returns the paired comparison of two runs, by their names."""
    runs = [built.run(name, target) for name in (first, second)]
    for run in runs:
        if split not in run.metrics:
            raise UserError(
                f"{run.name} has no figure on '{split}'. Choose from: {', '.join(run.metrics)}."
            )
    stored = compare_stored(runs[0], runs[1], split)
    return stored or compare(built.require_items().dataset, runs[0], runs[1], split)


def winning_videos_table(
    built: BuiltDataset, first: StoredRun, second: StoredRun, split: str, most: int
) -> pd.DataFrame:
    """Returns `winning_videos` with each video's `id`, its captions and any `clip`.

    `caption` is its first caption, and `clip` is the path of its file, or else its URL.
    """
    dataset = built.require_items().dataset
    table = winning_videos(dataset, first, second, split, most)
    videos = dataset.videos.loc[table.index]
    table.insert(1, "id", videos["id"])
    clips = [
        str(local_video(dataset.media_folder, video_id, file) or url.strip() or file)
        for video_id, file, url in videos[["id", "file", "url"]].itertuples(index=False)
    ]
    captions = [dataset.captions[row] for row in table.index]
    return table.assign(
        caption=[video[0] for video in captions],
        captions=list(map("\n".join, captions)),
        clip=clips,
    )


def videos_table(items: ItemData) -> pd.DataFrame:
    """Returns one row a video, with the user's own columns last.

    A name that clashes starts `input_`.
    """
    dataset = items.dataset
    details = [c for c in DETAILS if c in dataset.videos and dataset.videos[c].any()]
    table = dataset.videos[["id", "captions", *items.targets, "split", "fold", *details]]
    table = table.assign(captions=pd.Series([list(video) for video in dataset.captions]))
    return table.join(apart_from(own_columns(dataset), table.columns))


def predictions_table(built: BuiltDataset, target: str) -> pd.DataFrame:
    """Returns one column a run, by video id."""
    by_run = {run.name: run.predictions for run in built.runs_for(target)}
    return pd.DataFrame(by_run, pd.Index(built.require_items().dataset.ids, name="id"))


def videos_with_predictions(built: BuiltDataset, target: str) -> pd.DataFrame:
    """Returns every video with each run's prediction, in a column that starts `run_`."""
    videos = videos_table(built.require_items())
    predictions = predictions_table(built, target).add_prefix("run_")
    videos["captions"] = videos["captions"].map("\n".join)
    return apart_from(videos, predictions.columns).join(predictions.reset_index(drop=True))


def coefficients_of(run: StoredRun) -> pd.DataFrame:
    """Returns a run's coefficients as a table."""
    if not run.coefficients:
        raise UserError(
            f"{run.name} has no coefficients.",
            Remedy("Build it", RunOptions.option("covariates"), "A,B"),
        )
    return pd.DataFrame(run.coefficients).astype(
        dict.fromkeys(["estimate", "ci_low", "ci_high"], float)
    )


def attributes_table(built: BuiltDataset, target: str, split: str) -> pd.DataFrame:
    """Returns each attribute that enough videos have, with its difference in human score.

    It reads what the build stored, and raises `UserError` if an earlier release stored nothing.
    """
    if f"attributes/{target}" not in built.manifest.slots:
        raise UserError(
            f"{built.name} was built before memlens measured attributes. "
            f"Run: memlens build --name {built.name}"
        )
    return built.attributes(target, split)
