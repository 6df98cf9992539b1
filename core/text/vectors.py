"""Text encoders by name, and mean GloVe vectors."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import UserError, require_extra
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

ENCODERS = {
    "glove": "glove-wiki-gigaword-300",
    "bert": "bert-base-uncased",
    "sts": "sentence-transformers/distilbert-base-nli-stsb-mean-tokens",
    "yahoo": "fabriceyhc/bert-base-uncased-yahoo_answers_topics",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "xclip": "microsoft/xclip-base-patch32",
}
# The encoders that runs use unless told otherwise, and each one's share of the variance.
DEFAULT_SHARES = {ENCODERS["minilm"]: 0.35, ENCODERS["xclip"]: 0.65}
ENGLISH_CANDIDATES = 50_000


def resolve_encoder(name: str) -> str:
    if name in ENCODERS:
        return ENCODERS[name]
    return str(Path(name).resolve()) if Path(name).exists() else name


def encode_texts(model: str, texts: Sequence[str]) -> Floats:
    """Returns (texts, dimensions). A file, or a gensim name, is a table of word vectors."""
    if Path(model).is_file() or (model.startswith("glove-") and not Path(model).exists()):
        table = _word_vectors(model)
        content = (
            [word for word in split_words(text) if word not in FUNCTION_WORDS] for text in texts
        )
        empty = np.zeros(table.vector_size, np.float32)
        return np.stack(
            [
                table.get_mean_vector(words, pre_normalize=False) if words else empty
                for words in content
            ]
        )
    require_extra("neural", f"The text model '{model}'")
    from core.neural.encoders import encode

    return encode(model, texts)


def english_words() -> list[str]:
    """Frequent English words that a dictionary knows, so few typos and names."""
    require_extra("neural", "The English vocabulary")
    import simplemma
    import wordfreq

    frequent = wordfreq.top_n_list("en", ENGLISH_CANDIDATES)
    return [
        word
        for word in frequent
        if word.isascii() and word.isalpha() and simplemma.is_known(word, "en")
    ]


@cache
def _word_vectors(model: str) -> Any:
    from gensim import downloader, utils
    from gensim.models import KeyedVectors

    try:
        # Asked for the model itself, the downloader would run Python that it has just fetched.
        path = model if Path(model).is_file() else downloader.load(model, return_path=True)
        with utils.open(path, "rb") as stream:
            has_header = all(part.isdigit() for part in stream.readline().split())
        binary = ".bin" in Path(path).suffixes
        return KeyedVectors.load_word2vec_format(path, binary=binary, no_header=not has_header)
    except (OSError, ValueError, EOFError) as error:
        raise UserError(
            f"The word vectors '{model}' could not be loaded. Check your connection, or give a "
            f"GloVe text file with --text-model. Cause: {error}"
        ) from error
