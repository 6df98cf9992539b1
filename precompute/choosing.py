"""Chooses the runs of a build, in order, from its request and the stored recipe.

The recipe records how the data set and its runs were built. The plan holds the requested runs, any
that they depend on, and those already stored. A slot is the cache's name for a run on one target.
"""

from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from core.data.covariates import whole_names
from core.data.dataset import VideoDataset
from core.errors import Remedy, UserError, has_extra
from core.planning.losses import Loss, LossKind
from core.planning.requests import BuildOptions, BuildRequest
from core.store.cache import check_name
from core.store.manifest import run_slot
from core.store.recipe import FitOn, RunOptions, RunRecipe
from core.tables.choices import listed
from precompute import catalogue
from precompute.runs.run import Run

RENAME = Remedy("To keep both, give the new one a name", BuildOptions.option("run_name"))


@dataclass(frozen=True)
class PlannedRun:
    """A run of the catalogue with its recipe, as one build is to make it.

    Attributes:
        is_asked_for: If not, it is a stored run, and is made again only if it is stale or damaged.
        copies: The slot of the short-term run whose predictions it takes, as the paper's runs do.
        loss: The run with another configuration that it replaces.
    """

    recipe: RunRecipe
    run: Run
    is_asked_for: bool
    copies: str | None = None
    loss: Loss | None = None

    @property
    def slot(self) -> str:
        return run_slot(self.recipe.name, self.recipe.target)

    @property
    def label(self) -> str:
        return f"{self.recipe.name} ({self.recipe.target})"


@dataclass
class RunChooser:
    """Works out the runs of a build, and what each would replace.

    Attributes:
        recipes: Those of the stored runs, by slot.
        imports: The slots of the imported runs.
        removed: The names of the runs that the user removed.
    """

    request: BuildRequest
    dataset: VideoDataset
    recipes: dict[str, RunRecipe]
    imports: set[str]
    feature_sets: list[str]
    removed: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._known = catalogue.catalogue(self.feature_sets)
        self._planned: dict[str, PlannedRun] = {}
        given = self.request.run_options
        if given.covariates:
            given = replace(given, covariates=whole_names(self.dataset, given.covariates))
        if given.train_on:
            given = replace(given, train_on=tuple(sorted(set(given.train_on))))
        self._given = given

    def choose(self) -> list[PlannedRun]:
        """Returns every run of the new recipe. One that reads other runs comes after them."""
        target = self.request.options.target
        targets = [self.dataset.choose_target(target)] if target else list(self.dataset.ranges)
        for name, base in self._requested_runs().items():
            for target in targets:
                self._ask_for(name, base, target, self._given)
        for blend in [one for one in self._planned.values() if one.recipe.options.blend]:
            self._add_members(blend.recipe)
        for slot, recipe in self.recipes.items():
            if recipe.target in self.dataset.ranges and recipe.base in self._known:
                self._planned.setdefault(slot, self._as_stored(recipe))
        return self._in_order([self._completed(one) for one in self._planned.values()])

    def _requested_runs(self) -> dict[str, str]:
        """Maps the name that each requested run is stored under to its name in the catalogue."""
        options, given = self.request.options, self._given
        names = list(options.runs or ([] if given.blend else self._default_runs()))
        stored = {recipe.name: recipe.base for recipe in self.recipes.values()}
        of_columns = [run.name for run in catalogue.OF_COLUMNS]
        bases = {stored.get(name, name) for name in names}
        if given.covariates and bases.isdisjoint(of_columns):
            names += of_columns
        if options.runs and given.text_model and bases == {"lexicon"}:
            raise UserError(
                "The run contextual is distilled from text models. The run lexicon uses none.",
                Remedy("Build that", BuildOptions.option("runs"), values=("contextual",)),
            )
        if given.blend and catalogue.BLEND.name not in bases:
            names.append(catalogue.BLEND.name)
        runs = {}
        for name in names:
            if name in self._known:
                runs[self._stored_name(self._known[name])] = name
            elif stored.get(name) in self._known:
                runs[name] = stored[name]
            else:
                raise UserError(f"There is no run '{name}'. Choose from: {', '.join(self._known)}.")
        return {self._own_name(len(runs)): runs.popitem()[1]} if options.run_name else runs

    def _default_runs(self) -> list[str]:
        runs = list(catalogue.DEFAULTS)
        if self._given.text_model or self._given.contextual_model:
            runs.append(catalogue.CONTEXTUAL)
        if self.dataset.is_media:
            runs.append(self._known["visual-ridge"])
        for features in self.request.sources.features or {}:
            if features not in catalogue.PAPER_FEATURES:
                runs += catalogue.runs_of_features(features)
        wanted = [run for run in runs if self._stored_name(run) not in self.removed]
        return [run.name for run in wanted if not run.extra or has_extra(run.extra)]

    def _stored_name(self, run: Run) -> str:
        trained_on = self._given.train_on
        if not trained_on or trained_on == (self.request.dataset,) or run.needs_two_datasets:
            return run.name
        return f"{run.name}@{'+'.join(trained_on)}"

    def _own_name(self, runs: int) -> str:
        name = self.request.options.run_name or ""
        if runs != 1:
            raise UserError(
                f"A name is for one run, and this build would make {runs}.",
                Remedy("Choose one", BuildOptions.option("runs")),
                Remedy("Or ask for a blend alone", RunOptions.option("blend")),
            )
        if check_name(name, "run").partition("@")[0] in self._known:
            choose = Remedy("Choose another", BuildOptions.option("run_name"))
            raise UserError(f"'{name}' is the name of a built-in run.", choose)
        return name

    def _ask_for(self, name: str, base: str, target: str, given: RunOptions) -> PlannedRun:
        """Plans one run, with `given` applied to the options that it was stored with."""
        slot = run_slot(name, target)
        if slot in self.imports:
            raise UserError(f"{self.request.dataset} has an import named '{name}'.", RENAME)
        earlier = self._as_stored(self.recipes[slot]).recipe if slot in self.recipes else None
        kept = earlier.options if earlier and earlier.base == base else RunOptions()
        options = kept.without(self.request.forgotten).updated(given)
        if options.train_on == (self.request.dataset,):
            options = replace(options, train_on=None)
        # A default build leaves a distilled lexicon alone, since nothing could make it again.
        is_default = not self.request.options.runs
        if is_default and earlier and earlier.is_distilled_lexicon and options == earlier.options:
            self._planned[slot] = self._as_stored(earlier)
            return self._planned[slot]
        run = self._known[base]
        planned = PlannedRun(
            RunRecipe(name, target, base, run.effective_options(options)), run, True
        )
        loss = _configuration_loss(earlier, planned.recipe) if earlier else None
        self._planned[slot] = replace(planned, loss=loss)
        if self._copied_slot(planned):
            self._ask_for(name, base, "short", given)
        return self._planned[slot]

    def _as_stored(self, recipe: RunRecipe) -> PlannedRun:
        run = self._known[recipe.base]
        if not recipe.is_distilled_lexicon:
            recipe = replace(recipe, options=run.effective_options(recipe.options))
        return PlannedRun(recipe, run, False)

    def _add_members(self, blend: RunRecipe) -> None:
        """Builds the members that are missing, and refits those that are fitted on other splits."""
        fit_on = blend.options.fit_on
        passes_on = fit_on is FitOn.TRAIN_AND_DEV or self._given.fit_on is not None
        for name in blend.options.blend or ():
            slot = run_slot(name, blend.target)
            member = self._planned[slot].recipe if slot in self._planned else self.recipes.get(slot)
            if member is None and name in self._known and name != catalogue.BLEND.name:
                self._ask_for(name, name, blend.target, replace(self._given, fit_on=fit_on))
            elif member and passes_on and member.options.fit_on is not fit_on:
                refit = replace(
                    self._given if slot in self._planned else RunOptions(), fit_on=fit_on
                )
                self._add_members(self._ask_for(name, member.base, blend.target, refit).recipe)

    def _copied_slot(self, planned: PlannedRun) -> str | None:
        is_long = planned.run.long_from_short and planned.recipe.target == "long"
        has_short = "short" in self.dataset.ranges
        return run_slot(planned.recipe.name, "short") if is_long and has_short else None

    def _completed(self, planned: PlannedRun) -> PlannedRun:
        """Returns the run with what follows from the other planned runs."""
        copies = self._copied_slot(planned)
        if copies and copies in self._planned:
            options = self._planned[copies].recipe.options
            return replace(planned, recipe=replace(planned.recipe, options=options), copies=copies)
        # A blend that lacks a member for this target is skipped, and replaces nothing.
        can_be_made = _member_slots(planned) <= self._planned.keys() | self.imports
        return planned if can_be_made else replace(planned, loss=None)

    def _in_order(self, runs: list[PlannedRun]) -> list[PlannedRun]:
        by_slot = {one.slot: one for one in runs}
        needs = {
            slot: sorted((_member_slots(one) | {one.copies or slot}) - {slot})
            for slot, one in by_slot.items()
        }
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            raise UserError("A blend cannot hold a blend that holds it.", RENAME) from error
        return [by_slot[slot] for slot in order if slot in by_slot]


def _member_slots(planned: PlannedRun) -> set[str]:
    return {run_slot(name, planned.recipe.target) for name in planned.recipe.options.blend or ()}


def _configuration_loss(earlier: RunRecipe, now: RunRecipe) -> Loss | None:
    """Returns the loss of `earlier`, if `now` has other inputs or models.

    Fitting on other splits changes no figure.
    """
    before = _ingredients(earlier)
    after = _ingredients(now)
    if earlier.base == now.base and set(before) == set(after):
        return None
    made_of = ", ".join(before) or earlier.base
    return Loss(LossKind.RUN, f"the run {earlier.name} ({earlier.target}) of {made_of}", RENAME)


def _ingredients(recipe: RunRecipe) -> list[str]:
    """Returns the columns, runs, data sets and models that a run is made of."""
    values = recipe.options.without(["fit_on"]).mentioned.values()
    return [name for value in values for name in listed(value)]
