"""Makes the word vectors that ship in core/storyboard, and the mean picture.

Run it with `make words-seen`, on a folder of a few hundred varied photographs. It uses no scores.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

import memlens
from core.arrays import Floats
from core.data.media_folder import media_files
from core.media.cutting import cut
from core.models.scaling import unit_rows
from core.neural.encoder import find_encoders
from core.store.cache import STARTER, Cache
from core.storyboard.keyframe_cache import PICTURE_MODEL, KeyframeCache
from core.storyboard.words_seen import FILE, Dictionary

WORDS = Path(__file__).with_name("seen_words.txt")
PROMPTS = ("a photo of {}.", "a photo of a {}.", "{}")


def make_words_seen(photographs: Path, cache: Path) -> None:
    """Rewrites core/storyboard/words_seen.npz."""
    lines = [line for line in WORDS.read_text("utf-8").splitlines() if not line.startswith("#")]
    words, (encoder,) = " ".join(lines).split(), find_encoders([PICTURE_MODEL])
    prompted = [encoder.encode(list(map(prompt.format, words))) for prompt in PROMPTS]
    texts = unit_rows(np.sum(prompted, axis=0))
    vectors = (unit_rows(texts - texts.mean(axis=0)) * _lengths(words)[:, None]).astype(np.float16)

    footage = [
        shot for file in sorted(media_files(photographs)) for shot in cut(photographs / file)
    ]
    pictures = KeyframeCache(Cache.locate(cache).root).vectors(footage)
    made = Dictionary(
        words, vectors.astype(float), pictures.mean(axis=0).astype(float), np.empty(0)
    )
    found = map(made.shares, pictures)
    made = replace(
        made, reference=np.array([[one.get(word, 0) for word in words] for one in found])
    )
    np.savez_compressed(
        FILE,
        words=words,
        vectors=vectors,
        centre=made.centre.astype(np.float32),
        reference=made.reference.astype(np.float16),
    )


def _lengths(words: list[str]) -> Floats:
    """From 0.7 for a word that no caption of the starter has, to 1.5 for the commonest."""
    used = memlens.load(STARTER).words().set_index("term")["videos"].fillna(0)
    videos = np.array([used.get(word, 0) + used.get(f"{word}s", 0) for word in words])
    return np.asarray(((videos.clip(0, 300) + 5) / 30) ** 0.18)


if __name__ == "__main__":
    typer.run(make_words_seen)
