"""Tables that span the runs of a data set, or the data sets of a cache."""

from collections import defaultdict
from collections.abc import Iterable

from core.evaluation.export import submission
from core.evaluation.metrics import Metrics
from core.store.built import BuiltDataset
from core.store.run_records import StoredRun

# By the data trained on, then by the data tested on.
Matrix = dict[str, dict[str, Metrics]]


def generalisation(datasets: Iterable[BuiltDataset], target: str, split: str) -> dict[str, Matrix]:
    """A matrix for each run that was trained on some data set other than its own."""
    matrices: dict[str, Matrix] = defaultdict(lambda: defaultdict(dict))
    crossed = set()
    for built in datasets:
        tested = built.name if built.has_videos else built.title.lower()
        for run in built.runs_for(target if target in built.targets else built.targets[0]):
            if split in run.metrics:
                matrices[run.base][" + ".join(run.trained_on) or tested][tested] = run.metrics[
                    split
                ]
                crossed |= {run.base} if run.trained_on else set()
    return {name: matrix for name, matrix in matrices.items() if name in crossed}


def submission_of(built: BuiltDataset, run: StoredRun, split: str = "test") -> str:
    dataset = built.dataset
    return submission(dataset, run.target, run.entry.table("predictions"), split, run.out_of_fold)
