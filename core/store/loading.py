"""Loads a stored run as a `TextModel`, which scores and explains captions."""

from dataclasses import replace

import msgspec

from core.explain.advice import Effect
from core.explain.guidance import Guidance
from core.models import picture_ridge
from core.models.calibration import FULL
from core.models.contextual.model import ContextualModel, HeldOutParts
from core.models.contextual.network import GRAPH_FILE, TOKENIZER_FILE, Network
from core.models.kernel import KernelModel
from core.models.picture_ridge import PictureFit, PictureRidge
from core.models.semantic import SemanticModel
from core.models.text_model import Origin, TextModel
from core.models.words.linear_model import LinearWordModel
from core.models.words.pairs import PairTerms
from core.models.words.word_model import WordModel
from core.store.built import BuiltDataset
from core.store.run_records import RunKind, StoredRun, pairs_name

PICTURE_RUN = "visual-ridge"


def load_model(built: BuiltDataset, run: StoredRun) -> TextModel:
    """Returns the model of a run that scores text."""
    if run.kind is not RunKind.KERNEL:
        return load_word_model(built, run)
    assert run.scoring
    words = run.entry.table("vocabulary")
    entry = run.entry
    kernel = KernelModel.from_arrays(entry.arrays("kernel"))
    of_captions = None
    if entry.has("caption_kernel"):
        of_captions = KernelModel.from_arrays(entry.arrays("caption_kernel"))
    videos = dict(zip(words["term"], words["videos"], strict=True))
    origin = _origin(built, run)
    return SemanticModel(kernel, of_captions, run.encoders, videos, run.scoring, origin)


def load_word_model(built: BuiltDataset, run: StoredRun, fold: int | None = None) -> WordModel:
    """Returns a word run's full model, or with `fold` the one that never saw that fold."""
    terms = run.terms
    assert run.scoring
    if run.contextual:
        network = _network(run, run.contextual.least_words, fold)
        origin = _origin(built, run)
        return ContextualModel(terms, run.contextual, network, run.scoring, origin, fold)
    name = pairs_name(FULL if fold is None else str(fold))
    assert run.arithmetic
    pairs = PairTerms(**run.entry.arrays(name)) if run.entry.has(name) else None
    return LinearWordModel(terms, run.arithmetic, run.scoring, _origin(built, run), fold, pairs)


def _network(run: StoredRun, least_words: int, fold: int | None) -> Network | HeldOutParts:
    if fold is None:
        return Network(run.entry.file(GRAPH_FILE), run.entry.file(TOKENIZER_FILE), least_words)
    table = run.entry.table("held_out")
    return HeldOutParts(table[table["fold"] == fold])


def _origin(built: BuiltDataset, run: StoredRun) -> Origin:
    """Returns what a run's model needs from its data set, such as the human scores' quantiles."""
    quantiles = built.record.human_quantiles[run.target]
    gaps = built.entry("wording").facts["gaps"] if "wording" in built.manifest.slots else {}
    effects = built.attributes(run.target).to_dict("records")
    guidance = Guidance(
        msgspec.convert(effects, list[Effect]),
        built.scene_check,
        gaps.get(run.entry.key, 0.0),
        english_only=built.items is None,
    )
    source = built.record.source
    origin = Origin(built.title, run.target, run.name, quantiles, source, guidance=guidance)
    if pictures := _own_picture_model(built, run.target):
        return replace(origin, pictures=pictures)
    if built.items is None:
        return origin
    why = f"{built.name} was not built from pictures"
    if "thumbnails" in built.manifest.slots:
        why = (
            f"{built.name} has no {PICTURE_RUN} that can score new pictures (build that run, with "
            "the default picture model)"
        )
    return replace(origin, why_no_pictures=why)


def _own_picture_model(built: BuiltDataset, target: str) -> PictureFit | None:
    for run in built.runs_for(target):
        if run.name == PICTURE_RUN and run.entry.has(picture_ridge.ARRAYS):
            ridge = PictureRidge.from_arrays(run.entry.arrays(picture_ridge.ARRAYS))
            oof = run.metrics["oof"]
            accuracy = oof.n, oof.spearman, oof.ci_low, oof.ci_high
            return PictureFit(ridge, built.title, run.name, *accuracy)
    return None
