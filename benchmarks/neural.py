"""Perplexity and the network, each against the plain way to do it."""

from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.inputs import Inputs
from benchmarks.measuring import Figure, python, seconds
from core.evaluation.correlation import spearman
from core.models.kernel import CaptionVectors
from core.neural.masked import MaskedModel
from core.neural.network import NetworkLearner, build_network
from core.progress import silent
from core.text.vectors import DEFAULT_SHARES
from precompute.corpus import Corpus
from precompute.perplexity import BATCH_CAPTIONS

# Memory is set by the largest batch, so a few batches of the longest caption reach its peak.
_LONGEST = """
from core.neural.masked import MaskedModel, Query
longest = [Query([100] * 512, at, at + 1) for at in range(1, 7)]
MaskedModel("roberta-large").answer(longest + [Query([100] * 3, 1, 2)] * 510)
"""


def _matrix_rate() -> float:
    """The better of a large square product and one shaped like the model's own."""

    def rate(rows: int, inner: int, columns: int) -> float:
        left, right, out = (
            torch.randn(rows, inner),
            torch.randn(columns, inner),
            torch.zeros(rows, columns),
        )
        took = seconds(lambda: [torch.matmul(left, right.T, out=out) for _ in range(20)])
        return 20 * 2 * rows * inner * columns / took

    return max(rate(2048, 2048, 2048), rate(1536, 768, 3072))


def perplexity(inputs: Inputs) -> Iterator[Figure]:
    model = MaskedModel("roberta-base")
    dataset = inputs.cache.open("memento10k").dataset
    captions = [caption for video in dataset.captions for caption in video][:BATCH_CAPTIONS]
    encoded = model.tokenizer(captions)["input_ids"]
    model.token_log_probabilities(captions[:2])

    @torch.inference_mode()
    def one_batch_a_caption() -> None:
        for ids in encoded:
            rows, copies = torch.arange(len(ids) - 2), torch.tensor([ids] * (len(ids) - 2))
            copies[rows, rows + 1] = model.tokenizer.mask_token_id
            model.model(copies).logits[rows, rows + 1].log_softmax(-1)

    rates = [_matrix_rate()]
    ours = seconds(lambda: model.token_log_probabilities(captions))
    rates.append(_matrix_rate())
    plain = seconds(one_batch_a_caption)
    config = model.model.config
    width, layer = (
        config.hidden_size,
        4 * config.hidden_size**2 + 2 * config.hidden_size * config.intermediate_size,
    )
    # Only products with weights that are really computed count; attention's own do not.
    each_token = (config.num_hidden_layers - 1) * layer + 2 * width**2
    each_mask = layer - 2 * width**2 + width * (width + config.vocab_size)
    operations = 2 * sum((len(ids) - 2) * (len(ids) * each_token + each_mask) for ids in encoded)
    yield Figure("Perplexity with `roberta-base`", len(captions) / ours, "captions/s")
    yield Figure(
        "against one batch a caption with full logits", plain / ours, "times", at_least=1.6
    )
    yield Figure("The machine's float32 matrix rate", float(np.mean(rates)) / 1e9, "GFLOP/s")
    yield Figure(
        "share that perplexity reaches",
        100 * operations / ours / float(np.mean(rates)),
        "%",
        at_least=80,
    )
    yield Figure(
        "Peak memory, `roberta-large`, 512 tokens",
        python("-c", _LONGEST).gigabytes,
        "GB",
        at_most=3,
    )


def network(inputs: Inputs) -> Iterator[Figure]:
    built = inputs.cache.open("memento10k")
    corpus, dataset = Corpus(inputs.cache, built, [], True, None, silent), built.dataset
    vectors = CaptionVectors(list(map(corpus.text_vectors, DEFAULT_SHARES)), [], corpus.rows)
    blocks, human = vectors.of_videos(np.arange(len(dataset.ids))), dataset.scores("short")
    train, dev = (np.flatnonzero(dataset.in_split(split)) for split in ("train", "dev"))
    learner, setting = (
        NetworkLearner(blocks, (0, 1)),
        built.run("fusion-text").facts["settings"]["full"],
    )
    fitted = learner.fit(train, human[train], [setting])
    ours = seconds(lambda: learner.fit(train, human[train], [setting]))

    torch.manual_seed(0)
    features = torch.from_numpy(np.hstack(blocks))
    theirs, batch, targets = (
        build_network(features.shape[1], 600).cpu(),
        features[train],
        torch.tensor(human[train]).float(),
    )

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
        spearman(human[dev], fitted.predict(dev)[:, 0]),
        at_least=round(theirs_on_dev, 3),
    )
