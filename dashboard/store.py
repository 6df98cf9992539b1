"""Cached reads of data sets and models for the pages. Sessions share them, and change none."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ParamSpec, TypeVar, cast

import pandas as pd
import streamlit as st

from core.digests import digest
from core.errors import UserError
from core.explain.explainer import Explainer
from core.explain.score_format import ScoreFormat
from core.explain.word_explainer import WordExplainer
from core.queries.browsing import topic_table
from core.queries.loading import load_explainer, load_picture_model, load_word_explainer
from core.render.figures import Heading, source_line
from core.store.built import BuiltDataset
from core.store.cache import STARTER, Cache
from core.store.item_data import ItemData
from core.store.manifest import MANIFEST
from core.store.run_records import RunKind, StoredRun
from core.store.snapshot import Snapshot
from core.storyboard.picture_model import PictureModel

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Context:
    """The data set and target that a page shows."""

    built: BuiltDataset
    target: str

    @cached_property
    def format(self) -> ScoreFormat:
        return self.built.record.score_format(self.target)

    def format_of(self, run: StoredRun) -> ScoreFormat:
        """Returns how to write a run's predictions, which may be on a scale of their own."""
        return self.format if run.on_scale else ScoreFormat()

    def heading(self, title: str, split: str = "", *runs: str) -> Heading:
        """Returns a figure's heading, which names this data set and target."""
        return Heading(title, source_line(self.built.title, self.target, split, *runs))

    @property
    def word_models(self) -> list[StoredRun]:
        return [run for run in self.built.models(self.target) if run.kind is RunKind.WORDS]

    def with_items(self) -> "ItemContext | None":
        """Returns the context for a view that shows videos.

        None for the starter, which has none.
        """
        return ItemContext(self.built, self.target, self.built.items) if self.built.items else None


@dataclass(frozen=True)
class ItemContext(Context):
    """A `Context` whose data set has videos, unlike the starter."""

    items: ItemData


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keeps a function's results for all sessions. Entries are known by their keys."""
    keys: dict[str | type, Callable[..., object]] = {
        BuiltDataset: _snapshot_key,
        ItemData: _snapshot_key,
        StoredRun: lambda run: str(run.entry.folder),
    }
    keep = st.cache_resource(max_entries=16, show_spinner=False, hash_funcs=keys)
    return cast("Callable[Arguments, Result]", keep(function))


def _snapshot_key(snapshot: Snapshot) -> str:
    return digest(str(snapshot.folder), snapshot.manifest.slots)


def cache() -> Cache:
    """Returns the cache that the dashboard serves."""
    return Cache.locate()


def stamp() -> str:
    """Returns a value that changes whenever a build publishes, or a data set is removed."""
    manifests = sorted((cache().root / "datasets").glob(f"[!.]*/{MANIFEST}"))
    return digest([(str(path), path.stat().st_mtime_ns) for path in manifests])


def open_dataset(name: str) -> BuiltDataset:
    """Opens a data set, again only once a build has changed the cache."""
    return _open(name, "" if name == STARTER else stamp())


@cached
def _open(name: str, version: str) -> BuiltDataset:  # noqa: ARG001 - it is part of the key
    return cache().open(name)


def readable_datasets() -> list[BuiltDataset]:
    """Returns the data sets that open. The Data page says what is wrong with the others."""
    found = []
    for name in cache().names():
        try:
            built = open_dataset(name)
            if built.targets:
                found.append(built)
        except UserError:
            continue
    return found


@cached
def model(built: BuiltDataset, run: StoredRun) -> Explainer:
    """Returns a run's model."""
    return load_explainer(built, run)


@cached
def picture_model(built: BuiltDataset, run: StoredRun) -> PictureModel:
    """Returns the model of pictures that goes with a run."""
    return load_picture_model(built, model(built, run))


@cached
def fold_model(built: BuiltDataset, run: StoredRun, fold: int) -> WordExplainer:
    """Returns a word run's model that never saw `fold`."""
    return load_word_explainer(built, run, fold)


@cached
def table(built: BuiltDataset, slot: str, name: str) -> pd.DataFrame:
    """Returns one table of an entry."""
    return built.entry(slot).table(name)


@cached
def topics(built: Snapshot) -> pd.DataFrame:
    """Returns the data set's table of topics."""
    return topic_table(built)


def topic_names(built: Snapshot) -> list[str]:
    """Returns each topic's number and name."""
    return [f"{number}. {name}" for number, name in enumerate(topics(built)["name"], 1)]


def examples() -> list[str]:
    """Returns the starter's example captions."""
    return table(open_dataset(STARTER), "data", "examples")["caption"].tolist()
