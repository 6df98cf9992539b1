"""Caption perplexity under a masked language model, as a pseudo-log-likelihood.

Each token is masked in turn, and its log probability is read.
"""

import time
from collections.abc import Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from core.arrays import Floats, Ints
from core.errors import UserError
from core.neural.checkpoint import Checkpoint
from core.neural.cores import batches_at_once, infer_batches
from core.neural.pretrained import DEVICE_LOCK, device, load_model, load_tokenizer
from core.text.perplexity import Surprise, WordSurprise
from core.text.tokens import tokenize

# Tokens in one forward pass. It bounds memory, whatever the caption's length.
BATCH_TOKENS = 768
# In each thread, the position that each row of its batch asks about.
_ASKED: ContextVar[torch.Tensor] = ContextVar("asked")


class MaskedInput(NamedTuple):
    """Asks for the token at `position`, with the tokens from there to `stop` masked."""

    ids: list[int]
    position: int
    stop: int


class _Padded(NamedTuple):
    """A batch of queries, one a row."""

    masked_ids: torch.Tensor
    attention_mask: torch.Tensor
    position: torch.Tensor
    truth: torch.Tensor


class MaskedModel:
    """A loaded masked language model, which gives captions' pseudo-log-likelihoods."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name = checkpoint.name
        self.model = load_model(AutoModelForMaskedLM, checkpoint)
        # On sequences as short as captions, plain attention beats the fused kernel.
        self.model.set_attn_implementation("eager")
        self.tokenizer = load_tokenizer(checkpoint)
        self.window = min(
            self.tokenizer.model_max_length, self.model.config.max_position_embeddings
        )

    def token_log_probabilities(self, texts: Sequence[str]) -> list[Floats]:
        """Returns the paper's measure: one value a token, with only that token masked.

        The values are natural log probabilities. A text longer than the model's window raises
        `UserError`, and is not truncated.
        """
        with DEVICE_LOCK:
            pieces = [self._pieces(text) for text in texts]
            values = self.answer(
                [MaskedInput(ids, at, at + 1) for ids, spans in pieces for at in spans]
            )
        return np.split(values, np.cumsum([len(spans) for _, spans in pieces], dtype=int))[:-1]

    def can_read(self, text: str) -> bool:
        """Returns whether the text fits the model's window."""
        with DEVICE_LOCK:
            return len(self.tokenizer(text)["input_ids"]) <= int(self.window)

    def surprise(self, text: str) -> Surprise:
        """Returns each word's surprise, which is its negative log probability given the others.

        While one subword token is predicted, the word's later ones are masked too, or they would
        give it away. The result's total is the pseudo-log-likelihood with one token masked at a
        time, so the words do not add up to it.
        """
        total = float(self.token_log_probabilities([text])[0].sum())
        words = tokenize(text)
        with DEVICE_LOCK:
            ids, spans = self._pieces(text)
            positions = [
                [at for at, (start, end) in spans.items() if start < word.end and end > word.start]
                for word in words
            ]
            values = self.answer(
                [MaskedInput(ids, at, pieces[-1] + 1) for pieces in positions for at in pieces]
            )
        by_word = np.split(values, np.cumsum([len(pieces) for pieces in positions], dtype=int))[:-1]
        return Surprise(
            text,
            total,
            self.name,
            [
                WordSurprise(text[word.start : word.end], word.start, word.end, -float(logs.sum()))
                for word, logs in zip(words, by_word, strict=True)
            ],
        )

    def estimate_seconds(self, texts: Sequence[str]) -> float:
        """Times one batch a core, and scales that by the work in `texts`."""
        with DEVICE_LOCK:
            work = sum(
                len(ids) * (len(ids) - 2) for ids in self.tokenizer(list(texts))["input_ids"]
            )
            tokens = batches_at_once() * BATCH_TOKENS
            probe = [MaskedInput([self.tokenizer.mask_token_id] * 16, 1, 2)] * (tokens // 16)
            self.answer(probe[:1])  # The first pass also reads the weights from disk.
            start = time.perf_counter()
            self.answer(probe)
        return (time.perf_counter() - start) * work / tokens

    def _pieces(self, text: str) -> tuple[list[int], dict[int, tuple[int, int]]]:
        """Returns token ids, and the characters behind each token that is not a special one."""
        encoded = self.tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
        if len(encoded["input_ids"]) > self.window:
            raise UserError(
                f"The caption that starts '{text[:40]}' has {len(encoded['input_ids'])} tokens, "
                f"and {self.name} reads at most {self.window}. Shorten it."
            )
        special = encoded["special_tokens_mask"]
        spans = {at: span for at, span in enumerate(encoded["offset_mapping"]) if not special[at]}
        return encoded["input_ids"], spans

    def answer(self, queries: list[MaskedInput]) -> Floats:
        """Returns the log probability of each query's token."""
        batches = _batches([len(query.ids) for query in queries])
        padded = [self._pad([queries[row] for row in rows]) for rows in batches]
        with self.model.base_model.register_forward_hook(_keep_asked_position):
            answers = infer_batches(self._answer_batch, padded)
        values = np.zeros(len(queries), np.float32)
        for rows, found in zip(batches, answers, strict=True):
            values[rows] = found
        return values

    def _pad(self, queries: list[MaskedInput]) -> _Padded:
        """Pads the queries into one batch of tensors, with each one's tokens masked."""
        tokens = self.tokenizer.pad(
            {"input_ids": [query.ids for query in queries]},
            padding_side="right",
            return_tensors="pt",
        ).to(device())
        ids = tokens["input_ids"]
        position, stop = torch.tensor([query[1:] for query in queries], device=device()).T
        places = torch.arange(ids.shape[1], device=device())
        hidden = (places >= position[:, None]) & (places < stop[:, None])
        return _Padded(
            masked_ids=ids.masked_fill(hidden, self.tokenizer.mask_token_id),
            attention_mask=tokens["attention_mask"],
            position=position,
            truth=ids.gather(1, position[:, None]),
        )

    def _answer_batch(self, batch: _Padded) -> Floats:
        _ASKED.set(batch.position)
        logits = self.model(input_ids=batch.masked_ids, attention_mask=batch.attention_mask).logits
        log_probabilities = logits[:, 0].float().log_softmax(dim=1)
        return np.asarray(log_probabilities.gather(1, batch.truth)[:, 0].cpu().numpy())


def _keep_asked_position(_module: Any, _inputs: Any, output: Any) -> None:
    """Cuts the model's hidden states down to the masked position, as a forward hook.

    The output layer is a third of the work if it sees every position.
    """
    states = output.last_hidden_state
    position = _ASKED.get()
    output.last_hidden_state = states.take_along_dim(position[:, None, None], dim=1)


def _batches(lengths: list[int]) -> list[Ints]:
    """Groups positions in `lengths` into batches of similar length, so that little is padded."""
    order = np.argsort(lengths, kind="stable")
    numbers = np.cumsum(np.sort(lengths)) // BATCH_TOKENS
    return np.split(order, np.flatnonzero(np.diff(numbers)) + 1) if lengths else []


@cache
def load_masked_model(checkpoint: Checkpoint) -> MaskedModel:
    """Loads the model once for each process."""
    return MaskedModel(checkpoint)
