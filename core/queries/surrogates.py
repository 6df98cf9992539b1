"""Finds and loads the stored surrogate word models of runs. They are not on the leaderboard.

A surrogate is an additive word model that was fitted to a run's predictions, to its errors, or to
its difference from another run. Nothing is fitted here.
"""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from core.arrays import Floats
from core.digests import digest
from core.errors import UserError
from core.evaluation.comparison import errors_of, rank_differences
from core.evaluation.fidelity import Fidelity
from core.explain.origin import Origin
from core.explain.word_explainer import WordExplainer
from core.files import reading
from core.limits import MIN_SCORED_VIDEOS
from core.models.text_model import Scoring
from core.models.words.linear_model import LinearWordModel, WordArithmetic
from core.queries.loading import load_word_explainer
from core.store.built import BuiltDataset
from core.store.entries import Entry
from core.store.manifest import SURROGATES
from core.store.run_records import METHOD, RunKind, StoredRun
from core.text.scan import Syntax

Of = Literal["predictions", "errors"]


@dataclass(frozen=True)
class SurrogateRecord:
    """What a stored surrogate's `LinearWordModel` needs besides its table of terms."""

    fidelity: Fidelity
    arithmetic: WordArithmetic
    scoring: Scoring
    quantiles: list[float]


@dataclass(frozen=True)
class Subject:
    """What a surrogate mimics: a run's predictions, its errors, or its difference from another."""

    run: StoredRun
    of: Of = "predictions"
    against: StoredRun | None = None

    def __post_init__(self) -> None:
        if self.of not in ("predictions", "errors") or (self.against and self.of == "errors"):
            raise UserError("Choose one: a run's predictions, its errors, or a run to compare.")

    @property
    def is_word_model(self) -> bool:
        """Whether the run's own weights explain it exactly, so that it needs no surrogate."""
        return self.run.kind is RunKind.WORDS and self.of == "predictions" and not self.against

    @property
    def runs(self) -> list[StoredRun]:
        return [self.run, self.against] if self.against else [self.run]

    def check_explainable(self) -> None:
        """Refuses a subject with too few predictions on training videos.

        Words are fitted on training videos, since dev is only ever reported.
        """
        for run in self.runs:
            count = run.metrics["oof"].n if "oof" in run.metrics else 0
            if count < MIN_SCORED_VIDEOS:
                raise UserError(
                    f"{run.name} has predictions for {count} training videos, and putting it in "
                    f"words needs {MIN_SCORED_VIDEOS}. Import its predictions for train too."
                )

    @property
    def description(self) -> str:
        if self.against:
            return f"the differences in rank between {self.run.name} and {self.against.name}"
        return f"the {self.of} of {self.run.name}"

    @property
    def headings(self) -> tuple[str, str]:
        """What a positive and a negative weight mean."""
        name = self.run.name
        if self.against:
            return f"{name} ranks these higher", f"{self.against.name} ranks these higher"
        if self.of == "errors":
            return f"{name} overrates these", f"{name} underrates these"
        return f"{name} rates these higher", f"{name} rates these lower"

    @property
    def mean_name(self) -> str:
        """The column of means that its term lists show, or "" if they show weights.

        A shrunken weight understates an error or a difference between runs.
        """
        return "mean_lead" if self.against else "mean_error" if self.of == "errors" else ""

    @property
    def figures(self) -> str:
        """What a list of its terms shows."""
        if self.against:
            return f"How much higher {self.run.name} ranks the term's videos, in percentile points"
        if self.of == "errors":
            return "Mean error on the term's videos: predicted minus human score"
        return f"Weight in {self.description}"

    def values(self, built: BuiltDataset) -> Floats:
        """Returns what the word model is fitted to, with one value a video."""
        if self.against:
            return rank_differences(built.require_items().dataset, self.run, self.against)
        if self.of == "errors":
            return errors_of(built.require_items().dataset, self.run, self.run.on_scale)
        return np.asarray(self.run.predictions)


def find_subject(
    built: BuiltDataset, run: str | None, target: str | None, of: Of, against: str | None
) -> Subject:
    """Returns what a surrogate is to mimic, from runs' names. The default is the default model."""
    chosen = built.run(run, target) if run else built.model(None, target)
    return Subject(chosen, of, built.run(against, chosen.target) if against else None)


def surrogate_key(run_keys: list[str], of: Of) -> str:
    """Returns the key of a surrogate. Its runs' keys already cover the data behind them."""
    return digest(run_keys, of, METHOD)


def surrogate_entry(built: BuiltDataset, subject: Subject) -> Entry:
    """Returns where the subject's word model is stored, or will be."""
    key = surrogate_key([run.entry.key for run in subject.runs], subject.of)
    return Entry(built.folder / SURROGATES / key)


def surrogate_syntax(built: BuiltDataset, key: str) -> Syntax | None:
    """Returns how the surrogate with this key reads captions, or None if there is none."""
    entry = Entry(built.folder / SURROGATES / key)
    if not (key.isalnum() and entry.is_whole()):
        return None
    with reading(entry.folder):
        return msgspec.convert(entry.facts, SurrogateRecord).arithmetic.form.syntax


def is_ready(built: BuiltDataset, subject: Subject) -> bool:
    """Returns whether `load_in_words` can load the subject with no fitting."""
    return subject.is_word_model or surrogate_entry(built, subject).is_whole()


def load_in_words(built: BuiltDataset, subject: Subject) -> WordExplainer:
    """Returns the word model of a subject that `is_ready`. A surrogate has a fidelity."""
    if subject.is_word_model:
        return load_word_explainer(built, subject.run)
    entry = surrogate_entry(built, subject)
    with reading(entry.folder):
        record = msgspec.convert(entry.facts, SurrogateRecord)
    run, source = subject.run, built.record.source
    origin = Origin(
        built.title,
        run.target,
        run.name,
        record.quantiles,
        source,
        record.fidelity,
        subject.mean_name,
    )
    model = LinearWordModel(entry.table("terms"), record.arithmetic, record.scoring)
    return WordExplainer(model, origin)
