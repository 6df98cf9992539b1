"""The closed list of things that a film-maker controls, and which of them captions describe."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from core.arrays import Mask
from core.text.scan import Syntax, scan
from core.text.tokens import split_list

FILE = Path(__file__).with_name("attributes.toml")


@dataclass(frozen=True)
class Attribute:
    """One table of the file, which says what each field means."""

    label: str
    videos: str
    has: str
    lacks: str
    words: str
    but_not: str = ""
    camera: str = ""


@cache
def attributes() -> dict[str, Attribute]:
    """By name, in the file's order."""
    return {name: Attribute(**one) for name, one in tomllib.loads(FILE.read_text("utf-8")).items()}


def find_attributes(videos: Sequence[Sequence[str]]) -> Mask:
    """(videos, attributes): whether any of a video's captions describes it."""
    scanned = scan([caption for video in videos for caption in video], Syntax(negation=True))
    video = np.repeat(np.arange(len(videos)), list(map(len, videos)))[scanned.caption]
    # With one bit for each attribute, all of them are looked up at once.
    shows, excepts = (
        np.array([bits.get(term, 0) for term in scanned.terms], np.int64) for bits in _bits()
    )
    of_tokens = np.where(scanned.negated, 0, shows[scanned.term])
    for tokens in (scanned.first, scanned.second):
        of_tokens[tokens] &= ~excepts[scanned.phrase]
    of_tokens[scanned.first] |= shows[scanned.phrase]
    of_videos = np.zeros(len(videos), np.int64)
    np.bitwise_or.at(of_videos, video, of_tokens)
    return np.asarray(of_videos[:, None] >> np.arange(len(attributes())) & 1, bool)


def attributes_of(videos: Sequence[Sequence[str]]) -> list[set[str]]:
    """For each video, the names of its attributes."""
    return [set(compress(attributes(), row)) for row in find_attributes(videos).tolist()]


@cache
def _bits() -> tuple[dict[str, int], dict[str, int]]:
    """For each term, the attributes that it shows, and those that it excepts."""
    shows: dict[str, int] = {}
    excepts: dict[str, int] = {}
    for place, attribute in enumerate(attributes().values()):
        for bits, terms in ((shows, attribute.words), (excepts, attribute.but_not)):
            for term in split_list(terms):
                bits[term] = bits.get(term, 0) | 1 << place
    return shows, excepts
