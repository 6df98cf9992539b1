"""Runs a build: reads and stores a data set, and computes the runs that it lacks.

If the build would replace or remove anything that the request has not accepted, it raises
`LossError` and publishes nothing. Stored runs that it puts out of date are made again, or removed
if they cannot be. Finished work is never done twice.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.data.dataset import VideoDataset
from core.data.features import Features
from core.errors import UnfittableError, UserError
from core.models.words.lexicon import describe_withheld
from core.planning.losses import Loss, LossError, LossKind
from core.planning.plans import DataPlan, DataPlanner, InMemory, plan_data
from core.planning.requests import BuildRequest
from core.progress import Progress, part_of, silent
from core.store.cache import Cache
from core.store.housekeeping import sweep
from core.store.writer import Writer, writing
from core.storyboard.keyframe_cache import PICTURE_MODEL, KeyframeCache
from precompute.choosing import PlannedRun, RunChooser
from precompute.imports import import_slots, lost_marks, migrate_imports, refresh_imports
from precompute.making import RunMaker
from precompute.stages.features import plan_features, read_feature_files, store_features
from precompute.stages.guidance import store_guidance
from precompute.stages.media import caption_folder
from precompute.stages.overview import describe_videos
from precompute.stages.storing import store_data, store_thumbnails

CAPTIONING_SHARE = 0.95


class BuildReport(NamedTuple):
    """What a build has to tell the user.

    Attributes:
        warnings: What changed in the data, and what was skipped or replaced.
    """

    notes: list[str]
    warnings: list[str]


@dataclass
class _StepProgress:
    """Turns progress within a step into progress of the whole build."""

    overall: Progress
    total_work: float
    label: str = ""
    done: float = 0
    work: float = 0

    def begin(self, label: str, work: float = 1) -> None:
        self.done += self.work
        self.label, self.work = label, work
        self("", 0)

    def __call__(self, message: str, fraction: float) -> None:
        text = ": ".join(filter(None, [self.label, message]))
        self.overall(text, (self.done + fraction * self.work) / self.total_work)


def build(
    cache: Cache,
    request: BuildRequest,
    progress: Progress = silent,
    in_memory: InMemory | None = None,
) -> BuildReport:
    """Builds or updates the data set that `request` names, and returns notes and warnings.

    What `request` does not mention stays as in the recipe, the stored record of how the data set
    was built. A run that cannot be fitted is skipped with a warning, unless all requested runs
    fail. `in_memory` holds any tables that are DataFrames.
    """
    cache.folder(request.dataset)
    if not (request.sources.data or "data" in (in_memory or {})):
        cache.open(request.dataset).require_items()
    sweep(cache.root)
    with writing(cache, request.dataset) as writer:
        plan = plan_data(writer.earlier, request, in_memory)
        runs = _choose_runs(writer, request, plan)
        run_losses = [planned.loss for planned in runs if planned.loss]
        plan, vectors = read_feature_files(request, plan)
        thumbnails: dict[str, bytes] = {}
        if plan.dataset.awaits_captions:
            _check_agreed(request, plan.losses + run_losses)
            looking = part_of(progress, 0, CAPTIONING_SHARE)
            plan, seen, thumbnails = _look_at_files(writer, request, plan, looking)
            vectors = seen | {name: one.only(plan.dataset.ids) for name, one in vectors.items()}
            progress = part_of(progress, CAPTIONING_SHARE, 1)
        features = [plan_features(writer.items(), plan, *named) for named in vectors.items()]
        losses = plan.losses + [one.loss for one in features if one.loss]
        _check_agreed(request, losses + run_losses)

        if writer.earlier:
            with suppress(UserError):  # Damaged items can lend imports nothing.
                migrate_imports(writer, writer.earlier.require_items())
        store_data(writer, plan)
        for one in features:
            store_features(writer, one)
        if thumbnails:
            store_thumbnails(writer, thumbnails)
        notes = [*_data_notes(writer, request, plan), *(one.note for one in features)]
        notes += refresh_imports(writer)
        losses += lost_marks(writer)
        _check_agreed(request, losses + run_losses)

        failures, withheld = _make_entries(writer, request, runs, progress)
        notes.append(withheld)
        losses += [one.loss for one in runs if one.loss and one.slot not in failures]
        stale = _runs_left_stale(writer, failures)
        _check_agreed(request, list(stale.values()))
        writer.drop_runs(stale)
        writer.publish()
        writer.tidy()
        progress("done", 1)
    notes += cache.open(request.dataset).unusable_runs.values()
    warnings = [plan.changes] if plan.changes else []
    warnings += [f"Replaced {loss.description}." for loss in losses]
    warnings += [f"Removed {loss.description}." for loss in stale.values()]
    skipped = [one for one in runs if one.slot in failures and one.slot not in stale]
    warnings += [f"Skipped {one.label}: {failures[one.slot]}" for one in skipped]
    return BuildReport(
        list(filter(None, notes)), warnings + _stale_elsewhere(cache, request.dataset)
    )


def _check_agreed(request: BuildRequest, losses: Sequence[Loss]) -> None:
    if not (request.options.replace or set(losses) <= set(request.accepted)):
        raise LossError(request.dataset, list(dict.fromkeys([*request.accepted, *losses])))


def _choose_runs(writer: Writer, request: BuildRequest, plan: DataPlan) -> list[PlannedRun]:
    recipes = {} if plan.holds_other_items else plan.recipe.runs
    feature_sets = [*writer.items().feature_sets, *(request.sources.features or {})]
    imports, removed = import_slots(writer), plan.recipe.removed
    return RunChooser(request, plan.dataset, recipes, imports, feature_sets, removed).choose()


def _look_at_files(
    writer: Writer, request: BuildRequest, plan: DataPlan, progress: Progress
) -> tuple[DataPlan, dict[str, Features], dict[str, bytes]]:
    """Captions a folder of clips or pictures. Returns the new plan, features and thumbnails."""
    sources = plan.recipe.sources
    picture_model = sources.picture_model or PICTURE_MODEL
    keyframes = KeyframeCache(writer.cache.root, sources.caption_model, picture_model)
    captioned = caption_folder(plan.dataset, keyframes, progress)
    planner = DataPlanner(writer.earlier, request, {})
    plan = planner.settled(plan.recipe, captioned.dataset, notes=plan.notes)
    has_own_vectors = "visual" in (sources.features or {}) and not request.sources.picture_model
    return plan, {} if has_own_vectors else {"visual": captioned.features}, captioned.thumbnails


def _data_notes(writer: Writer, request: BuildRequest, plan: DataPlan) -> list[str]:
    record = writer.view().record
    target = request.options.target
    return [
        *record.notes,
        *plan.notes,
        record.folds_note,
        record.dev_note,
        _straddling_note(plan.dataset),
        *map(record.noise_note, [target] if target else record.ranges),
    ]


def _straddling_note(dataset: VideoDataset) -> str:
    """Returns a warning if many items read like one in another fold.

    Published folds, and those of cache format 1, may separate items that read alike.
    """
    train = dataset.videos[dataset.in_split("train")]
    straddling = int(np.sum(train.groupby("unit")["fold"].transform("nunique") > 1))
    if straddling < len(train) / 100:
        return ""
    return (
        f"{straddling:,} items read like an item in another fold, so figures may be optimistic. "
        "For your own table, a build from the file puts them in one fold."
    )


def _make_entries(
    writer: Writer, request: BuildRequest, runs: list[PlannedRun], overall: Progress
) -> tuple[dict[str, str], str]:
    """Makes the topics, the runs and the attributes.

    Returns why each skipped run was, by slot, and a note on the words that were withheld.
    """
    progress = _StepProgress(overall, sum(map(_work_of, runs)) + 2)
    maker = RunMaker(writer, request.options, progress)
    asked = [planned for planned in runs if planned.is_asked_for]
    for planned in asked:
        maker.check(planned)
    corpus = maker.corpus()
    progress.begin("topics and index")
    describe_videos(writer, corpus.own.dataset, corpus.caption_set)
    failures = {}
    for planned in runs:
        progress.begin(planned.label, _work_of(planned))
        if planned.is_asked_for or not maker.is_current(planned):
            if failure := _make_run(maker, planned):
                failures[planned.slot] = failure
            else:
                writer.checkpoint()
    if asked and all(planned.slot in failures for planned in asked):
        raise UserError(f"{asked[0].label}: {failures[asked[0].slot]}")
    progress.begin("attributes")
    store_guidance(writer, corpus.own.dataset, corpus.caption_set)
    withholds = any(one.run.withholds_words for one in runs if one.slot not in failures)
    return failures, describe_withheld(corpus.caption_set) if withholds else ""


def _work_of(planned: PlannedRun) -> float:
    """Returns a run's share of the progress bar. One that is not asked for is seldom made again."""
    return planned.run.work if planned.is_asked_for else 1


def _make_run(maker: RunMaker, planned: PlannedRun) -> str:
    """Returns why the run was skipped, or "". A run that was asked for may also end the build."""
    try:
        if not planned.is_asked_for:
            maker.check(planned)
        maker.ensure(planned)
    except UserError as error:
        if planned.is_asked_for and not isinstance(error, UnfittableError):
            raise UserError(f"{planned.label}: {error.cause}", *error.remedies) from error
        return error.cause
    return ""


def _runs_left_stale(writer: Writer, failures: dict[str, str]) -> dict[str, Loss]:
    """Returns, by slot, the runs that this build puts out of date and could not make again.

    Only trying shows that a run cannot be made again, as when its model is gone.
    """
    losses = {}
    for slot in writer.runs_put_out_of_date():
        name, target = writer.manifest.runs[slot]
        why = failures.get(slot, "").rstrip(".")
        run = f"the run {name} ({target}), which cannot be made again"
        losses[slot] = Loss(LossKind.RUN, f"{run} ({why})" if why else run)
    return losses


def _stale_elsewhere(cache: Cache, name: str) -> list[str]:
    """Warns of each other data set with a run that was trained on this one as it was."""
    warnings = []
    for other in cache.names():
        with suppress(UserError):
            built = cache.open(other)
            if name in built.manifest.borrowed and built.unusable_runs:
                warnings.append(
                    f"Runs of '{other}' that were trained on '{name}' are out of date. "
                    f"`memlens build --name {other}` makes them again."
                )
    return warnings
