"""The process behind a job of the dashboard: `python -m memlens.job RECORD`."""

import sys
from pathlib import Path
from typing import Any, assert_never

from core.errors import UserError, from_os_error
from core.jobs import JobFile
from core.planning.losses import LossError
from core.planning.requests import (
    BuildRequest,
    FetchRequest,
    FindingRequest,
    ImportRequest,
    OffersRequest,
    RemoveRequest,
    Request,
    WordsRequest,
)
from core.progress import Progress
from core.queries.surrogates import find_subject
from core.store.cache import Cache
from memlens.garbage import collect_rarely


def run_job(file: JobFile) -> None:
    """Carries out the job's request, and records how that ended."""
    with file.running():
        try:
            results = _carry_out(Cache(file.cache), file.read().request, file.report)
        except (UserError, OSError) as error:
            told = error if isinstance(error, UserError) else from_os_error(error)
            losses = error.losses if isinstance(error, LossError) else []
            file.update(state="failed", message=told.cause, remedies=told.remedies, losses=losses)
        else:
            file.update(state="done", fraction=1, **results)


def _carry_out(cache: Cache, request: Request, progress: Progress) -> dict[str, Any]:
    """Returns the fields of `Job` that hold its results. Each kind imports only what it needs."""
    match request:
        case BuildRequest():
            from precompute.build import build

            return {"warnings": build(cache, request, progress).warnings}
        case FetchRequest():
            from precompute.fetch import fetch

            return {"warnings": fetch(cache, request, progress).warnings}
        case OffersRequest():
            from precompute.offers import offers

            return {"offers": offers(cache.open(request.dataset).require_items())}
        case ImportRequest():
            from precompute.imports import import_run

            import_run(cache, request)
        case RemoveRequest():
            from precompute.imports import remove

            remove(cache, request)
        case WordsRequest():
            from precompute.stages.surrogates import explain_run

            built = cache.open(request.dataset)
            subject = find_subject(built, request.run, request.target, request.of, request.against)
            explain_run(built, subject, progress)
        case FindingRequest():
            from core.paper.claims import checks
            from precompute.paper import build_missing

            by_key = {check.key: check for check in checks()}
            build_missing(cache, by_key[request.check].needs, progress)
        case _:
            assert_never(request)
    return {}


if __name__ == "__main__":
    collect_rarely()
    run_job(JobFile(Path(sys.argv[1])))
