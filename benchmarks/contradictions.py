"""Finds words for which the Score page shows opposite signs without explaining why.

It reads the signs from the page's HTML, with each word's card open in turn. `make advice` runs it
too.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

from core.explain.explainer import Explainer
from core.explain.explanation import VideoExplanation
from core.explain.word_card import OPPOSITE_SIGNS
from core.explain.wording import REPEATED
from core.queries.loading import load_explainer
from core.render.html import render
from core.store.cache import STARTER, Cache
from core.text.tokens import split_words
from core.text.wordlists import GRAMMAR_WORDS

# Model-written captions with brands, words of two senses and other traps.
HOSTILE = Path(__file__).parent / "captions" / "hostile.txt"
_FIGURE = r"(?P<sign>[+−])(?=[\d.]*[1-9])"
_IN_CAPTION = re.compile(rf'data-value="{_FIGURE}[^>]*><span[^>]*>(?P<word>[^<]+)')
_IN_BARS = re.compile(rf"<tr><th>(?P<word>[^<]+)</th>.*</td><td>{_FIGURE}")
_IN_HEADLINE = re.compile(r"<bdi>(?P<word>[^<]+)</bdi>” (?P<sign>raises|lowers)")
_HERE = re.compile(rf"counts? for {_FIGURE}")
_OF_VIDEOS = re.compile(r"(?P<sign>more|less) often")
_UP = ("+", "raises", "more")


def main(cache: Path) -> None:
    """Prints the contradictions of the starter's models, and fails if there is any."""
    store = Cache.locate(cache)
    dataset, starter = store.open("memento10k").require_items().dataset, store.open(STARTER)
    dev = [one for row in np.flatnonzero(dataset.in_split("dev")) for one in dataset.captions[row]]
    captions = dev + HOSTILE.read_text("utf-8").splitlines()
    found = []
    for run in starter.models("short"):
        of_run = list(contradictions(load_explainer(starter, run), captions))
        print(f"{run.name}: {len(of_run)} in {len(captions):,} captions", *of_run, sep="\n")
        found += of_run
    raise typer.Exit(bool(found))


def contradictions(model: Explainer, captions: list[str]) -> Iterator[tuple[str, str]]:
    """Yields each caption and word whose signs disagree with no reason given."""
    for one in model.explain_all(captions):
        if one.score is not None:
            yield from ((one.text, word) for word in _contradicted(model, one))


def _contradicted(model: Explainer, explanation: VideoExplanation) -> Iterator[str]:
    patterns = [
        (_IN_BARS, render("steps", explanation)),
        (_IN_HEADLINE, render("headline", explanation, [])),
    ]
    if REPEATED not in render("legend", explanation.model, [explanation]):
        patterns.append((_IN_CAPTION, render("caption", explanation)))
    here: dict[str, set[bool]] = defaultdict(set)
    for pattern, markup in patterns:
        for match in pattern.finditer(markup):
            here[" ".join(split_words(html.unescape(match["word"])))].add(match["sign"] in _UP)
    advised: dict[str, set[bool]] = defaultdict(set)
    for advice in explanation.advice:
        for term in set(split_words(" ".join(advice.words))) - GRAMMAR_WORDS:
            advised[term] |= _signs(_OF_VIDEOS, advice.text)
    for position, word in enumerate(explanation.words):
        card = model.card(explanation, position)
        own = here[word.term] | _signs(_HERE, card.here)
        of_videos = _signs(_OF_VIDEOS, card.elsewhere)
        must_agree = [own | advised[word.term], of_videos | advised[word.term]]
        if OPPOSITE_SIGNS not in card.elsewhere:
            must_agree.append(_signs(_HERE, card.here) | of_videos)
        if any(len(signs) > 1 for signs in must_agree):
            yield word.text


def _signs(pattern: re.Pattern[str], text: str) -> set[bool]:
    return {match["sign"] in _UP for match in pattern.finditer(text)}


if __name__ == "__main__":
    typer.run(main)
