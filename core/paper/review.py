"""Tests the paper's claims on the user's runs, or else reports the figures shipped with memlens.

Those figures are stored in the starter, the built-in data set. No run is built here.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec

from core.errors import UserError
from core.evaluation.comparison import common_videos
from core.evaluation.findings import SHIPPED, Explained, Finding, Measurement, Review
from core.evaluation.metrics import sampling_variances
from core.evaluation.variance import profile_errors, split_variance
from core.paper.claims import ClaimCheck, checks
from core.paper.needs import Copies, Need, Study, stand_ins_of, with_members
from core.store.built import BuiltDataset
from core.store.cache import STARTER, Cache
from core.store.snapshot import DatasetRecord

SLOT = "paper"
OURS = Need(Study.MEMENTO, "contextual", is_neural=True)
# Each is credited with what it adds to those before it.
EXPLAINERS = {
    "The paper's word model": Need(Study.MEMENTO, "explainable"),
    "What our word model adds": Need(Study.MEMENTO, "lexicon"),
    "What our contextual model adds": OURS,
    "What the black box adds": Need(Study.MEMENTO, "semantic", is_neural=True),
    "What the video model adds": Need(Study.MEMENTO, "authors-i3d"),
}


@dataclass(frozen=True)
class Shipped:
    """What the starter holds for the paper: aggregates of both data sets.

    Attributes:
        records: They tell which of the user's data sets are copies of the paper's.
        measurements: By the key of the check.
    """

    records: dict[Study, DatasetRecord]
    measurements: dict[str, Measurement]
    explained: Explained


def review(cache: Cache) -> Review:
    """Returns every finding, from the cache's own runs where it has all that a finding needs."""
    shipped = read_shipped(cache)
    copies = _copies_of(shipped, cache)
    findings = [_finding(check, copies, shipped) for check in checks()]
    return Review(findings, explain_variance(copies) or shipped.explained)


def read_shipped(cache: Cache) -> Shipped:
    """Reads the starter's aggregates."""
    return msgspec.convert(cache.open(STARTER).entry(SLOT).facts, Shipped)


def to_ship(copies: Copies) -> Shipped:
    """Returns the aggregates for a new starter."""
    explained = explain_variance(copies)
    if explained is None:
        raise UserError("Memento10k lacks runs that the starter needs. Run `make results`.")
    measured = {check.key: measure(check, copies) for check in checks()}
    return Shipped(
        {
            study: replace(built.record, notes=[], media_folder="", has_videos=False)
            for study, built in copies.items()
        },
        {key: one.measurement for key, one in measured.items() if one and one.measurement},
        replace(explained, source=SHIPPED),
    )


def find_copies(cache: Cache) -> dict[Study, BuiltDataset]:
    """Returns the user's copy of each of the paper's data sets.

    Of several, the one with most runs.
    """
    return _copies_of(read_shipped(cache), cache)


def _copies_of(shipped: Shipped, cache: Cache) -> dict[Study, BuiltDataset]:
    copies = {}
    datasets = list(_readable(cache))
    for study, record in shipped.records.items():
        alike = [b for b in datasets if "short" in b.targets and b.record.has_videos_of(record)]
        if alike:
            copies[study] = max(alike, key=lambda built: len(built.runs))
    return copies


def _readable(cache: Cache) -> Iterable[BuiltDataset]:
    for name in cache.names():
        with suppress(UserError):  # Data says what is wrong with it.
            built = cache.open(name)
            if built.items:
                yield built


def measure(check: ClaimCheck, copies: Copies) -> Finding | None:
    """Returns the finding by the first measure whose runs are all in the cache."""
    for method in check.measures:
        runs = {need: need.find(copies) for need in with_members(method.needs)}
        if not all(runs.values()):
            continue
        stand_ins = [
            text
            for need, run in runs.items()
            if run
            for text in stand_ins_of(need, run, copies[need.study])
        ]
        stand_ins = list(dict.fromkeys(filter(None, [*stand_ins, method.stand_in])))
        measurement = replace(method.measure(copies), stand_ins=stand_ins)
        source = " and ".join(dict.fromkeys(copies[need.study].name for need in runs))
        return Finding(check.claim, check.dataset, check.paper, measurement, source)
    return None


def _finding(check: ClaimCheck, copies: Copies, shipped: Shipped) -> Finding:
    if own := measure(check, copies):
        return own
    if measurement := shipped.measurements.get(check.key):
        return Finding(check.claim, check.dataset, check.paper, measurement, SHIPPED)
    features = dict.fromkeys(kind for need in with_members(check.needs) for kind in need.features)
    lacking = f"Not measured: it needs {' and '.join(features)} features"
    return Finding(check.claim, check.dataset, check.paper, None, "", lacking)


def explain_variance(copies: Copies) -> Explained | None:
    """Splits Memento10k's variance, if the cache has its runs and its numbers of viewers."""
    runs = {label: run for label, need in EXPLAINERS.items() if (run := need.find(copies))}
    ours = OURS.find(copies)
    if ours is None or len(runs) < len(EXPLAINERS):
        return None
    built = copies[Study.MEMENTO]
    if ours.target not in built.record.noise_ceilings:
        return None
    dataset = built.require_items().dataset
    noise = sampling_variances(dataset, ours.target)
    rows = common_videos(dataset, list(runs.values()), "oof") & (noise >= 0)
    human = dataset.scores(ours.target)[rows]
    units = dataset.units[rows]
    predictions = {label: run.predictions[rows] for label, run in runs.items()}
    return Explained(
        split_variance(human, noise[rows], predictions, units, dataset.folds[rows]),
        int(rows.sum()),
        profile_errors(human, ours.predictions[rows], units),
        built.name,
    )
