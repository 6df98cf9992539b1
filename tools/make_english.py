"""Makes the English word list and word vectors that ship in core/text.

Run it with `make english`. It uses no data set and no scores.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import simplemma
import typer
import wordfreq
from sklearn.decomposition import PCA

from core.arrays import Floats
from core.models.scaling import unit_rows
from core.neural.encoder import find_encoders
from core.progress import silent
from core.store.cache import Cache
from core.text.english import FOLDER
from core.text.wordlists import FUNCTION_WORDS
from precompute.stages.embeddings import embed
from tools.wordnet import FILES, THING_FIELDS, WordNet

CANDIDATES = 50_000
ENCODERS = ("minilm", "xclip")
DIMENSIONS = 384
# Vectors are stored as whole numbers of this share of the first dimension's spread.
STEP = 1 / 12
# A form with a common meaning of its own, such as "ground", needs a vector this similar to its
# lemma's.
MIN_SIMILARITY = 0.45
# One reading is rare beside another that is this many times as frequent.
RARE_READING = 8
# A participle with this many tagged uses as an adjective, such as "born", is a word of its own.
MIN_ADJECTIVE_USES = 5


def make_english(cache: Path, wordnet: Path = Path("/usr/share/wordnet")) -> None:
    """Rewrites core/text/english_data."""
    lexicon, words = WordNet(wordnet), frequent_words()
    vectors = _word_vectors(Cache.locate(cache), words)
    table = with_homographs_apart(_describe(words, vectors, lexicon), lexicon)
    sums = np.zeros((table["row"].max() + 1, vectors.shape[1]))
    np.add.at(sums, table["row"], vectors)
    reduced = PCA(DIMENSIONS, svd_solver="covariance_eigh").fit_transform(unit_rows(sums))
    step = reduced[:, 0].std() * STEP
    steps = np.clip(np.round(reduced / step), -127, 127).astype(np.int8)
    FOLDER.mkdir(exist_ok=True)
    np.savez_compressed(FOLDER / "vectors.npz", steps=steps, step=np.float32(step))
    table.to_parquet(FOLDER / "words.parquet", index=False, compression="zstd")


def frequent_words() -> list[str]:
    """Returns frequent English words that a dictionary knows, so few typos and names."""
    frequent = wordfreq.top_n_list("en", CANDIDATES)
    return [w for w in frequent if w.isascii() and w.isalpha() and simplemma.is_known(w, "en")]


def _word_vectors(cache: Cache, words: list[str]) -> Floats:
    """Returns a vector for each word, of shape (words, dimensions).

    Each word is encoded alone. The encoders' centred vectors are joined into one unit vector.
    """
    parts = []
    for encoder in find_encoders(ENCODERS):
        block = embed(cache.root, encoder, words, None, silent)
        parts.append(unit_rows(block - block.mean(axis=0)) * encoder.share**0.5)
    return np.hstack(parts)


def _describe(words: list[str], vectors: Floats, lexicon: WordNet) -> pd.DataFrame:
    vector_of = dict(zip(words, vectors, strict=True))
    readings = {word: _usual_reading(word, vector_of, lexicon) for word in words}
    table = pd.DataFrame({"word": words, "kind": [readings[word][0] for word in words]})
    table["lemma"] = [readings[readings[word][1]][1] for word in words]
    uses = table["word"].map(lambda word: wordfreq.word_frequency(word, "en"))
    table["zipf"] = (9 + np.log10(uses.groupby(table["lemma"]).transform("sum"))).round(2)
    return table.assign(row=pd.factorize(table["lemma"])[0].astype(np.int32))


def with_homographs_apart(table: pd.DataFrame, lexicon: WordNet) -> pd.DataFrame:
    """Makes each irregular verb form that is also another word, such as "saw", its own lemma.

    It keeps the vector of the verb, on which stored pair terms rest.
    """

    def is_homograph(word: str) -> bool:
        if ("verb", word) not in lexicon.irregular or word.endswith(("s", "ed", "ing")):
            return False
        senses = (lexicon.senses_of.get((kind, word), []) for kind in ("noun", "verb"))
        is_word = any(word in sense.words for of_kind in senses for sense in of_kind)
        return is_word or lexicon.uses["adjective", word] >= MIN_ADJECTIVE_USES

    return table.assign(lemma=table["lemma"].mask(table["word"].map(is_homograph), table["word"]))


def _usual_reading(word: str, vector_of: dict[str, Floats], lexicon: WordNet) -> tuple[str, str]:
    """Returns the word's most common part of speech, and the lemma whose weight it shares."""
    uses = lexicon.uses
    as_itself = [(kind, word) for kind in FILES if (kind, word) in lexicon.senses_of]
    inflected = [
        (kind, lemma)
        for kind in ("noun", "verb")
        for lemma in lexicon.lemmas(kind, word)
        if lemma in vector_of and FUNCTION_WORDS.isdisjoint([word, lemma])
    ]
    kind, _ = max(inflected + as_itself, key=uses.__getitem__, default=("", word))
    if not inflected:
        return kind, word
    similarity = {lemma: vector_of[word] @ vector_of[lemma] for _, lemma in inflected}
    lemma = max(similarity, key=similarity.__getitem__)
    lemma_uses = max(uses[reading] for reading in inflected if reading[1] == lemma)
    noun = lexicon.senses_of.get(("noun", word), [None])[0]
    # "Rose", "shorts" and "building" name things of their own.
    if noun and noun.field in THING_FIELDS and word in noun.words:
        is_common = RARE_READING * uses["noun", word] > lemma_uses
        if is_common or similarity[lemma] < MIN_SIMILARITY:
            return "noun", word
    only_inflects = lemma_uses > RARE_READING * sum(map(uses.__getitem__, as_itself))
    return kind, lemma if only_inflects or similarity[lemma] >= MIN_SIMILARITY else word


if __name__ == "__main__":
    typer.run(make_english)
