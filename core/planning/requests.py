"""Typed requests, such as a build or a removal, from the pages, the commands and the API."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from core.data.predictions import ImportOptions
from core.data.source_options import Sources
from core.errors import UserError
from core.options import Option, Options, option
from core.planning.losses import Loss
from core.queries.surrogates import Of
from core.store.recipe import RunOptions
from core.tables.choices import Choices


@dataclass(frozen=True)
class BuildOptions(Options):
    """The options that hold for one build only, and are not stored in the recipe."""

    runs: tuple[str, ...] | None = option(
        "Runs to add", "A,B. Default: those that need no neural model.", comma_separated=True
    )
    run_name: str | None = option(
        "Name of the run", "Names the one run that is built.", flag="--as"
    )
    target: str | None = option("", "One target, such as short or long. Default: all.")
    replace: bool = option("Replace", "Go ahead even if something stored would be lost.", False)
    forget: tuple[str, ...] | None = option(
        "", "A,B: stored options to drop, such as dev or score-range.", comma_separated=True
    )
    time_budget: float | None = option(
        "Seconds to spend on perplexity", "Stops perplexity after this long.", minimum=0
    )
    max_videos: int | None = option("", "Videos for perplexity.", minimum=1)
    scheduler: str | None = option("", "The address of a Dask scheduler.")


class _Request(msgspec.Struct, frozen=True, tag=True):
    dataset: str


class BuildRequest(_Request, frozen=True):
    """The changes that one build makes to a data set's recipe, and the losses agreed to.

    Attributes:
        accepted: The losses that the user was shown and agreed to. `replace` agrees to any.
        credit: The source and terms of a public data set.
    """

    sources: Sources = Sources()
    choices: Choices = Choices()
    run_options: RunOptions = RunOptions()
    options: BuildOptions = BuildOptions()
    accepted: tuple[Loss, ...] = ()
    credit: str = ""

    @classmethod
    def named_options(cls) -> list[Option]:
        """Returns every option of a build but the main table, which is given by its position."""
        records = BuildOptions, Sources, Choices, RunOptions
        declared = [one for record in records for one in record.declared().values()]
        return [one for one in declared if one is not Sources.option("data")]

    @classmethod
    def parse(cls, dataset: str, given: Mapping[str, Any]) -> Self:
        """Makes the request from loosely typed values, by the names of their options."""
        try:
            return cls(
                dataset,
                Sources.parse(given),
                Choices.parse(given),
                RunOptions.parse(given),
                BuildOptions.parse(given),
            )
        except UserError:
            raise
        except (ValueError, TypeError) as error:
            raise UserError(f"An option is not understood: {error}.") from error

    @property
    def forgotten(self) -> list[str]:
        """The field names of the stored options to drop."""
        stored = Sources.declared() | Choices.declared() | RunOptions.declared()
        known = [name for name in stored if name not in ("data", "features")]
        names = [name.lstrip("-").replace("-", "_") for name in self.options.forget or ()]
        if unknown := [name for name in names if name not in known]:
            raise UserError(
                f"A data set stores no option '{unknown[0]}' that it can forget. "
                f"Choose from: {', '.join(known).replace('_', '-')}."
            )
        return names


class FetchRequest(_Request, frozen=True):
    """A request to download a public data set, and build it."""

    mirror: str | None = None
    replace: bool = False
    accepted: tuple[Loss, ...] = ()


class ImportRequest(_Request, frozen=True):
    """A request to store a file of predictions as a run."""

    run: str
    file: Path
    target: str | None = None
    options: ImportOptions = ImportOptions()
    choices: Choices = Choices()


class RemoveRequest(_Request, frozen=True):
    """A request to remove some runs, or a whole data set.

    Attributes:
        run: With none, the whole data set is removed.
        force: Whether imports may be deleted.
    """

    run: str | None = None
    force: bool = False


class WordsRequest(_Request, frozen=True):
    """A request to fit the surrogate word model of a run."""

    run: str
    target: str
    of: Of
    against: str | None


class FindingRequest(_Request, frozen=True):
    """A request to build the runs that one check of the paper lacks."""

    check: str


class OffersRequest(_Request, frozen=True):
    """A request for the runs that the data set can have. Its result is a list of `Offer`."""


@dataclass(frozen=True)
class Offer:
    """A run that the build form offers, with what it reads and what it costs.

    Attributes:
        options: What a build must also be told for it.
    """

    run: str
    summary: str
    reads: str
    cost: str
    options: tuple[Option, ...]


Request = (
    BuildRequest
    | FetchRequest
    | ImportRequest
    | RemoveRequest
    | WordsRequest
    | FindingRequest
    | OffersRequest
)
