"""From a build's options to the runs that it makes, in order."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.errors import Remedy, UserError, has_extra
from core.store.built import BuiltDataset
from core.store.cache import check_name
from precompute import catalogue
from precompute.build_options import BuildOptions
from precompute.runs.inputs import OtherRuns
from precompute.runs.run import Run


def choose_runs(options: BuildOptions, dataset: Dataset, feature_sets: list[str]) -> list[Run]:
    """One that reads other runs comes last. `feature_sets` are the stored ones."""
    known = _known_runs(options, feature_sets)
    names = list(options.runs or ([] if options.blend else _default_runs(options, dataset)))
    of_columns = [run.name for run in catalogue.OF_COLUMNS]
    if options.covariates and set(names).isdisjoint(of_columns):
        names += of_columns
    if options.blend:
        names.append(catalogue.BLEND.name)
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"There is no run '{unknown[0]}'. Choose from: {', '.join(known)}.")
    runs = [known[name] for name in dict.fromkeys(names)]
    runs.sort(key=_reads_other_runs)
    return [_named(runs, options.run_name, known)] if options.run_name else runs


def unbuilt_members(options: BuildOptions, runs: list[Run], stored: BuiltDataset) -> list[Run]:
    """The members of a blend that are neither stored nor among `runs`."""
    known = _known_runs(options, stored.require_items().feature_sets)
    unbuilt = set(options.blend) - {run.name for run in runs} - {run.name for run in stored.runs}
    members = [known[name] for name in sorted(unbuilt & known.keys())]
    return [run for run in members if not _reads_other_runs(run)]


def _known_runs(options: BuildOptions, feature_sets: list[str]) -> dict[str, Run]:
    known = catalogue.catalogue([*feature_sets, *options.features])
    return known | {catalogue.DISTILLED.name: catalogue.DISTILLED} if options.text_models else known


def _reads_other_runs(run: Run) -> bool:
    return isinstance(run.inputs, OtherRuns)


def _default_runs(options: BuildOptions, dataset: Dataset) -> list[str]:
    names = [run.name for run in catalogue.DEFAULTS] + (
        ["visual-ridge"] if dataset.is_media else []
    )
    for features in [name for name in options.features if name not in catalogue.PAPER_FEATURES]:
        runs = catalogue.runs_of_features(features)
        names += [run.name for run in runs if not run.extra or has_extra(run.extra)]
    return names


def _named(runs: list[Run], name: str, known: dict[str, Run]) -> Run:
    if len(runs) != 1:
        raise UserError(
            f"A name is for one run, and this build would make {len(runs)}.",
            Remedy("Choose one", "--runs"),
            Remedy("Or ask for a blend alone", "--blend"),
        )
    if check_name(name, "run").partition("@")[0] in known:
        raise UserError(
            f"'{name}' is the name of a built-in run.", Remedy("Choose another", "--as")
        )
    return replace(runs[0], alias=name)
