"""`Outcome`: a run's record, tables and arrays, ready to be written as a cache entry."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray

from core.data.dataset import VideoDataset
from core.evaluation.metrics import evaluate
from core.store.entries import Content
from core.store.run_records import RunRecord


@dataclass(frozen=True)
class Outcome:
    """A run's record, with the tables and arrays that are stored beside it."""

    record: RunRecord
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    arrays: dict[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def evaluated(
        cls,
        record: RunRecord,
        dataset: VideoDataset,
        predictions: pd.DataFrame,
        trained_here: bool,
        on_scale: bool | None = None,
    ) -> Self:
        """Evaluates `predictions`, and returns them with their metrics.

        They are `trained_here` if each fold had a model of its own. Only then are they taken to be
        on the target's scale, unless `on_scale` says otherwise.
        """
        on_scale = trained_here if on_scale is None else on_scale
        found = evaluate(
            dataset, record.target, predictions, on_scale=on_scale, cross_validated=trained_here
        )
        record = replace(record, metrics=found.metrics, on_scale=on_scale)
        return cls(record, {"predictions": predictions}, {"replicates": found.replicates})

    def recording(self, **facts: Any) -> Self:
        """Returns a copy with these fields of the record filled."""
        return replace(self, record=replace(self.record, **facts))

    def storing(self, **tables: pd.DataFrame) -> Self:
        """Returns a copy that holds these tables too."""
        return replace(self, tables=self.tables | tables)

    def content(self) -> Content:
        """Returns what the cache stores."""
        return Content(asdict(self.record), self.tables, self.arrays, self.files)
