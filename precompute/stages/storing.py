"""Stores a planned data set, and records digests of what its runs depend on.

It also drops the stored runs that no longer apply to the data set.
"""

from dataclasses import asdict

import numpy as np
import pandas as pd

from core.data.dataset import VideoDataset
from core.data.source_options import ADDITIONAL_TABLES
from core.digests import digest
from core.evaluation.metrics import SPLITS, noise_ceiling
from core.models.text_model import human_quantiles
from core.planning.plans import DataPlan
from core.store.entries import Content
from core.store.manifest import table_slot
from core.store.snapshot import DatasetRecord
from core.store.writer import Writer
from core.tables.choices import Choices
from core.tables.table import Table


def store_data(writer: Writer, plan: DataPlan) -> None:
    """Stores the items, their permanent keys, the additional tables and the build's recipe.

    It drops each run whose target is gone, and every run if the plan holds other items than before.
    """
    writer.manifest.recipe = plan.recipe
    _store_items(writer, plan.dataset, plan.register.present)
    register = plan.register.to_table()
    writer.ensure(
        "register", {}, register.to_dict("list"), lambda: Content(tables={"items": register})
    )
    if plan.was_read:
        for part in ADDITIONAL_TABLES:
            writer.manifest.slots.pop(table_slot(part), None)
        for part, table in plan.dataset.tables.items():
            _keep_table(writer, part, table)
    lost = [
        slot
        for slot, run in writer.manifest.runs.items()
        if plan.holds_other_items or run.target not in plan.dataset.ranges
    ]
    writer.drop_runs(lost)


def _keep_table(writer: Writer, part: str, table: Table) -> None:
    """Stores a copy of an additional table, such as `dev`.

    A later build reads this copy if the file is gone, or was an upload or a DataFrame.
    """
    facts = {
        "name": table.name,
        "columns": table.columns,
        "notes": table.notes,
        "has_header": table.has_header,
        "typed": sorted(table.typed),
    }
    cells = table.cells.set_axis(list(map(str, range(len(table.columns)))), axis=1)
    content = Content(facts, {"cells": cells}, {"rows": {"numbers": cells.index.to_numpy()}})
    state = pd.util.hash_pandas_object(cells).to_numpy().tobytes()
    writer.ensure(table_slot(part), {}, [facts, state], lambda: content)


def _store_items(writer: Writer, dataset: VideoDataset, keys: list[str]) -> None:
    """Stores the table of items, and the digests by which runs can tell that it changed."""
    videos = dataset.videos
    inputs = {
        "captions": digest(dataset.ids, dataset.captions),
        "folds": digest(dataset.ids, videos["split"].tolist(), dataset.folds.tolist()),
        "units": digest(dataset.units.tolist()),
        "others": digest(dataset.others.to_dict("list"), *_how_to_read_numbers(dataset.choices)),
    } | {
        f"scores/{target}": digest(dataset.scores(target).tolist(), limits)
        for target, limits in dataset.ranges.items()
    }
    train = dataset.in_split("train")
    record = DatasetRecord(
        ranges=dataset.ranges,
        layout=dataset.layout,
        folds_note=dataset.folds_note,
        source=dataset.source,
        notes=dataset.notes,
        media_folder=dataset.media_folder,
        splits={split: int(dataset.in_split(split).sum()) for split in ("train", "dev", "test")},
        ceilings={
            target: {split: noise_ceiling(dataset, target, split) for split in SPLITS}
            for target in dataset.ranges
        },
        human_quantiles={t: human_quantiles(dataset.scores(t)[train]) for t in dataset.ranges},
        choices=dataset.choices,
        reliability=dataset.reliability,
        participants=dataset.participants,
        ids_are=dataset.ids_are,
        dev_in_train=int(np.sum(dataset.in_split("dev") & ~dataset.judged_in("dev"))),
    )
    tables = {"videos": videos, "others": dataset.others, "keys": pd.DataFrame({"key": keys})}
    columns = [videos.drop(columns="captions").to_dict("list"), dataset.others.to_dict("list")]
    writer.manifest.inputs = inputs
    writer.ensure(
        "data", inputs, [asdict(record), columns, keys], lambda: Content(asdict(record), tables)
    )


def _how_to_read_numbers(choices: Choices) -> list[object]:
    return list(filter(None, [choices.decimal, choices.missing]))


def store_thumbnails(writer: Writer, thumbnails: dict[str, bytes]) -> None:
    """Stores a JPEG for each file's `content`."""
    table = pd.DataFrame({"content": list(thumbnails), "jpeg": list(thumbnails.values())})
    writer.ensure("thumbnails", {}, thumbnails, lambda: Content(tables={"thumbnails": table}))
