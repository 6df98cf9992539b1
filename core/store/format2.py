"""Reads entries of cache format 2 as format 3, and derives the recipe that they lack.

The files themselves are never rewritten.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from core.data.dataset import Layout, VideoDataset
from core.data.source_options import Sources
from core.neural.encoder import ENCODERS
from core.store.manifest import run_slot
from core.store.recipe import FitOn, RunOptions, RunRecipe
from core.store.run_records import RunKind, RunRecord

# Format 2 told the layouts apart only by these notes.
_LAYOUTS = {
    "The six folds of the paper's authors.": Layout.MEDIAEVAL,
    "Six folds that are not the authors': this release lacks their ids and row order.": (
        Layout.MEMENTO_RELEASE
    ),
}
# The runs that take text models, and how many sets of features each reads beside them.
_FEATURE_SETS = {"fusion-tva": 2, "fusion-tv": 1, "fusion-combined": 1} | dict.fromkeys(
    ("lexicon", "fusion-text", "text-ridge", "text-svr", "text-network"), 0
)
_PRECISIONS = ("float32", "bfloat16")


def dataset_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields of a `DatasetRecord`."""
    return facts | {"layout": _LAYOUTS.get(facts["folds_note"], Layout.OWN)}


def run_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields of a `RunRecord`.

    A summary used to end with the run's number in the paper.
    """
    return facts | {"summary": facts["summary"].partition(": the paper's run")[0]}


def run_recipes(runs: Iterable[RunRecord]) -> dict[str, RunRecipe]:
    """Returns the recipes of built runs, from what their records say that they used."""
    return {
        run_slot(run.name, run.target): RunRecipe(run.name, run.target, run.base, _options(run))
        for run in runs
        if run.kind is not RunKind.IMPORTED
    }


def _options(run: RunRecord) -> RunOptions:
    return RunOptions(
        covariates=tuple(run.models) if "covariates" in run.base else None,
        blend=tuple(run.models) if run.base == "blend" else None,
        train_on=tuple(run.trained_on) or None,
        fit_on=FitOn(run.final_fit),
        text_model=_text_models(run) or None,
        perplexity_model=run.models[0] if run.kind is RunKind.SURPRISE else None,
    )


def _text_models(run: RunRecord) -> tuple[str, ...]:
    """Returns the names of the text models that a stored run used.

    Format 1 names them only in `models`, ahead of any sets of features.
    """
    if run.encoders or run.base not in _FEATURE_SETS:
        return tuple(encoder.name for encoder in run.encoders)
    return tuple(run.models[: len(run.models) - _FEATURE_SETS[run.base]])


def media_sources(dataset: VideoDataset, visual_label: str) -> Sources:
    """Returns the models that read a folder of clips or pictures, from the marks that they left."""
    captioners = set(dataset.videos["captioned_by"]) - {"", ENCODERS["siglip"].name}
    sources = Sources(caption_model=min(captioners, default=None))
    model, _, precision = visual_label.rpartition(", ")
    if precision in _PRECISIONS:
        return replace(sources, picture_model=model)
    return replace(sources, features={"visual": ()})
