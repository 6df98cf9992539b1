"""Tells the user how the data that a build read differs from what was stored."""

import numpy as np

from core.arrays import Mask
from core.errors import counted, name_some
from core.planning.losses import Versions


def describe_changes(versions: Versions) -> str:
    """Returns one sentence on the items, captions, scores and columns that changed, if any did."""
    earlier, now = versions.earlier, versions.now
    before, after = versions.earlier_rows, versions.rows
    changes = []

    def note(rows: Mask, what: str) -> None:
        if ids := [now.ids[row] for row in np.sort(after[rows])]:
            changes.append(f"{counted(len(ids), 'item')} {what} ({name_some(ids, 3)})")

    for dataset, kept, what in ((now, after, "added"), (earlier, before, "gone")):
        if ids := [dataset.ids[row] for row in np.setdiff1d(range(len(dataset.ids)), kept)]:
            changes.append(f"{counted(len(ids), 'item')} {what} ({name_some(ids, 3)})")
    if not now.awaits_captions:
        pairs = zip(before, after, strict=True)
        recaptioned = [earlier.captions[old] != now.captions[new] for old, new in pairs]
        note(np.array(recaptioned, bool), "with other captions")
    is_blank_now = np.zeros(len(after), bool)
    for target in [target for target in now.ranges if target in earlier.ranges]:
        old, new = earlier.scores(target)[before], now.scores(target)[after]
        of = f" for '{target}'" if len(now.ranges) > 1 else ""
        note(np.isfinite(new) & (old != new), f"with a new score{of}")
        note(np.isfinite(old) & np.isnan(new), f"whose score{of} is now blank")
        is_blank_now |= np.isfinite(old) & np.isnan(new)

    def differs(column: str) -> Mask:
        old, new = earlier.videos[column].to_numpy(), now.videos[column].to_numpy()
        return np.asarray(old[before] != new[after])

    note(differs("split") & ~is_blank_now, "in another split")
    note(differs("group"), "in another group")
    if not now.awaits_captions:
        note(differs("fold") & ~differs("split"), "in another fold")
    old_columns, new_columns = ([*one.ranges, *one.others.columns] for one in (earlier, now))
    changes += [f"the column '{name}' gone" for name in old_columns if name not in new_columns]
    changes += [f"the column '{name}' added" for name in new_columns if name not in old_columns]
    for name in earlier.others.columns.intersection(now.others.columns):
        old_cells, new_cells = earlier.others[name].to_numpy(), now.others[name].to_numpy()
        note(old_cells[before] != new_cells[after], f"with another '{name}'")
    return f"Changed since the last build: {'; '.join(changes)}." if changes else ""
