"""Sets a model's scores beside the user's own measurements. Nothing is fitted."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.data.dataset import VideoDataset
from core.errors import UnreadableMediaError, UserError, counted, name_some, require_extra
from core.evaluation.agreement import chance_share, items_needed, measure_agreement, wilson_interval
from core.evaluation.correlation import MIN_PAIRS
from core.explain.explainer import Explainer
from core.explain.explanation import ModelFacts
from core.explain.score_format import SHARES, ScoreFormat
from core.explain.score_table import score_table
from core.explain.vocabulary import NOT_A_SCENE
from core.progress import Progress, silent
from core.storyboard.keyframe_cache import KeyframeCache
from core.storyboard.picture_model import PictureModel
from core.storyboard.shot import Picture

FIGURES = ("n", "spearman", "ci_low", "ci_high", "pairs_right", "coverage")
# Above this share of chance, the measurements say more about the viewers than about the items.
MOSTLY_CHANCE = 0.5


@dataclass(frozen=True)
class PanelCheck:
    """How a model's scores agree with measured ones. A figure that does not apply is None.

    Attributes:
        n: The items that have both a prediction and a measurement.
        spearman: Their rank correlation, with its 95% interval from `ci_low` to `ci_high`.
        pairs_right: The share of pairs with unequal measurements that are put in the right order.
        coverage: The share of measurements inside the model's 80% prediction intervals.
        items: A row for each measured item: `id`, `text`, `file`, `predicted` with its 80% interval
            from `predicted_low` to `predicted_high`, `measured` with its 95% interval from
            `measured_low` to `measured_high`, `viewers` and `flags`.
        target: The name of what was measured.
        model: The model that scored them, with its accuracy on its own data.
        measured_format: How to write the measurements.
        is_on_scale: Whether the measurements are on the scale of the predictions.
        chance: The share of the measurements' variance that is due to sampling the viewers.
        notes: How the table was read, and what was left out.
    """

    n: int
    spearman: float | None
    ci_low: float | None
    ci_high: float | None
    pairs_right: float | None
    coverage: float | None
    items: pd.DataFrame
    target: str
    model: ModelFacts
    measured_format: ScoreFormat
    is_on_scale: bool
    chance: float | None
    notes: list[str]

    @property
    def verdict(self) -> str:
        """Whether the predictions held, or why that cannot be told."""
        if self.spearman is None or self.ci_low is None or self.ci_high is None:
            return f"This cannot tell whether the predictions held. {self._why_undefined}"
        figures = (
            f"On {self.n:,} items, Spearman is {self.spearman:z.2f} (95% interval "
            f"{self.ci_low:z.2f} to {self.ci_high:z.2f}), and {self.pairs_right:.0%} of pairs are "
            "in the right order."
        )
        own = self.model.spearman or 0
        falls_short = self.ci_high < self._expected
        beside = f"On its own held-out data, the model reaches {own:.2f}."
        if self.ci_low > 0:
            less = ", though less well than on the model's own data" if falls_short else ""
            return f"The predictions agree with your measurements{less}. {figures} {beside}"
        if self.ci_high < 0:
            return f"The predictions go against your measurements. {figures} {beside}"
        if self.chance is not None and self.chance > MOSTLY_CHANCE:
            return (
                f"There are too few viewers to tell whether the predictions held. {figures} Chance "
                f"alone explains about {self.chance:.0%} of the differences between your "
                "measurements. Add viewers, or test items that differ more."
            )
        if falls_short:
            doubt = " With few viewers, noise alone can do this." if self.chance is None else ""
            return f"The predictions did not hold here. {figures} {beside}{doubt}"
        if not self.model.has_skill:
            return f"No agreement is shown, and the model has shown no skill before. {figures}"
        needed = items_needed(self._expected)
        more = f" It takes about {needed:,} items to confirm that." if needed > self.n else ""
        opening = "There are too few items to tell whether the predictions held."
        return f"{opening} {figures} {beside}{more}"

    @property
    def coverage_sentence(self) -> str:
        """How often a measurement lies inside its prediction's interval. Empty if not known."""
        if self.coverage is None:
            return ""
        return (
            f"{self.coverage:.0%} of the measurements lie inside the model's 80% prediction "
            "intervals. Another kind of test, or fewer viewers, lowers that share."
        )

    @property
    def _expected(self) -> float:
        """The correlation that the model's own accuracy promises, given the viewers' noise."""
        return (self.model.spearman or 0) * math.sqrt(1 - (self.chance or 0))

    @property
    def _why_undefined(self) -> str:
        both = self.items.dropna(subset="predicted")
        for column, name in (("measured", "measurements"), ("predicted", "predictions")):
            if self.n >= MIN_PAIRS and both[column].nunique() == 1:
                return f"The {name} are all equal."
        return (
            f"There are too few items: {self.n}, where a correlation needs {MIN_PAIRS}. Items of "
            "one group, or with captions that are alike, count as one."
        )

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields of `memlens check --format json`."""
        items = self.items.astype(object).where(self.items.notna(), None).to_dict("records")
        figures = {name: getattr(self, name) for name in FIGURES}
        return figures | {"verdict": self.verdict, "items": items}


def check_model(
    model: Explainer,
    pictures: PictureModel,
    panel: VideoDataset,
    keyframes: KeyframeCache,
    trained_on: Collection[str] = (),
    progress: Progress = silent,
) -> PanelCheck:
    """Scores the items of `panel`, and compares those scores with the measured ones.

    Items with no measurement are left out. Percentages may be rescaled to run from 0 to 1. It
    raises `UserError` if the measurements are the model's own predictions.

    Args:
        model: The model to check.
        pictures: Scores all the items instead, if they are files and any of them lacks a caption.
        panel: The user's measurements. Its first target counts.
        keyframes: Looks at clips and pictures.
        trained_on: The captions that the model was fitted on.
        progress: Follows the files that are looked at.
    """
    target = panel.choose_target(None)
    videos = panel.videos.dropna(subset=target)
    captions = [panel.captions[row] for row in videos.index]
    notes = [note for note in panel.notes if not note.startswith("Only predicting")]
    if unmeasured := panel.videos["id"].drop(videos.index).tolist():
        notes.append(
            f"Left out {counted(len(unmeasured), 'item')} with no score: {name_some(unmeasured)}."
        )
    if panel.is_media and not all(captions):
        files = [Path(panel.media_folder) / file for file in videos["file"]]
        scores, facts = _score_files(pictures, files, keyframes, progress), pictures.facts
    else:
        scores = score_table(model, captions)
        usual = int(np.median(list(map(len, captions))))
        facts = model.facts[min(max(usual, 1), len(model.facts)) - 1]
        notes += _caption_notes(captions, scores["flags"], trained_on)
    measured, limits = _measurements(panel, videos, target, facts.limits)
    items = pd.DataFrame(
        {"id": videos["id"].to_numpy(), "text": list(map("\n".join, captions))}
        | {"file": videos["file"].to_numpy(), "predicted": scores["score"]}
        | {"predicted_low": scores["low"], "predicted_high": scores["high"]}
    ).join([measured, scores[["flags"]]])
    is_scored = items["predicted"].notna().to_numpy()
    both = items[is_scored]
    if len(both) > 1 and np.allclose(both["predicted"], both["measured"], rtol=1e-4):
        raise UserError(
            "The scores in this table are the model's own predictions, not measurements."
        )
    if lacking := items["id"][~is_scored].tolist():
        notes.append(f"The model gives no score to the items with these ids: {name_some(lacking)}.")

    rates, viewers = both["measured"].to_numpy(), both["viewers"].to_numpy()
    found = measure_agreement(
        rates, both["predicted"].to_numpy(), videos["unit"].to_numpy()[is_scored]
    )
    chance = 1 - panel.reliability[target] if target in panel.reliability else None
    if len(both) and np.isfinite(viewers).all():
        chance = chance_share(rates, viewers)
    elif np.isnan(viewers).all():
        notes.append(
            "Measurements get an interval only as hit rates, with a viewers column or trials."
        )
    is_on_scale = _is_on_scale(limits, facts.limits)
    if not is_on_scale:
        notes.append("The measurements are on another scale, so only their order is compared.")
    coverage = None
    if is_on_scale and both["predicted_low"].notna().any():
        coverage = float(
            both["measured"].between(both["predicted_low"], both["predicted_high"]).mean()
        )
    has_range = limits[1] > limits[0]
    return PanelCheck(
        n=len(both),
        spearman=found.spearman if found else None,
        ci_low=found.ci_low if found else None,
        ci_high=found.ci_high if found else None,
        pairs_right=found.pairs_right if found else None,
        coverage=coverage,
        items=items,
        target=target,
        model=facts,
        measured_format=ScoreFormat.of(limits, items["measured"].tolist())
        if has_range
        else ScoreFormat(),
        is_on_scale=is_on_scale,
        chance=chance,
        notes=notes,
    )


def _measurements(
    panel: VideoDataset, videos: pd.DataFrame, target: str, predicted: tuple[float, float]
) -> tuple[pd.DataFrame, tuple[float, float]]:
    """Returns each measurement with its interval, and their scale. Hit rates run from 0 to 1."""
    values, limits = videos[target].to_numpy(float), panel.ranges[target]
    if tuple(predicted) == SHARES and tuple(limits) == (0, 100):
        values, limits = values / 100, SHARES
    viewers = np.full(len(values), np.nan)
    low = high = viewers
    if f"annotations_{target}" in videos:
        viewers = videos[f"annotations_{target}"].to_numpy(float)
        values, limits = values / (100 if values.max() > 1 else 1), SHARES
        low, high = wilson_interval(values, viewers)
    columns = {"measured": values, "measured_low": low, "measured_high": high, "viewers": viewers}
    return pd.DataFrame(columns), limits


def _is_on_scale(measured: tuple[float, float], predicted: tuple[float, float]) -> bool:
    """Returns whether both ranges are those of shares, or the first lies roughly in the second."""
    if SHARES in (tuple(measured), tuple(predicted)):
        return tuple(measured) == tuple(predicted)
    room = (predicted[1] - predicted[0]) / 2
    return predicted[0] - room <= measured[0] and measured[1] <= predicted[1] + room


def _caption_notes(
    captions: list[list[str]], flags: "pd.Series[str]", trained_on: Collection[str]
) -> list[str]:
    notes = []
    if known := sum(any(caption in trained_on for caption in video) for video in captions):
        notes.append(
            f"The model was fitted on the captions of {known:,} of these items, so it may do "
            "better here than on new ones."
        )
    if no_scenes := sum(NOT_A_SCENE in flag for flag in flags):
        notes.append(f"The text of {counted(no_scenes, 'item')} does not read as a scene.")
    return notes


def _score_files(
    pictures: PictureModel, files: list[Path], keyframes: KeyframeCache, progress: Progress
) -> pd.DataFrame:
    """Scores each clip or picture from the mean vector of a few of its shots, as a build does."""
    require_extra("neural", "Reading pictures")
    rows = []
    for done, file in enumerate(files):
        progress(f"looking at {counted(len(files), 'file')}", done / len(files))
        try:
            shots = keyframes.sample_shots(file)
            vector = keyframes.vectors(shots).mean(axis=0) if shots else None
            seen = pictures.explain(Picture(vector))
        except UnreadableMediaError as error:
            seen = pictures.unscored(error.cause)
        rows.append({"score": seen.score, "flags": " ".join(seen.flags)})
    return pd.DataFrame(rows).astype({"score": float}).assign(low=np.nan, high=np.nan)
