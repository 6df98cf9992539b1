"""Column names as people write them, and which row holds them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

from core.errors import Remedy, UserError
from core.tables.cells import Rows, filled_sample, is_code, is_number, mean_words, mostly

ROLE_NAMES = {
    "text": "caption captions description descriptions textdescriptions text sentence",
    "title": "headline slogan title word",
    "score": "score scores memorability memscore memorabilityscore",
    "prediction": "prediction predictions predicted pred ypred yhat predscore predictedscore",
    "id": "id videoid itemid clipid",
    "group": "group groupid",
    "split": "split",
    "url": "url videourl",
    "action": "action actionlabel actionlabels",
    "file": "file filename videofile",
}
_KNOWN = frozenset(" ".join(ROLE_NAMES.values()).split())
_KNOWN_ALONE = frozenset(f"{ROLE_NAMES['text']} {ROLE_NAMES['title']}".split())
TITLE_ROWS = 10
SAMPLE_ROWS = 60
LABEL_WORDS = 3


def name_key(name: str) -> str:
    """A name reduced for matching, so that `Video ID`, `video_id` and `videoid` are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


def count_known(row: Sequence[str], names: Sequence[str], known: frozenset[str] = _KNOWN) -> int:
    """How many cells are usual column names, or among the `names` that the user gave."""
    expected = known | set(map(name_key, names))
    return sum(name_key(cell) in expected for cell in row if cell)


def find_header(
    name: str, rows: Rows, names: Sequence[str], said: bool | None, plain: bool
) -> int | None:
    """The header's row number, or None if all rows are data. `said` is the user's answer."""
    sample = dict(islice(((n, row) for n, row in rows.items() if any(row)), SAMPLE_ROWS))
    if said is False or not sample:
        return None
    widths = {number: sum(map(bool, row)) for number, row in sample.items()}
    if max(widths.values()) == 1:
        lines = {number: "".join(row) for number, row in sample.items()}
        return _header_of_list(name, lines, names, said, plain)

    usual = Counter(widths.values()).most_common(1)[0][0]
    top = [number for number in list(sample)[:TITLE_ROWS] if widths[number] > 1]
    first = next((n for n in top if widths[n] >= usual - 1), min(sample))
    # Below a full row with a number in it, a cell that reads "action" or "title" is data.
    full = (n for n in top if widths[n] >= usual and any(map(is_number, sample[n])))
    last = next(full, max(sample))
    known = {n: count_known(sample[n], names) for n in top if n < last or n == first}
    if any(known.values()):
        return max(known, key=known.__getitem__)

    below = [row for number, row in sample.items() if number > first]
    columns = [(cell, under) for cell, *under in zip_longest(sample[first], *below, fillvalue="")]
    if said or any(cell and not is_number(cell) and _all_numbers(under) for cell, under in columns):
        return first
    if any(is_code(cell) or (cell and cell in under) for cell, under in columns):
        return None
    if any(mostly(is_code, under) or _is_label(cell, under) for cell, under in columns):
        return first
    raise _ask(name, first, ", ".join(sample[first]))


def _header_of_list(
    name: str, lines: dict[int, str], names: Sequence[str], said: bool | None, plain: bool
) -> int | None:
    """In a list of captions, a line that reads "action" or "score" is a caption."""
    first, *others = lines
    for number in list(lines)[: 1 if plain else TITLE_ROWS]:
        if count_known([lines[number]], names, _KNOWN_ALONE):
            # An empty row sets a title apart. Without one, the lines above may be captions.
            if said or number == first or number - 1 not in lines:
                return number
            raise _ask(name, number, lines[number])
    if said:
        return first
    if not plain and _is_label(lines[first], [lines[number] for number in others]):
        raise _ask(name, first, lines[first])
    return None


def _all_numbers(cells: list[str]) -> bool:
    sample = filled_sample(cells)
    return bool(sample) and all(map(is_number, sample))


def _is_label(cell: str, below: list[str]) -> bool:
    """Whether a cell is far shorter than those below it, or ends as none of them does."""
    below = list(filter(None, below))
    if not cell or not below:
        return False
    if len(cell.split()) <= min(LABEL_WORDS, mean_words(below) / 2):
        return True
    endings = {text[-1] for text in below}
    return cell[-1] not in endings and (cell[-1] in "?:" or endings == {"."})


def _ask(name: str, number: int, text: str) -> UserError:
    return UserError(
        f"In {name}, row {number} ('{text[:60]}') may be a header or data.",
        Remedy("Say which", "--header", "or --no-header"),
    )
