"""The Python API, for notebooks and scripts."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from core.data.caption_file import captions_of_table
from core.data.tables import from_frame
from core.errors import UserError
from core.explain.explanation import Word
from core.explain.score_table import beside_input, score_table
from core.explain.term_lists import COLUMNS, all_terms
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.store.loading import load_model, with_similar
from core.store.run_records import StoredRun
from memlens.notebook import Explanation

__all__ = ["Explanation", "Model", "UserError", "leaderboard", "load"]


class Model:
    """A run that scores text. Get one from `load`."""

    def __init__(self, built: BuiltDataset, run: StoredRun) -> None:
        self._built, self._run, self._model = built, run, load_model(built, run)

    def __repr__(self) -> str:
        return f"<memlens.Model {self._run.name}: {self._built.title}, {self._run.target}>"

    def explain(self, captions: str | Sequence[str]) -> Explanation:
        """Explains one video, from one caption or several. A notebook draws the result."""
        return Explanation(**vars(with_similar(self._model.explain(_texts(captions)), self._built)))

    def score(
        self, captions: str | Iterable[str] | pd.DataFrame, text_column: str | None = None
    ) -> pd.DataFrame:
        """One row a caption, in order. A Series or DataFrame keeps its index.

        A DataFrame is read as `score --file` reads a table, and its columns come first.
        """
        if isinstance(captions, pd.DataFrame):
            videos = captions_of_table(from_frame(captions), text_column).captions
            table = score_table(self._model, videos)
            return beside_input(captions, table)
        table = score_table(self._model, _texts(captions))
        return table.set_axis(captions.index) if isinstance(captions, pd.Series) else table

    def contributions(self, captions: str | Sequence[str]) -> pd.DataFrame:
        """One row for each word of one video's captions."""
        return pd.DataFrame(self._model.explain(_texts(captions)).words, columns=list(Word._fields))

    def words(self) -> pd.DataFrame:
        """Every term with a weight, highest first."""
        return all_terms(self._run.terms)[COLUMNS].reset_index(drop=True)


def load(
    dataset: str | None = None,
    run: str | None = None,
    target: str | None = None,
    cache: str | Path | None = None,
) -> Model:
    """By default: the newest data set, else the starter, and its best exact model."""
    built = Cache.locate(cache).open(dataset)
    return Model(built, built.model(run, target))


def leaderboard(dataset: str | None = None, cache: str | Path | None = None) -> pd.DataFrame:
    """One row for each run, target and split."""
    return Cache.locate(cache).open(dataset).leaderboard()


def _texts(captions: str | Iterable[str]) -> list[str]:
    if isinstance(captions, pd.DataFrame | Mapping):
        raise UserError("Give one caption, or a list or Series of them, not a table or a dict.")
    texts: list[object] = [captions] if isinstance(captions, str) else list(captions)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(
                f"Caption {position} is {text!r}, not text. Drop it, or make it a string."
            )
    return list(map(str, texts))
