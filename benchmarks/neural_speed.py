"""Times the perplexity run and the paper's network, each against a naive implementation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from benchmarks.inputs import BenchmarkInputs
from benchmarks.measuring import Figure, python, seconds
from core.evaluation.correlation import spearman
from core.models.linear import BlockScaled
from core.models.network import NetworkRegressor
from core.neural.checkpoint import Precision
from core.neural.encoder import FUSION_ENCODERS, find_encoders
from core.neural.masked import MaskedModel
from core.neural.perceptron import build_network
from core.neural.pinning import find_checkpoint
from precompute.runs.corpus import Corpus
from precompute.stages.perplexity import BATCH_CAPTIONS

# Memory is set by the largest batch, so a few batches of the longest caption reach its peak.
_LONGEST = """
from core.neural.pinning import find_checkpoint
from core.neural.masked import MaskedInput, MaskedModel
longest = [MaskedInput([100] * 512, at, at + 1) for at in range(1, 7)]
model = MaskedModel(find_checkpoint("roberta-large", bulk=False))
model.answer(longest + [MaskedInput([100] * 3, 1, 2)] * 510)
"""


def perplexity(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Measures the perplexity run's speed and memory, in float32, which every processor has."""
    model, captions = _masked_model("float32"), _captions(inputs)
    took = _best_time(model, captions)
    yield Figure("Perplexity with `roberta-base`, float32", len(captions) / took, "captions/s")
    yield _against_plain(model, captions, took)
    yield from _share_of_matrix_rate(model, captions, took)
    memory = python("-c", _LONGEST).gigabytes
    yield Figure("Peak memory, `roberta-large`, 512 tokens", memory, "GB", at_most=3)


def _masked_model(precision: Precision) -> MaskedModel:
    model = MaskedModel(replace(find_checkpoint("roberta-base"), precision=precision))
    model.token_log_probabilities(["The first pass also reads the weights from disk."])
    return model


def _captions(inputs: BenchmarkInputs) -> list[str]:
    dataset = inputs.cache.open("memento10k").require_items().dataset
    return [caption for video in dataset.captions for caption in video][:BATCH_CAPTIONS]


def _best_time(model: MaskedModel, captions: list[str]) -> float:
    return min(seconds(partial(model.token_log_probabilities, captions)) for _ in range(3))


def _against_plain(exact: MaskedModel, captions: list[str], took: float) -> Figure:
    @torch.inference_mode()
    def one_batch_a_caption() -> None:
        for ids in exact.tokenizer(captions)["input_ids"]:
            rows, copies = torch.arange(len(ids) - 2), torch.tensor([ids] * (len(ids) - 2))
            copies[rows, rows + 1] = exact.tokenizer.mask_token_id
            exact.model(copies).logits[rows, rows + 1].log_softmax(-1)

    label = "against one float32 batch a caption with full logits"
    return Figure(label, seconds(one_batch_a_caption) / took, "times", at_least=1.6)


def _share_of_matrix_rate(model: MaskedModel, captions: list[str], took: float) -> Iterator[Figure]:
    rate = matrix_rate(model.model.dtype)
    lengths = list(map(len, model.tokenizer(captions)["input_ids"]))
    share = _operations(model, lengths) / took / rate
    yield Figure("The best matrix rate at that precision", rate / 1e9, "GFLOP/s")
    yield Figure("the share of it that perplexity reaches", 100 * share, "%", at_least=70)


def matrix_rate(dtype: torch.dtype) -> float:
    """Returns the operations a second in the fastest of some large products."""
    rates = []
    for rows, inner, columns in ((2048, 768, 3072), (2048, 3072, 768), (2048, 2048, 2048)):
        left = torch.randn(rows, inner, dtype=dtype)
        right = torch.randn(columns, inner, dtype=dtype)
        products: list[Callable[[], object]] = [partial(torch.nn.functional.linear, left, right)]
        if dtype is torch.float32:  # On some processors torch's own product is far from the best.
            products.append(partial(np.matmul, left.numpy(), right.numpy().T))
        took = min(seconds(product) for product in products for _ in range(20))
        rates.append(2 * rows * inner * columns / took)
    return max(rates)


def _operations(model: MaskedModel, lengths: list[int]) -> float:
    """Counts the operations of the matrix products that the measure needs, with no padding."""
    config = model.model.config
    width, layers = config.hidden_size, config.num_hidden_layers
    a_token = layers * (4 * width**2 + 2 * width * config.intermediate_size)
    head = width * (width + config.vocab_size)
    return sum(2.0 * (n - 2) * (n * a_token + layers * 2 * n**2 * width + head) for n in lengths)


def network(inputs: BenchmarkInputs) -> Iterator[Figure]:
    """Compares the network's time and dev accuracy with those of the authors' recipe."""
    built = inputs.cache.open("memento10k")
    corpus, dataset = (
        Corpus(inputs.cache.root, built.require_items()),
        built.require_items().dataset,
    )
    blocks = corpus.videos(find_encoders(FUSION_ENCODERS)).mean_vectors()
    X, human = np.hstack(blocks), dataset.scores("short")
    train, dev = (np.flatnonzero(dataset.in_split(split)) for split in ("train", "dev"))
    regressor = NetworkRegressor(**built.run("fusion-text").settings["full"])
    fitted = BlockScaled(regressor, [block.shape[1] for block in blocks]).fit(
        X[train], human[train]
    )
    ours = seconds(lambda: fitted.fit(X[train], human[train]))

    torch.manual_seed(0)
    features = torch.from_numpy(X)
    theirs = build_network(features.shape[1], 600).cpu()
    batch, targets = features[train], torch.tensor(human[train]).float()

    def full_batch() -> None:
        optimiser = torch.optim.Adam(theirs.parameters(), 1e-4)
        for _ in range(700):
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.mse_loss(theirs(batch)[:, 0], targets))
            optimiser.step()

    plain = seconds(full_batch)
    theirs_on_dev = spearman(human[dev], theirs.eval()(features[dev])[:, 0].detach().numpy())
    yield Figure("One fit of `fusion-text` on Memento10k", ours, "s")
    yield Figure("against the authors' full-batch recipe", plain / ours, "times", at_least=20)
    yield Figure("Dev Spearman, the authors' recipe", theirs_on_dev)
    yield Figure(
        "Dev Spearman, ours",
        spearman(human[dev], fitted.predict(X[dev])),
        at_least=round(theirs_on_dev, 3),
    )
