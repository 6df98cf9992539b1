"""Perplexity and the network, each against the plain way to do it."""

from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.inputs import Inputs
from benchmarks.measuring import Figure, python, seconds
from core.evaluation.correlation import spearman
from core.models.network import NetworkLearner
from core.neural.encoder import DEFAULT_ENCODERS, find_encoders
from core.neural.masked import MaskedModel
from core.neural.perceptron import build_network
from core.neural.pinning import find_checkpoint
from precompute.corpus import Corpus
from precompute.perplexity_stage import BATCH_CAPTIONS

# Memory is set by the largest batch, so a few batches of the longest caption reach its peak.
_LONGEST = """
from core.neural.pinning import find_checkpoint
from core.neural.masked import MaskedModel, Query
longest = [Query([100] * 512, at, at + 1) for at in range(1, 7)]
MaskedModel(find_checkpoint("roberta-large")).answer(longest + [Query([100] * 3, 1, 2)] * 510)
"""


def perplexity(inputs: Inputs) -> Iterator[Figure]:
    checkpoint = find_checkpoint("roberta-base")
    model, exact = MaskedModel(checkpoint), MaskedModel(find_checkpoint("roberta-base", False))
    dataset = inputs.cache.open("memento10k").dataset
    captions = [caption for video in dataset.captions for caption in video][:BATCH_CAPTIONS]
    encoded = model.tokenizer(captions)["input_ids"]
    model.token_log_probabilities(captions[:2])

    @torch.inference_mode()
    def one_batch_a_caption() -> None:
        for ids in encoded:
            rows, copies = torch.arange(len(ids) - 2), torch.tensor([ids] * (len(ids) - 2))
            copies[rows, rows + 1] = model.tokenizer.mask_token_id
            exact.model(copies).logits[rows, rows + 1].log_softmax(-1)

    ours = seconds(lambda: model.token_log_probabilities(captions))
    plain = seconds(one_batch_a_caption)
    sums = [
        np.array([own.sum() for own in m.token_log_probabilities(captions)]) for m in (model, exact)
    ]
    label = f"Perplexity with `roberta-base`, {checkpoint.precision}"
    yield Figure(label, len(captions) / ours, "captions/s")
    yield Figure(
        "against one float32 batch a caption with full logits", plain / ours, "times", at_least=1.6
    )
    yield Figure("Rank correlation with the float32 sums", 100 * spearman(sums[0], sums[1]), "%")
    yield Figure(
        "Peak memory, `roberta-large`, 512 tokens",
        python("-c", _LONGEST).gigabytes,
        "GB",
        at_most=3,
    )


def network(inputs: Inputs) -> Iterator[Figure]:
    built = inputs.cache.open("memento10k")
    corpus, dataset = Corpus(inputs.cache.root, built), built.dataset
    vectors = corpus.caption_vectors(find_encoders(DEFAULT_ENCODERS))
    blocks, human = vectors.of_videos(np.arange(len(dataset.ids))), dataset.scores("short")
    train, dev = (np.flatnonzero(dataset.in_split(split)) for split in ("train", "dev"))
    learner, setting = (
        NetworkLearner(blocks, (0, 1)),
        built.run("fusion-text").settings["full"],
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
