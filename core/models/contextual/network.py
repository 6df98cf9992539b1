"""`Network`: runs the fine-tuned transformer in ONNX Runtime, and splits its output by word."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.models.threads import map_in_threads
from core.text.scan import Scan
from core.text.windows import NO_TOKEN, Windows, split_into_windows

GRAPH_FILE, TOKENIZER_FILE = "network.onnx", "tokenizer.json"
# A batch of this many pieces stays in the CPU's cache.
BATCH_PIECES = 384
MIN_BATCHES_FOR_THREADS = 8


@dataclass(frozen=True)
class Network:
    """The transformer and its tokenizer.

    Attributes:
        graph: The model, in ONNX.
        tokenizer_json: Its tokenizer, as `tokenizers` saves one.
        least_words: A caption with fewer words that count has its shares scaled down in proportion,
            so that short text stays near the average.
    """

    graph: bytes
    tokenizer_json: bytes
    least_words: int

    def word_parts(self, scanned: Scan, known: Container[str]) -> Floats:
        """Returns each token's share times its two values, of shape (tokens, 2).

        A share is an attention weight: the softmax of the network's logits (saliences) over a whole
        caption, even one that is read in several windows. A token that does not count, such as a
        word outside `known`, has zeros. `mixed` combines the two values.
        """
        windows = split_into_windows(scanned, known, load_tokenizer(self.tokenizer_json))
        saliences, values = np.zeros(len(windows.ids)), np.zeros((len(windows.ids), 2))
        for places, outputs in self._run(windows):
            saliences[places], values[places] = outputs
        has_share = windows.token != NO_TOKEN
        token, weights = windows.token[has_share], np.exp(saliences[has_share])
        caption = scanned.caption[token]
        words = np.bincount(scanned.caption[np.unique(token)])[caption]
        shares = weights / np.bincount(caption, weights)[caption]
        shares *= np.minimum(words / self.least_words, 1)
        columns = (
            np.bincount(token, shares * one, len(scanned.term)) for one in values[has_share].T
        )
        return np.column_stack(list(columns)).astype(float)

    def _run(self, windows: Windows) -> Iterator[tuple[Ints, list[Floats]]]:
        """Yields the positions of some pieces, with their saliences and values."""
        session = self._session

        def run(places: Ints) -> tuple[Ints, list[Floats]]:
            return places, session.run(None, {"ids": windows.ids[places]})

        batches = [places for _, places in windows.batches(BATCH_PIECES)]
        run_each = map_in_threads if len(batches) >= MIN_BATCHES_FOR_THREADS else map
        return iter(run_each(run, batches))

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Threads that take whole batches never wait for each other.
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])


@lru_cache(maxsize=4)
def load_tokenizer(saved: bytes) -> Any:
    """Returns a `tokenizers.Tokenizer` that neither pads nor truncates."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer(saved)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def mixed(values: Floats, captions: Ints) -> Floats:
    """Mixes the two columns of `values`, by the number of `captions` of each row's video.

    The first serves one caption, and the second three or more.
    """
    of_videos = np.minimum((captions - 1) / 2, 1)
    return np.asarray((1 - of_videos) * values[:, 0] + of_videos * values[:, 1])
