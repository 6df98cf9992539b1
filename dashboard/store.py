"""What pages read from the cache. It is shared by sessions, and never changed by them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec, TypeVar, cast

import numpy as np
import pandas as pd
import streamlit as st

from core.errors import UserError
from core.explain.additive import AdditiveScorer
from core.explain.loading import load_scorer
from core.explain.scorer import Scorer
from core.explain.wording import decimals
from core.models.topics import TopicModel
from core.store.built import BuiltDataset
from core.store.cache import STARTER, Cache
from core.store.files import digest
from core.store.manifest import MANIFEST
from core.store.runs import StoredRun

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Context:
    built: BuiltDataset
    target: str

    @property
    def digits(self) -> int:
        return decimals(self.built.facts["ranges"][self.target])

    @property
    def word_models(self) -> list[StoredRun]:
        return [run for run in self.built.models(self.target) if run.entry.has("terms")]


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Entries never change, so their keys stand for their content."""
    keys: dict[str | type, Callable[..., object]] = {
        BuiltDataset: lambda built: digest(str(built.folder), built.manifest.slots),
        StoredRun: lambda run: str(run.entry.folder),
    }
    keep = st.cache_resource(max_entries=16, show_spinner=False, hash_funcs=keys)
    return cast("Callable[Arguments, Result]", keep(function))


def cache() -> Cache:
    return Cache.locate()


def stamp() -> str:
    """Changes whenever a build publishes, or a data set is removed."""
    manifests = sorted((cache().root / "datasets").glob(f"[!.]*/{MANIFEST}"))
    return digest([(str(path), path.stat().st_mtime_ns) for path in manifests])


def open_dataset(name: str) -> BuiltDataset:
    return _open(name, "" if name == STARTER else stamp())


@cached
def _open(name: str, version: str) -> BuiltDataset:  # noqa: ARG001 - it is part of the key
    return cache().open(name)


def readable_datasets() -> list[BuiltDataset]:
    """The Data page says what is wrong with the others."""
    found = []
    for name in cache().names():
        try:
            if (built := open_dataset(name)).targets:
                found.append(built)
        except UserError:
            continue
    return found


@cached
def scorer(built: BuiltDataset, run: StoredRun) -> Scorer:
    return load_scorer(built, run)


@cached
def fold_scorer(built: BuiltDataset, run: StoredRun, fold: int) -> AdditiveScorer:
    return AdditiveScorer(built, run, fold)


@cached
def table(built: BuiltDataset, slot: str, name: str) -> pd.DataFrame:
    return built.entry(slot).table(name)


@cached
def topic_model(built: BuiltDataset) -> TopicModel:
    return TopicModel.load(built.entry("topics"))


@cached
def video_topics(built: BuiltDataset) -> dict[str, np.ndarray]:
    return built.entry("topics").arrays("videos")


def topic_names(built: BuiltDataset) -> list[str]:
    return [
        f"{number}. {name}"
        for number, name in enumerate(table(built, "topics", "topics")["name"], 1)
    ]


def examples() -> list[str]:
    return table(open_dataset(STARTER), "data", "examples")["caption"].tolist()
