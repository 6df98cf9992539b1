"""Lists the runs that a data set can have, with each one's inputs and rough cost."""

from core.errors import has_extra
from core.explain.wording import PAPER_RUNS
from core.models.contextual.regressor import seconds_to_fit
from core.neural.encoder import ENCODERS
from core.planning.requests import Offer
from core.progress import roughly
from core.store.item_data import ItemData
from core.store.run_records import RunKind
from precompute.catalogue import CONTEXTUAL, catalogue
from precompute.runs.run import Run

# What fitting one target takes on two cores.
FIT_SECONDS_A_VIDEO = 0.001
NETWORK_SECONDS_A_VIDEO = 0.01
PERPLEXITY_GIGABYTES = 1.4


def offers(items: ItemData) -> list[Offer]:
    """Returns the runs that the data set can have, given its features and the installed extras."""
    return [
        Offer(run.name, _summary(run), run.inputs.reads, _cost(run, items), run.asks_for)
        for run in catalogue(items.feature_sets).values()
        if set(run.inputs.features) <= set(items.feature_sets)
        and (has_extra("neural") or not (run.extra or run.inputs.is_neural))
    ]


def _summary(run: Run) -> str:
    number = PAPER_RUNS.get(run.name)
    return f"{run.summary}: the paper's run {number}" if number else run.summary


def _cost(run: Run, items: ItemData) -> str:
    if run.kind is RunKind.SURPRISE:
        return f"as long as you allow; downloads up to {PERPLEXITY_GIGABYTES} GB once"
    encoders = [ENCODERS[name] for name in run.inputs.default_encoders]
    videos = len(items.dataset.ids)
    captions = sum(map(len, items.dataset.captions))
    a_video = NETWORK_SECONDS_A_VIDEO if run.extra else FIT_SECONDS_A_VIDEO
    seconds = a_video * videos * len(items.targets)
    if run.name == CONTEXTUAL.name:
        seconds = seconds_to_fit(captions) * len(items.targets)
    seconds += sum(captions / encoder.captions_a_second for encoder in encoders)
    time = roughly(seconds)
    size = sum(encoder.gigabytes for encoder in encoders)
    return f"{time}; downloads {size:.1f} GB once" if encoders else time
