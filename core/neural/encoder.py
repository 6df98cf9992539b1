"""The known text encoders, and `Encoder`, which embeds captions. Importing this loads no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from core.arrays import Floats
from core.digests import digest, digest_files
from core.errors import require_extra
from core.neural.checkpoint import Checkpoint
from core.neural.pinning import find_checkpoint, needs_lower_case
from core.text.glove import mean_word_vectors
from core.text.tokens import without_html

Kind = Literal["transformer", "word table"]


class Known(NamedTuple):
    """What is known in advance about a recommended encoder.

    Attributes:
        gigabytes: The size of its download.
        captions_a_second: Its speed on two cores.
        weight: Combined with other encoders, its share of the variance is in proportion to this.
    """

    name: str
    gigabytes: float = 0
    captions_a_second: float = 0
    kind: Kind = "transformer"
    weight: float = 1.0


ENCODERS = {
    "glove": Known("glove-wiki-gigaword-300", 0.4, 10_000, "word table"),
    "bert": Known("bert-base-uncased", 0.4, 120),
    "sts": Known(
        "sentence-transformers/distilbert-base-nli-stsb-mean-tokens", 0.3, 220, weight=0.4
    ),
    "yahoo": Known("fabriceyhc/bert-base-uncased-yahoo_answers_topics", 0.4, 120),
    "minilm": Known("sentence-transformers/all-MiniLM-L6-v2", 0.1, 500, weight=0.54),
    "xclip": Known("microsoft/xclip-base-patch32", 0.8, 200),
    "siglip": Known("google/siglip-base-patch16-224", 0.8, 45, weight=1.7),
}
CONTEXTUAL_ENCODER = "minilm"
FUSION_ENCODERS = ("minilm", "xclip")
SEMANTIC_ENCODERS = ("siglip", "xclip", "minilm", "sts")


@dataclass(frozen=True)
class Encoder:
    """A pinned text encoder. All its fields together key the vectors that it makes.

    Attributes:
        prompted: Whether texts get the prompt that the model declares, if it declares one.
        lower_case: Whether texts are put in lower case before its tokenizer sees them.
    """

    checkpoint: Checkpoint
    kind: Kind = "transformer"
    share: float = 1.0
    prompted: bool = True
    lower_case: bool = False

    @property
    def name(self) -> str:
        return self.checkpoint.name

    @property
    def key(self) -> str:
        """A digest of everything that affects its vectors."""
        key = digest(self.checkpoint.key, self.prompted)
        return digest(key, "lower case") if self.lower_case else key

    def encode(self, texts: Sequence[str]) -> Floats:
        """Returns one vector for each text, of shape (texts, dimensions).

        A transformer gives unit vectors, after HTML is stripped and long texts are truncated. A
        word table gives the mean of the word vectors, without function words.
        """
        if self.kind == "word table":
            return mean_word_vectors(self.name, texts)
        require_extra("neural", f"The text model '{self.name}'")
        from core.neural.text_models import encode

        texts = list(map(without_html, texts))
        texts = [text.lower() for text in texts] if self.lower_case else texts
        return encode(self.checkpoint, self.prompted, texts)


def full_name(name: str) -> str:
    """Returns a model's name as a recipe stores it: its hub name, or its absolute path."""
    path = Path(name).expanduser()
    if name in ENCODERS:
        return ENCODERS[name].name
    return str(path.resolve()) if path.exists() else name


def find_encoders(names: Sequence[str]) -> list[Encoder]:
    """Pins encoders, each named by a key of `ENCODERS`, a hub name, a folder or a GloVe file."""
    by_name = {known.name: known for known in ENCODERS.values()} | ENCODERS
    known = [by_name.get(name, Known(name)) for name in names]
    total = sum(one.weight for one in known)
    return [replace(_pinned(one), share=one.weight / total) for one in known]


def _pinned(known: Known) -> Encoder:
    path = Path(known.name).expanduser()
    if path.is_file():
        return Encoder(Checkpoint(str(path.resolve()), digest_files(path)), "word table")
    if known.kind == "word table":
        return Encoder(Checkpoint(known.name), known.kind)
    checkpoint = find_checkpoint(known.name)
    return Encoder(checkpoint, lower_case=needs_lower_case(checkpoint))
