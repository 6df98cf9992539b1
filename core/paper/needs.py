"""The runs that a check of the paper needs: how to find each in a cache, and how to build it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from core.errors import has_extra, how_to_add
from core.neural.encoder import ENCODERS
from core.planning.requests import BuildRequest
from core.store.built import BuiltDataset
from core.store.recipe import FitOn
from core.store.run_records import StoredRun

AUTHORS_PREFIX = "authors-"


class Study(StrEnum):
    """A data set of the paper."""

    MEMENTO = "Memento10k"
    TRECVID = "TRECVid"


# The user's copy of each, where there is one.
Copies = Mapping[Study, BuiltDataset]


@dataclass(frozen=True)
class Need:
    """One run on one of the paper's data sets, whatever the user named either.

    Attributes:
        base: Its name in the catalogue, or that of an import of the authors' predictions.
        name: What to build it as, if not as `base`.
        members: Of a blend.
        options: Additional options of its build.
    """

    study: Study
    base: str
    target: str = "short"
    name: str = ""
    members: tuple["Need", ...] = ()
    trained_on: tuple[Study, ...] = ()
    fit_on: FitOn | None = None
    features: tuple[str, ...] = ()
    is_neural: bool = False
    options: tuple[tuple[str, Any], ...] = ()

    @property
    def label(self) -> str:
        trained = f" trained on {' and '.join(self.trained_on)}" if self.trained_on else ""
        return f"{self.name or self.base}{trained}"

    @property
    def studies(self) -> set[Study]:
        return {self.study, *self.trained_on}

    def find(self, copies: Copies) -> StoredRun | None:
        """Returns the user's run with this configuration, if it has a held-out figure.

        It does not compare `options`, `features` or text encoders. Of several matches, the one with
        the expected name wins.
        """
        if not self.studies <= copies.keys():
            return None
        trained_on = {copies[study].name for study in self.trained_on}
        members = {member.base for member in self.members}
        found = [
            run
            for run in copies[self.study].runs_for(self.target)
            if run.base == self.base
            and set(run.trained_on) == trained_on
            and (not members or set(run.models) == members)
            and self.fit_on in (None, run.final_fit)
            and run.out_of_fold
            and "oof" in run.metrics
            and run.metrics["oof"].spearman is not None
        ]
        return min(found, key=lambda run: run.name != (self.name or self.base), default=None)

    def request(self, copies: Copies) -> BuildRequest:
        """Returns the build that makes it. Its members must be built first."""
        given = {
            "runs": [self.base],
            "target": self.target,
            "run_name": self.name or None,
            "blend": [member.base for member in self.members] or None,
            "train_on": [copies[study].name for study in self.trained_on] or None,
            "fit_on": self.fit_on,
        }
        return BuildRequest.parse(copies[self.study].name, given | dict(self.options))

    def obstacle(self, copies: Copies) -> str:
        """Says what the user must supply before it can be built. memlens fetches TRECVid itself."""
        if Study.MEMENTO in self.studies and Study.MEMENTO not in copies:
            return "It needs your own copy of Memento10k, in the MediaEval layout."
        if self.study in copies:
            if self.base.startswith(AUTHORS_PREFIX):
                return f"It needs the authors' predictions, imported out-of-fold as {self.base}."
            stored = copies[self.study].require_items().feature_sets
            if lacking := [kind for kind in self.features if kind not in stored]:
                return f"It needs {self.study}'s {' and '.join(lacking)} features."
        return how_to_add("neural", "It") if self.is_neural and not has_extra("neural") else ""


def with_members(needs: Iterable[Need]) -> list[Need]:
    """Returns each need once, after those that it is built from."""
    return list(dict.fromkeys(one for need in needs for one in [*need.members, need]))


def missing(needs: Iterable[Need], copies: Copies) -> list[Need]:
    """Returns the needs that the cache lacks, in an order in which they can be built."""
    return [need for need in with_members(needs) if need.find(copies) is None]


def stand_ins_of(need: Need, run: StoredRun, built: BuiltDataset) -> Iterator[str]:
    """Yields where the run's models or features are not the paper's."""
    text_models = [encoder.name for encoder in run.encoders]
    if not run.contextual and text_models and text_models != [ENCODERS["yahoo"].name]:
        names = " and ".join(name.rpartition("/")[2] for name in text_models)
        yield f"Text vectors are from {names}, not the paper's Yahoo-topics BERT."
    if "visual" in need.features:
        label = built.require_items().feature_records["visual"].label
        if "i3d" not in label.lower():
            yield f"Video features are {label}, not the paper's I3D."
    if run.masked_model and not run.masked_model.name.endswith("roberta-large"):
        yield f"Perplexity is from {run.masked_model.name}, not the paper's roberta-large."
