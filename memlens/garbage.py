"""Tunes Python's garbage collector for commands and jobs. The API leaves it as it is."""

import atexit
import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def collect_rarely() -> None:
    """Makes collections of reference cycles rare, and skips the one at exit.

    Imports and captions make millions of objects that live on. By default the collector walks
    them again and again.
    """
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
