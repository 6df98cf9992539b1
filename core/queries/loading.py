"""Loads a stored run as a model with its explainer, and a data set's model of pictures."""

import msgspec

from core.explain.advice import Effect
from core.explain.explainer import Explainer
from core.explain.guidance import Guidance
from core.explain.origin import Origin
from core.explain.word_explainer import WordExplainer, word_explainer
from core.models import picture_ridge
from core.models.calibration import FULL
from core.models.contextual.model import ContextualModel, HeldOutParts
from core.models.contextual.network import GRAPH_FILE, TOKENIZER_FILE, Network
from core.models.kernel import KernelModel
from core.models.picture_ridge import PictureFit, PictureRidge
from core.models.semantic import SemanticModel
from core.models.words.linear_model import LinearWordModel
from core.models.words.pairs import PairTerms
from core.models.words.word_model import WordModel
from core.store.built import BuiltDataset
from core.store.run_records import RunKind, StoredRun, pairs_name
from core.storyboard.picture_model import PictureModel, own_picture_model, starter_picture_model

PICTURE_RUN = "visual-ridge"


def load_explainer(built: BuiltDataset, run: StoredRun) -> Explainer:
    """Returns the explainer of a run that scores text."""
    if run.kind is not RunKind.KERNEL:
        return load_word_explainer(built, run)
    assert run.scoring
    words = run.entry.table("vocabulary")
    entry = run.entry
    kernel = KernelModel.from_arrays(entry.arrays("kernel"))
    of_captions = None
    if entry.has("caption_kernel"):
        of_captions = KernelModel.from_arrays(entry.arrays("caption_kernel"))
    videos = dict(zip(words["term"], words["videos"], strict=True))
    model = SemanticModel(kernel, of_captions, run.encoders, videos, run.scoring)
    return Explainer(model, _origin(built, run))


def load_word_explainer(
    built: BuiltDataset, run: StoredRun, fold: int | None = None
) -> WordExplainer:
    """Returns the explainer of a word run's full model, or of the one that never saw `fold`."""
    return word_explainer(load_word_model(run, fold), _origin(built, run))


def load_word_model(run: StoredRun, fold: int | None = None) -> WordModel:
    """Returns a word run's full model, or with `fold` the one that never saw that fold."""
    terms = run.terms
    assert run.scoring
    if run.contextual:
        network = _network(run, run.contextual.least_words, fold)
        return ContextualModel(terms, run.contextual, network, run.scoring, fold)
    name = pairs_name(FULL if fold is None else str(fold))
    assert run.arithmetic
    pairs = PairTerms(**run.entry.arrays(name)) if run.entry.has(name) else None
    return LinearWordModel(terms, run.arithmetic, run.scoring, fold, pairs)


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
    return Origin(built.title, run.target, run.name, quantiles, source, guidance=guidance)


def load_picture_model(built: BuiltDataset, explainer: Explainer) -> PictureModel:
    """Returns the model that scores pictures: the data set's own `visual-ridge`, if it has one.

    Otherwise it is the one that ships with memlens, rescaled to the scores of `explainer`.
    """
    if fit := _own_picture_fit(built, explainer.origin.target):
        return own_picture_model(explainer, fit)
    why = "" if built.items is None else f"{built.name} was not built from pictures"
    if why and "thumbnails" in built.manifest.slots:
        why = (
            f"{built.name} has no {PICTURE_RUN} that can score new pictures (build that run, with "
            "the default picture model)"
        )
    return starter_picture_model(explainer, why)


def _own_picture_fit(built: BuiltDataset, target: str) -> PictureFit | None:
    for run in built.runs_for(target):
        if run.name == PICTURE_RUN and run.entry.has(picture_ridge.ARRAYS):
            ridge = PictureRidge.from_arrays(run.entry.arrays(picture_ridge.ARRAYS))
            oof = run.metrics["oof"]
            accuracy = oof.n, oof.spearman, oof.ci_low, oof.ci_high
            return PictureFit(ridge, built.title, run.name, *accuracy)
    return None
