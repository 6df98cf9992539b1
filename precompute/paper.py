"""Builds the runs that the checks of the paper lack."""

from collections.abc import Iterable

from core.errors import UserError
from core.paper.needs import Need, Study, missing
from core.paper.review import find_copies
from core.planning.requests import FetchRequest
from core.progress import Progress, part_of
from core.store.cache import Cache
from precompute.build import build
from precompute.fetch import fetch

FETCH_SHARE = 0.5


def build_missing(cache: Cache, needs: Iterable[Need], progress: Progress) -> None:
    """Downloads TRECVid if it is needed, then builds each missing run. Nothing is replaced.

    It first raises `UserError` if any of the runs cannot be built from what is here.
    """
    copies = find_copies(cache)
    lacking = missing(needs, copies)
    for need in lacking:
        if obstacle := need.obstacle(copies):
            raise UserError(f"{need.label} cannot be built. {obstacle}")
    if Study.TRECVID not in copies and any(Study.TRECVID in need.studies for need in lacking):
        fetch(cache, FetchRequest("trecvid"), part_of(progress, 0, FETCH_SHARE))
        progress = part_of(progress, FETCH_SHARE, 1)
    for done, need in enumerate(lacking):
        copies = find_copies(cache)
        if need.find(copies) is None:
            step = part_of(progress, done / len(lacking), (done + 1) / len(lacking))
            build(cache, need.request(copies), step)
