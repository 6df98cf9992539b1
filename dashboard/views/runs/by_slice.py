"""The Runs page's accuracy by slice: by the user's columns, caption length, topic or action.

A slice is a subset of the videos. The module also shows one run's gain over another in each slice.
"""

import pandas as pd

from core.evaluation.comparison import MAX_SLICES, MIN_SLICE, accuracy_by_slice
from core.evaluation.metrics import Metrics
from core.evaluation.slices import COLUMN, Slices, make_slices
from core.store.item_data import ItemData
from core.store.run_records import StoredRun
from dashboard import controls, store, ui

TOO_SMALL = f"No such slice has {MIN_SLICE} videos."


def show_accuracy(items: ItemData, run: StoredRun, split: str) -> None:
    """Draws a run's correlation inside each slice of one kind."""
    kind = _choose(items)
    if kind is None:
        return
    rows = [
        (
            name,
            f"{metrics.n:,}",
            ui.figure(metrics.spearman),
            ui.between(metrics.ci_low, metrics.ci_high),
        )
        for name, metrics in _accuracy(items, kind, run, split)
    ]
    if rows:
        ui.table([f" {kind}", "#Videos", "#Spearman", "#95% interval"], rows)
    ui.note("" if rows else TOO_SMALL)


def show_gains(items: ItemData, gains: pd.DataFrame, first: str) -> None:
    """Draws one run's gain over another in each slice. `gains` is from `compare_slices`."""
    kind = _choose(items)
    if kind is None:
        return
    largest = gains[gains["kind"] == kind].nlargest(MAX_SLICES, "videos").sort_index()
    rows = [
        (
            row["name"],
            f"{row['videos']:,}",
            ui.figure(row["lead"], 1, sign=True),
            ui.between(row["low"], row["high"], 1, sign=True),
            "clear" if row["clear"] else "could be chance",
        )
        for row in largest.to_dict("records")
    ]
    if rows:
        ui.table([f" {kind}", "#Videos", f"#Gain of {first}", "#95% interval", ""], rows)
    ui.note("" if rows else TOO_SMALL)


def _choose(items: ItemData) -> str | None:
    kinds = [kind for kind in slices(items).labels["kind"].unique() if kind != "word"]
    kinds.sort(key=lambda kind: not kind.startswith(COLUMN))
    return controls.optional(
        "Slice by", "slices", kinds, noun="kind of slice", placeholder="nothing"
    )


@store.cached
def slices(items: ItemData) -> Slices:
    """Returns the data set's slices."""
    return make_slices(
        items.dataset, items.index, items.video_topics["main"], store.topic_names(items)
    )


@store.cached
def _accuracy(items: ItemData, kind: str, run: StoredRun, split: str) -> list[tuple[str, Metrics]]:
    return accuracy_by_slice(items.dataset, slices(items), kind, run, split)
