"""The user's own columns on the Videos page: which are shown, and a filter for each."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from core.data.covariates import MAX_CATEGORIES, categories, own_columns
from core.numbers import plain_number
from core.store.browsing import Span
from core.store.item_data import ItemData
from dashboard import state, store, ui

AT_FIRST = 2


@dataclass(frozen=True)
class Chosen:
    names: list[str] = field(default_factory=list)
    filters: dict[str, Span | str] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    """Of the filters, in the address."""


def choose(items: ItemData) -> Chosen:
    """Draws the choice of the user's columns, and their filters."""
    table = values(items)
    if table.columns.empty:
        return Chosen()
    offered = list(table.columns)
    scope = items.name, items.entry("data").key
    chosen = Chosen(
        state.several("Your columns", state.scoped("columns", *scope), offered, offered[:AT_FIRST])
    )
    for name in chosen.names:
        key = state.scoped("is", *scope, name)
        column = table[name]
        chosen.keys.append(key)
        if found := _filter(name, key, column):
            chosen.filters[name] = found
    return chosen


def _filter(name: str, key: str, column: "pd.Series[Any]") -> Span | str | None:
    label = state.as_label(name)
    if column.dtype == np.float64:
        least = float(column.min())
        most = float(column.max())
        whole = not (column.dropna() % 1).any()
        return state.span(label, key, least, most, ["page"], whole) if most > least else None
    labels = sorted(categories(column).dropna().unique())
    if len(labels) <= MAX_CATEGORIES:
        return state.optional(label, key, labels, resets=["page"])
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
