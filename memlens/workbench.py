"""The API's `Dataset` and `build`: a stored data set's tables, runs and analyses."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, TypeVar

import pandas as pd

from core.data.predictions import ImportOptions
from core.errors import UserError
from core.evaluation.comparison import additions
from core.models.outside_runs import predict_on_folds, predictions_of_series
from core.planning.requests import BuildRequest
from core.queries.contrasts import contrast_of
from core.queries.overviews import (
    attributes_table,
    coefficients_of,
    compare_runs,
    predictions_table,
    videos_table,
    winning_videos_table,
)
from core.queries.surrogates import Of, find_subject
from core.render.figures import source_line
from core.store.built import BuiltDataset
from core.store.cache import Cache, suggest_name
from core.store.item_data import ItemData
from core.store.manifest import RunName
from core.text.related import related_words
from core.text.tokens import split_list
from memlens.api import Model
from memlens.notebook import Comparison, Contrast
from memlens.terminal import say
from precompute.build import build as run_build
from precompute.imports import check_ids_hold, check_import_name, store_import
from precompute.stages.surrogates import explain_run

Names = str | Sequence[str]
Function = TypeVar("Function", bound=Callable[..., Any])


class Dataset:
    """A built data set. Get one from `build` or `dataset`. It always shows the cache as it is now.

    Every method works on `target`, which by default is that of the command line.
    """

    def __init__(self, cache: Cache, name: str | None, target: str | None = None) -> None:
        self._cache = cache
        self._opened = cache.open(name)
        self.name: str = self._opened.name
        self.target: str = self._opened.choose_target(target)

    def __repr__(self) -> str:
        built = self._built
        runs = ", ".join(run.name for run in built.runs_for(self.target))
        return (
            f"<memlens.Dataset {self.name}: {sum(built.record.splits.values()):,} videos; {runs}>"
        )

    @property
    def videos(self) -> pd.DataFrame:
        """One row a video: `id`, `captions`, each target, `split`, `fold`, and your own columns."""
        return videos_table(self._items)

    @property
    def folds(self) -> pd.DataFrame:
        """`id` and `fold` of each training video. Folds are numbered from 0."""
        dataset = self._items.dataset
        return dataset.videos.loc[dataset.in_split("train"), ["id", "fold"]]

    def predictions(self) -> pd.DataFrame:
        """Returns one column a run, by id and in the order of `videos`.

        On train they are out-of-fold.
        """
        return predictions_table(self._built, self.target)

    def leaderboard(self) -> pd.DataFrame:
        """Returns one row for each run and split."""
        board = self._built.leaderboard()
        return board[board["target"] == self.target].reset_index(drop=True)

    def add_run(
        self,
        name: str,
        estimator: Any,
        X: Any = None,
        *,
        out_of_fold: bool = False,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Stores your model's predictions as the run `name`, and returns its leaderboard rows.

        `estimator` is a scikit-learn regressor, or a Series of predictions by id. A regressor is
        cloned and fitted once for each fold, and once on all of train. It is not itself stored.

        `X` is an array, a sparse matrix, a DataFrame or a list. It has a row for each video or each
        training video, in the order of `videos`, or rows indexed by id. By default it is each
        video's captions, joined.

        For a Series, `out_of_fold` says that each training video was predicted by a model that
        never saw its fold. `replace` lets it overwrite other predictions of this name.
        """
        check_import_name(name)
        dataset = self._items.dataset
        if not isinstance(estimator, pd.Series):
            by_id = predict_on_folds(dataset, self.target, estimator, X)
            out_of_fold = True
        elif X is None:
            check_ids_hold(self._built)
            by_id = predictions_of_series(dataset, estimator)
        else:
            raise UserError("A Series already holds predictions. Leave out X.")
        source = f"Python, {type(estimator).__name__}"
        options = ImportOptions(out_of_fold=out_of_fold, replace=replace)
        store_import(self._cache, self.name, RunName(name, self.target), by_id, source, options)
        board = self.leaderboard()
        return board[board["run"] == name]

    def compare(self, first: str, second: str, split: str = "oof", videos: int = 0) -> Comparison:
        """Compares two runs by the Spearman of `first` minus that of `second`, on common videos.

        With `videos`, the result lists that many videos on which each run most beats the other.
        """
        built = self._built
        found = compare_runs(built, first, second, self.target, split)
        one, other = built.run(first, self.target), built.run(second, self.target)
        added = []
        if built.items and found.comparable:
            added = additions(built.items.dataset, one, other, split)
        listed = winning_videos_table(built, one, other, split, videos) if videos > 0 else None
        source = source_line(built.title, self.target, split)
        return Comparison(**asdict(found), additions=added, videos=listed, source=source)

    def contrast(
        self, words: Names, against: Names = (), adjust: Names = (), split: str = "train"
    ) -> Contrast:
        """Compares the mean scores of the videos with any of `words` and with any of `against`.

        With no `against` it is compared with the rest. Videos in both sets are left out. `adjust`
        names what to hold fixed: your columns, `length`, an attribute's name, `attributes`,
        `topic`, `action`, `words:W+W` or `run:NAME`.
        """
        built = self._built
        found = contrast_of(
            built, self.target, _names(words), _names(against), _names(adjust), split
        )
        source = source_line(built.title, self.target, split)
        return Contrast(**vars(found), source=source, format=built.record.score_format(self.target))

    def attributes(self, split: Literal["train", "dev"] = "train") -> pd.DataFrame:
        """Returns how the human scores differ for videos with a crowd, a landscape and so on."""
        return attributes_table(self._built, self.target, split)

    def related(self, words: Names) -> list[str]:
        """Returns words of similar meaning that these videos are described with."""
        return related_words(_names(words), self._items.index)

    def model(
        self, run: str | None = None, of: Of = "predictions", against: str | None = None
    ) -> Model:
        """Returns a word model of a run's predictions, errors, or difference from `against`.

        It is a linear model of words that mimics those values, and its `fidelity` says how well. It
        is fitted on first use and kept in the cache. A run that is a word model gives itself.
        """
        built = self._built
        subject = find_subject(built, run, self.target, of, against)
        return Model(built, explain_run(built, subject), self._cache)

    def coefficients(self, run: str = "covariates") -> pd.DataFrame:
        """Returns what each column adds in a run that was built with `covariates`."""
        return coefficients_of(self._built.run(run, self.target))

    @property
    def _items(self) -> ItemData:
        return self._built.require_items()

    @property
    def _built(self) -> BuiltDataset:
        now = self._cache.open(self.name)
        if now != self._opened:
            self._opened = now
        return self._opened


def dataset(
    name: str | None = None, target: str | None = None, cache: str | Path | None = None
) -> Dataset:
    """Opens a built data set: by default the newest, else the starter."""
    return Dataset(Cache.locate(cache), name, target)


def _describing_options(function: Function) -> Function:
    """Lists a build's options in the signature and the docstring, where `help` finds them."""
    declared = BuildRequest.named_options()
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    keywords = [
        inspect.Parameter(one.name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for one in declared
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *keywords])
    lines = [f"- `{one.name}` ({one.kind}): {one.help}" for one in declared]
    described = [inspect.getdoc(function) or "", "", "The options are:", *lines]
    function.__doc__ = "\n".join(described)
    return function


@_describing_options
def build(
    data: pd.DataFrame | str | Path | None = None,
    name: str | None = None,
    *,
    cache: str | Path | None = None,
    **options: Any,
) -> Dataset:
    """Builds from a DataFrame, a table or a folder, as `memlens build` does.

    Each keyword is the option of that name, and `run_name` is `--as`. An option with several
    values takes a list, `features` takes a dict, and any table may be a DataFrame. Without `data`,
    it builds on what the data set `name` holds. Notes go to standard error.
    """
    inspect.signature(build).bind(**options)  # Raises TypeError for a keyword that is no option.
    if not name and (data is None or isinstance(data, pd.DataFrame)):
        raise UserError('Give the data set a name: memlens.build(frame, name="ads").')
    given = options | {"data": data}
    frames = {part: table for part, table in given.items() if isinstance(table, pd.DataFrame)}
    name = name or suggest_name(Path(str(data)).expanduser())
    request = BuildRequest.parse(name, given | dict.fromkeys(frames))
    store = Cache.locate(cache)
    notes, warnings = run_build(store, request, in_memory=frames)
    say(*notes, *warnings)
    return Dataset(store, name, request.options.target)


def _names(given: Names | None) -> tuple[str, ...]:
    return split_list(given) if given is None or isinstance(given, str) else tuple(map(str, given))
