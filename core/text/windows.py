"""Lays out captions as a transformer's input: word pieces, in windows of bounded length.

Fitting and scoring both read captions through `split_into_windows`.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Ints
from core.text.scan import Scan
from core.text.wordlists import MINOR_WORDS

# A longer caption is split evenly between words, and all its windows count.
WINDOW = 64
NO_TOKEN = -1


@dataclass(frozen=True)
class Windows:
    """The word pieces of some captions, window after window.

    Attributes:
        ids: Each piece's number in the transformer's vocabulary.
        token: For each piece, the token of the scan that gets its share, or `NO_TOKEN`.
        starts: Where each window begins among the pieces.
        lengths: How many pieces each window has, with the marks at its two ends.
        caption: Each window's caption.
    """

    ids: Ints
    token: Ints
    starts: Ints
    lengths: Ints
    caption: Ints

    def batches(self, most_pieces: int, order: Ints | None = None) -> Iterator[tuple[Ints, Ints]]:
        """Yields windows of one length, and the positions of their pieces as (windows, pieces).

        `order` lists the windows to take. By default all are, in their own order.
        """
        order = np.arange(len(self.starts)) if order is None else order
        for length in np.unique(self.lengths[order]).tolist():
            windows = order[self.lengths[order] == length]
            for batch in np.array_split(windows, -(-len(windows) * length // most_pieces)):
                if len(batch):
                    yield batch, self.starts[batch][:, None] + np.arange(length)


def split_into_windows(scanned: Scan, known: Container[str], tokenizer: Any) -> Windows:
    """Returns the captions as windows of word pieces, for a transformer.

    A word "has a share" if part of the score is credited to it, which holds for the content words
    in `known`. Function words are read and get no share. Withheld words, ignored names, unknown
    words and negated words are removed, the last because the transformer would read them as
    present. A window in which no word has a share is dropped, so a caption may have none.

    `tokenizer` is a BERT's `tokenizers.Tokenizer`.
    """
    is_known = np.array([word in known for word in scanned.words], bool)[scanned.term]
    is_minor = np.array([word in MINOR_WORDS for word in scanned.words], bool)[scanned.term]
    tokens = np.flatnonzero(scanned.counted & (is_known | is_minor))
    has_share = (is_known & ~is_minor)[tokens]
    pieces_of_words, word_starts, word_sizes = _word_pieces(scanned.words, tokenizer)
    sizes = word_sizes[scanned.term[tokens]]

    window = _window_of(scanned.caption[tokens], sizes)
    is_needed = np.isin(window, window[has_share])
    tokens, has_share, sizes = tokens[is_needed], has_share[is_needed], sizes[is_needed]
    _, firsts, window = np.unique(window[is_needed], return_index=True, return_inverse=True)
    lengths = np.bincount(window, sizes).astype(int) + 2
    starts = np.cumsum(lengths) - lengths

    owner = np.repeat(np.arange(len(tokens)), sizes)
    within_word = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
    places = np.arange(len(owner)) + 2 * window[owner] + 1
    ids = np.full(lengths.sum(), tokenizer.token_to_id("[SEP]"))
    ids[starts] = tokenizer.token_to_id("[CLS]")
    ids[places] = pieces_of_words[word_starts[scanned.term[tokens]][owner] + within_word]
    token = np.full(len(ids), NO_TOKEN)
    token[places] = np.where(has_share, tokens, NO_TOKEN)[owner]
    return Windows(ids, token, starts, lengths, scanned.caption[tokens[firsts]])


def _word_pieces(words: Sequence[str], tokenizer: Any) -> tuple[Ints, Ints, Ints]:
    """Returns the pieces of all the words in a row, and each word's start and size among them."""
    unknown = [tokenizer.token_to_id("[UNK]")]
    encoded = (tokenizer.encode(word, add_special_tokens=False) for word in words)
    pieces = [one.ids[:WINDOW] or unknown for one in encoded]
    sizes = np.array(list(map(len, pieces)), int)
    return np.array([one for word in pieces for one in word], int), np.cumsum(sizes) - sizes, sizes


def _window_of(caption: Ints, sizes: Ints) -> Ints:
    """Numbers each word's window, in ascending order. `sizes` are the words' numbers of pieces."""
    totals = np.bincount(caption, sizes).astype(int)
    counts = -(-totals // WINDOW)
    before = np.cumsum(sizes) - sizes - (np.cumsum(totals) - totals)[caption]
    first_window = np.cumsum(counts) - counts
    return np.asarray(first_window[caption] + before * counts[caption] // totals[caption])
