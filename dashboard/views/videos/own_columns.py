"""The user's own columns on the Videos page: which are shown, and a filter for each."""

from typing import Any

import numpy as np
import pandas as pd

from core.data.covariates import MAX_CATEGORIES, categories, own_columns
from core.numbers import plain_number
from core.queries.browsing import Span
from core.store.item_data import ItemData
from dashboard import controls, state, store, ui

AT_FIRST = 2


def filter_key(name: str) -> str:
    """Returns the name that a column's filter has in the address."""
    return f"column:{name}"


def choose(items: ItemData) -> tuple[list[str], dict[str, Span | str]]:
    """Draws the choice of the user's columns and their filters, and returns both."""
    table = values(items)
    offered = list(table.columns)
    if not (offered or state.peek("columns")):
        return [], {}
    names = controls.several("Your columns", "columns", offered, offered[:AT_FIRST], "column")
    found = {name: _filter(name, filter_key(name), table[name]) for name in names}
    filters = {name: wanted for name, wanted in found.items() if wanted}
    if filters:  # After a rebuild, other columns may come first.
        state.show("columns", names)
    return names, filters


def _filter(name: str, key: str, column: "pd.Series[Any]") -> Span | str | None:
    label = controls.as_label(name)
    if column.dtype == np.float64:
        least = float(column.min())
        most = float(column.max())
        whole = not (column.dropna() % 1).any()
        return controls.span(label, key, least, most, ["page"], whole) if most > least else None
    labels = sorted(categories(column).dropna().unique())
    if len(labels) <= MAX_CATEGORIES:
        return controls.optional(label, key, labels, resets=["page"], noun=name)
    return None


def cell(value: float | str) -> str:
    """Returns a cell of the user's as text."""
    if isinstance(value, str):
        return value
    if np.isnan(value):
        return ui.figure(None)
    return plain_number(value, 6)


@store.cached
def values(items: ItemData) -> pd.DataFrame:
    """Returns the user's columns, as numbers or text."""
    return own_columns(items.dataset)
