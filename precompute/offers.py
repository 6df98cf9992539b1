"""The runs that one data set can have, each with what it reads and what it costs."""

import pandas as pd

from core.errors import has_extra
from core.neural.encoder import ENCODERS
from core.store.built import BuiltDataset
from precompute.catalogue import catalogue
from precompute.runs.run import Run

# What fitting one target takes on two cores.
FIT_SECONDS_A_VIDEO = 0.001
NETWORK_SECONDS_A_VIDEO = 0.01
PERPLEXITY_GIGABYTES = 1.4


def offers(built: BuiltDataset) -> pd.DataFrame:
    """`run`, `summary`, `reads`, `cost`, and `option`: what `build` must also be told for it."""
    rows = [
        (run.name, run.summary, run.inputs.reads, _cost(run, built), _option(run))
        for run in catalogue(built.require_items().feature_sets).values()
        if set(run.inputs.features) <= set(built.require_items().feature_sets)
        and (has_extra("neural") or not (run.extra or run.inputs.is_neural))
    ]
    return pd.DataFrame(rows, columns=["run", "summary", "reads", "cost", "option"])


def _option(run: Run) -> str:
    return "--train-on" if run.needs_two_datasets else run.inputs.option


def _cost(run: Run, built: BuiltDataset) -> str:
    if run.inputs.option == "--time-budget":
        return f"as long as you allow; downloads up to {PERPLEXITY_GIGABYTES} GB once"
    encoders = [ENCODERS[name] for name in run.inputs.default_encoders]
    videos, captions = (
        len(built.require_items().dataset.ids),
        sum(map(len, built.require_items().dataset.captions)),
    )
    a_video = NETWORK_SECONDS_A_VIDEO if run.extra else FIT_SECONDS_A_VIDEO
    seconds = a_video * videos * len(built.targets)
    seconds += sum(captions / encoder.captions_a_second for encoder in encoders)
    minutes = round(seconds / 60)
    time = {0: "under a minute", 1: "about a minute"}.get(minutes, f"about {minutes} minutes")
    size = sum(encoder.gigabytes for encoder in encoders)
    return f"{time}; downloads {size:.1f} GB once" if encoders else time
