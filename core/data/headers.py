"""Column names as people write them, and finding the header under a title."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

ROLE_NAMES = {
    "text": "caption captions description descriptions text sentence headline slogan title",
    "score": "score scores memorability memscore memorabilityscore",
    "prediction": "prediction predictions predicted pred",
    "id": "id videoid itemid clipid",
    "group": "group groupid",
    "split": "split",
    "url": "url videourl",
    "action": "action actionlabel actionlabels",
    "file": "file filename videofile",
}
_KNOWN = frozenset(" ".join(ROLE_NAMES.values()).split())
_NUMBER = re.compile(r"[-+\u2212]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?\s?%?", re.IGNORECASE)
TITLE_ROWS = 10


class Header(NamedTuple):
    row: int
    known: int
    """How many of its names are expected ones."""


def name_key(name: str) -> str:
    """`Video ID`, `video_id` and `videoid` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def find_header(rows: Sequence[Sequence[str]], names: Sequence[str] = ()) -> Header | None:
    """None means that the rows are all data."""
    if not rows:
        return None
    expected = {*_KNOWN, *map(name_key, filter(None, names))}
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    usual = Counter(map(len, filled)).most_common(1)[0][0]
    if usual == 1 and max(map(len, filled)) == 1:
        # In a list of captions, a line that reads "action" or "score" is a caption.
        expected = {*ROLE_NAMES["text"].split(), *map(name_key, filter(None, names))}
    candidates: list[Header] = []
    for index, row in enumerate(filled[:TITLE_ROWS]):
        wide = len(row) >= min(usual, 2)
        known = sum(name_key(cell) in expected for cell in row)
        numeric = any(map(looks_numeric, row))
        if wide and numeric and len(row) >= usual and (candidates or not known):
            break
        if wide and (known or (len(row) >= max(usual - 1, 2) and not numeric)):
            candidates.append(Header(index, known))
    return max(candidates, key=lambda header: header.known, default=None)
