"""Fits the classifier of `core.text.scene_classifier`. Run it with `make scene-classifier`.

Its descriptions are Memento10k's training captions and the model-written `action_lines.txt`. Its
other texts are WordNet's example sentences and the model-written `slogans_and_speech.txt`.
"""

from pathlib import Path

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from core.arrays import Floats
from core.store.cache import Cache
from core.text import scene_classifier
from core.text.english import lemma_vectors, vectors_at
from core.text.scan import Syntax, scan
from tools.wordnet import example_sentences

ACTION_LINES = Path(__file__).with_name("action_lines.txt")
SLOGANS_AND_SPEECH = Path(__file__).with_name("slogans_and_speech.txt")
OF_EACH_KIND = 15_000
# These few lines stand for kinds of writing that the two large sources lack.
WRITTEN_LINE_WEIGHT = 15
# The threshold rejects this share of the training captions that the fit did not use.
FALSE_ALARMS = 0.01


def make_scene_classifier(cache: Path, wordnet: Path = Path("/usr/share/wordnet")) -> None:
    """Rewrites the classifier's weights, from the data set `memento10k` in the cache."""
    dataset = Cache.locate(cache).open("memento10k").require_items().dataset
    rng = np.random.default_rng(0)
    train = np.flatnonzero(dataset.in_split("train"))
    captions = rng.permutation([one for row in train for one in dataset.captions[row]])
    # A third are cut short, or the classifier would take every short text for a slogan.
    scenes = [
        caption if place % 3 else " ".join(caption.split()[: rng.integers(3, 7)])
        for place, caption in enumerate(captions[:OF_EACH_KIND].tolist())
    ]
    scenes += WRITTEN_LINE_WEIGHT * ACTION_LINES.read_text("utf-8").splitlines()
    others = rng.permutation(example_sentences(wordnet))[:OF_EACH_KIND].tolist()
    others += WRITTEN_LINE_WEIGHT * SLOGANS_AND_SPEECH.read_text("utf-8").splitlines()

    is_scene = np.arange(len(scenes) + len(others)) < len(scenes)
    fitted = LogisticRegression(max_iter=1000).fit(_design(scenes + others), is_scene)
    held_out = fitted.decision_function(_design(captions[OF_EACH_KIND:].tolist()))
    of_vectors, of_tags = np.split(fitted.coef_[0], [lemma_vectors().shape[1]])
    np.savez_compressed(
        scene_classifier.FILE,
        lemmas=(lemma_vectors() @ of_vectors).astype(np.float16),
        tags=of_tags,
        intercept=fitted.intercept_[0] - np.quantile(held_out, FALSE_ALARMS),
    )


def _design(texts: list[str]) -> Floats:
    scanned = scan(texts, Syntax(withholding=True))
    words, tags = scene_classifier.features(scanned, len(texts))
    return np.hstack([words @ vectors_at(scene_classifier.vector_rows(scanned)), tags.toarray()])


if __name__ == "__main__":
    typer.run(make_scene_classifier)
