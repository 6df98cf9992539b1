"""A data set's recipe (build settings): its sources, how they are read, and its runs' options.

It is stored in the manifest. A build applies the options that it is given to it, so whatever is not
mentioned stays.
"""

from dataclasses import dataclass, field
from enum import StrEnum

from core.data.source_options import Sources
from core.options import Options, option
from core.tables.choices import Choices
from core.text.perplexity import PAPER_MODEL


class FitOn(StrEnum):
    TRAIN = "train"
    TRAIN_AND_DEV = "train+dev"


@dataclass(frozen=True)
class RunOptions(Options):
    """What a run is made of. A stored one holds only the options that its run reads."""

    covariates: tuple[str, ...] | None = option(
        "Columns to predict from",
        "A,B: your columns, or length, to predict from.",
        comma_separated=True,
    )
    blend: tuple[str, ...] | None = option(
        "Runs to blend", "R1,R2: runs to blend.", comma_separated=True
    )
    train_on: tuple[str, ...] | None = option(
        "Train on", "A[,B]: built data sets to train on.", comma_separated=True
    )
    fit_on: FitOn | None = option(
        "Fit on", "What the final weights and test predictions are fitted on. Default: train."
    )
    text_model: tuple[str, ...] | None = option(
        "",
        "M[,M]: hub names, folders or a GloVe file. Contextual is distilled from them too.",
        comma_separated=True,
    )
    contextual_model: str | None = option(
        "", "The BERT that contextual fine-tunes. Default: all-MiniLM-L6-v2."
    )
    perplexity_model: str | None = option(
        "Language model",
        f"Any masked language model. Default: {PAPER_MODEL}.",
        suggestions=(PAPER_MODEL, "roberta-base"),
    )


@dataclass(frozen=True)
class RunRecipe:
    """How one run is built: which run of the catalogue, for which target, with which options.

    Attributes:
        base: Its name in the catalogue.
    """

    name: str
    target: str
    base: str
    options: RunOptions = RunOptions()

    @property
    def is_distilled_lexicon(self) -> bool:
        """Whether it is a distilled `lexicon` of memlens 0.4, which cannot be rebuilt."""
        return self.base == "lexicon" and bool(self.options.text_model)

    @property
    def is_named_by_user(self) -> bool:
        return self.name.partition("@")[0] != self.base


@dataclass(frozen=True)
class Recipe:
    """All the options from which a data set and its runs can be built again.

    Attributes:
        digests: Of each table's file as it was last read, by the name of its option, and of each
            set of features, by its slot.
        runs: By slot. Imports have none.
        removed: The runs that the user removed. Only a build that names them makes them again.
    """

    sources: Sources = Sources()
    choices: Choices = Choices()
    digests: dict[str, str] = field(default_factory=dict)
    runs: dict[str, RunRecipe] = field(default_factory=dict)
    removed: tuple[str, ...] = ()
