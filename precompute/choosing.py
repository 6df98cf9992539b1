"""From a build's options to the runs that it makes, in order."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.errors import UserError, has_extra
from core.store.built import BuiltDataset
from core.store.cache import check_name
from precompute.build_options import BuildOptions
from precompute.catalogue import COVARIATE_RUNS, DEFAULT_RUNS, PAPER_FEATURES, catalogue_with
from precompute.recipe import Run


def choose_runs(options: BuildOptions, dataset: Dataset, feature_sets: list[str]) -> list[Run]:
    """A blend reads other runs, so it comes last. `feature_sets` are the stored ones."""
    catalogue = catalogue_with([*feature_sets, *options.features])
    names = list(options.runs or ([] if options.blend else _default_runs(options, dataset)))
    if options.covariates and set(names).isdisjoint(COVARIATE_RUNS):
        names += COVARIATE_RUNS
    wants_blend = bool(options.blend) or "blend" in names
    names = [name for name in dict.fromkeys(names) if name != "blend"]
    if unknown := [name for name in names if name not in catalogue]:
        raise UserError(f"There is no run '{unknown[0]}'. Choose from: {', '.join(catalogue)}.")
    runs = [catalogue[name] for name in ([*names, "blend"] if wants_blend else names)]
    return [_named(runs, options.run_name, catalogue)] if options.run_name else runs


def unbuilt_members(options: BuildOptions, runs: list[Run], stored: BuiltDataset) -> list[Run]:
    """Those of a blend that are neither stored nor among `runs`."""
    catalogue = catalogue_with(stored.feature_sets)
    unbuilt = set(options.blend) - {run.name for run in runs} - {run.name for run in stored.runs}
    return [catalogue[name] for name in sorted(unbuilt & catalogue.keys() - {"blend"})]


def _default_runs(options: BuildOptions, dataset: Dataset) -> list[str]:
    regressors = ["ridge", "svr", "network"] if has_extra("neural") else ["ridge", "svr"]
    own_features = [name for name in options.features if name not in PAPER_FEATURES]
    of_features = [f"{name}-{regressor}" for name in own_features for regressor in regressors]
    return [*DEFAULT_RUNS, *(["visual-ridge"] if dataset.is_media else []), *of_features]


def _named(runs: list[Run], name: str, catalogue: dict[str, Run]) -> Run:
    if len(runs) != 1:
        raise UserError(
            f"--as names one run, and this build would make {len(runs)}. Choose one with --runs, "
            "or give --blend alone."
        )
    if check_name(name, "run").partition("@")[0] in catalogue:
        raise UserError(f"'{name}' is the name of a built-in run. Choose another for --as.")
    return replace(runs[0], alias=name)
