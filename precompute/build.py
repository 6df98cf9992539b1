"""A build: stores the data, then fills each missing entry. Finished work is never done twice."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.data.dataset import Dataset
from core.errors import UserError
from core.progress import Progress, silent
from core.store.cache import Cache
from core.store.entries import Content
from core.store.writer import Writer, writing
from core.text.index import VideoIndex
from precompute.catalogue import CATALOGUE, find_run
from precompute.corpus import Corpus
from precompute.imports import refresh_imports
from precompute.inputs import store_dataset, store_features
from precompute.options import BuildOptions
from precompute.runs import METHOD, RunPlanner

Step = tuple[str, Callable[[], object]]


@dataclass
class _StepProgress:
    """Turns progress within a step into progress of the whole build."""

    overall: Progress
    label: str = ""
    done: int = 0
    steps: int = 1

    def __call__(self, message: str, fraction: float) -> None:
        self.overall(
            ": ".join(filter(None, [self.label, message])), (self.done + fraction) / self.steps
        )


def build(
    cache: Cache,
    name: str,
    dataset: Dataset | None = None,
    options: BuildOptions = BuildOptions(),
    progress: Progress = silent,
) -> list[str]:
    """Without `dataset`, adds runs to the stored one. Returns notes for the user."""
    runs = [find_run(run) for run in dict.fromkeys(options.runs)]
    dataset = dataset or cache.open(name).dataset
    targets = [dataset.choose_target(options.target)] if options.target else list(dataset.ranges)
    others = [cache.open(other) for other in dict.fromkeys(options.train_on) if other != name]
    trains_on_own = not others or name in options.train_on
    with writing(cache, name) as writer:
        store_dataset(writer, dataset)
        notes = [*dataset.notes, dataset.folds_note]
        notes += [
            store_features(writer, dataset, kind, path) for kind, path in options.features.items()
        ]
        notes += refresh_imports(writer)
        unbuilt = set(options.blend) - {*options.runs, *(run.name for run in writer.view().runs)}
        runs += [CATALOGUE[member] for member in sorted(unbuilt & CATALOGUE.keys())]
        step_progress = _StepProgress(progress)
        own = Corpus(cache, writer.view(), [], True, options.scheduler, step_progress)
        corpus = (
            Corpus(cache, own.own, others, trains_on_own, options.scheduler, step_progress)
            if others
            else own
        )
        planner = RunPlanner(writer, corpus, options, step_progress)
        steps: list[Step] = [("topics and index", partial(_describe_videos, writer, own))]
        # A blend reads the other runs, so it comes last.
        for run in sorted(runs, key=lambda run: run.regressor == "blend"):
            planner.check(run, [other.name for other in runs], targets)
            steps += [
                (f"{planner.name(run)} ({t})", partial(planner.ensure, run, t)) for t in targets
            ]
        step_progress.steps = len(steps)
        for step_progress.done, (step_progress.label, step) in enumerate(steps):
            step_progress("", 0)
            try:
                step()
            except UserError as error:
                raise UserError(f"{step_progress.label}: {error}") from error
            if any(slot.startswith("run/") for slot in writer.manifest.slots):
                writer.checkpoint()
        writer.publish()
        writer.tidy()
        progress("done", 1)
    return notes + planner.notes + list(cache.open(name).unusable_runs.values())


def _describe_videos(writer: Writer, corpus: Corpus) -> None:
    dataset, now = corpus.own.dataset, writer.manifest.inputs

    def make_topics() -> Content:
        from precompute.topics import fit_topics

        return fit_topics(dataset, corpus.counts)

    def make_effects(target: str) -> Content:
        from precompute.topics import topic_effects

        videos = topics.arrays("videos")
        return topic_effects(dataset, target, videos["main"], videos["mix"].shape[1])

    captions = {"captions": now["captions"]}
    writer.ensure("index", captions, METHOD, lambda: VideoIndex.build(corpus.counts).content())
    topics = writer.ensure("topics", captions | {"folds": now["folds"]}, METHOD, make_topics)
    for target in dataset.ranges:
        inputs = {"topics": topics.key, f"scores/{target}": now[f"scores/{target}"]}
        writer.ensure(f"effects/{target}", inputs, METHOD, partial(make_effects, target))
