"""`Run`: one entry of the catalogue, with a name, its inputs and a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from sklearn.model_selection import ParameterGrid

from core.errors import Remedy, UserError, require_extra
from core.models.contextual.regressor import ContextualRegressor
from core.models.kernel_ridge import KernelRegressor
from core.models.paths import Setting
from core.models.words.term_regressor import WordEstimator
from core.options import Option
from core.store.recipe import FitOn, RunOptions
from core.store.run_records import RunKind, RunRecord
from precompute.runs.context import BuildContext
from precompute.runs.inputs import Inputs


@dataclass(frozen=True)
class Run:
    """One line of the catalogue.

    Attributes:
        estimator: With none, the run's input is its prediction.
        grid: The values to try for its parameters. By default the estimator's own `settings`, if
            any.
        long_from_short: As in the paper, the short-term model also ranks long-term scores.
        work: How many runs of the usual kind take as long. It only paces the progress bar.
    """

    name: str
    summary: str
    inputs: Inputs
    estimator: Any = None
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    _: KW_ONLY
    preference: int = RunRecord.preference
    long_from_short: bool = False
    needs_two_datasets: bool = False
    work: float = 1

    @property
    def kind(self) -> RunKind:
        """What it stores besides its predictions."""
        if isinstance(self.estimator, WordEstimator | ContextualRegressor):
            return RunKind.WORDS
        return RunKind.KERNEL if isinstance(self.estimator, KernelRegressor) else self.inputs.kind

    @property
    def withholds_words(self) -> bool:
        """Whether it reads captions without the words that categorise people."""
        return getattr(self.estimator, "withholds_words", False)

    @property
    def settings(self) -> Sequence[Setting]:
        """What cross-validation chooses among."""
        if self.grid:
            return list(ParameterGrid(dict(self.grid)))
        return getattr(self.estimator, "settings", [{}])

    @property
    def extra(self) -> str:
        """The optional install that its estimator needs, if any."""
        return getattr(self.estimator, "extra", "")

    @property
    def asks_for(self) -> tuple[Option, ...]:
        """The options that a form must offer beside it."""
        return (RunOptions.option("train_on"),) if self.needs_two_datasets else self.inputs.asks_for

    def effective_options(self, given: RunOptions) -> RunOptions:
        """Returns the `given` options that shape this run, with their defaults filled in."""
        fit_on = (given.fit_on or FitOn.TRAIN) if self.estimator is not None else FitOn.TRAIN
        return replace(self.inputs.effective_options(given), train_on=given.train_on, fit_on=fit_on)

    def check(self, context: BuildContext, name: str) -> None:
        """Refuses, before any long work, a run that cannot be built under this name."""
        corpus = context.corpus
        if self.needs_two_datasets and len(corpus.training_sets) < 2:
            raise UserError(
                f"{self.name} trains on two data sets.",
                Remedy("Name them", RunOptions.option("train_on"), f"{corpus.own.name},OTHER"),
            )
        if corpus.others and not self.inputs.crosses_datasets:
            raise UserError(f"{self.name} belongs to one data set, so it cannot train on others.")
        self.inputs.check(context, name)
        if self.extra:
            require_extra(self.extra, f"The run {self.name}")
