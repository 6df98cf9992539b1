"""Reads entries of cache format 1 as format 2. The files themselves are never rewritten."""

from pathlib import Path
from typing import Any

import pandas as pd

from core.data.units import units_by_split
from core.models.text_model import human_quantiles
from core.store.entries import Entry

_GLOVE = "glove-"


def videos(entry: Entry) -> pd.DataFrame:
    """Returns the table of videos, with the groups and units that format 1 lacked."""
    table = entry.table("videos")
    table = table if "group" in table else table.assign(group="")
    return table.assign(unit=units_by_split(table))


def dataset_facts(entry: Entry) -> dict[str, Any]:
    """Returns the fields of a `DatasetRecord`."""
    facts = entry.facts
    table = entry.table("videos")
    train = table[table["split"] == "train"]
    quantiles = {
        target: human_quantiles(train[target].to_numpy(float)) for target in facts["ranges"]
    }
    return facts | {"human_quantiles": quantiles}


def run_facts(entry: Entry) -> dict[str, Any]:
    """Returns the fields of a `RunRecord`."""
    facts = entry.facts
    _, name, target = entry.slot.split("/")
    facts |= {"name": name, "target": target, "kind": _kind(entry), "method": 1}
    facts["encoders"] = list(map(_encoder, facts.get("encoders", [])))
    if "calibrations" in facts:
        parts = ("calibrations", "by_captions", "step", "bounds")
        facts["scoring"] = {part: facts[part] for part in parts}
    if recipe := facts.get("recipe"):
        facts["arithmetic"] = {
            "form": {
                "divisor": "length" if recipe["normalised"] else "none",
                "per_caption": recipe["per_caption"],
                "syntax": {"sentences": False},
            },
            "intercepts": facts["intercepts"],
            "dampings": {part: {} for part in facts["intercepts"]},
            "typical_divisor": facts["reference_norm"],
        }
    return facts


def _kind(entry: Entry) -> str:
    for kind, file in {"words": "terms", "kernel": "kernel", "surprise": "surprise"}.items():
        if entry.has(file):
            return kind
    return "predictions" if "preference" in entry.facts else "imported"


def _encoder(name: str) -> dict[str, Any]:
    is_table = Path(name).is_file() or name.startswith(_GLOVE)
    kind = "word table" if is_table else "transformer"
    return {"checkpoint": {"name": name}, "kind": kind, "prompted": False}
