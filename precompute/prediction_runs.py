"""The runs that store predictions only."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from core.arrays import Floats
from core.errors import UnfittableError, UserError, require_extra
from core.evaluation.surprise_link import describe_surprise
from core.models.blend import BlendLearner
from core.models.linear import Regressor, VectorLearner
from core.models.network import NetworkLearner
from core.models.validation import Learner
from core.neural.encoder import FUSION_ENCODERS
from core.store.manifest import run_slot
from core.store.run_records import RunKind, RunRecord
from precompute.fitting import fit
from precompute.outcome import Outcome
from precompute.recipe import Needs, Run, Workshop

BLEND_NOTE = (
    "Its weights are fitted on other runs' out-of-fold predictions, so its figure is not strictly "
    "held out, and may be too high or too low."
)


@dataclass(frozen=True, kw_only=True)
class VectorRun(Run):
    """A regressor on one vector a video, joined from text, topics and feature files."""

    regressor: Regressor | Literal["network"]
    text: bool = False
    encoder: str | None = None
    """A fixed text model. Otherwise the build's --text-model gives the text vectors."""
    topics: bool = False
    features: tuple[str, ...] = ()

    def check(self, shop: Workshop) -> None:
        super().check(shop)
        self._feature_labels(shop)
        if self.regressor == "network":
            require_extra("neural", f"The run {self.name}")

    def needs(self, shop: Workshop, target: str) -> Needs:
        names = (self.encoder,) if self.encoder else shop.options.text_models or FUSION_ENCODERS
        slots = [f"features/{kind}" for kind in self.features]
        return Needs(
            encoders=shop.encoders(names) if self.text else [],
            slots=[*slots, "topics"] if self.topics else slots,
            models=self._feature_labels(shop),
        )

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        corpus = shop.corpus
        blocks = corpus.caption_vectors(record.encoders).of_videos(np.arange(len(corpus.captions)))
        if self.topics:
            blocks.append(corpus.topic_mix())
        blocks += map(corpus.features, self.features)
        covered = np.all([np.isfinite(block).all(axis=1) for block in blocks], axis=0)
        if self.text or self.topics:
            covered &= corpus.has_caption
        limits = corpus.own.dataset.ranges[record.target]
        return fit(self._learner(blocks, limits), shop, record, covered).outcome

    def _learner(self, blocks: list[Floats], limits: tuple[float, float]) -> Learner[Any]:
        if self.regressor == "network":
            return NetworkLearner(blocks, limits)
        return VectorLearner(self.regressor, blocks)

    def _feature_labels(self, shop: Workshop) -> list[str]:
        return [shop.corpus.feature_label(kind, self.name) for kind in self.features]


@dataclass(frozen=True, kw_only=True)
class BlendRun(Run):
    crosses_datasets = False

    def check(self, shop: Workshop) -> None:
        super().check(shop)
        members = set(shop.options.blend)
        if len(members) < 2 or (self.alias or self.name) in members:
            raise UserError("A blend needs two or more other runs. Name them: --blend R1,R2")
        for run in shop.corpus.own.runs:
            if run.name in members and not run.out_of_fold:
                raise UserError(
                    f"'{run.name}' is not out-of-fold on these folds, so it cannot be blended. "
                    "If it is, import it again with --out-of-fold."
                )

    def needs(self, shop: Workshop, target: str) -> Needs:
        members = list(shop.options.blend)
        current = [run.name for run in shop.corpus.own.as_it_is_now().runs_for(target)]
        if lacking := [name for name in members if name not in current]:
            raise UnfittableError(
                f"There is no current run {' or '.join(lacking)} for this target. "
                f"Choose from: {', '.join(current)}."
            )
        slots = [run_slot(name, target) for name in members]
        return Needs(slots=slots, models=members, notes=[BLEND_NOTE])

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        built, names = shop.corpus.own.as_it_is_now(), shop.options.blend
        members = np.column_stack([built.run(name, record.target).predictions for name in names])
        fitted = fit(BlendLearner(members), shop, record, np.asarray(np.isfinite(members).all(1)))
        shares = fitted.final.full.fitted.shares.tolist()
        return fitted.outcome.recording(shares=dict(zip(names, shares, strict=True)))


@dataclass(frozen=True, kw_only=True)
class PerplexityRun(Run):
    kind = RunKind.SURPRISE
    crosses_datasets = False

    def needs(self, shop: Workshop, target: str) -> Needs:
        model = shop.masked_model
        state = [model.key, shop.surprise.to_numpy().tobytes()]
        return Needs(models=[model.name], state=state)

    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        dataset, videos = shop.corpus.own.dataset, shop.surprise
        by_row = videos.set_index("row")["surprise"].reindex(range(len(dataset.ids)))
        outcome = Outcome.evaluated(
            record, dataset, by_row.to_frame("score"), on_scale=False, cross_validated=False
        )
        human = dataset.scores(record.target)
        sample = videos[(dataset.in_split("train") & np.isfinite(human))[videos["row"]]]
        rows = sample["row"].to_numpy()
        link = describe_surprise(
            sample["surprise"].to_numpy(),
            sample["words"].to_numpy(float),
            human[rows],
            dataset.units[rows],
        )
        outcome = outcome.recording(surprise=link, masked_model=shop.masked_model)
        return replace(outcome, tables=outcome.tables | {"surprise": videos})
