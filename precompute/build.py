"""A build: stores the data, then fills each missing entry. Finished work is never done twice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.data.dataset import Dataset
from core.data.matching import follow_items, holds_same_items
from core.data.mediaeval import has_published_splits
from core.data.renumbering import with_earlier_ids
from core.data.sources import Source, is_published, read_dataset
from core.data.units import units_shared_with_train
from core.errors import UnfittableError, UserError
from core.models.videos import CaptionSet
from core.progress import Progress, part_of, silent
from core.store.cache import Cache
from core.store.manifest import Manifest
from core.store.sources import describe_sources
from core.store.writer import Writer, writing
from core.storyboard.keyframe_cache import KeyframeCache
from core.tables.choices import Choices
from precompute.build_options import BuildOptions
from precompute.choosing import choose_runs, unbuilt_members
from precompute.imports import import_file, import_files, migrate_imports, refresh_imports
from precompute.planner import RunPlanner
from precompute.runs.context import BuildContext
from precompute.runs.corpus import Corpus
from precompute.runs.run import Run
from precompute.stages.guidance import store_guidance
from precompute.stages.media import caption_folder
from precompute.stages.overview import describe_videos
from precompute.stages.storing import (
    check_replaceable,
    earlier_dataset,
    move_features,
    read_again,
    store_dataset,
    store_feature_files,
    store_features,
    store_thumbnails,
)

Step = tuple[str, Callable[[], object]]
CAPTIONING_SHARE = 0.95


class BuildReport(NamedTuple):
    """What a build has to tell the user."""

    notes: list[str]
    warnings: list[str]
    """Runs that were skipped, kept or replaced, where the user may expect otherwise."""


@dataclass
class _StepProgress:
    """Turns progress within a step into progress of the whole build."""

    overall: Progress
    label: str = ""
    done: int = 0
    steps: int = 1

    def __call__(self, message: str, fraction: float) -> None:
        text = ": ".join(filter(None, [self.label, message]))
        self.overall(text, (self.done + fraction) / self.steps)


def build_from(
    cache: Cache,
    name: str,
    source: Source | None,
    scores: Path | None,
    choices: Choices,
    options: BuildOptions,
    progress: Progress = silent,
) -> BuildReport:
    """Reads `source`, if there is one, and builds."""
    cache.folder(name)
    if source is None:
        if scores or options.splits or choices != Choices():
            raise UserError("Options for reading a table need the table. Give its path again.")
        return build(cache, name, None, options, progress)
    earlier = earlier_dataset(cache, name)
    starts_anew = options.replace or (isinstance(source, Path) and is_published(source))
    read = partial(read_dataset, source, scores, splits=options.splits)
    dataset = read_again(read, choices, None if starts_anew else earlier)
    if earlier is not None and dataset.ids_count_rows:
        dataset = with_earlier_ids(dataset, earlier)
    return build(cache, name, dataset, options, progress)


def build(
    cache: Cache,
    name: str,
    dataset: Dataset | None = None,
    options: BuildOptions = BuildOptions(),
    progress: Progress = silent,
) -> BuildReport:
    """Stores `dataset` and makes its runs. Without it, adds runs to the stored one."""
    dataset = dataset or cache.open(name).require_items().dataset
    if options.media:
        dataset = replace(dataset, media_folder=str(options.media.resolve()))
    targets = [dataset.choose_target(options.target)] if options.target else list(dataset.ranges)
    others = [
        cache.open(other).require_items()
        for other in dict.fromkeys(options.train_on)
        if other != name
    ]
    with writing(cache, name) as writer:
        captioned, runs = (
            None,
            choose_runs(options, dataset, writer.items().feature_sets),
        )
        if dataset.awaits_captions:
            keyframes = KeyframeCache(cache.root, options.caption_model, options.picture_model)
            captioned = caption_folder(dataset, keyframes, part_of(progress, 0, CAPTIONING_SHARE))
            dataset, progress = captioned.dataset, part_of(progress, CAPTIONING_SHARE, 1)
        if not has_published_splits(dataset.folds_note):
            videos = dataset.videos.assign(unit=units_shared_with_train(dataset.videos))
            dataset = replace(dataset, videos=videos)
        step_progress = _StepProgress(progress)
        replaces = _take_over(writer, dataset, options.replace)
        writer.manifest.sources |= describe_sources(
            chain(dataset.files, *options.features.values())
        )
        if captioned:
            store_features(writer, "visual", captioned.features)
            store_thumbnails(writer, captioned.thumbnails)
        record = writer.view().record
        notes = [*record.notes, dataset.folds_note, record.dev_note, *_straddling_note(dataset)]
        notes += map(record.noise_note, targets)
        notes += [store_feature_files(writer, dataset, *pair) for pair in options.features.items()]
        if not replaces:
            notes += refresh_imports(writer)

        own, trains_on_own = writer.items(), not others or name in options.train_on
        corpus = Corpus(cache.root, own, others, trains_on_own, options.scheduler, step_progress)
        own_captions = CaptionSet(own.dataset.captions) if others else corpus.caption_set
        planner = RunPlanner(writer, BuildContext(writer.view(), corpus, options, step_progress))
        steps, warnings = _run_steps(planner, runs, targets)
        overview = (
            "topics and index",
            partial(describe_videos, writer, own.dataset, own_captions),
        )
        guidance = ("attributes", partial(store_guidance, writer, own.dataset))
        skipped = _work_through([overview, *steps, guidance], writer, step_progress)
        if steps and len(skipped) == len(steps):
            raise UserError(skipped[0])
        writer.publish()
        if replaces:
            for file in import_files(writer):
                file.unlink()
        writer.tidy()
        progress("done", 1)
    notes += cache.open(name).unusable_runs.values()
    return BuildReport(list(filter(None, notes)), warnings + [f"Skipped {why}" for why in skipped])


def _take_over(writer: Writer, dataset: Dataset, may_replace: bool) -> bool:
    """Stores `dataset`, with what still belongs to it. True if it replaces other items."""
    earlier = earlier_dataset(writer.cache, writer.name)
    replaces = (
        earlier is not None and may_replace and not holds_same_items(earlier.items, dataset.items)
    )
    if earlier is not None:
        migrate_imports(writer, earlier)
    if replaces:
        writer.manifest = Manifest()
    elif earlier is not None:
        check_replaceable(writer.name, earlier, dataset)
        move_features(writer, writer.view(), earlier, follow_items(earlier.items, dataset.items))
        dataset = replace(dataset, media_folder=dataset.media_folder or earlier.media_folder)
    store_dataset(writer, dataset)
    _drop_runs_of_lost_targets(writer, dataset)
    return replaces


def _drop_runs_of_lost_targets(writer: Writer, dataset: Dataset) -> None:
    """No build could bring them up to date. An import stays, and returns with its target."""
    for slot in [slot for slot in writer.manifest.slots if slot.startswith("run/")]:
        _, run, target = slot.split("/")
        if target not in dataset.ranges and not import_file(writer, run, target).exists():
            del writer.manifest.slots[slot]


def _straddling_note(dataset: Dataset) -> list[str]:
    """Published folds, and those of cache format 1, may part items that read alike."""
    train = dataset.videos[dataset.in_split("train")]
    parted = int(np.sum(train.groupby("unit")["fold"].transform("nunique") > 1))
    if parted < len(train) / 100:
        return []
    return [
        f"{parted:,} items read like an item in another fold, so figures may be optimistic. "
        "For your own table, a build from the file makes new folds."
    ]


def _run_steps(
    planner: RunPlanner, runs: list[Run], targets: list[str]
) -> tuple[list[Step], list[str]]:
    options, current = planner.context.options, planner.writer.view().runs
    # A default build must not swap a taught lexicon for a weaker one.
    keeps_taught = not options.runs and not options.text_models
    taught = {(run.name, run.target) for run in current if run.models and run.scores_text}
    steps: list[Step] = []
    warnings = []
    for run in unbuilt_members(options, runs, planner.writer.view()) + runs:
        run.check(planner.context)
        for target in targets:
            label = f"{planner.name(run)} ({target})"
            planner.check_name_is_free(run, target)
            if keeps_taught and (planner.name(run), target) in taught:
                warnings.append(f"Kept the taught {label}. To build it again, give --text-model.")
            else:
                warnings += planner.replacement_notes(run, target)
                steps.append((label, partial(planner.ensure, run, target)))
    return steps, warnings


def _work_through(steps: list[Step], writer: Writer, progress: _StepProgress) -> list[str]:
    """Returns why each step that could not be fitted was skipped."""
    skipped = []
    progress.steps = len(steps)
    for done, (label, step) in enumerate(steps):
        progress.done, progress.label = done, label
        progress("", 0)
        try:
            step()
        except UnfittableError as error:
            skipped.append(f"{label}: {error}")
        except UserError as error:
            raise UserError(f"{label}: {error.cause}", *error.remedies) from error
        if any(slot.startswith("run/") for slot in writer.manifest.slots):
            writer.checkpoint()
    return skipped
