"""Pseudo-log-likelihood: mask each token in turn and read its log probability."""

import threading
import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from core.arrays import Floats
from core.errors import UserError
from core.neural.loading import device, loading
from core.text.surprise import Surprise, WordSurprise
from core.text.tokens import tokenize

# Tokens in one forward pass. It bounds memory, whatever the caption's length.
BATCH_TOKENS = 1536
# Rows in one pass of the output layer, whose weights are too large to read for a few rows.
HEAD_ROWS = 256
_OUTPUT_LAYERS = {"roberta": "lm_head", "xlm-roberta": "lm_head", "bert": "cls"}
_LOCK = threading.Lock()

# Masked token ids of one length, and the position that each row asks about.
Block = tuple[torch.Tensor, torch.Tensor]


class Query(NamedTuple):
    """Asks for the token at `position`, with the tokens from there to `stop` masked."""

    ids: list[int]
    position: int
    stop: int


class MaskedModel:
    def __init__(self, name: str) -> None:
        with loading(name):
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            self.model = AutoModelForMaskedLM.from_pretrained(name).to(device()).eval()
        self.name = name
        self.window = min(
            self.tokenizer.model_max_length, self.model.config.max_position_embeddings
        )

    def token_log_probabilities(self, texts: Sequence[str]) -> list[Floats]:
        """The paper's measure: one value a token, with only that token masked."""
        with _LOCK:
            pieces = [self._pieces(text) for text in texts]
            values = self.answer([Query(ids, at, at + 1) for ids, spans in pieces for at in spans])
        return np.split(values, np.cumsum([len(spans) for _, spans in pieces], dtype=int))[:-1]

    def can_read(self, text: str) -> bool:
        with _LOCK:
            return len(self.tokenizer(text)["input_ids"]) <= int(self.window)

    def surprise(self, text: str) -> Surprise:
        """By word. A word's later pieces are masked too, or they would give it away."""
        total = float(self.token_log_probabilities([text])[0].sum())
        words = tokenize(text)
        with _LOCK:
            ids, spans = self._pieces(text)
            positions = [
                [at for at, (start, end) in spans.items() if start < word.end and end > word.start]
                for word in words
            ]
            values = self.answer([Query(ids, at, own[-1] + 1) for own in positions for at in own])
        by_word = np.split(values, np.cumsum([len(own) for own in positions], dtype=int))[:-1]
        return Surprise(
            text,
            total,
            self.name,
            [
                WordSurprise(text[word.start : word.end], word.start, word.end, -float(own.sum()))
                for word, own in zip(words, by_word, strict=True)
            ],
        )

    def estimate_seconds(self, texts: Sequence[str]) -> float:
        """Times one batch, and scales it by the work in `texts`."""
        with _LOCK:
            work = sum(
                len(ids) * (len(ids) - 2) for ids in self.tokenizer(list(texts))["input_ids"]
            )
            probe = [Query([self.tokenizer.mask_token_id] * 16, 1, 2)] * (BATCH_TOKENS // 16)
            self.answer(probe[:1])  # The first pass also reads the weights from disk.
            start = time.perf_counter()
            self.answer(probe)
        return (time.perf_counter() - start) * work / BATCH_TOKENS

    def _pieces(self, text: str) -> tuple[list[int], dict[int, tuple[int, int]]]:
        """Token ids, and the characters behind each position that is not a special token."""
        encoded = self.tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
        if len(encoded["input_ids"]) > self.window:
            raise UserError(
                f"The caption that starts '{text[:40]}' has {len(encoded['input_ids'])} tokens, "
                f"and {self.name} reads at most {self.window}. Shorten it."
            )
        special = encoded["special_tokens_mask"]
        spans = {at: span for at, span in enumerate(encoded["offset_mapping"]) if not special[at]}
        return encoded["input_ids"], spans

    @torch.inference_mode()
    def answer(self, queries: list[Query]) -> Floats:
        """The log probability of each query's token."""
        values = np.zeros(len(queries), np.float32)
        if not queries:
            return values
        order = sorted(range(len(queries)), key=lambda index: len(queries[index].ids))
        ordered = [queries[index] for index in order]
        truth = torch.tensor([query.ids[query.position] for query in ordered], device=device())
        batches = self._batches(ordered)
        if head := _OUTPUT_LAYERS.get(self.model.config.model_type):
            states = torch.cat([self._states_at_masks(batch) for batch in batches])
            logits = map(getattr(self.model, head), states.split(HEAD_ROWS))
        else:
            logits = map(self._logits_at_mask, chain.from_iterable(batches))
        done = 0
        for block in logits:
            rows = slice(done, done + len(block))
            loss = torch.nn.functional.cross_entropy(block, truth[rows], reduction="none")
            values[order[rows]] = -loss.cpu().numpy()
            done += len(block)
        return values

    def _batches(self, queries: list[Query]) -> Iterator[list[Block]]:
        """Fills each batch across captions, in blocks of one length, so nothing is padded."""
        numbers = np.cumsum([len(query.ids) for query in queries]) // BATCH_TOKENS
        for rows in np.split(np.arange(len(queries)), np.flatnonzero(np.diff(numbers)) + 1):
            blocks = groupby((queries[row] for row in rows), lambda query: len(query.ids))
            yield [self._masked(list(block)) for _, block in blocks]

    def _masked(self, queries: list[Query]) -> Block:
        ids, position, stop = (
            torch.tensor(column, device=device()) for column in zip(*queries, strict=True)
        )
        places = torch.arange(ids.shape[1], device=device())
        hidden = (places >= position[:, None]) & (places < stop[:, None])
        return ids.masked_fill(hidden, self.tokenizer.mask_token_id), position

    def _logits_at_mask(self, block: Block) -> Any:
        ids, position = block
        return self.model(input_ids=ids).logits[torch.arange(len(ids)), position]

    def _states_at_masks(self, batch: list[Block]) -> Any:
        """For BERT's family. All tokens form one tall matrix, which multiplies fastest."""
        base = self.model.base_model
        *layers, last = base.encoder.layer
        states = torch.cat([base.embeddings(input_ids=ids).flatten(0, 1) for ids, _ in batch])
        rows, lengths = [len(ids) for ids, _ in batch], [ids.shape[1] for ids, _ in batch]
        for layer in layers:
            states = _apply_layer(layer, states, lengths, states, lengths, rows)
        # In the last layer, positions other than the masked one supply only keys and values.
        sizes = torch.tensor(np.repeat(lengths, rows), device=device())
        own = states[sizes.cumsum(0) - sizes + torch.cat([position for _, position in batch])]
        return _apply_layer(last, own, [1] * len(batch), states, lengths, rows)


def _apply_layer(
    layer: Any,
    asking: torch.Tensor,
    asking_lengths: list[int],
    states: torch.Tensor,
    lengths: list[int],
    rows: list[int],
) -> Any:
    """The layer's output for the `asking` tokens. Only attention needs the blocks apart."""
    attention = layer.attention.self

    def by_head(tokens: torch.Tensor, widths: list[int]) -> list[torch.Tensor]:
        parts = tokens.split([count * width for count, width in zip(rows, widths, strict=True)])
        return [
            part.view(count, width, attention.num_attention_heads, -1).transpose(1, 2)
            for part, count, width in zip(parts, rows, widths, strict=True)
        ]

    contexts = map(
        torch.nn.functional.scaled_dot_product_attention,
        by_head(attention.query(asking), asking_lengths),
        by_head(attention.key(states), lengths),
        by_head(attention.value(states), lengths),
    )
    context = torch.cat([part.transpose(1, 2).reshape(-1, asking.shape[1]) for part in contexts])
    return layer.feed_forward_chunk(layer.attention.output(context, asking))


@cache
def load_masked_model(name: str) -> MaskedModel:
    return MaskedModel(name)
