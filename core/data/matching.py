"""Which items of two versions of a data set are the same ones. An id alone proves nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

Items = Mapping[str, Sequence[str]]
# An item with the same id is an edit of the earlier one if this share of their words is common.
LEAST_COMMON = 0.5


def follow_items(earlier: Items, now: Items) -> dict[str, str]:
    """From an earlier id to the id that its item has now. Items that are gone are left out."""
    followed = {
        item: item
        for item, captions in earlier.items()
        if item in now and not set(captions).isdisjoint(now[item])
    }
    lost = {item: tuple(captions) for item, captions in earlier.items() if item not in followed}
    found = {item: tuple(captions) for item, captions in now.items() if item not in followed}
    # Where ids count the rows, sorting or inserting rows gives items other ids.
    uses_before, uses_now = Counter(lost.values()), Counter(found.values())
    holder = {captions: item for item, captions in found.items()}
    for item, captions in lost.items():
        if uses_before[captions] == uses_now[captions] == 1:
            followed[item] = holder[captions]
    free = found.keys() - followed.values()
    for item in lost.keys() - followed.keys():
        if item in free and is_edit(lost[item], found[item]):
            followed[item] = item
    return followed


def holds_same_items(earlier: Items, now: Items) -> bool:
    """Whether `now` is an edited copy, which still holds half of the earlier items."""
    return 2 * len(follow_items(earlier, now)) >= len(earlier)


def is_edit(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of captions have most of their content words in common."""
    one, other = (
        set(split_words(" ".join(captions))) - FUNCTION_WORDS for captions in (first, second)
    )
    return len(one & other) / max(len(one), len(other), 1) > LEAST_COMMON
