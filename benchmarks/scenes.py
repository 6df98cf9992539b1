"""Measures how often the "Describe what is seen" warning appears, by kind of text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.explain.vocabulary import NOT_A_SCENE
from core.queries.loading import load_explainer
from core.store.cache import STARTER, Cache
from tools.make_starter import EXAMPLES

HEADER = ["Text", "Number", "Flagged"]
NOT_SCENES = Path(__file__).parent / "captions" / "not_scenes.txt"


def rows(cache: Cache) -> Iterator[list[str]]:
    """Yields a table row for each kind of text."""
    memento, trecvid = (
        cache.open(name).require_items().dataset for name in ("memento10k", "trecvid")
    )
    dev = np.flatnonzero(memento.in_split("dev"))
    texts = {
        "Memento10k's dev captions": [one for row in dev for one in memento.captions[row]],
        "TRECVid's captions": [one for video in trecvid.captions for one in video],
        "The examples that ship": EXAMPLES.read_text("utf-8").splitlines(),
        "Slogans and lines of speech": NOT_SCENES.read_text("utf-8").splitlines(),
    }
    starter = cache.open(STARTER)
    model = load_explainer(starter, starter.model())
    for name, captions in texts.items():
        flagged = np.concatenate([batch.flags[NOT_A_SCENE] for batch in model.batches(captions)])
        yield [name, f"{len(captions):,}", f"{flagged.mean():.1%}"]
